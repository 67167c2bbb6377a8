//! The flags with which `view` and `export` take a part of a trace.

use std::path::PathBuf;

use nvtx_formats::{Moment, Opener, Window};
use nvtx_model::Trace;
use nvtx_protocol::link;

use crate::choice::Choice;
use crate::message::{self, Usage};
use crate::{input, units};

/// All but `--to`, which `export` has for its format too.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Excerpt {
    /// Only what lasts until this long after the first event, such as 1.5s; --from=-2s counts from the last
    #[arg(long, value_name = "TIME", value_parser = moment, allow_hyphen_values = true)]
    from: Option<Moment>,

    /// Correct the clocks of several files, so that the ranges of this name, such as a barrier, end at once
    #[arg(long, value_name = "RANGE", help_heading = "Options")]
    align_on: Option<String>,

    #[command(flatten)]
    choice: Choice,
}

/// Such as `1.5s` or `-2s`.
pub fn moment(text: &str) -> Result<Moment, String> {
    match text.strip_prefix('-') {
        Some(before) => units::duration(before).map(Moment::BeforeEnd),
        None => units::duration(text).map(Moment::AfterStart),
    }
}

impl Excerpt {
    /// The part of `files` that the flags and `to` ask for, or `None` if that is all, as it stands.
    pub fn read(&self, files: &[PathBuf], to: Option<Moment>) -> anyhow::Result<Option<Trace>> {
        let window = Window { from: self.from, to };
        let is_whole = window == Window::default() && !self.choice.is_active();
        if is_whole && self.align_on.is_none() {
            return Ok(None);
        }
        let trace = input::trace_with(
            files,
            Opener { window, align_on: self.align_on.as_deref(), ceiling: None },
        )?;
        if is_whole {
            input::warn_about(&trace, files);
            return Ok(Some(trace));
        }
        let times = window.of(&trace);
        if times.is_empty() {
            return Err(Usage("--to is before --from".to_owned()).into());
        }
        let part = self.choice.excerpt(&trace, times)?;
        input::warn_about(&part, files);
        if trace.edges().any(|edge| edge.domain != link::DOMAIN) {
            message::warning("a part of a trace has no arrows but those of its tasks and launches");
        }
        Ok(Some(part))
    }
}
