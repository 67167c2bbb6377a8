//! In every form, an async range lasts from the first poll to completion or drop.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;

use async_trait::async_trait;
use nvtx_capture::RangeKind;
use nvtx_runtime::{nvtx_mark, nvtx_range, nvtx_task};

use crate::support::{block_on, pause, poll_once};
use crate::{assert_tree, fail, marks_during, trace_of};

type Boxed = Pin<Box<dyn Future<Output = ()> + Send>>;

trait FutureExt: Future<Output = ()> + Send + Sized + 'static {
    fn boxed(self) -> Boxed {
        Box::pin(self)
    }
}

impl<F: Future<Output = ()> + Send + 'static> FutureExt for F {}

async fn body() {
    nvtx_mark!("first");
    pause().await;
    nvtx_mark!("second");
}

/// Checks the range of a future that runs `body`, and that it is not in the range of its making.
#[track_caller]
fn assert_covers_its_future<F: Future>(name: &str, make: impl FnOnce() -> F) {
    let trace = trace_of(|| {
        let mut future = Box::pin(make());
        nvtx_mark!("made");
        assert!(poll_once(future.as_mut()).is_pending());
        nvtx_mark!("between");
        assert!(poll_once(future.as_mut()).is_ready());
        nvtx_mark!("completed");
    });
    let range = trace.range(name);
    assert_eq!((range.kind(), trace.ranges().count()), (RangeKind::StartEnd, 1));
    assert_eq!(marks_during(&trace, range), ["first", "between", "second"]);
    assert_eq!(range.marks().map(|mark| mark.name()).collect::<Vec<_>>(), ["first", "second"]);
}

#[nvtx_range(name = "plain")]
async fn plain() {
    body().await;
}

#[test]
fn async_fn() {
    assert_covers_its_future("plain", plain);
}

#[test]
fn async_methods_of_a_trait() {
    trait Source {
        async fn required(&self);

        #[nvtx_range]
        async fn provided(&self) {
            body().await;
        }
    }

    #[nvtx_range]
    impl Source for u8 {
        async fn required(&self) {
            body().await;
        }
    }

    assert_covers_its_future("u8::required", || 0.required());
    assert_covers_its_future("Source::provided", || 0.provided());
}

#[test]
fn async_trait_in_any_order() {
    #[async_trait]
    trait Store: Sync {
        #[nvtx_range]
        async fn read(&self) {
            body().await;
        }
    }

    #[nvtx_range]
    #[async_trait]
    impl Store for u8 {
        async fn read(&self) {
            body().await;
        }
    }

    #[async_trait]
    #[nvtx_range]
    impl Store for u16 {
        async fn read(&self) {
            body().await;
        }
    }

    #[async_trait]
    impl Store for u32 {
        #[nvtx_range]
        async fn read(&self) {
            body().await;
        }
    }

    impl Store for u64 {}

    assert_covers_its_future("u8::read", || 0_u8.read());
    assert_covers_its_future("u16::read", || 0_u16.read());
    assert_covers_its_future("u32::read", || 0_u32.read());
    assert_covers_its_future("Store::read", || 0_u64.read());
}

#[test]
fn functions_that_end_in_an_async_block() {
    #[nvtx_range(name = "bare")]
    fn bare() -> impl Future<Output = ()> {
        nvtx_mark!("making");
        async move { body().await }
    }

    #[nvtx_range(name = "pinned")]
    fn pinned() -> Boxed {
        nvtx_mark!("making");
        std::boxed::Box::pin(async { body().await })
    }

    #[nvtx_range(name = "boxed")]
    fn boxed() -> Boxed {
        async { body().await }.boxed()
    }

    #[nvtx_range(name = "cast")]
    fn cast() -> Boxed {
        Box::pin(async { body().await }) as Boxed
    }

    #[nvtx_range(name = "returned")]
    #[allow(clippy::needless_return)]
    fn returned() -> Boxed {
        return Box::pin(async { body().await });
    }

    macro_rules! ending_in {
        ($tail:expr) => {
            #[nvtx_range(name = "fragment")]
            fn fragment() -> Boxed {
                nvtx_mark!("making");
                $tail
            }
        };
    }
    ending_in!(Box::pin(async { body().await }));

    assert_covers_its_future("bare", bare);
    assert_covers_its_future("pinned", pinned);
    assert_covers_its_future("boxed", boxed);
    assert_covers_its_future("cast", cast);
    assert_covers_its_future("returned", returned);
    assert_covers_its_future("fragment", fragment);
}

