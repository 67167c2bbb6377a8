//! How a replay went.

use std::fmt;
use std::time::Duration;

use nvtx_model::Readable;

/// How a replay went. It prints as a sentence.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ReplayReport {
    /// The NVTX calls that were replayed.
    pub events: u64,
    /// The events that the trace had lost. The tool is told the count, in a mark.
    pub lost: u64,
    /// By how much the recorded pace was missed; `None` if it was not asked for.
    pub lateness: Option<Lateness>,
}

/// By how much a replay missed the recorded pace.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Lateness {
    /// The recorded time from the first range or mark to the last event.
    pub recorded: Duration,
    /// How long the replay took over that.
    pub replayed: Duration,
    /// How late an event was, on average.
    pub mean: Duration,
    /// How late the latest was. No range is off by more than this.
    pub max: Duration,
}

impl fmt::Display for ReplayReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "replayed {} event{}", self.events, if self.events == 1 { "" } else { "s" })?;
        if let Some(Lateness { recorded, replayed, mean, max }) = self.lateness {
            let [recorded, replayed, mean, max] = [recorded, replayed, mean, max].map(Readable);
            write!(
                f,
                " in {replayed}, recorded in {recorded}; they came {mean} late on average, and a \
                 range is off by up to {max}"
            )?;
        }
        match self.lost {
            0 => Ok(()),
            lost => write!(f, "; the trace had lost {lost} more"),
        }
    }
}
