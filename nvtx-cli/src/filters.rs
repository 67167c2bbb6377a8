//! The flags that choose which ranges `report` and `diff` count, and in which rows.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::slice;
use std::time::Duration;

use nvtx_analysis::{BUILT_IN_FIELDS, GPU_FIELDS, Grouping, Naming, Selection, Survey};
use nvtx_model::Timeline;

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

impl Filters {
    /// Shows `add` each file's timeline with what the flags select. One file is in memory at a time.
    pub fn read<'f>(
        &self,
        files: &'f [PathBuf],
        subject: Subject,
        mut add: impl FnMut(&'f Path, &Timeline, &Selection<'_>),
    ) -> anyhow::Result<()> {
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
        let mut selection = Selection {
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
        };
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
