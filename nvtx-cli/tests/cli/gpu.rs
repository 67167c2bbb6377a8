//! The GPU reports, on a small trace in the form of PyTorch's.

use serde_json::Value;

use crate::support::{Run, Sandbox, fixture};

fn run(flags: &[&str]) -> Run {
    Sandbox::new().run(&[&["report", &fixture("pytorch.json")], flags].concat())
}

/// These columns of each row of a table, with times in microseconds.
fn rows(flags: &[&str], table: &str, columns: &[&str]) -> Vec<String> {
    let report: Value =
        serde_json::from_str(&run(&[flags, &["--format=json"]].concat()).ok()).unwrap();
    let cell = |row: &Value, column: &str| match &row[column] {
        Value::String(text) => text.clone(),
        Value::Number(time) if column.ends_with("_ns") => {
            (time.as_u64().unwrap() / 1000).to_string()
        }
        other => other.to_string(),
    };
    let rows = report[table].as_array().unwrap().iter();
    rows.map(|row| Vec::from_iter(columns.iter().map(|column| cell(row, column))).join(" | "))
        .collect()
}

#[test]
fn the_backward_pass_goes_to_the_annotation_that_waited_and_to_its_forward_operator() {
    let flags = ["--sort=gpu", "--filter=^(step|forward|backward|load|aten)"];
    assert_eq!(
        rows(&flags, "ranges", &["name", "gpu_ns", "kernels", "backward_gpu_ns"]),
        [
            "step | 170 | 3 | 60",
            "backward | 140 | 2 | 0",
            "aten::mm | 30 | 1 | 60",
            "forward | 30 | 1 | 60",
            "aten::ones_like | 0 | 0 | 0",
            "load | 0 | 0 | 0",
        ]
    );
    let table = run(&[]);
    assert!(table.stderr.contains("1 of 5 kernels and copies have no launch"), "{}", table.stderr);
    assert!(!table.ok().contains("gemm"));
}

#[test]
fn kernels_have_their_delays_rates_and_launchers() {
    let columns =
        ["name", "total_ns", "median_delay_ns", "bytes_per_s", "without_launch", "launched_by"];
    assert_eq!(
        rows(&["--kind=kernels"], "kernels", &columns),
        [
            "ncclDevKernel_AllReduce(void*) | 80 | 32 | null | 0 | autograd::engine::evaluate_function: MmBackward0",
            "void gemm<float, Backward>(float*) | 60 | 2 | null | 0 | backward of aten::mm",
            "void gemm<float, Forward>(float*) | 30 | 5 | null | 0 | aten::mm",
            "Memcpy HtoD (Pinned -> Device) | 10 | 2 | 5000000000 | 0 | load",
            "earlier() | 4 | null | null | 1 | ",
        ]
    );
    assert!(run(&["--kind=kernels"]).ok().contains("\ngemm<…Backward…>  "));
}

#[test]
fn filters_see_a_kernel_and_the_ranges_that_launched_it() {
    for (flags, expected) in [
        (&["--filter=gemm"][..], "60 30"),
        (&["--filter=^backward$"], "80 60"),
        (&["--filter=step", "--exclude=^backward$"], "30 10"),
        (&["--thread=6"], "80 60"),
        (&["--where=batch = 8"], "80 60 30 10"),
        (&["--where=stream = 8"], "80"),
        (&["--where=bytes > 4096"], "10"),
        (&["--from=100us", "--to=200us"], "60 10"),
    ] {
        let totals = rows(&[&["--kind=kernels"], flags].concat(), "kernels", &["total_ns"]);
        assert_eq!(totals.join(" "), expected, "{flags:?}");
    }
    let streams = rows(&["--kind=kernels", "--group-by=stream", "-n2"], "kernels", &["stream"]);
    assert_eq!(streams, ["8", "7"]);
}

#[test]
fn a_device_has_its_unions_and_its_gaps_their_causes() {
    let columns = [
        "rank",
        "model",
        "span_ns",
        "idle_ns",
        "compute_ns",
        "communication_ns",
        "communication_overlap_ns",
        "copy_ns",
        "host_wait_ns",
    ];
    assert_eq!(
        rows(&["--kind=gpu"], "devices", &columns),
        ["2 | Example GPU | 229 | 65 | 94 | 80 | 20 | 10 | 30"]
    );
    assert_eq!(
        rows(
            &["--kind=gpu"],
            "gaps",
            &["start_ns", "duration_ns", "ranges", "cuda_call", "was_queued"]
        ),
        [
            "40 | 60 | step > load | cudaMemcpyAsync | false",
            "5 | 5 | step > forward > aten::mm | null | true"
        ]
    );
    let window =
        rows(&["--kind=gpu", "--from=20us", "--to=160us"], "devices", &["span_ns", "compute_ns"]);
    assert_eq!(window, ["140 | 70"]);
}

