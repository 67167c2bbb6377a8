//! The flags that choose which ranges `report` and `diff` count.

use std::time::Duration;

use nvtx_analysis::Selection;
use nvtx_model::Thread;
use regex::Regex;

use crate::message::Usage;
use crate::units;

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
}

#[derive(Clone, Debug)]
enum ThreadFilter {
    Id(u32),
    Name(Regex),
}

fn regex(text: &str) -> Result<Regex, String> {
    // The message draws the regex above its last line, which is the cause.
    let cause = |message: String| message.rsplit("error: ").next().unwrap_or_default().to_owned();
    Regex::new(text).map_err(|error| cause(error.to_string()))
}

fn thread_filter(text: &str) -> Result<ThreadFilter, String> {
    text.parse().map(ThreadFilter::Id).or_else(|_| regex(text).map(ThreadFilter::Name))
}

impl Filters {
    /// Runs `work` with what the flags select.
    pub fn with<T>(
        &self,
        work: impl FnOnce(&Selection<'_>) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let (from, to) = (self.from.unwrap_or_default(), self.to.unwrap_or(Duration::MAX));
        if to < from {
            return Err(Usage("--to is before --from".to_owned()).into());
        }
        let name = &|domain: &str, name: &str| self.keeps_name(domain, name);
        work(&Selection { name, thread: &|thread| self.keeps_thread(thread), from, to })
    }

    pub fn is_active(&self) -> bool {
        let Self { filter, exclude, domain, thread, from, to } = self;
        filter.is_some()
            || exclude.is_some()
            || domain.len() + thread.len() > 0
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

    fn keeps_name(&self, domain: &str, name: &str) -> bool {
        (self.domain.is_empty() || self.domain.iter().any(|wanted| wanted == domain))
            && self.filter.as_ref().is_none_or(|regex| regex.is_match(name))
            && self.exclude.as_ref().is_none_or(|regex| !regex.is_match(name))
    }

    fn keeps_thread(&self, thread: Thread<'_>) -> bool {
        let accepts = |filter: &ThreadFilter| match filter {
            ThreadFilter::Id(id) => thread.id().tid == *id,
            ThreadFilter::Name(regex) => thread.name().is_some_and(|name| regex.is_match(name)),
        };
        self.thread.is_empty() || self.thread.iter().any(accepts)
    }
}
