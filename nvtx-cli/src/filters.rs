//! The flags that choose which ranges `report` and `diff` count, and in which rows.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use nvtx_analysis::{
    BUILT_IN_FIELDS, GPU_FIELDS, Grouping, Naming, RangeReport, RangeTally, Selection, Survey,
};
use nvtx_model::Timeline;
use parking_lot::Mutex;

use crate::buckets::Held;
use crate::choice::Choice;
use crate::message::Usage;
use crate::reader::{ROWS_IN_CACHE, Reader, each_file};
use crate::units;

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

impl Subject {
    fn surveyor(self) -> impl Fn(&mut Survey, &Timeline, &Selection<'_>) {
        move |survey, timeline, selection| match self {
            Self::GpuWork => survey.add_gpu(timeline, selection),
            _ => survey.add(timeline, selection, self == Self::Marks),
        }
    }
}

/// What to say of a trace before its ranges are summed up.
type Check = fn(&Timeline) -> Option<String>;

impl Filters {
    /// Shows `add` each file's timeline with what the flags select. Few files are in memory at a time.
    pub fn read<'f>(
        &self,
        files: &'f [PathBuf],
        subject: Subject,
        mut add: impl FnMut(&'f Path, &Timeline, &Selection<'_>) + Send,
    ) -> anyhow::Result<()> {
        self.select(subject, |mut selection| {
            let held = Held::settling(&mut selection, files, true, subject.surveyor())?;
            let read =
                |reader: &Reader<'_>| held.take(reader.path).map_or_else(|| reader.timeline(), Ok);
            let mut fields = BTreeSet::new();
            each_file(files, read, |file, timeline| {
                fields.extend(timeline.field_names().map(str::to_owned));
                add(file, &timeline, &selection);
                Ok(())
            })?;
            Ok(self.check_fields(&fields, subject)?)
        })
    }

    /// The ranges of all files, pooled.
    pub fn ranges(
        &self,
        files: &[PathBuf],
        subject: Subject,
        check: Check,
    ) -> anyhow::Result<RangeReport> {
        let mut all = RangeTally::default();
        self.tally(files, subject, check, false, |tally| all.add(tally))?;
        Ok(all.finish())
    }

    /// The ranges of each file, to be compared.
    pub fn runs(&self, files: &[PathBuf]) -> anyhow::Result<Vec<RangeReport>> {
        let mut reports = Vec::new();
        self.tally(files, Subject::Ranges, |_| None, true, |tally| reports.push(tally.finish()))?;
        Ok(reports)
    }

    /// Gives `take` each file's tally. Of a long recording, only a few parts are in memory at a time.
    fn tally(
        &self,
        files: &[PathBuf],
        subject: Subject,
        check: Check,
        is_compared: bool,
        mut take: impl FnMut(RangeTally) + Send,
    ) -> anyhow::Result<()> {
        self.select(subject, |mut selection| {
            let held = Held::settling(&mut selection, files, false, subject.surveyor())?;
            let fields = Mutex::new(BTreeSet::new());
            let tally_of = |reader: &Reader<'_>| {
                let mut sum = RangeTally::default();
                let tally = |timeline: &Timeline| {
                    check(timeline).inspect(|warning| reader.warn(warning));
                    fields.lock().extend(timeline.field_names().map(str::to_owned));
                    RangeTally::of(timeline, &selection, is_compared)
                };
                match held.take(reader.path) {
                    Some(timeline) => sum.add(tally(&timeline)),
                    None => reader.parts(ROWS_IN_CACHE, &mut sum, |part, turn| {
                        let tally = tally(part);
                        turn.take(|sum| {
                            sum.add(tally);
                            Ok(())
                        })
                    })?,
                }
                Ok(sum)
            };
            each_file(files, tally_of, |_, tally| {
                take(tally);
                Ok(())
            })?;
            Ok(self.check_fields(&fields.into_inner(), subject)?)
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
            conditions: &self.choice.conditions,
            naming: match subject {
                Subject::RangesAsInNsight => Naming::Nsight,
                _ if self.exact_names => Naming::Exact,
                _ => Naming::Site,
            },
            grouping: self.group_by.as_deref().map(|field| Grouping { field, in_buckets: false }),
        })
    }

    fn check_fields(&self, given: &BTreeSet<String>, subject: Subject) -> Result<(), Usage> {
        let mut known: BTreeSet<_> =
            given.iter().map(String::as_str).chain(BUILT_IN_FIELDS).collect();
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
