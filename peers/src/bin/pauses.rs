//! Times each call by itself: `pauses CALLS SUBJECT`, which is captured unless a tool is attached. It
//! prints the nanoseconds within which each share of the calls returned.

use std::hint::black_box;
use std::time::Instant;

use peers::functions::{range, task, two_counter_reads};

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [calls, subject] = &arguments[..] else { panic!("give CALLS SUBJECT") };
    let function = match subject.as_str() {
        "two_counter_reads" => two_counter_reads,
        "range" => range,
        "task" => task,
        _ => panic!("unknown subject {subject}"),
    };
    // Not zeros, whose pages would be touched only later.
    let mut nanos = black_box(vec![1; calls.parse().unwrap()]);
    let capture = nvtx_capture::Capture::start();
    // The first call loads the tool.
    function(0);
    let mut before = Instant::now();
    for (x, nanos) in (0..).zip(&mut nanos) {
        black_box(function(x));
        let now = Instant::now();
        *nanos = (now - std::mem::replace(&mut before, now)).as_nanos() as u64;
    }
    if let Ok(capture) = capture {
        let expected = if subject == "two_counter_reads" { 0 } else { nanos.len() + 1 };
        assert_eq!(capture.finish().ranges().count(), expected);
    }
    nanos.sort_unstable();
    let last = nanos.len() - 1;
    let [most, nearly_all, all] =
        [last / 1000, last / 10_000, 0].map(|slower| nanos[last - slower]);
    println!(r#"{{"99.9%": {most}, "99.99%": {nearly_all}, "All": {all}}}"#);
}
