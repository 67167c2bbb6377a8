//! GPU work, and the ranges, tasks and calls that it counts for.

use std::time::Duration;

use nvtx_protocol::link::Id;
use nvtx_trace::{GpuKind, GpuWork, Timeline, Trace, stats};

use super::edited;
use crate::support::{file, open, warnings};

const TABLES: &str = include_str!("../../../../../tests/fixtures/nsys/cuda_tables.sql");

/// Writes the rows of an export. Threads are those of process 7.
#[derive(Default)]
struct Export {
    sql: String,
    launches: u64,
}

impl Export {
    fn event(&mut self, kind: u32, tid: u32, times: &str, name: &str) -> &mut Self {
        self.sql += &format!(
            "INSERT INTO NVTX_EVENTS (start, end, eventType, globalTid, text, color)
                 VALUES ({times}, {kind}, (7 << 24) + {tid}, '{name}', 1);"
        );
        self
    }

    fn range(&mut self, tid: u32, [start, end]: [u64; 2], name: &str) -> &mut Self {
        self.event(59, tid, &format!("{start}, {end}"), name)
    }

    fn link(&mut self, tid: u32, time: u64, name: &str, value: u64) -> &mut Self {
        self.sql += &format!(
            "INSERT INTO NVTX_EVENTS (start, eventType, globalTid, domainId, text, uint64Value)
                 VALUES ({time}, 34, (7 << 24) + {tid}, 9, '{name}', {value});"
        );
        self
    }

    /// A launch of 2 ns, whose kernel starts 1000 ns later and takes `duration`.
    fn launch(&mut self, tid: u32, time: u64, duration: u64) -> &mut Self {
        self.launches += 1;
        let id = self.launches;
        self.sql += &format!(
            "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES ({time}, {time} + 2, 0, (7 << 24) + {tid}, {id}, 900001);
             INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL
                 VALUES ({time} + 1000, {time} + 1000 + {duration}, 0, {tid}, {id}, 7 << 24, 900010, 900010);"
        );
        self
    }

    fn with(&mut self, sql: &str) -> Vec<u8> {
        edited(&format!(
            "DELETE FROM NVTX_EVENTS; {TABLES}
             INSERT INTO NVTX_EVENTS (start, eventType, globalTid, domainId, text) VALUES (0, 75, 7 << 24, 9, 'nvtx.links');
             {} {sql}",
            self.sql
        ))
    }
}

/// The durations, which tell the kernels apart.
fn durations<'a>(work: impl Iterator<Item = GpuWork<'a>>) -> Vec<u128> {
    let mut all: Vec<_> = work.map(|work| work.duration().as_nanos()).collect();
    all.sort_unstable();
    all
}

/// `read` has a task on a worker, and a hidden one that runs while the worker waits in a task of `other`.
fn pool() -> Export {
    let [task, hidden, others] =
        [Id::new(1, 1, true), Id::new(1, 2, false), Id::new(2, 1, true)].map(|id| id.0);
    let mut export = Export::default();
    export.range(1, [0, 500], "main").range(1, [10, 100], "read").link(1, 11, "call", 1);
    export.launch(1, 12, 1).link(1, 20, "submit", task).link(1, 21, "submit", hidden);
    export.range(1, [110, 120], "other").link(1, 111, "call", 2).link(1, 112, "submit", others);
    export.link(2, 30, "enter", task).range(2, [31, 60], "task").range(2, [40, 50], "inner");
    export.launch(2, 32, 2).launch(2, 41, 4).link(2, 61, "exit", task).launch(2, 70, 8);
    export.link(2, 130, "enter", others).range(2, [131, 200], "task").launch(2, 132, 16);
    export.link(2, 140, "enter", hidden).launch(2, 141, 32).link(2, 150, "exit", hidden);
    export.link(2, 201, "exit", others);
    export
}

const COPY: &str = "
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (52, 55, 0, (7 << 24) + 2, 50, 900002);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (5000, 5064, 0, 2, 50, 7 << 24, 4096, 1);";

#[test]
fn a_call_has_the_work_of_all_its_tasks_on_any_thread() {
    let trace = open(pool().with(COPY));
    let [read, other] = trace.calls().collect::<Vec<_>>()[..] else { panic!("two calls") };
    assert_eq!(durations(read.gpu_work()), [1, 2, 4, 32, 64]);
    assert_eq!(durations(other.gpu_work()), [16]);
    assert_eq!(
        read.tasks().map(|task| durations(task.gpu_work())).collect::<Vec<_>>(),
        [&[2, 4, 64][..], &[32]]
    );
    assert_eq!(durations(trace.range("read").gpu_work()), [1, 2, 4, 32, 64]);
    assert_eq!(durations(trace.range("main").gpu_work()), [1, 2, 4, 16, 32, 64]);
    assert_eq!(durations(trace.range("inner").gpu_work()), [4]);
    assert_eq!(durations(trace.gpu_work().filter(|work| work.range().is_none())), [8]);

    let stats = stats::CallStats::of(read).unwrap();
    let gpu = stats.gpu.unwrap();
    assert_eq!((gpu.time.as_nanos(), gpu.kernels, gpu.bytes), (39, 4, 4096));
    assert_eq!([stats.duration, stats.true_duration], [140, 5054].map(Duration::from_nanos));
}

