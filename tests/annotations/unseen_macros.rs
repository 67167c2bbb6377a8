//! A task or scope is right under any name, and from inside the user's own macros.

use nvtx_runtime::{nvtx_mark, nvtx_range, nvtx_scope, nvtx_task as job};

use crate::support::{block_on, pause};
use crate::{assert_tree, trace_of};

macro_rules! spawn {
    ($scope:expr, $name:literal) => {
        $scope.spawn(nvtx_runtime::nvtx_task!(name = $name, |_| ()))
    };
}

#[test]
fn a_renamed_or_wrapped_task_belongs_to_the_call_that_it_is_written_in() {
    #[nvtx_range(name = "call", color = auto)]
    fn call(pool: &rayon::ThreadPool) {
        pool.scope(|scope| {
            scope.spawn(job!(name = "renamed", |_| ()));
            spawn!(scope, "wrapped");
        });
        pool.scope(|scope| spawn!(scope, "without braces"));
        pool.install(|| rayon::scope(|scope| spawn!(scope, "nested")));
        let future = async { job!(name = "in a block", || ())() };
        std::thread::spawn(|| block_on(future)).join().unwrap();
        nvtx_scope!("inner", color = auto);
        pool.scope(|scope| spawn!(scope, "of the scope"));
    }

    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    assert_tree(
        &trace_of(|| call(&pool)),
        "
        call [annotations] call 1
          inner call 2
            of the scope
          in a block
          nested
          renamed
          without braces
          wrapped",
    );
}

#[test]
fn a_closure_with_foreign_macros_still_reads_its_environment_and_coerces() {
    macro_rules! version {
        () => {
            option_env!("CARGO_PKG_VERSION")
        };
    }

    #[nvtx_range(color = auto)]
    fn pointer() -> fn() -> Option<&'static str> {
        || version!()
    }

    assert_eq!(pointer()(), Some(env!("CARGO_PKG_VERSION")));
}

#[test]
fn an_await_that_a_macro_hides_still_suspends_the_range() {
    macro_rules! wait {
        () => {
            pause().await
        };
    }

    #[nvtx_range(name = "outer", color = auto)]
    async fn outer() {
        wait!();
        nvtx_mark!("resumed");
    }

    let trace = trace_of(|| {
        let mut future = Box::pin(outer());
        assert!(crate::support::poll_once(future.as_mut()).is_pending());
        nvtx_mark!("unrelated");
        std::thread::spawn(|| block_on(future)).join().unwrap();
    });
    assert_tree(&trace, "outer [annotations] call 1\n  • resumed\n• unrelated [annotations]");
}

#[test]
fn tokios_attribute_may_come_first() {
    #[tokio::main(flavor = "current_thread")]
    #[nvtx_range(name = "main", color = auto)]
    async fn plain() {
        nvtx_scope!("scope");
        tokio::spawn(job!(async {})).await.unwrap();
        nvtx_mark!("resumed");
    }

    #[tokio::main(flavor = "current_thread")]
    #[nvtx_range(name = "main", color = auto, polls)]
    async fn polled() {
        nvtx_scope!("scope");
        tokio::spawn(job!(async {})).await.unwrap();
        nvtx_mark!("resumed");
    }

    for (main, ranges) in [(plain as fn(), 1), (polled, 3)] {
        let trace = trace_of(main);
        assert_tree(&trace, "main [annotations] call 1\n  scope\n    • resumed\n    task");
        assert_eq!(trace.ranges_named("main").count(), ranges);
    }
}
