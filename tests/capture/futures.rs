//! Futures that a capture sees only part of, and how polls are counted.

use std::pin::pin;
use std::task::Poll;

use nvtx_capture::{capture, capture_all_threads, capture_async};
use nvtx_runtime::{nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

use crate::support::poll_once;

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
    let mut polls = trace
        .ranges_named("long lived")
        .filter(|range| range.thread().name() == std::thread::current().name());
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
