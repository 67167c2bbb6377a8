//! Replays, captured again.

use std::collections::BTreeSet;
use std::time::Duration;

use nvtx_capture::{EventKind, Pace, Trace, capture, replay};
use nvtx_runtime::{Domain, nvtx_scope};

use crate::{POOL, four_mebibytes, read};

#[test]
fn replayed_calls_never_mix_with_live_ones() {
    let file = four_mebibytes();
    let ((), both) = capture(|| {
        let ((), recorded) = capture(|| read(&POOL, &file, 4 << 20));
        replay(&recorded, Pace::AtOnce).unwrap();
        replay(&recorded, Pace::AtOnce).unwrap();
    });
    both.assert_balanced();
    // All three have the same index.
    assert_eq!(both.calls().map(|call| call.index()).collect::<BTreeSet<_>>().len(), 1);
    assert_eq!(both.calls().map(|call| call.tasks().len()).collect::<Vec<_>>(), [4, 4, 4]);
}

#[test]
fn each_recorded_thread_is_replayed_on_one_of_its_own_with_its_name() {
    let ((), recorded) = capture(|| read(&POOL, &four_mebibytes(), 4 << 20));
    let (_, replayed) = capture(|| replay(&recorded, Pace::AtOnce));
    let threads = |trace: &Trace| -> Vec<_> {
        trace.ranges().map(|range| range.thread().to_string()).collect()
    };
    assert_eq!(threads(&replayed), threads(&recorded));
    assert!(
        replayed
            .ranges()
            .zip(recorded.ranges())
            .all(|(new, old)| new.thread().id() != old.thread().id())
    );
}

#[test]
fn the_recorded_pace_emits_nothing_early() {
    let ((), recorded) = capture(|| {
        nvtx_scope!("pause");
        std::thread::sleep(Duration::from_millis(50));
    });
    let (_, replayed) = capture(|| replay(&recorded, Pace::Recorded));
    assert!(replayed.range("pause").duration().unwrap() >= Duration::from_micros(49_900));
}

#[test]
fn a_slow_start_does_not_shorten_the_first_range() {
    let ((), recorded) = capture(|| {
        nvtx_scope!("pause", color = auto);
        std::thread::sleep(Duration::from_millis(50));
    });
    // Between the link marks and the range comes work that takes a replay long, and took no time.
    let mut events: Vec<_> = recorded.events().collect();
    let push = events.iter().position(|event| matches!(event.kind, EventKind::Push(_))).unwrap();
    let mut filler = events[push];
    filler.kind = EventKind::CreateDomain { domain: "filler" };
    events.splice(push..push, std::iter::repeat_n(filler, 50_000));
    let slowed: Trace = events.into_iter().collect();

    let (_, replayed) = capture(|| replay(&slowed, Pace::Recorded));
    let pause = replayed.range("pause").duration().unwrap();
    assert!(pause >= Duration::from_micros(49_900), "{pause:?}");
}

#[test]
fn an_unclosed_range_is_replayed_as_one() {
    let (_open, recorded) = capture(|| Domain::GLOBAL.start("open"));
    assert_eq!(
        capture(|| replay(&recorded, Pace::AtOnce)).1.tree(),
        "open (unclosed)\n(1 unclosed range)"
    );
}
