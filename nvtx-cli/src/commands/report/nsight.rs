//! The reports that have the names, columns and arithmetic of Nsight Systems.

use nvtx_analysis::{
    Distribution, KernelTally, KernelsInRange, KernelsInRanges, Projection, Projections, RangeKey,
};
use nvtx_model::GpuKind;

use super::job::Job;
use super::ranges;
use crate::filters::Subject;
use crate::table::{Cell, Columns};

pub(super) fn ranges(job: &Job<'_>) -> anyhow::Result<()> {
    let report = job.args.filters.ranges(&job.files, Subject::RangesAsInNsight, |_| None)?;
    let mut rows = ranges::closed(job, &report);
    let all_time = rows.iter().map(|row| row.durations.sum().as_nanos()).sum();
    let omitted =
        job.rank(&mut rows, |row| job.sort().figure(&row.durations), |a, b| a.key.cmp(&b.key));
    let table = Columns::new("nvtx_sum", &rows, job.args.format)
        .summary(all_time, |row| &row.durations)
        .named("Style", |row| row.key.kind().word())
        .named("Range", |row| tag(&row.key));
    job.print(&[table.finish(omitted)])
}

pub(super) fn projections(job: &Job<'_>) -> anyhow::Result<()> {
    let mut tally = Projections::default();
    job.read_gpu(true, |_, timeline, selection| tally.add(timeline, selection))?;
    let mut rows = tally.finish();
    if rows.is_empty() {
        job.warn_of_no("range that launched GPU work");
    }
    let omitted =
        job.rank(&mut rows, |row| job.sort().figure(&row.projected), |a, b| a.key.cmp(&b.key));
    let mean = |row: &Projection, sum: u64| Cell::Tenths(sum as f64 / row.projected.count() as f64);
    let table = Columns::new("nvtx_gpu_proj_sum", &rows, job.args.format)
        .named("Range", |row| tag(&row.key))
        .named("Style", |row| row.key.kind().word())
        .named("Total Proj Time (ns)", |row| total(&row.projected))
        .named("Total Range Time (ns)", |row| Cell::Count(row.range_time.as_nanos()))
        .named("Range Instances", |row| row.projected.count())
        .spread("Proj ", |row| &row.projected)
        .named("Total GPU Ops", |row| row.launches)
        .named("Avg GPU Ops", |row| mean(row, row.launches))
        .named("Avg Range Lvl", |row| mean(row, row.levels))
        .named("Avg Num Child", |row| mean(row, row.children));
    job.print(&[table.finish(omitted)])
}

pub(super) fn kernels_in_ranges(job: &Job<'_>) -> anyhow::Result<()> {
    let mut tally = KernelsInRanges::default();
    job.read_gpu(true, |_, timeline, selection| tally.add(timeline, selection))?;
    let mut rows: Vec<_> =
        tally.finish().into_iter().map(|row| (row.key.as_ref().map(tag), row)).collect();
    if rows.is_empty() {
        job.warn_of_no("kernel");
    }
    let figure = |(_, row): &(_, KernelsInRange)| {
        job.args.sort.map_or(0, |sort| sort.figure(&row.durations))
    };
    let omitted = job.rank(&mut rows, figure, |(tag_a, a), (tag_b, b)| {
        let kinds = [a, b].map(|row| row.key.as_ref().map(RangeKey::kind));
        let first = (tag_a, a.thread, b.durations.sum(), kinds[0], &a.kernel);
        first.cmp(&(tag_b, b.thread, a.durations.sum(), kinds[1], &b.kernel))
    });
    let table = Columns::new("nvtx_kern_sum", &rows, job.args.format)
        .named("NVTX Range", |(tag, _)| tag.as_deref())
        .named("Style", |(_, row)| row.key.as_ref().map(|key| key.kind().word()))
        .named("PID", |(_, row)| row.thread.map(|thread| Cell::Id(thread.pid.into())))
        .named("TID", |(_, row)| row.thread.map(|thread| Cell::Id(thread.tid.into())))
        .named("NVTX Inst", |(_, row)| row.ranges)
        .named("Kern Inst", |(_, row)| row.kernels)
        .named("Total Time (ns)", |(_, row)| total(&row.durations))
        .spread("", |(_, row)| &row.durations)
        .named("Kernel Name", |(_, row)| &*row.kernel);
    job.print(&[table.finish(omitted)])
}

pub(super) fn kernels(job: &Job<'_>) -> anyhow::Result<()> {
    let mut tally = KernelTally::default();
    job.read_gpu(false, |_, timeline, selection| tally.add(timeline, selection))?;
    let mut rows = tally.finish();
    rows.retain(|row| matches!(row.kind, GpuKind::Kernel | GpuKind::Graph));
    if rows.is_empty() {
        job.warn_of_no("kernel");
    }
    let all_time = rows.iter().map(|row| row.durations.sum().as_nanos()).sum();
    let omitted = job.rank(
        &mut rows,
        |row| job.sort().figure(&row.durations),
        |a, b| (a.durations.count(), &a.name).cmp(&(b.durations.count(), &b.name)),
    );
    let table = Columns::new("cuda_gpu_kern_sum", &rows, job.args.format)
        .summary(all_time, |row| &row.durations)
        .named("Name", |row| row.name.as_str());
    job.print(&[table.finish(omitted)])
}

fn tag(key: &RangeKey) -> String {
    format!("{}:{}", key.domain(), key.name())
}

fn total(durations: &Distribution) -> Cell {
    Cell::Count(durations.sum().as_nanos())
}

impl<'a, T> Columns<'a, T> {
    /// People and programs get the same name.
    fn named<C: Into<Cell>>(self, name: &str, cell: impl Fn(&'a T) -> C + 'a) -> Self {
        self.both(name, name, cell)
    }

    fn summary(self, all_time: u128, of: fn(&'a T) -> &'a Distribution) -> Self {
        let percent = move |row| of(row).sum().as_nanos() as f64 * 100.0 / all_time.max(1) as f64;
        self.named("Time (%)", move |row| Cell::Tenths(percent(row)))
            .named("Total Time (ns)", move |row| total(of(row)))
            .named("Instances", move |row| of(row).count())
            .spread("", of)
    }

    fn spread(self, prefix: &str, of: fn(&'a T) -> &'a Distribution) -> Self {
        let name = |figure| format!("{prefix}{figure} (ns)");
        self.named(&name("Avg"), move |row| Cell::Tenths(of(row).unrounded()[0]))
            .named(&name("Med"), move |row| Cell::Tenths(of(row).unrounded()[1]))
            .named(&name("Min"), move |row| Cell::Count(of(row).min().as_nanos()))
            .named(&name("Max"), move |row| Cell::Count(of(row).max().as_nanos()))
            .named(&name("StdDev"), move |row| Cell::Tenths(of(row).unrounded()[2]))
    }
}