#[test]
fn functions_that_return_a_future_in_another_way() {
    type ReplyFuture<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

    #[nvtx_range(name = "opaque")]
    fn opaque() -> impl Future<Output = ()> + Send {
        nvtx_mark!("making");
        body()
    }

    #[nvtx_range(name = "aliased")]
    fn aliased<T>(future: ReplyFuture<'_, T>) -> ReplyFuture<'_, T> {
        future
    }

    macro_rules! give_up {
        () => {
            return body().boxed()
        };
    }

    #[nvtx_range(name = "early")]
    fn early(way: u8) -> Boxed {
        match way {
            0 => return Box::pin(body()),
            1 => give_up!(),
            _ => {}
        }
        Box::pin(async { body().await })
    }

    assert_covers_its_future("opaque", opaque);
    assert_covers_its_future("aliased", || aliased(Box::pin(body())));
    (0..3).for_each(|way| assert_covers_its_future("early", || early(way)));
}

#[test]
fn a_closure_that_returns_another_future_early_is_a_task_either_way() {
    let trace = trace_of(|| {
        let job = nvtx_task!(|is_early: bool| -> Boxed {
            if is_early {
                return body().boxed();
            }
            Box::pin(async { body().await })
        });
        [true, false].map(job).map(block_on)
    });
    assert_eq!(trace.tasks().count(), 2);
    trace.assert_count("task", 2);
    assert!(trace.marks().all(|mark| mark.parent().is_some_and(|range| range.name() == "task")));
}

#[test]
fn sync_covers_only_the_making_and_so_does_a_function_that_spawns() {
    #[nvtx_range(name = "making", sync)]
    fn making() -> std::future::Ready<()> {
        std::future::ready(())
    }

    #[nvtx_range(name = "spawning")]
    fn spawning(runtime: &tokio::runtime::Runtime) -> tokio::task::JoinHandle<()> {
        runtime.spawn(async {})
    }

    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let trace = trace_of(|| {
        (
            nvtx_task!(sync, || making())(),
            nvtx_task!(|| runtime.spawn(async {}))(),
            spawning(&runtime),
        )
    });
    assert_eq!(crate::names(&trace), ["task", "making", "task", "spawning"]);
    assert!(trace.ranges().all(|range| range.kind() == RangeKind::PushPop));
}

#[test]
fn an_async_fn_that_returns_a_closure() {
    #[nvtx_range(name = "maker", color = auto)]
    async fn maker() -> impl Fn(&str) -> &str {
        body().await;
        nvtx_task!(|| ())();
        |text| text.trim()
    }

    let trace = trace_of(|| (nvtx_mark!("before"), block_on(maker()), nvtx_mark!("after")));
    assert_eq!(marks_during(&trace, trace.range("maker")), ["first", "second"]);
    assert_eq!(trace.range("maker").marks().count(), 2);
    assert_eq!(trace.range("task").call(), trace.range("maker").call());
}

#[test]
fn a_future_that_is_never_polled_has_no_range() {
    #[nvtx_range(color = auto)]
    fn by_hand() -> Boxed {
        nvtx_mark!("making");
        Box::pin(async {})
    }

    let trace = trace_of(|| drop((plain(), by_hand())));
    assert_eq!((trace.ranges().count(), trace.calls().count()), (0, 0));
}

#[test]
fn a_cancelled_future_ends_its_ranges_from_the_inside_out() {
    #[nvtx_range(name = "outer")]
    async fn outer() {
        plain().await;
    }

    let trace = trace_of(|| {
        let mut future = Box::pin(outer());
        assert!(poll_once(future.as_mut()).is_pending());
        nvtx_mark!("waiting");
        drop(future);
        nvtx_mark!("cancelled");
    });
    for name in ["outer", "plain"] {
        assert_eq!(marks_during(&trace, trace.range(name)), ["first", "waiting"]);
    }
    assert!(trace.range("plain").end() <= trace.range("outer").end());
}

#[test]
fn a_panic_ends_the_range_and_the_poll() {
    #[nvtx_range(name = "fails", polls, color = auto)]
    async fn fails() {
        pause().await;
        fail();
    }

    let trace = trace_of(|| {
        let mut future = Box::pin(fails());
        assert!(catch_unwind(AssertUnwindSafe(|| block_on(future.as_mut()))).is_err());
        crate::probe("after");
    });
    assert_tree(&trace, "fails [annotations] call 1 outcome=panic\nafter [annotations]");
    assert_eq!(trace.range("after").color(), None);
    assert!(trace.ranges_named("fails").all(|r| r.end() <= Some(trace.range("after").start())));
}

#[test]
fn polls_adds_a_pushed_range_for_each() {
    #[nvtx_range(name = "get {key}", payload = size, color = auto, polls)]
    async fn get((key, size): (String, u32)) {
        body().await;
    }

    let trace = trace_of(|| block_on(get(("a".into(), 5))));
    let [whole, first, second] = trace.ranges().collect::<Vec<_>>()[..] else {
        panic!("{trace:?}")
    };
    assert_eq!(whole.kind(), RangeKind::StartEnd);
    for (poll, mark) in [(first, "first"), (second, "second")] {
        assert_eq!((poll.kind(), poll.parent()), (RangeKind::PushPop, Some(whole)));
        assert_eq!((poll.name(), poll.color()), ("get a", whole.color()));
        assert_eq!(marks_during(&trace, poll), [mark]);
    }
    assert_tree(&trace, "get a [annotations] call 1 payload=5\n  • first\n  • second");
}