#[test]
fn the_critical_path_goes_through_the_kernels_that_a_call_waited_for() {
    let path = |end: u64, more: &str| {
        let task = Id::new(1, 1, true).0;
        let mut export = Export::default();
        export.range(1, [10, end], "read").link(1, 11, "call", 1).link(1, 20, "submit", task);
        export.link(2, 30, "enter", task).range(2, [31, 60], "task").link(2, 61, "exit", task);
        let trace = open(export.launch(2, 40, 5).launch(2, 50, 100).with(more));
        let steps = stats::critical_path(trace.calls().next().unwrap()).into_iter();
        let shown = steps.map(|step| format!("{:?} {}", step.kind, step.end.as_nanos()));
        shown.collect::<Vec<_>>().join(", ")
    };
    let to_gpu = "Run 20, Queue 31, Run 40, Queue 1040, Gpu 1045, Queue 1050, Gpu 1150";
    assert_eq!(path(100, ""), to_gpu);
    assert_eq!(path(2000, ""), "Run 20, Queue 31, Run 60, Run 2000");
    let sync = "INSERT INTO StringIds VALUES (900099, 'cudaDeviceSynchronize_v3020');
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (70, 1160, 0, (7 << 24) + 1, 60, 900099);";
    assert_eq!(path(2000, sync), format!("{to_gpu}, Run 2000"));
}

#[test]
fn an_async_range_has_the_work_of_its_polls_and_a_plain_one_that_of_its_thread() {
    let id = Id::new(0, 1, false).with(Id::ASYNC).0;
    let mut export = Export::default();
    export
        .event(60, 1, "10, 200", "fetch")
        .link(1, 11, "async", id)
        .event(60, 1, "15, 50", "plain");
    export.link(1, 20, "enter", id).launch(1, 21, 1).link(1, 30, "exit", id).launch(1, 40, 2);
    export.launch(1, 49, 4).link(2, 100, "enter", id).launch(2, 101, 8).link(2, 110, "exit", id);
    let trace = open(export.with(""));
    assert_eq!(durations(trace.range("fetch").gpu_work()), [1, 8]);
    assert_eq!(durations(trace.range("plain").gpu_work()), [1, 2]);
}

#[test]
fn a_launch_counts_for_the_ranges_that_hold_all_of_it_and_once_for_a_row() {
    let mut export = Export::default();
    export.range(1, [0, 100], "f").range(1, [10, 20], "f").range(1, [20, 22], "exact").range(
        1,
        [30, 31],
        "short",
    );
    export.launch(1, 10, 1).launch(1, 20, 2).launch(1, 30, 4);
    let trace = open(export.with(""));
    let report = stats::ranges(&trace);
    let gpu = |name| report.named(name).unwrap().gpu.map(|gpu| (gpu.time.as_nanos(), gpu.kernels));
    assert_eq!(["f", "exact", "short"].map(gpu), [Some((7, 3)), Some((2, 1)), Some((0, 0))]);
    assert_eq!(stats::ranges(&super::edge()).named("outer").unwrap().gpu, None);
}

#[test]
fn what_autograd_launches_outside_any_range_goes_to_the_one_that_waits() {
    let mut export = Export::default();
    export.range(1, [0, 100], "backward").launch(2, 10, 1).launch(3, 20, 2).launch(2, 110, 4);
    let trace = open(export.with(
        "INSERT INTO StringIds VALUES (800, 'pt_autograd_0'); INSERT INTO ThreadNames VALUES (800, 0, (7 << 24) + 2)",
    ));
    assert_eq!(durations(trace.range("backward").gpu_work()), [1]);
}

/// Two processes that each call their device 0 and use the correlation id 1, with a repeated row, a
/// graph, a memset whose launch is missing, and a wait.
const ODD: &str = "
    INSERT INTO TARGET_INFO_GPU VALUES (0, 'first'), (3, 'second');
    INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (0, 0, 7), (3, 0, 8);
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (11, 13, 67, (7 << 24) + 1, 1, 900003),
        (10, 14, 0, (8 << 24) + 8, 1, 900001), (20, 21, 1, (8 << 24) + 8, 2, 900003), (30, 31, 1, (8 << 24) + 8, 3, 900003);
    INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (2, 8 << 24, 3), (3, 8 << 24, 2);
    INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (15, 25, 0, 9, 1, 8 << 24, 4);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET VALUES (1, 3, 0, 9, 77, 8 << 24, 64);";

