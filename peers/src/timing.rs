//! Times subjects in turns, so that a noisy moment cannot favour one.

use std::hint::black_box;
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// Runs so many calls, checks what they left behind, and returns how long the calls alone took.
pub type Subject<'a> = (&'static str, Box<dyn FnMut(u64) -> Duration + 'a>);

/// Each function gets a copy of the loop. A shared one would call through a pointer, whose cost depends
/// on which subjects the branch predictor has seen.
#[inline(never)]
pub fn time(calls: u64, function: impl Fn(u64) -> u64) -> Duration {
    let began = Instant::now();
    let sum: u64 = black_box((0..calls).map(function).sum());
    let took = began.elapsed();
    assert_eq!(sum, 3 * (calls * (calls - 1) / 2) + calls);
    took
}

/// Runs calls on each of two threads at once, and gives the slower one's time. Both threads last
/// through all rounds, as the one thread of the other subjects does.
pub fn on_two_threads(
    function: impl Fn(u64) -> u64 + Copy + Send + 'static,
) -> impl FnMut(u64) -> Duration {
    let ((order, orders), (report, reports)) = (mpsc::channel(), mpsc::channel());
    std::thread::spawn(move || {
        orders.iter().try_for_each(|calls| report.send(time(calls, function)))
    });
    move |calls| {
        order.send(calls).unwrap();
        time(calls, function).max(reports.recv().unwrap())
    }
}

/// Takes `CALLS ROUNDS SUBJECT…` from the command line, and prints each subject's best round.
pub fn compare(mut subjects: Vec<Subject<'_>>) {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [calls, rounds, chosen @ ..] = &arguments[..] else {
        panic!("give CALLS ROUNDS SUBJECT…")
    };
    let (calls, rounds): (u64, u32) = (calls.parse().unwrap(), rounds.parse().unwrap());
    subjects.retain(|(name, _)| chosen.iter().any(|chosen| chosen == name));
    assert_eq!(subjects.len(), chosen.len(), "one of {chosen:?} is not a subject of this probe");

    let mut least = vec![Duration::MAX; subjects.len()];
    for _ in 0..rounds {
        for ((_, run), least) in subjects.iter_mut().zip(&mut least) {
            *least = run(calls).min(*least);
        }
    }
    let figures = subjects.iter().zip(least).map(|((name, _), least)| {
        format!("{name:?}: {:.3}", least.as_nanos() as f64 / calls as f64)
    });
    println!("{{{}}}", figures.collect::<Vec<_>>().join(", "));
}

/// Subjects that need no set-up, each named after its function.
#[macro_export]
macro_rules! subjects {
    ($($function:ident),* $(,)?) => {
        vec![$({
            let run = Box::new(|calls| $crate::time(calls, |x| $function(x)));
            (stringify!($function), run as Box<dyn FnMut(u64) -> std::time::Duration>)
        }),*]
    };
}
