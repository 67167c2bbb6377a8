//! Futures that a capture sees only part of, and how polls are counted.

use std::collections::BTreeSet;
use std::pin::pin;
use std::task::Poll;

use nvtx_capture::{capture, capture_all_threads, capture_async, stats};
use nvtx_runtime::{nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

use crate::support::{block_on, poll_once};

async fn pause(mut polls: u32) {
    std::future::poll_fn(|_| {
        polls.checked_sub(1).map_or(Poll::Ready(()), |left| {
            polls = left;
            Poll::Pending
        })
    })
    .await;
}

#[test]
fn a_future_that_is_still_pending_is_one_task_without_an_end() {
    let (_future, trace) = capture(|| {
        let mut future = Box::pin(nvtx_task!(pause(9)));
        (0..3).for_each(|_| _ = poll_once(future.as_mut()));
        future
    });
    let [task] = trace.tasks().collect::<Vec<_>>()[..] else { panic!("{}", trace.tree()) };
    assert_eq!((task.ranges().count(), task.end(), task.call().end()), (3, None, None));
    assert_eq!(trace.tree(), "task [capture] (unclosed)");
    let failure = std::panic::catch_unwind(|| trace.assert_balanced()).unwrap_err();
    assert!(failure.downcast::<String>().unwrap().contains("\"task\" has not ended"));
}

#[nvtx_range(name = "long lived", color = auto, polls)]
async fn long_lived() {
    pause(2).await;
}

#[test]
fn the_polls_of_an_earlier_async_function_are_no_tasks() {
    let mut future = pin!(long_lived());
    assert!(poll_once(future.as_mut()).is_pending());
    let (_, trace) = capture_all_threads(|| poll_once(future));
    // Under a sanitizer, a thread has only the start of its name.
    let is_own = |name| std::thread::current().name().unwrap().starts_with(name);
    let mut polls =
        trace.ranges_named("long lived").filter(|range| range.thread().name().is_some_and(is_own));
    assert_eq!(polls.next().unwrap().task(), None);
}

#[test]
fn assertions_count_a_future_once() {
    let ((), trace) = capture(|| {
        let mut future = pin!(nvtx_task!(long_lived()));
        while poll_once(future.as_mut()).is_pending() {}
    });
    assert_eq!(
        (trace.ranges_named("task").count(), trace.ranges_named("long lived").count()),
        (3, 4)
    );
    trace.assert_count("task", 1);
    assert_eq!(trace.range("long lived").parent(), Some(trace.range("task")));
}

#[test]
fn an_async_capture_owns_a_future_that_was_wrapped_before_it() {
    let wrapped = nvtx_task!(async { nvtx_mark!("inside") });
    let Poll::Ready(((), trace)) = poll_once(pin!(capture_async(wrapped))) else {
        panic!("pending")
    };
    assert_eq!(trace.tree(), "task [capture]\n  • inside");
}

#[test]
fn a_payload_that_happens_to_be_the_calls_index_is_shown() {
    let ((), trace) = capture(|| {
        nvtx_scope!("call", color = auto);
        let index = capture(|| nvtx_task!(|| ())()).1.calls().next().unwrap().index();
        nvtx_task!(name = "own", payload = u64::from(index), || ())();
    });
    let index = trace.range("call").call().unwrap().index();
    assert_eq!(trace.tree(), &*format!("call [capture] call 1\n  own payload={index}\n  task"));
}

#[test]
fn a_link_of_a_later_version_is_passed_over() {
    use nvtx_capture::{Attributes, Event, EventKind, Trace};

    let ((), trace) = capture(|| {
        nvtx_scope!("call", color = auto);
    });
    let unknown = EventKind::Mark(Attributes::new("nvtx.links", "unknown"));
    let with_unknown = |event: Event<_>| [event, Event::new(event.time, event.thread, unknown)];
    let later: Trace = trace.events().flat_map(with_unknown).collect();
    assert_eq!(later.tree(), "call [capture] call 1");
}

#[test]
fn what_follows_an_async_capture_is_outside_what_was_around_it() {
    let ((), trace) = capture(|| {
        {
            nvtx_scope!("outer", color = auto);
            block_on(capture_async(pause(1)));
        }
        nvtx_scope!("after");
    });
    assert_eq!(trace.tree(), "outer [capture] call 1\nafter [capture]");
}

#[test]
fn a_future_has_not_ended_just_because_its_poll_has() {
    let (_future, trace) = capture(|| {
        let mut future = Box::pin(nvtx_task!(name = "a", pause(1)));
        _ = poll_once(future.as_mut());
        nvtx_scope!("b");
        future
    });
    let failure = std::panic::catch_unwind(|| trace.assert_order(&["a", "b"])).unwrap_err();
    assert!(failure.downcast::<String>().unwrap().starts_with("expected every \"a\" to end"));
}

#[nvtx_range(name = "fetch", payload = 100, polls)]
async fn fetch(pauses: u32) {
    pause(pauses).await;
}

fn report(futures: u32, pauses: u32) -> stats::RangeReport {
    let ((), trace) = capture(|| {
        (0..futures).for_each(|_| block_on(nvtx_task!(payload = 1000, fetch(pauses))));
        // It shares their name, and has its call's index as its payload.
        nvtx_task!(|| ())();
    });
    stats::ranges(&trace)
}

#[test]
fn a_payload_is_summed_once_a_future() {
    let report = report(2, 3);
    let sums = |name| {
        let rows = report.rows().iter().filter(|row| row.key.name() == name);
        rows.filter_map(stats::RangeStats::payload_sum).collect::<Vec<_>>()
    };
    assert_eq!([sums("task"), sums("fetch")], [[2000.0], [200.0]]);
}

#[test]
fn a_gate_counts_futures_and_not_their_polls() {
    let failures = |new| {
        let comparison = stats::Comparison::new(&[report(2, 1)], &[new], Default::default());
        let verdict = stats::Gate::new().count_over_percent(0.0).check(&comparison);
        verdict.failures().iter().map(ToString::to_string).collect::<BTreeSet<_>>()
    };
    assert_eq!(failures(report(2, 9)), BTreeSet::new());
    let expected =
        ["capture:fetch (start/end): count 2 -> 3 (+50.0%)", "capture:task: count 3 -> 4 (+33.3%)"];
    assert_eq!(failures(report(3, 0)), expected.map(String::from).into());
}
