//! What a task is given where it is wrapped reaches its runs, and takes no memory for good.

use std::sync::atomic::Ordering::Relaxed;

use nvtx_capture::EventKind;
use nvtx_runtime::{nvtx_range, nvtx_task};

use crate::allocations::HELD_BYTES;
use crate::support::{block_on, in_own_process};
use crate::{names, trace_of};

#[test]
fn a_name_of_any_length_is_whole_and_never_registered() {
    let texts: Vec<_> = (0..40).map(|len| "é".repeat(len / 2) + &"x".repeat(len % 2)).collect();
    let trace = trace_of(|| {
        let jobs: Vec<_> = texts.iter().map(|text| nvtx_task!(name = "<{text}>", || ())).collect();
        jobs.into_iter().for_each(|job| job());
    });
    let expected: Vec<_> = texts.iter().map(|text| format!("<{text}>")).collect();
    assert_eq!(names(&trace), expected);
    let pushed = trace.events().filter_map(|event| match event.kind {
        EventKind::Push(attributes) => Some((attributes.name, attributes.registered)),
        _ => None,
    });
    assert!(pushed.eq(expected.iter().map(|name| (name.as_str(), false))));
}

#[test]
fn a_job_that_waits_behind_megabytes_of_names_keeps_its_name_and_fields() {
    in_own_process(&[], || {
        let (path, filler) = ("a path that is too long to carry", "x".repeat(16_000));
        let trace = trace_of(|| {
            let job = nvtx_task!(name = "read {path}", fields(owner = path, size = 7), || ());
            (0..300).for_each(|_| _ = nvtx_task!(name = "{filler}", || ()));
            job();
        });
        let task = trace.range(&format!("read {path}"));
        assert!(task.field("path").unwrap() == path && task.field("owner").unwrap() == path);
        assert_eq!(task.field("size").unwrap(), 7);
    });
}

#[test]
fn a_future_whose_name_was_written_over_is_counted() {
    in_own_process(&[], || {
        let (path, filler) = ("a path that is too long to carry", "x".repeat(16_000));
        let ((), trace) = nvtx_capture::capture(|| {
            let job = nvtx_task!(name = "read {path}", || async {});
            (0..300).for_each(|_| _ = nvtx_task!(name = "{filler}", || ()));
            block_on(job());
        });
        assert_eq!((names(&trace), trace.faults().lost), (vec!["read {path}"], 1));
    });
}

#[test]
fn memory_stays_bounded_however_many_names_there_are() {
    #[nvtx_range(color = auto)]
    fn spawn(indices: std::ops::Range<u32>) {
        for index in indices {
            let path = format!("{index:0>200}");
            nvtx_task!(name = "chunk {index}", || ())();
            nvtx_task!(name = "file {path}", || ())();
        }
    }

    in_own_process(&[], || {
        spawn(0..25_000);
        let held = HELD_BYTES.load(Relaxed);
        spawn(25_000..50_000);
        assert!(HELD_BYTES.load(Relaxed) < held + 10_000);
    });
}
