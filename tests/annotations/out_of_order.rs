//! A range that closes before one above it takes nothing from that one.

use nvtx_capture::{EventKind, RangeKind, Trace};
use nvtx_runtime::{
    Attributes, Color, Domain, PushedRange, nvtx_mark, nvtx_range, nvtx_scope, nvtx_task,
};

use crate::support::{block_on, pause, poll_once};
use crate::{assert_tree, marks_during, probe, trace_of};

static IO: Domain = Domain::new("io");

/// Has no attribute, so its scope cannot know that it is in a future.
async fn unannotated(id: usize, pauses: usize) {
    nvtx_scope!("scope {id}", payload = id);
    for _ in 0..pauses {
        pause().await;
    }
    nvtx_mark!("last of {id}");
}

/// The names that a tool without link marks would see end, each with the mark before that.
fn ends_as_a_stack_shows_them(trace: &Trace) -> Vec<(&str, &str)> {
    let (mut stack, mut started, mut ends, mut mark) = (Vec::new(), Vec::new(), Vec::new(), "");
    for event in trace.events() {
        let ended = match event.kind {
            EventKind::Mark(attributes) if attributes.domain != "nvtx.links" => {
                mark = attributes.name;
                continue;
            }
            EventKind::Push(attributes) => {
                stack.push(attributes.name);
                continue;
            }
            EventKind::Start { id, attributes } => {
                started.push((id, attributes.name));
                continue;
            }
            EventKind::Pop { .. } => stack.pop().unwrap(),
            EventKind::End { id } => started.iter().find(|open| open.0 == id).unwrap().1,
            _ => continue,
        };
        ends.retain(|&(name, _)| name != ended);
        ends.push((ended, mark));
    }
    ends
}

#[test]
fn scopes_of_futures_that_take_turns_each_have_their_own_extent() {
    let trace = trace_of(|| {
        let mut futures: Vec<_> = [1, 3, 2]
            .into_iter()
            .enumerate()
            .map(|(id, pauses)| Box::pin(unannotated(id, pauses)))
            .collect();
        while !futures.is_empty() {
            futures.retain_mut(|future| poll_once(future.as_mut()).is_pending());
        }
        probe("after");
    });
    let during = |name| marks_during(&trace, trace.range(name));
    assert_eq!(during("scope 0"), ["last of 0"]);
    assert_eq!(during("scope 1"), ["last of 0", "last of 2", "last of 1"]);
    assert_eq!(during("scope 2"), ["last of 0", "last of 2"]);
    assert_eq!(trace.range("scope 1").payload().unwrap().as_u64(), Some(1));
    assert_eq!([trace.range("scope 1").parent(), trace.range("after").parent()], [None; 2]);
    assert_eq!(
        ends_as_a_stack_shows_them(&trace)[..3],
        [("scope 0", "last of 0"), ("scope 2", "last of 2"), ("scope 1", "last of 1")]
    );
}

#[test]
fn scopes_that_always_overlap_cost_a_few_events_each() {
    const FUTURES: usize = 500;
    let trace = trace_of(|| {
        let mut waiting = std::collections::VecDeque::new();
        for id in 0..FUTURES {
            waiting.push_back(Box::pin(unannotated(id, 1)));
            assert!(poll_once(waiting.back_mut().unwrap().as_mut()).is_pending());
            if id >= 100 {
                block_on(waiting.pop_front().unwrap());
            }
        }
    });
    assert_eq!(trace.ranges().count(), FUTURES);
    let calls = trace
        .events()
        .filter(|event| matches!(event.kind, EventKind::Push(_) | EventKind::Start { .. }));
    assert!(calls.count() <= 2 * FUTURES);
}

#[test]
fn a_scope_leaves_the_thread_with_the_poll_that_it_is_in() {
    #[nvtx_range(name = "outer", polls, color = auto)]
    async fn outer() {
        unannotated(0, 1).await;
        nvtx_mark!("past the scope");
    }

    let trace = trace_of(|| {
        let mut future = Box::pin(outer());
        assert!(poll_once(future.as_mut()).is_pending());
        probe("between");
        block_on(future);
    });
    let scope = trace.range("scope 0");
    assert_eq!((scope.kind(), scope.call()), (RangeKind::StartEnd, trace.range("outer").call()));
    assert_eq!(marks_during(&trace, scope), ["last of 0"]);
    assert_eq!((trace.range("between").parent(), trace.range("between").color()), (None, None));
}

