//! `nvtx_record!`, `err` and the outcomes.

use std::num::ParseIntError;
use std::panic::catch_unwind;
use std::pin::Pin;

use nvtx_capture::Outcome;
use nvtx_runtime::{nvtx_range, nvtx_record, nvtx_scope, nvtx_task};

use crate::support::{block_on, pause, poll_once};
use crate::{assert_tree, fail, trace_of};

#[test]
fn a_value_goes_to_the_innermost_annotation_that_it_is_written_in() {
    #[nvtx_range(name = "outer", fields(kept = 1, replaced = "old", late = _, never = _))]
    fn outer(depth: u8) {
        {
            nvtx_scope!("scope", fields(rows = _));
            nvtx_record!(rows = 2);
        }
        nvtx_task!(|| nvtx_record!(in_task = true))();
        if depth > 0 {
            outer(depth - 1);
        }
        let _unrelated = nvtx_runtime::Domain::GLOBAL.push("unrelated");
        nvtx_record!(late = depth, replaced = ?[depth], payload = 4096);
    }

    assert_tree(
        &trace_of(|| {
            nvtx_scope!("call", color = auto);
            outer(1);
        }),
        "
        call [annotations] call 1
          outer payload=4096 kept=1 replaced=[1] late=1
            scope rows=2
            outer payload=4096 kept=1 replaced=[0] late=0
              scope rows=2
              unrelated []
              task in_task=true
            unrelated []
            task in_task=true",
    );
}

#[test]
fn a_value_may_come_from_another_thread_or_a_later_poll() {
    #[nvtx_range(name = "sync", payload = 1)]
    fn sync() {
        std::thread::spawn(|| nvtx_record!(thread = "other")).join().unwrap();
    }

    #[nvtx_range(name = "async", polls)]
    async fn later() {
        nvtx_task!(async {
            pause().await;
            nvtx_record!(poll = 2);
        })
        .await;
        nvtx_record!(done = true);
    }

    assert_tree(
        &trace_of(|| (sync(), block_on(later()))),
        "
        sync [annotations] payload=1 thread=other
        async [annotations] done=true
          task poll=2",
    );
}

#[test]
fn a_scope_takes_values_without_a_function_around_it_and_a_hidden_one_evaluates_none() {
    let trace = trace_of(|| {
        nvtx_scope!("shown", fields(size = 1));
        nvtx_record!(size = 2);
        nvtx_scope!("hidden", level = debug, fields(size = _));
        nvtx_record!(
            size = {
                fail();
                3
            }
        );
    });
    assert_tree(&trace, "shown [annotations] size=2");
}

const NO_DIGIT: &str = r#"outcome=error error="invalid digit found in string""#;

#[test]
fn err_reports_every_way_out_of_every_kind_of_function() {
    type Parsed = Result<u8, ParseIntError>;

    #[nvtx_range(name = "parse", err)]
    fn sync(text: &str) -> Parsed {
        Ok(text.parse::<u8>()? + 1)
    }

    #[nvtx_range(name = "parse", err, polls)]
    async fn later(text: &str) -> Parsed {
        pause().await;
        Ok(text.parse::<u8>()? + 1)
    }

    #[nvtx_range(name = "parse", err)]
    fn written(text: &str) -> impl Future<Output = Parsed> {
        async move { Ok(text.parse::<u8>()? + 1) }
    }

    #[nvtx_range(name = "parse", err)]
    fn boxed(text: &str) -> Pin<Box<dyn Future<Output = Parsed>>> {
        Box::pin(std::future::ready(text.parse().map(|number: u8| number + 1)))
    }

    let forms: [fn(&str) -> Parsed; 4] = [
        sync,
        |text| block_on(later(text)),
        |text| block_on(written(text)),
        |text| block_on(boxed(text)),
    ];
    for parse in forms {
        let trace = trace_of(|| assert!(parse("1") == Ok(2) && parse("x").is_err()));
        assert_tree(&trace, &format!("parse [annotations]\nparse [annotations] {NO_DIGIT}"));
    }
}

#[test]
fn err_on_a_block_is_for_the_methods_that_return_a_result() {
    #[async_trait::async_trait]
    trait Store {
        async fn get(&self) -> std::io::Result<()>;
        async fn len(&self) -> u8;
        fn parse(&self) -> Result<u8, ParseIntError>;
        fn first(&self) -> Option<Result<u8, ()>>;
    }

    #[async_trait::async_trait]
    #[nvtx_range(err)]
    impl Store for u8 {
        async fn get(&self) -> std::io::Result<()> {
            Err(std::io::Error::other("gone"))
        }
        async fn len(&self) -> u8 {
            0
        }
        fn parse(&self) -> Result<u8, ParseIntError> {
            "x".parse()
        }
        fn first(&self) -> Option<Result<u8, ()>> {
            Some(Err(()))
        }
    }

    let trace = trace_of(|| (block_on(0.get()), block_on(0.len()), 0.parse(), 0.first()));
    let outcomes: Vec<_> = trace.ranges().map(|range| range.outcome()).collect();
    assert_eq!(outcomes, [Some(Outcome::Error), None, Some(Outcome::Error), None]);
    trace.assert_field("u8::get", "error", "gone");
}

#[test]
fn err_on_a_block_knows_a_result_by_its_own_name_or_its_futures() {
    type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;
    struct Output;
    struct Job;

    #[nvtx_range(err)]
    impl Job {
        fn plain() -> Result<Output, u8> {
            Err(1)
        }
        fn aliased<'a>() -> BoxFuture<'a, Result<Output, u8>> {
            Box::pin(async { Err(2) })
        }
    }

    let trace = trace_of(|| (Job::plain(), block_on(Job::aliased())));
    trace.assert_field("Job::plain", "error", "1");
    trace.assert_field("Job::aliased", "error", "2");
}

#[test]
fn a_range_that_runs_while_a_panic_unwinds_has_not_panicked() {
    struct Cleanup;

    #[nvtx_range]
    impl Drop for Cleanup {
        fn drop(&mut self) {
            block_on(nvtx_task!(name = "flush", pause()));
        }
    }

    #[nvtx_range(name = "fails", color = auto)]
    fn fails() {
        let _cleanup = Cleanup;
        nvtx_scope!("scope");
        fail();
    }

    assert_tree(
        &trace_of(|| catch_unwind(fails)),
        "
        fails [annotations] call 1 outcome=panic
          scope outcome=panic
          Cleanup::drop
            flush",
    );
}

#[test]
fn a_cancelled_future_says_so_in_each_range_that_was_open() {
    #[nvtx_range(name = "outer", polls)]
    async fn outer() {
        {
            nvtx_scope!("finished");
        }
        nvtx_scope!("waiting");
        pause().await;
    }

    let trace = trace_of(|| assert!(poll_once(Box::pin(outer()).as_mut()).is_pending()));
    assert_tree(
        &trace,
        "outer [annotations] outcome=cancelled\n  finished\n  waiting outcome=cancelled",
    );
}
