//! `nvtx_scope!` across an `.await` is a start/end range, and so leaves every stack alone.

use std::pin::Pin;

use nvtx_capture::RangeKind;
use nvtx_runtime::{nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

use crate::support::{block_on, pause, poll_once};
use crate::{assert_tree, marks_during, probe, trace_of};

#[nvtx_range(name = "work {id}")]
async fn work(id: &str) {
    {
        nvtx_scope!("outer {id}");
        pause().await;
        {
            nvtx_scope!("inner {id}");
            pause().await;
            nvtx_mark!("deep");
        }
        nvtx_mark!("middle");
    }
    nvtx_mark!("top");
}

#[test]
fn scopes_of_futures_that_take_turns_do_not_mix() {
    let trace = trace_of(|| {
        let mut futures = ["a", "b"].map(|id| Box::pin(work(id)));
        for turn in 0..6 {
            let _ = poll_once(futures[turn % 2].as_mut());
        }
    });
    assert_tree(
        &trace,
        "
        work a [annotations]
          outer a
            inner a
              • deep
            • middle
          • top
        work b [annotations]
          outer b
            inner b
              • deep
            • middle
          • top",
    );
    assert!(trace.ranges().all(|range| range.kind() == RangeKind::StartEnd));
}

#[test]
fn a_scope_ends_on_whichever_thread_cancels_it() {
    let trace = trace_of(|| {
        let mut future = Box::pin(work("a"));
        assert!(poll_once(future.as_mut()).is_pending());
        nvtx_mark!("waiting");
        std::thread::spawn(move || drop(future)).join().unwrap();
        probe("after");
    });
    assert_eq!(marks_during(&trace, trace.range("outer a")), ["waiting"]);
    assert_eq!(trace.range("after").parent(), None);
}

#[test]
fn a_scope_can_open_a_call_for_the_rest_of_its_block() {
    #[nvtx_range(name = "serve", color = auto)]
    async fn serve() {
        {
            nvtx_scope!("request", color = auto);
            pause().await;
            probe("in request");
            std::thread::spawn(|| nvtx_task!(|| ())()).join().unwrap();
        }
        pause().await;
        probe("in serve");
    }

    let trace = trace_of(|| block_on(serve()));
    let color = |name| trace.range(name).color();
    assert_eq!([color("in request"), color("task")], [color("request"); 2]);
    assert_eq!(color("in serve"), color("serve"));
    assert_eq!(trace.range("task").call(), trace.range("request").call());
}

#[test]
fn any_async_block_in_an_annotated_function_may_hold_one() {
    macro_rules! stream {
        ($($body:tt)*) => { async { $($body)* } };
    }

    #[nvtx_range(name = "make")]
    fn make() -> [Pin<Box<dyn Future<Output = ()> + Send>>; 5] {
        let closure = async |_: u8| {
            nvtx_scope!("scope");
            pause().await;
        };
        let typed = async || -> () {
            nvtx_scope!("scope");
            pause().await;
        };
        let from_a_macro = stream! {
            nvtx_scope!("scope");
            pause().await;
        };
        let block = async {
            nvtx_scope!("scope");
            pause().await;
        };
        let task = nvtx_task!(async {
            nvtx_scope!("scope");
            pause().await;
        });
        let (closure, typed) = (async move { closure(0).await }, async move { typed().await });
        [
            Box::pin(closure),
            Box::pin(typed),
            Box::pin(from_a_macro),
            Box::pin(block),
            Box::pin(task),
        ]
    }

    let trace = trace_of(|| {
        let mut futures = make();
        futures.iter_mut().for_each(|future| assert!(poll_once(future.as_mut()).is_pending()));
        nvtx_mark!("all waiting");
        futures.into_iter().for_each(block_on);
    });
    trace.assert_count("scope", 5);
    for scope in trace.ranges_named("scope") {
        assert_eq!(scope.kind(), RangeKind::StartEnd);
        assert_eq!(marks_during(&trace, scope), ["all waiting"]);
    }
}

#[test]
fn a_closure_in_an_async_body_pushes_its_scope() {
    #[nvtx_range(name = "outer")]
    async fn outer() {
        [0].into_iter().for_each(|_| {
            nvtx_scope!("scope");
        });
    }

    let trace = trace_of(|| block_on(outer()));
    assert_tree(&trace, "outer [annotations]\n  scope");
    assert_eq!(trace.range("scope").kind(), RangeKind::PushPop);
}

#[test]
fn a_scope_in_a_macros_future_does_not_reach_whoever_polls_it() {
    macro_rules! stream {
        ($($body:tt)*) => { Box::pin(async { $($body)* }) };
    }

    #[nvtx_range]
    async fn make() -> Vec<std::pin::Pin<Box<dyn Future<Output = ()>>>> {
        vec![stream! {
            nvtx_scope!("scope", color = auto);
            pause().await;
        }]
    }

    let trace = trace_of(|| {
        let mut future = block_on(make()).remove(0);
        assert!(poll_once(future.as_mut()).is_pending());
        nvtx_mark!("unrelated", color = inherit);
        block_on(future);
    });
    let mark = trace.marks().next().unwrap();
    assert_eq!((mark.parent(), mark.color()), (None, None));
}

#[test]
fn a_scope_in_a_macro_that_does_not_await_is_still_its_bodys() {
    macro_rules! inline {
        ($($statements:tt)*) => { $($statements)* };
    }

    #[nvtx_range(name = "outer")]
    async fn outer() {
        inline! { nvtx_scope!("scope"); }
        pause().await;
        nvtx_mark!("resumed");
    }

    let trace = trace_of(|| block_on(outer()));
    assert_tree(&trace, "outer [annotations]\n  scope\n    • resumed");
    assert_eq!(trace.range("scope").kind(), RangeKind::StartEnd);
}

#[test]
fn a_scope_in_a_block_that_is_awaited_in_place_is_still_its_bodys() {
    #[nvtx_range(name = "outer")]
    #[tracing::instrument(ret)]
    async fn outer() -> u8 {
        nvtx_scope!("scope");
        async {
            nvtx_scope!("in block");
            pause().await;
            nvtx_mark!("resumed");
        }
        .await;
        1
    }

    let trace = trace_of(|| block_on(outer()));
    assert_tree(&trace, "outer [annotations]\n  scope\n    in block\n      • resumed");
}

#[test]
fn an_async_block_may_be_a_block_fragment() {
    macro_rules! with_body {
        ($body:block) => {{
            #[nvtx_range(name = "function")]
            fn function() -> Pin<Box<dyn Future<Output = ()> + Send>> {
                Box::pin(async move $body)
            }
            let task = || -> Pin<Box<dyn Future<Output = ()> + Send>> {
                Box::pin(nvtx_task!(async move $body))
            };
            (trace_of(|| block_on(function())), trace_of(|| block_on(task())))
        }};
    }

    let (function, task) = with_body!({
        nvtx_scope!("scope");
        pause().await;
        nvtx_mark!("resumed");
    });
    assert_tree(&function, "function [annotations]\n  scope\n    • resumed");
    assert_eq!(task.range("scope").kind(), RangeKind::StartEnd);
}

#[test]
fn a_closure_without_braces_is_not_part_of_the_async_body_around_it() {
    #[nvtx_range(name = "each")]
    fn each(visit: impl Fn(u8)) {
        visit(0);
        nvtx_mark!("after");
    }

    #[nvtx_range(name = "outer")]
    async fn outer() {
        nvtx_scope!("scope");
        each(|number| match number {
            0 => {
                nvtx_scope!("arm");
            }
            _ => nvtx_mark!("other"),
        });
    }

    let trace = trace_of(|| block_on(outer()));
    assert_tree(&trace, "outer [annotations]\n  scope\n    each\n      arm\n      • after");
    assert_eq!(trace.range("arm").kind(), RangeKind::PushPop);
}

#[test]
fn a_select_makes_only_an_async_closure_async() {
    macro_rules! select {
        () => {};
    }

    #[nvtx_range]
    fn closures() {
        let blocking = || {
            nvtx_scope!("blocking");
            select! {}
        };
        let awaiting = async || {
            nvtx_scope!("awaiting");
            select! {}
        };
        blocking();
        block_on(awaiting());
    }

    let trace = trace_of(closures);
    assert_eq!(trace.range("blocking").kind(), RangeKind::PushPop);
    assert_eq!(trace.range("awaiting").kind(), RangeKind::StartEnd);
}
