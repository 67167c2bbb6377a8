//! The table of changes.

use std::num::NonZeroUsize;

use nvtx_analysis::{Change, Comparison, Side, Status};
use nvtx_model::Readable;

use super::args::Args;
use crate::labels::{Labels, kind_word};
use crate::table::{Cell, Columns, Format, Table, Tone};

/// Programs get every range, and people those that changed.
pub(super) fn shown(comparison: &Comparison, format: Format) -> Vec<&Change> {
    let is_shown = |change: &&Change| {
        let [base, new] = change.counts();
        !format.is_for_people() || change.status() != Status::Same || base != new
    };
    comparison.changes().iter().filter(is_shown).collect()
}

/// `runs` is how many the base has, and how many the new side.
pub(super) fn table<'a>(
    args: &Args,
    comparison: &'a Comparison,
    shown: &'a [&'a Change],
    runs: [usize; 2],
) -> Table<'a> {
    let labels = Labels::new(comparison.changes().iter().map(|change| &change.key));
    let top = args.top.map_or(usize::MAX, NonZeroUsize::get).min(shown.len());
    let spread = |side: Side| format!("{} – {}", Readable(side.time.min), Readable(side.time.max));
    let mut table = Columns::new("changes", &shown[..top], args.format)
        .people("Range", move |change| labels.of(&change.key))
        .programs("domain", |change| change.key.domain())
        .programs("name", |change| change.key.name())
        .programs("kind", |change| kind_word(change.key.kind()))
        .group(args.filters.group_by.as_deref(), |change| change.key.group())
        .people("Status", move |change| status(change, runs))
        .programs("status", |change| change.status().to_string())
        .both("Base", "base_ns", |change| change.base.map(|side| side.time.median))
        .both("New", "new_ns", |change| change.new.map(|side| side.time.median))
        .both("Change", "change_ns", |change| Cell::TimeChange(change.times()))
        .both("%", "change_percent", |change| change.percent().map(Cell::PercentChange))
        .programs("impact_ns", |change| change.impact())
        .both("Base count", "base_count", |change| Cell::Median(change.counts()[0]))
        .both("New count", "new_count", |change| Cell::Median(change.counts()[1]))
        .when(runs[0] > 1, |columns| {
            columns.people("Base spread", move |change| change.base.map(spread))
        })
        .when(runs[1] > 1, |columns| {
            columns.people("New spread", move |change| change.new.map(spread))
        })
        .programs("base_min_ns", |change| change.base.map(|side| side.time.min))
        .programs("base_max_ns", |change| change.base.map(|side| side.time.max))
        .programs("new_min_ns", |change| change.new.map(|side| side.time.min))
        .programs("new_max_ns", |change| change.new.map(|side| side.time.max))
        .finish(shown.len() - top);
    table.heading = Some(heading(args, comparison, runs));
    table
}

/// A change is marked as noisy if the spreads of the two sides overlap.
fn status(change: &Change, runs: [usize; 2]) -> Cell {
    let sides = change.base.zip(change.new).filter(|_| runs != [1, 1]);
    let overlap = sides.is_some_and(|(a, b)| a.time.min <= b.time.max && b.time.min <= a.time.max);
    match change.status() {
        status @ (Status::Worse | Status::Better) if overlap => format!("{status} (noisy)").into(),
        status @ Status::Worse => Cell::Text(status.to_string(), Tone::Bad),
        status @ Status::Better => Cell::Text(status.to_string(), Tone::Good),
        status => status.to_string().into(),
    }
}

/// Such as `By inclusive time: 2 worse, 1 new, 5 same`.
fn heading(args: &Args, comparison: &Comparison, runs: [usize; 2]) -> String {
    let counted = |status: Status| {
        let count = comparison.changes().iter().filter(|change| change.status() == status).count();
        (count > 0).then(|| format!("{count} {status}"))
    };
    let statuses = [Status::Worse, Status::Better, Status::New, Status::Gone, Status::Same];
    let counts: Vec<String> = statuses.into_iter().filter_map(counted).collect();
    let counts = if counts.is_empty() { "no ranges".to_owned() } else { counts.join(", ") };
    match runs {
        [1, 1] => format!("By {}: {counts}", args.measure()),
        [base, new] => format!("By {}, medians of {base} and {new} runs: {counts}", args.measure()),
    }
}
