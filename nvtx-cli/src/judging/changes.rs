//! The table of changes.

use std::cmp::Reverse;
use std::num::NonZeroUsize;

use nvtx_analysis::{Change, Comparison, Ruling, Status, Verdict};

use super::flags::Flags;
use crate::labels::Labels;
use crate::table::{Cell, Columns, Format, Table, Tone};

/// Programs get every range, and people those that changed, with any that did not pass first.
pub(super) fn shown<'a>(
    comparison: &'a Comparison,
    verdict: Option<&Verdict>,
    format: Format,
) -> Vec<&'a Change> {
    let mut shown = Vec::from_iter(comparison.changes());
    if format.is_for_people() {
        let ruling =
            |change: &Change| verdict.map_or(Ruling::Passed, |all| all.ruling_on(&change.key));
        shown.retain(|change| {
            let [base, new] = change.counts();
            change.status() != Status::Same || base != new || ruling(change) != Ruling::Passed
        });
        shown.sort_by_key(|change| Reverse(ruling(change)));
    }
    shown
}

/// `runs` is how many the base has, and how many the new side.
pub(super) fn table<'a>(
    flags: &Flags,
    comparison: &'a Comparison,
    verdict: Option<&'a Verdict>,
    shown: &'a [&'a Change],
    runs: [usize; 2],
) -> Table<'a> {
    let labels = Labels::new(comparison.changes().iter().map(|change| &change.key));
    let top = flags.top.map_or(usize::MAX, NonZeroUsize::get).min(shown.len());
    let has_repeats = runs != [1, 1];
    let ruling =
        move |change: &&Change| verdict.map(|verdict| ruling(verdict.ruling_on(&change.key)));
    let mut table = Columns::new("changes", &shown[..top], flags.format)
        .keyed("Range", labels, true, flags.filters.group_by.as_deref(), |change| &change.key)
        .people("Status", |change| status(change))
        .programs("status", |change| change.status().to_string())
        .both("Base", "base_ns", |change| change.base.map(|side| side.time.median))
        .both("New", "new_ns", |change| change.new.map(|side| side.time.median))
        .both("Change", "change_ns", |change| Cell::TimeChange(change.times()))
        .both("%", "change_percent", |change| change.percent().map(Cell::PercentChange))
        .when(shown.iter().any(|change| change.net.is_some()), |columns| {
            columns.people("Net", |change| change.net_percent().map(Cell::PercentChange))
        })
        .when(has_repeats, |columns| {
            columns.people("Interval", |change| {
                change.interval.map(|ends| Cell::Literal(ends.to_string()))
            })
        })
        .when(has_repeats && verdict.is_some(), |columns| columns.people("Gate", ruling))
        .programs("impact_ns", |change| change.impact())
        .both("Base count", "base_count", |change| Cell::Median(change.counts()[0]))
        .both("New count", "new_count", |change| Cell::Median(change.counts()[1]))
        .programs("base_min_ns", |change| change.base.map(|side| side.time.min))
        .programs("base_max_ns", |change| change.base.map(|side| side.time.max))
        .programs("new_min_ns", |change| change.new.map(|side| side.time.min))
        .programs("new_max_ns", |change| change.new.map(|side| side.time.max))
        .programs("net_percent", |change| change.net_percent().map(Cell::PercentChange))
        .programs("low_percent", |change| change.interval.map(|ends| Cell::PercentChange(ends.low)))
        .programs("high_percent", |change| {
            change.interval.map(|ends| Cell::PercentChange(ends.high))
        })
        .programs("gate", ruling)
        .finish(shown.len() - top);
    table.heading = Some(heading(flags, comparison, runs));
    table
}

/// Where it is sure, the way that the judged time went, which on a busy machine may not be the clock's.
fn direction(change: &Change) -> (Status, bool) {
    match change.interval {
        Some(interval) if interval.low > 0.0 => (Status::Worse, true),
        Some(interval) if interval.high < 0.0 => (Status::Better, true),
        interval => (change.status(), interval.is_none()),
    }
}

fn status(change: &Change) -> Cell {
    match direction(change) {
        (status @ (Status::Worse | Status::Better), false) => format!("{status} (noisy)").into(),
        (status @ Status::Worse, _) => Cell::Text(status.to_string(), Tone::Bad),
        (status @ Status::Better, _) => Cell::Text(status.to_string(), Tone::Good),
        (status, _) => status.to_string().into(),
    }
}

fn ruling(ruling: Ruling) -> Cell {
    Cell::Text(ruling.to_string(), if ruling == Ruling::Failed { Tone::Bad } else { Tone::Plain })
}

/// Such as `By inclusive time: 2 worse, 1 new, 5 same`.
fn heading(flags: &Flags, comparison: &Comparison, runs: [usize; 2]) -> String {
    let counted = |status: Status| {
        let count =
            comparison.changes().iter().filter(|change| direction(change).0 == status).count();
        (count > 0).then(|| format!("{count} {status}"))
    };
    let statuses = [Status::Worse, Status::Better, Status::New, Status::Gone, Status::Same];
    let counts: Vec<String> = statuses.into_iter().filter_map(counted).collect();
    let counts = if counts.is_empty() { "no ranges".to_owned() } else { counts.join(", ") };
    match runs {
        [1, 1] => format!("By {}: {counts}", flags.measure()),
        [base, new] => {
            format!("By {}, medians of {base} and {new} runs: {counts}", flags.measure())
        }
    }
}
