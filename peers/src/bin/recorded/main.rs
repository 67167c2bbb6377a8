//! Recorders that are linked in. Each round ends with a count of what the recorder kept, outside the
//! timed part, as is all that a recorder does on other threads or afterwards.

mod chrome;
mod fastrace;
mod puffin;
mod tracy;

use std::time::Duration;

use nvtx_capture::{Trace, capture, capture_all_threads};
use peers::functions::{
    self, call, counter_sample, range, range_with_fields, range_with_payload, task,
    two_counter_reads,
};
use peers::{Subject, on_two_threads, subjects, time};

fn counted((took, trace): (Duration, Trace), ranges: u64) -> Duration {
    trace.assert_balanced();
    assert_eq!(trace.ranges().count() as u64, ranges);
    took
}

fn captured(
    name: &'static str,
    function: impl Fn(u64) -> u64 + Copy + 'static,
) -> Subject<'static> {
    (name, Box::new(move |calls| counted(capture(|| time(calls, function)), calls)))
}

fn sampled(calls: u64) -> Duration {
    let (took, trace) = capture(|| time(calls, counter_sample));
    assert_eq!(trace.counter("counter_sample").values().count() as u64, calls);
    took
}

fn captured_on_two_threads() -> impl FnMut(u64) -> Duration {
    let mut run = on_two_threads(range);
    move |calls| counted(capture_all_threads(|| run(calls)), 2 * calls)
}

fn main() {
    let mut subjects = subjects![two_counter_reads];
    subjects.extend([
        captured("range", range),
        captured("range_with_payload", range_with_payload),
        captured("call", call),
        captured("task", task),
        captured("range_with_fields", range_with_fields),
        ("counter_sample", Box::new(sampled)),
        ("two_threads", Box::new(captured_on_two_threads())),
        ("two_threads_floor", Box::new(on_two_threads(two_counter_reads))),
        ("tracy", Box::new(|calls| tracy::round(calls, tracy::zone))),
        (
            "tracy_with_value_and_text",
            Box::new(|calls| tracy::round(calls, tracy::with_value_and_text)),
        ),
        ("fastrace", Box::new(|calls| fastrace::round(calls, functions::fastrace))),
        (
            "fastrace_with_properties",
            Box::new(|calls| fastrace::round(calls, functions::fastrace_with_properties)),
        ),
        ("puffin", Box::new(puffin::subject())),
        ("tracing_chrome", Box::new(|calls| chrome::round(calls, functions::tracing))),
        ("tracing_job", Box::new(|calls| chrome::round(calls, functions::tracing_job))),
        ("fastrace_job", Box::new(|calls| fastrace::round(calls, functions::fastrace_job))),
    ]);
    let _session = tracy::Session;
    peers::compare(subjects);
}
