//! The flags that choose which ranges `report` and `diff` count, and in which rows.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::slice;
use std::time::Duration;

use nvtx_analysis::{BUILT_IN_FIELDS, Grouping, Naming, Selection, Survey};
use nvtx_model::{Thread, Timeline};
use regex::Regex;

use crate::condition::{Where, regex};
use crate::message::Usage;
use crate::{input, units};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Only names in which this regex is found
    #[arg(long, value_name = "REGEX", value_parser = regex)]
    filter: Option<Regex>,

    /// No names in which this regex is found
    #[arg(long, value_name = "REGEX", value_parser = regex)]
    exclude: Option<Regex>,

    /// Only this domain, or "" for the default one; may be repeated
    #[arg(long, value_name = "NAME")]
    domain: Vec<String>,

    /// Only the thread with this id, or those whose names have this regex; may be repeated
    #[arg(long, value_name = "ID|REGEX", value_parser = thread_filter)]
    thread: Vec<ThreadFilter>,

    /// Only what starts this long after the first range or mark, or later, such as 1.5s
    #[arg(long, value_name = "TIME", value_parser = units::duration)]
    from: Option<Duration>,

    /// Only what has ended by this time
    #[arg(long, value_name = "TIME", value_parser = units::duration)]
    to: Option<Duration>,

    /// Only what has such a field, as in 'cached = false' or 'size >= 4096'; may be repeated
    ///
    /// OP is =, !=, <, <=, >, >=, or ~ and !~ for a regex. payload, thread, rank and outcome count as fields.
    #[arg(long = "where", value_name = "FIELD OP VALUE", value_parser = Where::parse)]
    conditions: Vec<Where>,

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
}

#[derive(Clone, Debug)]
enum ThreadFilter {
    Id(u32),
    Name(Regex),
}

fn can_reread(file: &Path) -> bool {
    file.is_file() && file != Path::new(nvtx_formats::STDIN)
}

fn thread_filter(text: &str) -> Result<ThreadFilter, String> {
    text.parse().map(ThreadFilter::Id).or_else(|_| regex(text).map(ThreadFilter::Name))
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
        if subject == Subject::Counters && !self.thread.is_empty() {
            return Err(Usage(
                "a counter belongs to its process, so --thread does not apply".to_owned(),
            )
            .into());
        }
        let mut selection = Selection {
            name: &|domain, names| self.keeps_name(domain, names),
            thread: &|thread| self.keeps_thread(thread),
            from,
            to,
            conditions: &Vec::from_iter(self.conditions.iter().map(Where::condition)),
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
            survey.add(&timeline, &selection, subject == Subject::Marks);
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
        known.retain(|&field| subject != Subject::Counters || field == "rank");
        let mut asked = self.conditions.iter().map(Where::field).chain(self.group_by.as_deref());
        let Some(unknown) = asked.find(|field| !known.contains(field)) else { return Ok(()) };
        Err(Usage(format!(
            "unknown field `{unknown}`; the known fields are {}",
            Vec::from_iter(known).join(", ")
        )))
    }

    pub fn has_window(&self) -> bool {
        self.from.is_some_and(|from| !from.is_zero()) || self.to.is_some()
    }

    pub fn is_active(&self) -> bool {
        let Self { filter, exclude, domain, thread, from, to, conditions, .. } = self;
        filter.is_some()
            || exclude.is_some()
            || domain.len() + thread.len() + conditions.len() > 0
            || from.or(*to).is_some()
    }

    /// What to add to a message that nothing passed. Tables show `domain:name`, which invites a mistake.
    pub fn hint(&self) -> &'static str {
        let has_colon = |regex: &Regex| regex.as_str().replace("::", "").contains(':');
        match &self.filter {
            Some(regex) if has_colon(regex) => {
                "; --filter sees only the name, and --domain the rest"
            }
            _ => "",
        }
    }

    fn keeps_name(&self, domain: &str, names: [&str; 2]) -> bool {
        let is_found = |regex: &Regex| names.iter().any(|name| regex.is_match(name));
        (self.domain.is_empty() || self.domain.iter().any(|wanted| wanted == domain))
            && self.filter.as_ref().is_none_or(is_found)
            && self.exclude.as_ref().is_none_or(|regex| !is_found(regex))
    }

    fn keeps_thread(&self, thread: Thread<'_>) -> bool {
        let accepts = |filter: &ThreadFilter| match filter {
            ThreadFilter::Id(id) => thread.id().tid == *id,
            ThreadFilter::Name(regex) => thread.name().is_some_and(|name| regex.is_match(name)),
        };
        self.thread.is_empty() || self.thread.iter().any(accepts)
    }
}
