//! Files in the shapes that other programs write.

use std::time::{Duration, UNIX_EPOCH};

use nvtx_trace::{Trace, stats};

use crate::support::{open, ranges, warnings};

fn fixture(name: &str) -> Trace {
    Trace::open(format!("{}/tests/fixtures/chrome/{name}.json", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

#[test]
fn a_step_of_jax_that_crosses_its_marker_keeps_its_children_and_its_thread() {
    let trace = fixture("crossing_range_loses_children");
    assert_eq!(
        ranges(&trace),
        [":make_marker 0..2000", ":step 1000..100000", ":compute 10000..50000 in step"]
    );
    assert_eq!(trace.range("step").exclusive(), Some(Duration::from_micros(59)));
    assert_eq!(stats::threads(&trace)[0].busy, trace.end() - trace.start());
}

#[test]
fn the_totals_of_clang_are_no_work() {
    let trace = fixture("compiler_totals");
    assert_eq!(
        ranges(&trace),
        [":ExecuteCompiler 0..100000", ":Source 10000..40000 in ExecuteCompiler"]
    );
    let [thread] = trace.threads().collect::<Vec<_>>()[..] else { panic!("one thread") };
    let began = UNIX_EPOCH + Duration::from_secs(1_700_000_000);
    assert_eq!(
        (thread.process().name(), thread.process().wall_clock()),
        (Some("clang"), Some(began))
    );

    let real = open(r#"[{"name":"Total PTXAS Time","ts":0,"dur":1,"args":{"count":1}}]"#);
    assert_eq!(real.ranges().count(), 1);
}

#[test]
fn the_capture_of_pytorch_is_no_work_and_its_rank_is_kept() {
    let trace = open(
        r#"{"distributedInfo":{"backend":"nccl","rank":3},"host_name":"node","traceEvents":[
        {"ph":"X","cat":"cpu_op","name":"aten::add","pid":5,"tid":5,"ts":1,"dur":1},
        {"ph":"M","name":"process_name","pid":0,"tid":0,"args":{"name":"an idle GPU"}},
        {"ph":"X","cat":"Trace","name":"PyTorch Profiler (0)","pid":"Spans","tid":"PyTorch Profiler","ts":0,"dur":9}
        ],"baseTimeNanoseconds":1711964646000000001}"#,
    );
    assert_eq!(ranges(&trace), ["cpu_op:aten::add 1000..2000"]);
    let [process] = trace.processes().collect::<Vec<_>>()[..] else { panic!("one process") };
    let began = UNIX_EPOCH + Duration::from_nanos(1_711_964_646_000_000_001);
    assert_eq!(
        (process.rank(), process.host(), process.wall_clock()),
        (Some(3), Some("node"), Some(began))
    );
}

#[test]
fn what_python_and_hand_made_writers_take_for_json_is_read() {
    let trace = fixture("nan_in_args");
    assert_eq!(ranges(&trace), [":step 0..10000", ":step 20000..30000"]);
    let losses =
        trace.ranges().map(|step| step.field("loss").unwrap().as_f64().unwrap().to_string());
    assert_eq!(losses.collect::<Vec<_>>(), ["NaN", "-inf"]);
    assert_eq!(
        ranges(&fixture("comma_in_args_refuses_file")),
        [":good 0..5000", ":also good 7000..12000"]
    );
}

#[test]
fn an_async_range_of_chrome_may_end_in_another_process() {
    let trace = fixture("async_id_across_processes");
    assert_eq!(ranges(&trace), ["net:request 0..40000 async"]);
    assert!(trace.faults().is_empty());
}

#[test]
fn spans_of_tracing_chrome_that_share_an_id_get_a_warning() {
    assert_eq!(
        warnings(&fixture("same_id_siblings_read_as_recursion")),
        [
            "read 1 async range as recursion, since another of the same name and id was open; if they \
          ran side by side, their ends are swapped, and each needs an id of its own"
        ]
    );
    // Clang writes each range whole, which leaves no doubt.
    let whole = super::read(&[
        "'ph':'b','name':'Source','id':0,'ts':1",
        "'ph':'e','name':'Source','id':0,'ts':2",
        "'ph':'b','name':'Source','id':0,'ts':0",
        "'ph':'e','name':'Source','id':0,'ts':3",
    ]);
    assert_eq!(
        (whole.tree().to_string().as_str(), warnings(&whole)),
        ("Source\n  Source\n", vec![])
    );
}

#[test]
fn the_samples_of_hermes_are_counted() {
    assert_eq!(
        warnings(&fixture("samples_dropped_without_warning")),
        ["the file holds 2 samples of call stacks, which are not ranges"]
    );
}

#[test]
fn a_kernel_is_one_after_a_script_has_respelled_its_numbers() {
    let trace = open(
        r#"[{"ph":"X","cat":"kernel","name":"k","ts":0,"dur":1,"args":{"device":0.0,"stream":"7"}}]"#,
    );
    assert!(trace.has_gpu() && trace.ranges().next().is_none());
}