#[test]
fn the_reports_of_nsight_go_by_thread_alone() {
    let columns =
        ["Range", "Total Proj Time (ns)", "Total GPU Ops", "Avg Range Lvl", "Avg Num Child"];
    assert_eq!(
        rows(
            &["--kind=nvtx_gpu_proj_sum", "--domain=user_annotation"],
            "nvtx_gpu_proj_sum",
            &columns
        ),
        [
            "user_annotation:step | 100000 | 2 | 0.0 | 2.0",
            "user_annotation:forward | 30000 | 1 | 1.0 | 1.0",
            "user_annotation:load | 10000 | 1 | 1.0 | 1.0",
        ]
    );
    let columns = ["NVTX Range", "TID", "NVTX Inst", "Total Time (ns)"];
    assert_eq!(
        rows(&["--kind=nvtx_kern_sum", "--filter=^(step|earlier)"], "nvtx_kern_sum", &columns),
        ["null | null | 0 | 4000", "user_annotation:step | 5 | 1 | 30000"]
    );
    assert_eq!(
        rows(&["--kind=cuda_gpu_kern_sum"], "cuda_gpu_kern_sum", &["Time (%)"]),
        ["46.0", "34.5", "17.2", "2.3"]
    );
}

#[test]
fn a_trace_without_gpu_activity_names_the_flag() {
    for kind in ["gpu", "kernels", "nvtx_gpu_proj_sum", "nvtx_kern_sum", "cuda_gpu_kern_sum"] {
        let message =
            Sandbox::new().run(&["report", &fixture("nsys/edge.sqlite"), "--kind", kind]).fails(1);
        assert!(
            message.contains("edge.sqlite: no GPU activity; `nsys profile --trace cuda,nvtx`"),
            "{message}"
        );
    }
}

#[test]
fn ndjson_says_that_it_leaves_the_gpu_out() {
    let export = Sandbox::new().run(&["export", &fixture("pytorch.json"), "--to=ndjson"]);
    assert!(export.stderr.contains("GPU activity is left out"), "{}", export.stderr);
}

#[test]
fn a_longer_kernel_fails_a_gate_by_gpu_time_alone() {
    let (sandbox, base) = (Sandbox::new(), fixture("pytorch.json"));
    let mut trace: Value = serde_json::from_slice(&std::fs::read(&base).unwrap()).unwrap();
    for entry in trace["traceEvents"].as_array_mut().unwrap() {
        if entry["name"].as_str().is_some_and(|name| name.contains("Forward>")) {
            entry["dur"] = 45.into();
        }
    }
    std::fs::write(sandbox.path("new.json"), trace.to_string()).unwrap();
    let diff = |by| sandbox.run(&["diff", &base, "new.json", by, "--fail-over=5%", "--floor=1us"]);
    diff("--by=inclusive").ok();
    let failures = diff("--by=gpu").stderr;
    assert!(failures.contains("forward") && failures.contains("GPU time"), "{failures}");
}

#[test]
fn files_that_are_moved_in_time_keep_their_gpu_work_in_place() {
    let (sandbox, file) = (Sandbox::new(), fixture("pytorch.json"));
    std::fs::copy(&file, sandbox.path("copy.json")).unwrap();
    sandbox.run(&["export", &file, "copy.json", "--to=chrome", "-o", "both.json"]).ok();
    let report = sandbox.run(&["report", "both.json", "--kind=kernels", "--format=json"]).ok();
    let row = &serde_json::from_str::<Value>(&report).unwrap()["kernels"][0];
    assert_eq!((&row["total_ns"], &row["median_delay_ns"]), (&160_000.into(), &32_000.into()));
}

#[test]
fn a_part_of_a_trace_keeps_its_gpu_work_and_what_launched_it() {
    let whole = nvtx_formats::open_trace(&[fixture("pytorch.json")], &|_| {}).unwrap();
    let launchers = |trace: &nvtx_model::Trace| -> Vec<_> {
        let names = |work: nvtx_model::GpuWork<'_>| {
            (work.name().to_owned(), work.range().map(|range| range.name().to_owned()))
        };
        trace.gpu_work().map(names).collect()
    };
    let all = whole.excerpt(0..=u64::MAX, |_| true, |_, _| true);
    assert_eq!(launchers(&all), launchers(&whole));
    assert_eq!(all.range("step").gpu().kernels, 3);

    let (start, end) = whole.range("forward").nanos();
    let part = whole.excerpt(
        start + 1..=end.unwrap() - 1,
        |range| range.name() != "aten::mm",
        |_, _| true,
    );
    assert_eq!(part.range("forward").gpu().kernels, 1);
    assert!(part.gpu_work().count() < whole.gpu_work().count());

    let flags = ["export", &fixture("pytorch.json"), "--from=-1s", "--to=chrome"];
    assert!(Sandbox::new().run(&flags).ok().contains("gemm<float, Forward>"));
}

#[test]
fn only_the_selected_copies_decide_whether_sizes_go_into_buckets() {
    let copies = (100..140).map(|bytes| {
        let name = if bytes < 102 { "rare" } else { "usual" };
        let args = serde_json::json!({"device": 0, "stream": 7, "bytes": bytes});
        serde_json::json!({"ph": "X", "cat": "gpu_memcpy", "name": name, "pid": 0, "tid": 7, "ts": bytes, "dur": 1, "args": args})
    });
    let sandbox = Sandbox::new();
    sandbox.write("run", Value::from_iter(copies).to_string());
    let flags = ["report", "run", "--kind=kernels", "--group-by=bytes", "--format=csv"];
    let rows = |filter| sandbox.run(&[&flags[..], &["--filter", filter]].concat()).ok();
    assert!(rows("rare").contains("rare,copy,100,") && rows("usual").contains("[64, 128)"));
}
