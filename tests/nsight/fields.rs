//! What the real Nsight makes of fields, counters, crossing ranges and many names. Each test runs
//! itself as the program.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use nvtx_runtime::{Domain, nvtx_counter, nvtx_range, nvtx_record, nvtx_scope, nvtx_task};

use crate::support::Lab;

#[nvtx_range(
    name = "read {path}",
    payload = 4096,
    color = auto,
    fields(large = u64::MAX, small = -3, single = 0.5_f32, double = 0.1, flag = true, text = ?path, late = _),
    err
)]
fn read(path: &str) -> Result<(), &'static str> {
    nvtx_counter!("queued", 3);
    nvtx_counter!("load", 0.25);
    nvtx_task!(name = "chunk {path}", fields(index = 1), || nvtx_record!(rows = 2))();
    nvtx_record!(late = "given");
    let _ = pin!(waits()).poll(&mut Context::from_waker(Waker::noop()));
    Err("gone")
}

#[nvtx_range(name = "waits", fields(attempt = 1))]
async fn waits() {
    nvtx_record!(attempt = 2);
    std::future::pending().await
}

#[test]
#[ignore = "needs Nsight Systems"]
fn every_field_and_counter_is_in_the_export() {
    let Some(lab) = Lab::profiling_this_test(|| _ = read("a.bin")) else { return };
    let trace = lab.export("--include-blobs=true");
    let expected = r#"
read a.bin [nsight] call 1 payload=4096 large=18446744073709551615 small=-3 single=0.5 double=0.1 flag=true text="\"a.bin\"" late=given outcome=error error=gone
  waits attempt=2 outcome=cancelled
  chunk a.bin index=1 rows=2"#;
    assert_eq!(trace.tree(), expected);
    let range = trace.range("read a.bin");
    assert_eq!((range.template(), range.file()), (Some("read {path}"), Some(file!())));
    trace.assert_counter("queued", [3]);
    trace.assert_counter("load", [0.25]);

    // Nsight's own reading of the payloads.
    lab.export("--include-json=true");
    let json = lab.query("again", "select jsonText from NVTX_EVENTS where jsonText is not null");
    for value in [
        r#""large":18446744073709551615"#,
        r#""small":-3"#,
        r#""single":0.5"#,
        r#""flag":"true""#,
        r#""path":"a.bin""#,
        r#""late":"given""#,
    ] {
        assert!(json.contains(value), "{value} is not in {json}");
    }
}

#[test]
#[ignore = "needs Nsight Systems"]
fn a_name_that_interpolates_leaves_the_payload_in_a_default_export() {
    let program = || {
        for index in 0..2 {
            nvtx_scope!("step {index}", payload = 10 + index);
        }
    };
    let Some(lab) = Lab::profiling_this_test(program) else { return };
    let rows = lab.query(
        "nsight.sqlite",
        "select text, int32Value from NVTX_EVENTS where eventType = 59 order by start",
    );
    assert_eq!(rows, "step 0|10\nstep 1|11\n");
}

#[test]
#[ignore = "needs Nsight Systems"]
fn no_range_ends_under_anothers_name() {
    async fn scoped(name: &str, mut pauses: i32) {
        nvtx_scope!("{name}");
        let pause = |_: &mut Context<'_>| {
            pauses -= 1;
            if pauses < 0 { Poll::Ready(()) } else { Poll::Pending }
        };
        std::future::poll_fn(pause).await;
        Domain::GLOBAL.mark(name);
    }

    let program = || {
        let mut futures =
            vec![Box::pin(scoped("a", 1)), Box::pin(scoped("b", 3)), Box::pin(scoped("c", 2))];
        while !futures.is_empty() {
            futures.retain_mut(|it| {
                it.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending()
            });
        }
    };
    let Some(lab) = Lab::profiling_this_test(program) else { return };
    // Each mark, and each name where the last of its ranges ends.
    let order = "select text from (select text, start as time from NVTX_EVENTS where eventType = 34 and domainId = 0 \
                 union all select text, max(end) from NVTX_EVENTS where eventType in (59, 60) group by text) order by time";
    assert_eq!(lab.query("nsight.sqlite", order), "a\na\nc\nc\nb\nb\n");
    let trace = lab.export("--include-blobs=false");
    trace.assert_balanced();
    let ends = ["a", "c", "b"].map(|name| trace.range(name).end());
    assert!(ends.is_sorted() && trace.ranges().count() == 3, "{trace:?}");
}

#[test]
#[ignore = "needs Nsight Systems"]
fn a_tasks_name_is_not_registered() {
    let program = || (0..3).for_each(|index| nvtx_task!(name = "chunk {index}", || ())());
    let Some(lab) = Lab::profiling_this_test(program) else { return };
    let rows = lab.query(
        "nsight.sqlite",
        "select text, textId from NVTX_EVENTS where eventType = 59 order by start",
    );
    assert_eq!(rows, "chunk 0|None\nchunk 1|None\nchunk 2|None\n");
}
