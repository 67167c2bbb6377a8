//! The flags that choose which ranges `report` and `diff` count, and in which rows.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::slice;
use std::time::Duration;

use nvtx_analysis::{
    BUILT_IN_FIELDS, GPU_FIELDS, Grouping, Naming, RangeReport, RangeTally, Selection, Survey,
};
use nvtx_model::{Folding, Timeline};

use crate::choice::Choice;
use crate::message::Usage;
use crate::{input, units};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    #[command(flatten)]
    choice: Choice,

    /// Only what starts this long after the first range or mark, or later, such as 1.5s
    #[arg(long, value_name = "TIME", value_parser = units::duration)]
    from: Option<Duration>,

    /// Only what has ended by this time
    #[arg(long, value_name = "TIME", value_parser = units::duration)]
    to: Option<Duration>,

    /// A row for each value of this field, or for each power of two if it has many numbers
    #[arg(long, value_name = "FIELD")]
    pub group_by: Option<String>,

    /// A row for each distinct name, in place of one for each site
    #[arg(long)]
    exact_names: bool,
}

/// What a report's rows are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Ranges,
    RangesAsInNsight,
    Marks,
    Counters,
    GpuWork,
}

fn can_reread(file: &Path) -> bool {
    file.is_file() && file != Path::new(nvtx_formats::STDIN)
}

/// Looks at a file's timeline, which may lack its closed ranges.
type Check = fn(&Path, &Timeline);

/// Sums ranges up while they are read; `None` if a file turns out to need its whole timeline.
fn fold(
    files: &[PathBuf],
    selection: &Selection<'_>,
    check: Check,
) -> anyhow::Result<Option<RangeReport>> {
    let mut tally = RangeTally::default();
    for file in files.iter().map(slice::from_ref) {
        let row_number = |domain: &str, text: &str, template: Option<&str>| {
            selection.naming.row_number(domain, text, template)
        };
        let mut add = |batch: &Timeline| tally.add(batch, selection);
        let mut folding = Folding::new(&row_number, &mut add);
        match input::stream(file, &mut folding) {
            Err(_) if folding.is_spoilt() => return Ok(None),
            read => read?,
        }
        let rest = folding.finish();
        input::warn_about(&rest, file);
        check(&file[0], &rest);
        tally.add(&rest, selection);
    }
    Ok(Some(tally.finish()))
}

impl Filters {
    /// Shows `add` each file's timeline with what the flags select. One file is in memory at a time.
    pub fn read<'f>(
        &self,
        files: &'f [PathBuf],
        subject: Subject,
        add: impl FnMut(&'f Path, &Timeline, &Selection<'_>),
    ) -> anyhow::Result<()> {
        self.select(subject, |selection| self.read_selected(files, subject, selection, add))
    }

    /// The ranges of all files, pooled.
    pub fn ranges(
        &self,
        files: &[PathBuf],
        subject: Subject,
        check: Check,
    ) -> anyhow::Result<RangeReport> {
        // Threads' names, fields and the first range's time are known only at a file's end.
        let is_by_name = !self.choice.has_threads() && self.from.or(self.to).is_none();
        self.select(subject, |selection| {
            if is_by_name
                && selection.conditions.is_empty()
                && selection.grouping.is_none()
                && files.iter().all(|file| can_reread(file))
                && let Some(report) = fold(files, &selection, check)?
            {
                return Ok(report);
            }
            let mut tally = RangeTally::default();
            self.read_selected(files, subject, selection, |file, timeline, selection| {
                check(file, timeline);
                tally.add(timeline, selection)
            })?;
            Ok(tally.finish())
        })
    }

    fn select<T>(
        &self,
        subject: Subject,
        work: impl FnOnce(Selection<'_>) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let (from, to) = (self.from.unwrap_or_default(), self.to.unwrap_or(Duration::MAX));
        if to < from {
            return Err(Usage("--to is before --from".to_owned()).into());
        }
        if subject == Subject::Counters && self.choice.has_threads() {
            return Err(Usage(
                "a counter belongs to its process, so --thread does not apply".to_owned(),
            )
            .into());
        }
        work(Selection {
            name: &|domain, names| self.choice.keeps_name(domain, names),
            thread: &|thread| self.choice.keeps_thread(thread),
            excludes: &|names| self.choice.excludes(names),
            from,
            to,
            conditions: &self.choice.conditions(),
            naming: match subject {
                Subject::RangesAsInNsight => Naming::Nsight,
                _ if self.exact_names => Naming::Exact,
                _ => Naming::Site,
            },
            grouping: self.group_by.as_deref().map(|field| Grouping { field, in_buckets: false }),
        })
    }

    fn read_selected<'f>(
        &self,
        files: &'f [PathBuf],
        subject: Subject,
        mut selection: Selection<'_>,
        mut add: impl FnMut(&'f Path, &Timeline, &Selection<'_>),
    ) -> anyhow::Result<()> {
        let mut survey = Survey::default();
        let mut open = |file: &PathBuf| {
            let timeline = input::timeline(slice::from_ref(file))?;
            match subject {
                Subject::GpuWork => survey.add_gpu(&timeline, &selection),
                _ => survey.add(&timeline, &selection, subject == Subject::Marks),
            }
            anyhow::Ok(timeline)
        };
        let Some(grouping) = selection.grouping else {
            files
                .iter()
                .try_for_each(|file| open(file).map(|timeline| add(file, &timeline, &selection)))?;
            return Ok(self.check_fields(&survey, subject)?);
        };

        // Whether there are buckets depends on all files, so each is read twice, if it can be.
        let hold = |file: &PathBuf| {
            Ok(Some(open(file)?).filter(|_| files.len() == 1 || !can_reread(file)))
        };
        let held: Vec<_> = files.iter().map(hold).collect::<anyhow::Result<_>>()?;
        self.check_fields(&survey, subject)?;
        selection.grouping = Some(Grouping { in_buckets: survey.needs_buckets(), ..grouping });
        for (file, held) in files.iter().zip(held) {
            add(
                file,
                &held.map_or_else(|| nvtx_formats::open_timeline(&[file], &|_| {}), Ok)?,
                &selection,
            );
        }
        Ok(())
    }

    fn check_fields(&self, survey: &Survey, subject: Subject) -> Result<(), Usage> {
        let mut known: BTreeSet<_> =
            survey.fields.iter().map(String::as_str).chain(BUILT_IN_FIELDS).collect();
        known.extend(GPU_FIELDS.into_iter().filter(|_| subject == Subject::GpuWork));
        known.retain(|&field| subject != Subject::Counters || field == "rank");
        self.choice.check_fields(known, self.group_by.as_deref())
    }

    pub fn has_window(&self) -> bool {
        self.from.is_some_and(|from| !from.is_zero()) || self.to.is_some()
    }

    pub fn is_active(&self) -> bool {
        self.choice.is_active() || self.from.or(self.to).is_some()
    }

    /// What to add to a message that nothing passed.
    pub fn hint(&self) -> &'static str {
        self.choice.hint()
    }
}
