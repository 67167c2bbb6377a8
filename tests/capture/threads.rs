//! What the recorder keeps of threads.

use std::collections::BTreeSet;
use std::sync::Barrier;
use std::thread;

use nvtx_capture::{Payload, capture, capture_all_threads};
use nvtx_runtime::{Domain, nvtx_scope, nvtx_task};

use crate::support::in_own_process;

#[test]
fn four_threads_at_once_have_four_ids_and_four_stacks() {
    let barrier = &Barrier::new(4);
    let work = move |lane: u32| {
        barrier.wait();
        for _ in 0..2_000 {
            nvtx_scope!("outer", domain = "raced", payload = lane);
            nvtx_scope!("inner", domain = "raced", payload = lane);
        }
    };
    let ((), trace) = capture(|| {
        thread::scope(|scope| {
            (0..4).for_each(|lane| drop(scope.spawn(nvtx_task!(move || work(lane)))))
        });
    });
    trace.assert_balanced();
    trace.assert_count("inner", 8_000);
    let mut lanes = BTreeSet::new();
    for inner in trace.ranges_named("inner") {
        let outer = inner.parent().unwrap();
        assert_eq!(
            (outer.name(), outer.thread(), outer.payload()),
            ("outer", inner.thread(), inner.payload())
        );
        assert!(outer.start() <= inner.start() && inner.end() <= outer.end());
        lanes.insert((inner.thread().id().tid, inner.payload().and_then(Payload::as_u64)));
    }
    assert_eq!(lanes.len(), 4);
    assert_eq!(lanes.iter().map(|(tid, _)| tid).collect::<BTreeSet<_>>().len(), 4);
    let created = trace.events().filter(|event| {
        matches!(event.kind, nvtx_capture::EventKind::CreateDomain { domain: "raced" })
    });
    assert_eq!(created.count(), 1);
}

#[test]
fn ranges_in_thread_local_destructors_are_kept() {
    struct Farewell;

    impl Drop for Farewell {
        fn drop(&mut self) {
            nvtx_scope!("farewell");
        }
    }

    thread_local!(static FAREWELL: Farewell = const { Farewell });

    let ((), trace) = capture_all_threads(|| {
        // As a thread's only event, and as its last.
        thread::spawn(|| FAREWELL.with(|_| ())).join().unwrap();
        thread::spawn(|| FAREWELL.with(|_| Domain::GLOBAL.mark("hello"))).join().unwrap();
    });
    assert_eq!(trace.ranges_named("farewell").filter_map(|range| range.duration()).count(), 2);
}

#[test]
fn a_first_event_in_a_destructor_of_c_does_not_panic() {
    unsafe extern "C" {
        fn pthread_key_create(key: &mut u32, destructor: extern "C" fn(usize)) -> i32;
        fn pthread_setspecific(key: u32, value: usize) -> i32;
    }

    extern "C" fn farewell(_: usize) {
        Domain::GLOBAL.mark("late");
    }

    // SAFETY: the signatures are the C library's, and the destructor does not read the value.
    let leave_destructor = || unsafe {
        let mut key = 0;
        assert_eq!([pthread_key_create(&mut key, farewell), pthread_setspecific(key, 1)], [0, 0]);
    };
    // The C library never runs or frees the destructor that the runtime registers this late.
    // A sanitizer's own stack for signals would hide that the thread has ended.
    let options = "detect_leaks=0:use_sigaltstack=0:handle_segv=0:handle_sigbus=0";
    let stderr = in_own_process(&[("ASAN_OPTIONS", options), ("TSAN_OPTIONS", options)], || {
        let named = thread::Builder::new().name("named".into());
        let ((), trace) =
            capture_all_threads(|| named.spawn(leave_destructor).unwrap().join().unwrap());
        assert_eq!(trace.tree(), "• late");
        assert_eq!(trace.marks().next().unwrap().thread().name(), Some("named"));
    });
    assert_eq!(stderr.unwrap_or_default(), "");
}

#[test]
fn inline_names_survive_collisions_and_new_chunks() {
    let name = |index: usize| format!("{}{}", "n".repeat(index % 300), index % 997);
    let ((), trace) = capture(|| (0..20_000).for_each(|index| Domain::GLOBAL.mark(&name(index))));
    assert!(trace.marks().map(|mark| mark.name()).eq((0..20_000).map(name)));
}

#[test]
fn durations_lie_between_readings_of_the_system_clock() {
    let before = std::time::Instant::now();
    // Longer than a record's 32 bits of ticks can span.
    let pause = std::time::Duration::from_millis(2_200);
    let ((), trace) = capture(|| {
        nvtx_scope!("pause");
        thread::sleep(pause);
    });
    let duration = trace.range("pause").duration().unwrap();
    assert!(
        pause.mul_f64(0.999) <= duration && duration <= before.elapsed().mul_f64(1.001),
        "{duration:?}"
    );
}

#[test]
fn a_range_has_its_cpu_time_however_brief_its_capture() {
    for _ in 0..200 {
        let ((), trace) = capture(|| {
            nvtx_scope!("brief");
        });
        assert!(trace.range("brief").cpu_time().is_some());
    }
    let ((), trace) = capture(|| {
        nvtx_scope!("sleep");
        thread::sleep(std::time::Duration::from_millis(30));
    });
    let sleep = trace.range("sleep");
    assert!((sleep.duration().unwrap() - sleep.cpu_time().unwrap()).as_millis() >= 25);
}
