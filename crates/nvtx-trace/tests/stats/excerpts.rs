//! A part of a trace has the ranges that were chosen, as they were.

use nvtx_model::{Range, Trace};

use crate::crowd;

fn described(range: Range<'_>) -> String {
    let task = range.task().map(|task| (task.call().index(), task.submitted()));
    let said = (Vec::from_iter(range.fields()), range.payload(), range.kind(), task);
    format!("{range:?} {} {said:?}", range.thread().id().tid)
}

#[test]
fn an_excerpt_has_the_chosen_ranges_and_marks_with_their_times_fields_and_tasks() {
    for seed in 0..40 {
        let whole = Trace::from_iter(crowd::events(seed, 500));
        let is_chosen = |range: Range<'_>| !(range.nanos().0 / 7 + seed).is_multiple_of(3);
        let part = whole.excerpt(0..=u64::MAX, is_chosen, |_, _| true);
        let expected = whole.ranges_and_marks().filter(|&range| is_chosen(range)).map(described);
        let (expected, found) = (Vec::from_iter(expected), part.ranges_and_marks().map(described));
        assert!(expected.len() > 50);
        found
            .zip(&expected)
            .for_each(|(found, expected)| assert_eq!(&found, expected, "seed {seed}"));
        assert_eq!(part.ranges_and_marks().count(), expected.len(), "seed {seed}");
        assert_eq!((part.faults().unmatched_pops, part.faults().unmatched_ends), (0, 0));
    }
}
