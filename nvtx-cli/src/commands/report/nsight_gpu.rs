//! The GPU reports that have the names, columns and arithmetic of Nsight Systems.

use nvtx_analysis::{
    Distribution, KernelStats, KernelTally, KernelsInRange, KernelsInRanges, Projection,
    Projections, RangeKey,
};
use nvtx_model::GpuKind;

use super::job::Job;
use crate::labels::kind_word;
use crate::table::{Cell, Columns};

/// Its column names are the same for people and programs.
type Column<'a, T> = (&'static str, &'a dyn Fn(&T) -> Cell);

pub(super) fn projections(job: &Job<'_>) -> anyhow::Result<()> {
    let mut tally = Projections::default();
    job.read_gpu(true, |_, timeline, selection| tally.add(timeline, selection))?;
    let mut rows = tally.finish();
    let omitted =
        job.rank(&mut rows, |row| job.sort().figure(&row.projected), |a, b| a.key.cmp(&b.key));
    let mean = |row: &Projection, sum: u64| Cell::Tenths(sum as f64 / row.projected.count() as f64);
    let columns: [Column<'_, Projection>; 14] = [
        ("Range", &|row| tag(&row.key).into()),
        ("Style", &|row| kind_word(row.key.kind()).into()),
        ("Total Proj Time (ns)", &|row| total(&row.projected)),
        ("Total Range Time (ns)", &|row| Cell::Count(row.range_time.as_nanos())),
        ("Range Instances", &|row| row.projected.count().into()),
        ("Proj Avg (ns)", &|row| spread(&row.projected, 0)),
        ("Proj Med (ns)", &|row| spread(&row.projected, 1)),
        ("Proj Min (ns)", &|row| spread(&row.projected, 2)),
        ("Proj Max (ns)", &|row| spread(&row.projected, 3)),
        ("Proj StdDev (ns)", &|row| spread(&row.projected, 4)),
        ("Total GPU Ops", &|row| row.launches.into()),
        ("Avg GPU Ops", &|row| mean(row, row.launches)),
        ("Avg Range Lvl", &|row| mean(row, row.levels)),
        ("Avg Num Child", &|row| mean(row, row.children)),
    ];
    print(job, ("nvtx_gpu_proj_sum", "range that launched GPU work"), &rows, &columns, omitted)
}

pub(super) fn kernels_in_ranges(job: &Job<'_>) -> anyhow::Result<()> {
    let mut tally = KernelsInRanges::default();
    job.read_gpu(true, |_, timeline, selection| tally.add(timeline, selection))?;
    let mut rows: Vec<_> =
        tally.finish().into_iter().map(|row| (row.key.as_ref().map(tag), row)).collect();
    let figure = |(_, row): &(_, KernelsInRange)| {
        job.args.sort.map_or(0, |sort| sort.figure(&row.durations))
    };
    let omitted = job.rank(&mut rows, figure, |(tag_a, a), (tag_b, b)| {
        let kinds = [a, b].map(|row| row.key.as_ref().map(RangeKey::kind));
        (tag_a, a.thread, b.durations.sum(), kinds[0], &a.kernel).cmp(&(
            tag_b,
            b.thread,
            a.durations.sum(),
            kinds[1],
            &b.kernel,
        ))
    });
    let columns: [Column<'_, (Option<String>, KernelsInRange)>; 13] = [
        ("NVTX Range", &|(tag, _)| tag.clone().into()),
        ("Style", &|(_, row)| row.key.as_ref().map(|key| kind_word(key.kind())).into()),
        ("PID", &|(_, row)| row.thread.map(|thread| Cell::Id(thread.pid.into())).into()),
        ("TID", &|(_, row)| row.thread.map(|thread| Cell::Id(thread.tid.into())).into()),
        ("NVTX Inst", &|(_, row)| row.ranges.into()),
        ("Kern Inst", &|(_, row)| row.kernels.into()),
        ("Total Time (ns)", &|(_, row)| total(&row.durations)),
        ("Avg (ns)", &|(_, row)| spread(&row.durations, 0)),
        ("Med (ns)", &|(_, row)| spread(&row.durations, 1)),
        ("Min (ns)", &|(_, row)| spread(&row.durations, 2)),
        ("Max (ns)", &|(_, row)| spread(&row.durations, 3)),
        ("StdDev (ns)", &|(_, row)| spread(&row.durations, 4)),
        ("Kernel Name", &|(_, row)| (*row.kernel).into()),
    ];
    print(job, ("nvtx_kern_sum", "kernel"), &rows, &columns, omitted)
}

pub(super) fn kernels(job: &Job<'_>) -> anyhow::Result<()> {
    let mut tally = KernelTally::default();
    job.read_gpu(false, |_, timeline, selection| tally.add(timeline, selection))?;
    let mut rows = tally.finish();
    rows.retain(|row| matches!(row.kind, GpuKind::Kernel | GpuKind::Graph));
    let all_time = rows.iter().map(|row| row.durations.sum().as_nanos()).sum::<u128>().max(1);
    let omitted = job.rank(
        &mut rows,
        |row| job.sort().figure(&row.durations),
        |a, b| (a.durations.count(), &a.name).cmp(&(b.durations.count(), &b.name)),
    );
    let columns: [Column<'_, KernelStats>; 9] = [
        ("Time (%)", &|row| {
            Cell::Tenths(row.durations.sum().as_nanos() as f64 * 100.0 / all_time as f64)
        }),
        ("Total Time (ns)", &|row| total(&row.durations)),
        ("Instances", &|row| row.durations.count().into()),
        ("Avg (ns)", &|row| spread(&row.durations, 0)),
        ("Med (ns)", &|row| spread(&row.durations, 1)),
        ("Min (ns)", &|row| spread(&row.durations, 2)),
        ("Max (ns)", &|row| spread(&row.durations, 3)),
        ("StdDev (ns)", &|row| spread(&row.durations, 4)),
        ("Name", &|row| row.name.as_str().into()),
    ];
    print(job, ("cuda_gpu_kern_sum", "kernel"), &rows, &columns, omitted)
}

fn tag(key: &RangeKey) -> String {
    format!("{}:{}", key.domain(), key.name())
}

fn total(durations: &Distribution) -> Cell {
    Cell::Count(durations.sum().as_nanos())
}

/// The mean, the median, the least, the greatest or the deviation.
fn spread(durations: &Distribution, which: usize) -> Cell {
    let [mean, median, deviation] = durations.unrounded().map(Cell::Tenths);
    let [least, greatest] =
        [durations.min(), durations.max()].map(|time| Cell::Count(time.as_nanos()));
    [mean, median, least, greatest, deviation][which].clone()
}

/// `lack` is what an empty report lacks.
fn print<T>(
    job: &Job<'_>,
    (key, lack): (&'static str, &str),
    rows: &[T],
    columns: &[Column<'_, T>],
    omitted: usize,
) -> anyhow::Result<()> {
    if rows.is_empty() {
        job.warn_of_no(lack);
    }
    let table = Columns::new(key, rows, job.args.format);
    let table = columns.iter().fold(table, |table, (name, cell)| table.both(name, name, cell));
    job.print(&[table.finish(omitted)])
}
