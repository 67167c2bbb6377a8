//! The flags that choose ranges and marks by what they are, and not by their time.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use nvtx_analysis::{BUILT_IN_FIELDS, Condition, Selection};
use nvtx_model::{Thread, Trace};
use regex::Regex;

use crate::condition::{condition, regex};
use crate::message::Usage;

#[derive(Debug, clap::Args)]
pub struct Choice {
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

    /// Only what has such a field, as in 'cached = false' or 'size >= 4096'; may be repeated
    ///
    /// OP is =, !=, <, <=, >, >=, or ~ and !~ for a regex. payload, thread, rank and outcome count as fields.
    #[arg(long = "where", value_name = "FIELD OP VALUE", value_parser = condition)]
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug)]
enum ThreadFilter {
    Id(u32),
    Name(Regex),
}

fn thread_filter(text: &str) -> Result<ThreadFilter, String> {
    text.parse().map(ThreadFilter::Id).or_else(|_| regex(text).map(ThreadFilter::Name))
}

impl Choice {
    pub fn is_active(&self) -> bool {
        let Self { filter, exclude, domain, thread, conditions } = self;
        filter.is_some() || exclude.is_some() || domain.len() + thread.len() + conditions.len() > 0
    }

    pub fn has_threads(&self) -> bool {
        !self.thread.is_empty()
    }

    /// Refuses a field of a condition, or `another`, that is not `known`.
    pub fn check_fields(&self, known: BTreeSet<&str>, another: Option<&str>) -> Result<(), Usage> {
        let mut asked = self.conditions.iter().map(Condition::field).chain(another);
        let Some(unknown) = asked.find(|field| !known.contains(field)) else { return Ok(()) };
        Err(Usage(format!(
            "unknown field `{unknown}`; the known fields are {}",
            Vec::from_iter(known).join(", ")
        )))
    }

    /// What is chosen of `trace` in `window`. Counters are chosen by name alone.
    pub fn excerpt(&self, trace: &Trace, window: RangeInclusive<u64>) -> Result<Trace, Usage> {
        self.check_fields(trace.field_names().chain(BUILT_IN_FIELDS).collect(), None)?;
        let selection = Selection {
            name: &|domain, names| self.keeps_name(domain, names),
            thread: &|thread| self.keeps_thread(thread),
            conditions: &self.conditions,
            ..Selection::ALL
        };
        let has_sample = |domain: &str, name: &str| self.keeps_name(domain, [name; 2]);
        Ok(trace.excerpt(window, |range| selection.accepts(range), has_sample))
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

    pub fn keeps_name(&self, domain: &str, names: [&str; 2]) -> bool {
        let is_found = |regex: &Regex| names.iter().any(|name| regex.is_match(name));
        (self.domain.is_empty() || self.domain.iter().any(|wanted| wanted == domain))
            && self.filter.as_ref().is_none_or(is_found)
            && !self.excludes(names)
    }

    pub fn excludes(&self, names: [&str; 2]) -> bool {
        self.exclude.as_ref().is_some_and(|regex| names.iter().any(|name| regex.is_match(name)))
    }

    pub fn keeps_thread(&self, thread: Thread<'_>) -> bool {
        let accepts = |filter: &ThreadFilter| match filter {
            ThreadFilter::Id(id) => thread.id().tid == *id,
            ThreadFilter::Name(regex) => thread.name().is_some_and(|name| regex.is_match(name)),
        };
        self.thread.is_empty() || self.thread.iter().any(accepts)
    }
}
