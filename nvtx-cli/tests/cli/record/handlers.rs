//! Signal handlers that emit events, or fork.

use std::collections::BTreeSet;

use super::counts;
use crate::support::Sandbox;

/// The program's steps, the signals that it handled, and its id.
fn run(sandbox: &Sandbox, mode: &str) -> [usize; 3] {
    let printed = sandbox.record(&["./handlers", mode]).ok();
    let numbers: Vec<_> = printed.split(' ').map(|number| number.parse().unwrap()).collect();
    numbers.try_into().unwrap()
}

#[test]
fn a_handler_that_interrupts_the_allocator_does_not_enter_it_again() {
    let sandbox = Sandbox::with(&["handlers"]);
    run(&sandbox, "allocator");
    let timeline = sandbox.recording();
    assert_eq!(counts(&timeline), [("handler", 3000)]);
    let marks: Vec<_> = timeline.marks().map(|mark| (mark.domain(), mark.name())).collect();
    assert_eq!(marks, [("", "wide"), ("handler", "registered")]);
}

#[test]
fn an_event_that_interrupts_another_is_kept_or_counted() {
    let sandbox = Sandbox::with(&["handlers"]);
    let [steps, handled, _] = run(&sandbox, "events");
    let timeline = sandbox.recording();
    assert_eq!(counts(&timeline), [("step", steps)]);
    assert_eq!(timeline.marks().count() + timeline.faults().lost as usize, handled);
}

#[test]
fn a_child_that_is_forked_within_an_event_has_chunks_of_its_own() {
    let sandbox = Sandbox::with(&["handlers"]);
    let [steps, children, parent] = run(&sandbox, "fork");
    let timeline = sandbox.recording();
    assert_eq!(counts(&timeline), [("child", 500 * children)]);
    let pids: BTreeSet<_> =
        timeline.ranges().map(|range| range.thread().id().pid as usize).collect();
    assert!(pids.len() == children && !pids.contains(&parent));
    let marks = timeline.marks().filter(|mark| mark.thread().id().pid as usize == parent);
    assert_eq!(marks.count(), steps);
    assert!(timeline.faults().is_empty());
}
