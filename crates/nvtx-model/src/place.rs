//! A file's place on a clock that it shares with others.

use crate::event::{Event, EventKind};

/// Where a file goes on the common clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    /// Files with the same number are of one run.
    pub run: usize,
    /// What to add to its times.
    pub shift: i128,
    /// The part of that which corrects its clock.
    pub offset: i128,
}

impl Place {
    /// One of its times, on the common clock.
    #[inline]
    pub fn time(&self, own: u64) -> u64 {
        (i128::from(own) + self.shift).clamp(0, u64::MAX.into()) as u64
    }

    /// Moves an event there.
    #[inline]
    pub fn apply<S>(&self, event: &mut Event<S>) {
        event.time = self.time(event.time);
        match &mut event.kind {
            EventKind::Deferred { start, end, .. } => {
                (*start, *end) = (self.time(*start), self.time(*end))
            }
            EventKind::Process { wall_clock, .. } => {
                *wall_clock = wall_clock
                    .and_then(|own| (i128::from(own) + self.offset - self.shift).try_into().ok());
            }
            _ => {}
        }
    }
}
