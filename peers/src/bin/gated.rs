//! A workload of 33 names for the gate: `gated [NAME]` makes that range 20% slower.

use std::hint::black_box;
use std::sync::{Barrier, Mutex};
use std::thread;
use std::time::Duration;

use nvtx_runtime::Domain;

/// About a millisecond.
const STEPS: f64 = 500_000.0;

fn compute(units: f64) {
    let mut state = 1u64;
    for _ in 0..(units * STEPS) as u64 {
        state = black_box(state ^ (state >> 7)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }
}

fn sleep(millis: f64) {
    thread::sleep(Duration::from_secs_f64(millis / 1e3));
}

/// Waits for a lock that another thread holds while it sleeps.
fn contend(name: &str, millis: f64) {
    let (lock, taken) = (Mutex::new(()), Barrier::new(2));
    thread::scope(|scope| {
        scope.spawn(|| {
            let _held = lock.lock();
            taken.wait();
            sleep(millis);
        });
        taken.wait();
        let _range = Domain::GLOBAL.push(name);
        drop(lock.lock());
    });
}

fn main() {
    let slower = std::env::args().nth(1);
    let _run = Domain::GLOBAL.push("run");
    for (index, letter) in ('a'..='x').enumerate() {
        let named = |kind: &str| {
            let name = format!("{kind}_{letter}");
            let factor = if slower.as_ref() == Some(&name) { 1.2 } else { 1.0 };
            (name, factor)
        };
        let (name, factor) = named("compute");
        let range = Domain::GLOBAL.push(&name);
        compute(factor * (1.0 + index as f64 / 24.0));
        drop(range);

        if index % 4 == 0 {
            let (name, factor) = named("sleep");
            let _range = Domain::GLOBAL.push(&name);
            sleep(factor * 2.0);
        } else if index % 12 == 1 {
            let (name, factor) = named("lock");
            contend(&name, factor * 50.0);
        }
    }
}
