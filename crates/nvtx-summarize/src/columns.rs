//! The ranked rows of a report, under the column names that scripts expect.

use nvtx_analysis::keep_top;
use serde_json::Value;

use super::catalog::RowKey;
use super::ledger::{Ledger, Sums, Table};
use super::slice::Slice;
use super::{Report, Sides, Sort, Timing};

pub(super) const REPORT: [&str; 18] = [
    "rank",
    "event_name",
    "event_key",
    "selected_total_s",
    "selected_avg_per_event_s",
    "selected_avg_per_root_tu_s",
    "selected_max_s",
    "total_inclusive_s",
    "avg_inclusive_per_event_s",
    "avg_inclusive_per_root_tu_s",
    "max_inclusive_s",
    "total_exclusive_s",
    "avg_exclusive_per_event_s",
    "avg_exclusive_per_root_tu_s",
    "max_exclusive_s",
    "event_count",
    "trace_count",
    "root_tu_count",
];

pub(super) const COMPARISON: [&str; 18] = [
    "rank",
    "event_name",
    "event_key",
    "baseline_impact_s",
    "current_impact_s",
    "impact_delta_s",
    "impact_magnitude_s",
    "baseline_selected_s",
    "current_selected_s",
    "selected_delta_s",
    "selected_magnitude_s",
    "baseline_total_inclusive_s",
    "current_total_inclusive_s",
    "baseline_total_exclusive_s",
    "current_total_exclusive_s",
    "baseline_event_count",
    "current_event_count",
    "matched_trace_count",
];

/// A value for each column.
pub(super) type Row = Vec<Value>;

/// The top rows of `table`, for the columns of [`REPORT`].
pub(super) fn report(ledger: &Ledger, slice: &Slice, table: &Table) -> Vec<Row> {
    let Report { timing, sort, .. } = slice.report;
    let rows =
        table.iter().map(|(&row, sums)| (sums.figure(timing, sort), &ledger.rows[row], sums));
    ranked(rows.collect(), slice, |sums: &Sums| {
        let sorts = [Sort::Total, Sort::Avg, Sort::AvgRootUnit, Sort::Max];
        let times = [timing, Timing::Inclusive, Timing::Exclusive]
            .map(|timing| sorts.map(|sort| sums.figure(timing, sort)));
        (times.concat(), [sums.events, sums.traces.into(), sums.unit_count().into()])
    })
}

/// The rows whose total moved most, for the columns of [`COMPARISON`]. `sign` is 1 for those that
/// grew, and -1 for those that shrank.
pub(super) fn comparison(
    ledger: &Ledger,
    slice: &Slice,
    tables: &Sides<Table>,
    sign: f64,
) -> Vec<Row> {
    let Report { timing, sort, threshold, .. } = slice.report;
    let [baseline, current] = tables;
    let rows = baseline.iter().filter_map(|(&row, baseline)| {
        let sides = [baseline, current.get(&row)?];
        let [before, after] = sides.map(|sums| sums.figure(timing, Sort::Total));
        let impact = sign * (after - before);
        (impact / 1e6 > threshold).then(|| (impact, &ledger.rows[row], sides))
    });
    ranked(rows.collect(), slice, |sides: Sides<&Sums>| {
        let both = |timing, sort| sides.map(|sums| sums.figure(timing, sort));
        let changes = [Sort::Total, sort].map(|sort| both(timing, sort));
        let changes =
            changes.map(|[before, after]| [before, after, after - before, (after - before).abs()]);
        let totals = [Timing::Inclusive, Timing::Exclusive].map(|timing| both(timing, Sort::Total));
        let [baseline, current] = sides;
        let times = [changes.as_flattened(), totals.as_flattened()].concat();
        (times, [baseline.events, current.events, current.traces.into()])
    })
}

/// Orders rows by their figure, then by name and key. `cells` gives a row's microseconds and counts.
fn ranked<T>(
    mut rows: Vec<(f64, &RowKey, T)>,
    slice: &Slice,
    cells: impl Fn(T) -> (Vec<f64>, [u64; 3]),
) -> Vec<Row> {
    keep_top(&mut rows, slice.top(), |a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(b.1)));
    let row = |(rank, (_, (name, key), sums)): (u64, (f64, &RowKey, T))| {
        let (micros, counts) = cells(sums);
        let seconds = micros.into_iter().map(|micros| format!("{:.6}", micros / 1e6).into());
        let start = [rank.into(), (**name).into(), (**key).into()];
        start.into_iter().chain(seconds).chain(counts.map(Value::from)).collect()
    };
    (1..).zip(rows).map(row).collect()
}