#[test]
fn a_scope_that_ends_before_a_call_that_opened_in_it_is_not_cancelled() {
    async fn calls() {
        nvtx_scope!("call", color = auto);
        pause().await;
    }

    #[nvtx_range(name = "outer")]
    async fn outer() {
        let mut future = std::pin::pin!(calls());
        {
            nvtx_scope!("scope");
            assert!(poll_once(future.as_mut()).is_pending());
        }
        future.await;
        nvtx_mark!("after", color = inherit);
    }

    let trace = trace_of(|| block_on(outer()));
    let mark = trace.marks().next().unwrap();
    assert_eq!((mark.parent(), mark.color()), (Some(trace.range("outer")), None));
    assert_eq!(trace.range("scope").outcome(), None);
}

#[test]
fn guards_may_be_dropped_in_any_order() {
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let names = ["a", "b", "c"];
        let trace = trace_of(|| {
            let mut guards = names.map(|name| Some(IO.push(name)));
            for at in order {
                IO.mark(names[at]);
                guards[at] = None;
            }
        });
        let expected = order.map(|at| (names[at], names[at]));
        assert_eq!(ends_as_a_stack_shows_them(&trace), expected);
        for name in names {
            assert_eq!(marks_during(&trace, trace.range(name)).last(), Some(&name), "{order:?}");
        }
    }
}

#[test]
fn a_guard_may_pass_into_or_out_of_an_annotated_function() {
    #[nvtx_range(name = "open", domain = IO)]
    fn open() -> PushedRange {
        IO.push("held")
    }

    #[nvtx_range(name = "close", domain = IO)]
    fn close(guard: PushedRange) {
        IO.mark("before");
        drop(guard);
        IO.mark("after");
    }

    let trace = trace_of(|| close(open()));
    let during = |name| marks_during(&trace, trace.range(name));
    assert_eq!(
        [during("open"), during("held"), during("close")],
        [&[][..], &["before"], &["before", "after"]]
    );
    assert_eq!(trace.marks().last().unwrap().parent(), Some(trace.range("close")));
}

#[test]
fn a_call_that_ends_early_is_never_current_again() {
    let call = |name| IO.push(Attributes::new(name).color(Color::Auto));
    let trace = trace_of(|| {
        let (first, second, third) = (call("first"), call("second"), call("third"));
        drop(second);
        probe("in third");
        drop(third);
        probe("in first");
        let last = call("last");
        drop(first);
        nvtx_task!(|| probe("in last"))();
        drop(last);
        probe("in none");
    });
    for name in ["first", "third", "last"] {
        assert_eq!(trace.range(&format!("in {name}")).color(), trace.range(name).color());
    }
    assert_eq!(trace.range("in none").color(), None);
}

#[test]
fn a_guard_in_a_thread_local_closes_its_range_as_the_thread_ends() {
    thread_local!(static HELD: std::cell::Cell<Option<PushedRange>> = const { std::cell::Cell::new(None) });

    let work = || HELD.with(|held| held.set(Some(IO.push("whole thread"))));
    let ((), trace) =
        nvtx_capture::capture_all_threads(|| std::thread::spawn(work).join().unwrap());
    assert!(trace.range("whole thread").end().is_some());
}

#[test]
fn a_span_and_an_annotation_may_cross_in_one_domain() {
    use tracing_subscriber::layer::SubscriberExt;

    let subscriber =
        tracing_subscriber::registry().with(nvtx_runtime::tracing::NvtxLayer::default());
    let trace = trace_of(|| {
        let _default = tracing::subscriber::set_default(subscriber);
        let span = tracing::info_span!("span").entered();
        nvtx_scope!("scope", domain = Domain::GLOBAL);
        drop(span);
        Domain::GLOBAL.mark("only in the scope");
    });
    assert_tree(&trace, "span\nscope\n  • only in the scope");
}