fn describe(timeline: &Timeline) -> Vec<String> {
    let work = timeline.gpu_work().map(|work| {
        let (stream, launch) =
            (work.stream(), work.launch().map(|call| (call.name(), call.thread().id().tid)));
        let place = (stream.process().pid(), stream.device(), stream.id());
        let range = work.range().map(|range| range.name());
        format!(
            "{:?} {} {:?} {place:?} {:?} {launch:?} {range:?}",
            work.kind(),
            work.name(),
            work.start(),
            work.bytes()
        )
    });
    let calls = timeline
        .cuda_calls()
        .filter(|call| call.is_sync())
        .map(|call| format!("waits in {}", call.name()));
    work.chain(calls).collect()
}

fn odd() -> Vec<u8> {
    Export::default().range(1, [0, 50], "f").launch(1, 10, 5).with(ODD)
}

#[test]
fn work_is_joined_to_its_launch_within_its_process() {
    let trace = open(odd());
    assert_eq!(
        describe(&trace),
        [
            "Memset Memset 1ns (8, 3, 9) Some(64) None None",
            "Graph CUDA graph 4 15ns (8, 3, 9) None Some((\"cudaLaunchKernel\", 8)) None",
            "Kernel void add<float>(float *, int) 1.01µs (7, 0, 1) None Some((\"cudaLaunchKernel\", 1)) Some(\"f\")",
            "waits in cuMemFree_v2",
        ]
    );
    let models: Vec<_> = trace.gpu_streams().map(|stream| stream.device_name().unwrap()).collect();
    assert_eq!(
        (models, trace.ranges().count(), warnings(&trace)),
        (vec!["first", "second"], 1, vec![])
    );
}

#[test]
fn several_exports_keep_their_work_apart() {
    let files = [file(odd()), file(pool().with(COPY)), file(odd())];
    let timeline = nvtx_formats::open_timeline(&files, &|_| {}).unwrap();
    let of_ranges = timeline.ranges().filter(|range| ["f", "read"].contains(&range.name()));
    let mut all: Vec<_> = of_ranges.map(|range| durations(range.gpu_work())).collect();
    all.sort();
    assert_eq!(all, [&[1, 2, 4, 32, 64][..], &[5], &[5]]);
    assert_eq!(timeline.gpu_work().filter(|work| work.kind() == GpuKind::Graph).count(), 2);
}

#[cfg(all(feature = "chrome", feature = "export"))]
#[test]
fn chrome_json_reads_back_to_the_same_work() {
    let pytorch = include_bytes!("../../../../../tests/fixtures/pytorch.json").to_vec();
    for bytes in [odd(), pool().with(COPY), pytorch] {
        let (trace, mut text, streamed): (Trace, _, _) = (open(&bytes), Vec::new(), file(""));
        trace.write_chrome(&mut text).unwrap();
        let mut writer = nvtx_formats::ChromeWriter::new(streamed.as_file());
        nvtx_formats::read_files(&[file(&bytes)], &|_| {}, &mut writer).unwrap();
        writer.finish().unwrap();
        for copy in [open(text), Trace::open(&streamed).unwrap()] {
            assert_eq!(
                (describe(&copy), copy.ranges().count()),
                (describe(&trace), trace.ranges().count())
            );
        }
    }
}

#[cfg(all(feature = "chrome", feature = "export"))]
#[test]
#[ignore = "needs python3 with the perfetto package"]
fn perfetto_finds_streams_and_an_arrow_from_each_launch() {
    use serde_json::json;

    let found = crate::perfetto::parsed_by_perfetto(&open(odd()));
    assert_eq!(
        found["arrows"],
        json!([
            [10, "CUDA in thread 8 of 8", 15, "stream 9 of process 8 in GPU 3 (second)"],
            [10, "CUDA in thread 1 of 7", 1010, "stream 1 of process 7 in GPU 0 (first)"],
        ])
    );
    let pytorch = open(include_str!("../../../../../tests/fixtures/pytorch.json"));
    let arrows =
        crate::perfetto::parsed_by_perfetto(&pytorch)["arrows"].as_array().unwrap().clone();
    assert_eq!(
        arrows[0],
        json!([2000, "thread 5 of 5", 10_000, "stream 7 of process 5 in GPU 0 (Example GPU)"])
    );
    assert_eq!(arrows.len(), 5);
}
