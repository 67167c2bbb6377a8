//! Emits ranges for the command to work on: `workload mixed|tasks|chain|deep|names RANGES`, or
//! `workload clock 0`.

use std::time::{Duration, Instant};

use nvtx_runtime::{Domain, nvtx_counter, nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};
use rayon::prelude::*;

/// Ten ranges, three deep, with four names.
#[nvtx_range(payload = number)]
fn request(number: u64) {
    for part in 0..3 {
        nvtx_scope!("part", payload = part);
        drop(Domain::GLOBAL.push("decode"));
        nvtx_scope!("store", color = green);
    }
}

/// Five ranges: a call with a field, a mark and a sample, and its four tasks on a pool.
#[nvtx_range(color = auto, fields(class = number % 3))]
fn call(number: u64) {
    nvtx_mark!("begun");
    nvtx_counter!("number", number);
    rayon::scope(|scope| (0..4).for_each(|_| scope.spawn(nvtx_task!(|_| ()))));
}

/// One call, in which each task spawns the next.
#[nvtx_range(color = auto)]
fn chain(tasks: u64) {
    fn spawn(scope: &rayon::Scope<'_>, left: u64) {
        if left > 0 {
            scope.spawn(nvtx_task!(move |scope| spawn(scope, left - 1)));
        }
    }
    rayon::scope(|scope| nvtx_task!(|| spawn(scope, tasks - 1))());
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [shape, ranges] = &arguments[..] else { panic!("give a shape and a number of ranges") };
    let ranges: u64 = ranges.parse().unwrap();
    match shape.as_str() {
        "mixed" => std::thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| (0..ranges / 20).for_each(request));
            }
        }),
        "tasks" => (0..ranges / 5).into_par_iter().for_each(call),
        "chain" => chain(ranges - 1),
        "deep" => {
            let open: Vec<_> = (0..ranges).map(|_| Domain::GLOBAL.push("level")).collect();
            open.into_iter().rev().for_each(drop);
        }
        "names" => (0..ranges).for_each(|number| {
            nvtx_scope!("item {number}");
        }),
        // Prints the monotonic clock's idea of a 10-second range.
        "clock" => {
            drop(Domain::GLOBAL.push("warm"));
            let (_range, began) = (Domain::GLOBAL.push("wait"), Instant::now());
            std::thread::sleep(Duration::from_secs(10));
            let took = began.elapsed();
            drop(_range);
            println!("{}", took.as_nanos());
        }
        _ => panic!("unknown shape {shape}"),
    }
}
