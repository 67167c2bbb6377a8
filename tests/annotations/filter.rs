//! `NVTX_FILTER`. It is read once, so each test has a process of its own.

use nvtx_runtime::{Domain, nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};

use crate::support::{block_on, in_own_process, pause};
use crate::{probe, trace_of};

fn shown() -> Vec<String> {
    macro_rules! marks {
        ($($domain:literal),*) => {$(
            nvtx_mark!("trace", domain = $domain, level = trace);
            nvtx_mark!("debug", domain = $domain, level = debug);
            nvtx_mark!("info", domain = $domain, level = info);
        )*};
    }

    let trace = trace_of(|| {
        marks!("io", "noisy", "app");
    });
    trace.marks().map(|mark| format!("{} {}", mark.domain(), mark.name())).collect()
}

#[test]
fn by_default_only_info_is_shown() {
    in_own_process(&[("NVTX_FILTER", "")], || {
        assert_eq!(shown(), ["io info", "noisy info", "app info"]);
    });
}

#[test]
fn it_selects_by_domain_and_level() {
    let stderr = in_own_process(&[("NVTX_FILTER", "io=debug,noisy=off,info")], || {
        assert_eq!(shown(), ["io debug", "io info", "app info"]);
        assert!(trace_of(|| Domain::new("noisy").push("plain")).is_empty());
    });
    assert!(stderr.is_none_or(|text| text.is_empty()));
}

#[test]
fn it_is_read_once() {
    in_own_process(&[("NVTX_FILTER", "off,io=trace")], || {
        probe("first");
        // SAFETY: no other thread of this process is running.
        unsafe { std::env::set_var("NVTX_FILTER", "trace") };
        assert_eq!(shown(), ["io trace", "io debug", "io info"]);
    });
}

#[test]
fn a_bad_directive_is_reported_once_and_the_rest_holds() {
    let stderr = in_own_process(&[("NVTX_FILTER", "io=loud,noisy=off")], || {
        assert_eq!(shown(), ["io info", "app info"]);
    });
    if let Some(stderr) = stderr {
        assert_eq!(stderr.lines().count(), 1);
        assert!(stderr.contains("\"io=loud\" in NVTX_FILTER"), "{stderr}");
    }
}

#[test]
fn what_is_hidden_evaluates_nothing() {
    fn never() -> u8 {
        panic!("a hidden payload was evaluated")
    }

    #[nvtx_range(level = debug, payload = never(), polls)]
    async fn hidden() {
        nvtx_scope!("scope", level = debug, payload = never(), color = auto);
        nvtx_mark!("mark", level = trace, payload = never());
        nvtx_task!(level = debug, payload = never(), pause()).await;
        nvtx_task!(level = debug, payload = n + never(), |n: u8| n)(0);
    }

    assert!(trace_of(|| block_on(hidden())).is_empty());
}

#[test]
fn a_hidden_call_still_colours_its_tasks() {
    #[nvtx_range(level = debug, color = auto)]
    fn now() {
        std::thread::scope(|scope| drop([0, 1].map(|_| scope.spawn(nvtx_task!(|| ())))));
    }

    #[nvtx_range(level = debug, color = auto)]
    async fn later() {
        nvtx_task!(|| ())();
        pause().await;
        std::thread::spawn(nvtx_task!(|| ())).join().unwrap();
    }

    for trace in [trace_of(now), trace_of(|| block_on(later()))] {
        let [call] = trace.calls().collect::<Vec<_>>()[..] else { panic!("{trace:?}") };
        assert_eq!((call.range(), call.tasks().count()), (None, 2));
        assert!(trace.ranges().all(|task| task.color().is_some() && task.color() == call.color()));
    }
}

#[test]
fn a_hidden_task_still_hands_its_call_on() {
    let trace = trace_of(|| {
        nvtx_scope!("call", color = auto);
        let closure = nvtx_task!(level = trace, || probe("in closure"));
        let future = nvtx_task!(level = trace, async { probe("in future") });
        std::thread::spawn(move || (closure(), block_on(future))).join().unwrap();
    });
    crate::assert_tree(&trace, "call [annotations] call 1\n  in closure\n  in future");
    assert!(trace.ranges().all(|range| range.color() == trace.range("call").color()));
}
