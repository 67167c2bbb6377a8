//! The text of trees.

use std::thread;

use nvtx_capture::{Attributes, Event, EventKind, ThreadId, Trace, capture};
use nvtx_runtime::{nvtx_mark, nvtx_scope, nvtx_task};

#[test]
fn the_order_in_which_tasks_ran_does_not_show() {
    let run_in = |order: [u32; 4]| {
        let shard = |shard: u32| {
            nvtx_scope!("shard", payload = shard, color = auto);
        };
        let ((), trace) = capture(|| {
            nvtx_scope!("b");
            order
                .into_iter()
                .for_each(|index| thread::spawn(nvtx_task!(move || shard(index))).join().unwrap());
            nvtx_mark!("z");
            nvtx_mark!("a");
        });
        trace.tree().to_string()
    };
    assert_eq!(run_in([10, 9, 2, 2]), run_in([2, 10, 2, 9]));
    insta::assert_snapshot!(run_in([10, 9, 2, 2]), @r"
    b [capture]
      • z
      • a
      task
        shard call 1 payload=2
      task
        shard call 2 payload=2
      task
        shard call 3 payload=9
      task
        shard call 4 payload=10
    ");
}

#[test]
fn times_and_colours_are_a_separate_form_and_names_stay_text() {
    let mut attributes = Attributes::new("", "a\x1b[2J");
    attributes.color = Some(nvtx_capture::Color::from_argb(0xFF01_0203));
    let events = [(0, EventKind::Push(attributes)), (1_500, EventKind::Pop { domain: "" })];
    let trace: Trace = events
        .into_iter()
        .map(|(time, kind)| Event::new(time, ThreadId { pid: 1, tid: 9 }, kind))
        .collect();
    assert_eq!(trace.tree(), r"a\u{1b}[2J");
    assert_eq!(trace.timed_tree(), r"a\u{1b}[2J  1.50 µs on thread 9");
    assert_eq!(trace.tree().colored(true), "\x1b[38;2;1;2;3ma\\u{1b}[2J\x1b[0m");
}

#[test]
fn a_very_deep_tree_is_written_in_linear_space() {
    let kinds = [EventKind::Push(Attributes::new("", "level")), EventKind::Pop { domain: "" }];
    let trace: Trace = (0..200_000)
        .map(|time| Event::new(time, ThreadId::default(), kinds[time as usize / 100_000]))
        .collect();
    let tree = trace.tree().to_string();
    assert!(tree.ends_with(" (depth 99999) level\n") && tree.len() < 11_000_000);
}

/// Users keep this order in their snapshots.
#[test]
fn tasks_that_differ_only_deep_down_have_an_order_that_never_changes() {
    let order = |payloads: [u32; 6]| {
        let job = |payload| {
            nvtx_mark!("same");
            nvtx_mark!("differs", payload = payload);
        };
        let ((), trace) =
            capture(|| payloads.into_iter().for_each(nvtx_task!(|payload| job(payload))));
        trace.tree().to_string().matches(char::is_numeric).collect::<String>()
    };
    assert_eq!([order([1, 2, 3, 4, 5, 6]), order([6, 4, 2, 5, 3, 1])], ["163524"; 2]);
}
