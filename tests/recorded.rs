//! Calls and tasks under `nvtx record`, which has records of its own for them. Each test runs itself as
//! the program.

#[allow(dead_code)]
#[path = "support/programs.rs"]
mod programs;

use std::process::Command;
use std::thread;

use nvtx_runtime::{nvtx_range, nvtx_record, nvtx_scope, nvtx_task};
use nvtx_trace::{Color, Payload, Trace};
use rayon::prelude::*;
use tempfile::NamedTempFile;

const REQUESTS: u64 = 20_000;

#[nvtx_range(name = "serve", color = auto)]
fn serve() {
    let work = nvtx_task!(name = "worker", || (0..REQUESTS).for_each(request));
    thread::spawn(work).join().unwrap();
}

#[nvtx_range(name = "request", payload = number, color = auto)]
fn request(number: u64) {
    nvtx_task!(name = "parse", || ())();
    nvtx_task!(name = "reply", payload = -0.5, category = "net", color = 0x123456, || ())();
}

/// Calls whose workers steal each other's tasks, inside a range that learns a field only at its end.
#[nvtx_range(name = "batch", fields(sum = _))]
fn batch() {
    #[nvtx_range(name = "item", color = auto, fields(class = number % 3))]
    fn item(number: u64) -> u64 {
        (0..3).into_par_iter().map(nvtx_task!(name = "piece", |piece: u64| piece + number)).sum()
    }

    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let sum: u64 = pool.install(|| (0..10_000).into_par_iter().map(item).sum());
    // The first reading skips most of these, and must still learn their names.
    for number in 0..20_000 {
        let (outer, inner) = (number % 100, number % 7);
        nvtx_scope!("outer {outer}");
        nvtx_scope!("inner {inner}");
    }
    nvtx_record!(sum);
}

/// Records the calling test, which in that process runs `program` and gets `None`.
fn record(flags: &[&str], program: fn()) -> Option<NamedTempFile> {
    if std::env::var_os("NVTX_INJECTION64_PATH").is_some() {
        program();
        return None;
    }
    let (file, cache) = (NamedTempFile::new().unwrap(), tempfile::tempdir().unwrap());
    let mut nvtx = Command::new(programs::nvtx());
    nvtx.args(["record", "--force", "-o"]).arg(file.path()).args(flags);
    nvtx.arg(std::env::current_exe().unwrap()).args(["--exact", thread::current().name().unwrap()]);
    programs::run(nvtx.env("XDG_CACHE_HOME", cache.path()));
    Some(file)
}

/// Checks every request but the first and the last, which may be cut, and says how many there are.
#[track_caller]
fn assert_is_whole(trace: &Trace) -> usize {
    trace.assert_balanced();
    trace.assert_inside("request", "worker");
    assert_eq!(trace.range("worker").call().unwrap().name(), "serve");
    let requests: Vec<_> = trace.ranges_named("request").collect();
    for request in &requests[1..requests.len() - 1] {
        let call = request.call().unwrap();
        assert_eq!(request.payload(), Some(Payload::U64(u64::from(call.index()) - 2)));
        let tasks = call.tasks().map(|task| {
            let range = task.range().unwrap();
            assert!(task.wait().is_some() && range.line().is_some());
            (range.name(), range.color(), range.category(), range.payload().unwrap())
        });
        let expected = [
            ("parse", request.color(), None, Payload::U64(call.index().into())),
            ("reply", Some(Color::from_argb(0xFF12_3456)), Some("net"), Payload::F64(-0.5)),
        ];
        assert_eq!(tasks.collect::<Vec<_>>(), expected);
    }
    requests.len()
}

#[test]
fn a_call_takes_36_bytes_with_a_payload_and_a_task_48_without() {
    let Some(file) = record(&[], serve) else { return };
    assert_eq!(assert_is_whole(&Trace::open(&file).unwrap()), REQUESTS as usize);
    // The rest is chunks' headers and spare room, and readings of CPU time.
    let bytes = file.path().metadata().unwrap().len() / REQUESTS;
    assert!((36 + 48 + 60..180).contains(&bytes), "{bytes}");
}

#[test]
fn a_ring_keeps_the_call_and_the_task_that_began_before_it() {
    let Some(file) = record(&["--keep-last", "256K"], serve) else { return };
    let kept = assert_is_whole(&Trace::open(&file).unwrap());
    assert!((500..2000).contains(&kept), "{kept}");
}

#[test]
fn a_recording_that_is_read_in_parts_has_the_figures_of_one_that_is_read_whole() {
    let Some(file) = record(&[], batch) else { return };
    assert!(file.path().metadata().unwrap().len() > 4 << 20, "one of 3 MiB is read whole");
    let whole = NamedTempFile::new().unwrap();
    Trace::open(&file).unwrap().save(&whole).unwrap();
    for flags in [["--group-by=class", "--exact-names"], ["--where", "sum > 0"]] {
        let [in_parts, at_once] = [&file, &whole].map(|file| {
            let mut nvtx = Command::new(programs::nvtx());
            programs::run(nvtx.arg("report").arg(file.path()).args(["--format", "csv"]).args(flags))
        });
        assert!(in_parts.contains(",batch,PushPop,"), "{in_parts}");
        assert_eq!(in_parts, at_once);
    }
}
