//! What the kinds of report share.

use std::cmp::Ordering;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use nvtx_analysis::{Selection, keep_top};
use nvtx_model::{Timeline, counted};

use super::args::{Args, Sort};
use crate::filters::Subject;
use crate::message;
use crate::output::Output;
use crate::table::{self, Table};

/// What every kind of report works from.
pub(super) struct Job<'a> {
    pub args: &'a Args,
    pub files: Vec<PathBuf>,
}

impl Job<'_> {
    pub(super) fn read<'a>(
        &'a self,
        subject: Subject,
        add: impl FnMut(&'a Path, &Timeline, &Selection<'_>) + Send,
    ) -> anyhow::Result<()> {
        self.args.filters.read(&self.files, subject, add)
    }

    /// The same for a report on GPU work, or `of_ranges` on the ranges that launched it. It fails if
    /// no file has any.
    pub(super) fn read_gpu<'a>(
        &'a self,
        of_ranges: bool,
        mut add: impl FnMut(&'a Path, &Timeline, &Selection<'_>) + Send,
    ) -> anyhow::Result<()> {
        let mut without = Vec::new();
        let subject = if of_ranges { Subject::RangesAsInNsight } else { Subject::GpuWork };
        self.read(subject, |file, timeline, selection| match timeline.has_gpu() {
            true => add(file, timeline, selection),
            false => without.push(file.display()),
        })?;
        let lack = "no GPU activity; `nsys profile --trace cuda,nvtx` records it, as does PyTorch's profiler";
        if without.len() == self.files.len() {
            anyhow::bail!("{}: {lack}", without[0]);
        }
        without.iter().for_each(|file| message::warning(format_args!("{file}: {lack}")));
        Ok(())
    }

    /// The field that splits the rows.
    pub(super) fn group_by(&self) -> Option<&str> {
        self.args.filters.group_by.as_deref()
    }

    pub(super) fn sort(&self) -> Sort {
        self.args.sort.unwrap_or(Sort::Total)
    }

    /// Sorts `rows`, applies `--top`, and says how many that cut off.
    pub(super) fn rank<T>(
        &self,
        rows: &mut Vec<T>,
        figure: impl Fn(&T) -> u128,
        tie: impl Fn(&T, &T) -> Ordering,
    ) -> usize {
        let all = rows.len();
        let top = self.args.top.map_or(all, NonZeroUsize::get);
        keep_top(rows, top, |a, b| figure(b).cmp(&figure(a)).then_with(|| tie(a, b)));
        all - rows.len()
    }

    /// Explains an empty report. `lack` is what the trace lacks, such as `closed range`.
    pub(super) fn warn_of_no(&self, lack: &str) {
        if self.args.filters.is_active() {
            let hint = self.args.filters.hint();
            message::warning(format_args!("the filters leave no {lack}{hint}"));
        } else {
            message::warning(format_args!("there is no {lack}"));
        }
    }

    pub(super) fn print(&self, tables: &[Table<'_>]) -> anyhow::Result<()> {
        let mut out = Output::stdout();
        table::print(&mut out, self.args.format, tables, &[])?;
        out.finish()
    }
}

/// Names what is left out for never having ended, such as `unclosed range`s, with their counts.
pub(super) fn warn_of_left_out(what: &str, mut rows: impl Iterator<Item = (String, u64)>) {
    const MOST: usize = 100;
    for (name, count) in rows.by_ref().take(MOST) {
        message::warning(format_args!("left out {}: {name}", counted(count, what)));
    }
    if let more @ 1.. = rows.count() {
        message::warning(format_args!("left out {what}s of {more} more names"));
    }
}

/// Says how much GPU work no range or call can have.
pub(super) fn missing_launches(timeline: &Timeline) -> Option<String> {
    let missing = timeline.gpu_work().filter(|work| work.launch().is_none()).count();
    (missing > 0).then(|| {
        format!(
            "{missing} of {} kernels and copies have no launch in the trace, and so count for no range or \
             call; --kind kernels lists them",
            timeline.gpu_work().len()
        )
    })
}

/// The same, of `file`.
pub(super) fn warn_of_missing_launches(file: &Path, timeline: &Timeline) {
    missing_launches(timeline)
        .inspect(|line| message::warning(format_args!("{}: {line}", file.display())));
}
