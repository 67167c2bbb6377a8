//! Cuts a long stream of calls into timelines of a window each, so that memory does not grow with it.
//!
//! What a range amounts to depends on what comes later: whether it closes, its late values, a task that
//! has yet to run, the next reading of a clock. So the stream is read twice. The first time the tables are
//! dropped at each cut, and only `foresight` is kept. The second time they are handed on as a [`Part`],
//! which any thread can finish. `carry` copies into new tables what outlives a cut.

mod carry;
mod fates;
mod foresight;
mod kept;
mod needs;
mod part;

use std::sync::Arc;
use std::{fmt, io, mem};

use super::builder::TimelineBuilder;
use crate::event::{Event, EventKind};
use crate::intervals::Spans;
use crate::sink::{Repeat, Sink, Stopped};
use carry::carry;
use foresight::{Foresight, Seer};
pub use part::Part;

/// A part has at least this many times the rows that it inherits, which keeps the work linear.
const GROWTH: usize = 3;

/// A sink that makes [`Part`]s of one source. One that is read only once becomes one part.
pub struct Parts<'a> {
    builder: TimelineBuilder,
    stage: Stage,
    least_rows: usize,
    take: &'a mut dyn FnMut(Part) -> Result<(), Stopped>,
}

enum Stage {
    Whole,
    Foreseeing(Box<Seer>),
    Cutting {
        foresight: Arc<Foresight>,
        /// Where the tables began, and what they began with.
        from: u64,
        inherited: carry::Counts,
    },
}

impl<'a> Parts<'a> {
    /// Gives `take` each part, in order of time. All but the last have at least `least_rows`.
    pub fn new(least_rows: usize, take: &'a mut dyn FnMut(Part) -> Result<(), Stopped>) -> Self {
        Self { builder: TimelineBuilder::default(), stage: Stage::Whole, least_rows, take }
    }

    /// Hands on the last part, which has the faults of all.
    pub fn finish(self) -> Result<(), Stopped> {
        let place = match self.stage {
            Stage::Cutting { foresight, from, inherited } => {
                Some(part::Place { foresight, from, inherited, next: None })
            }
            Stage::Whole | Stage::Foreseeing(_) => None,
        };
        (self.take)(Part { builder: self.builder, place })
    }
}

impl Sink for Parts<'_> {
    #[inline]
    fn event(&mut self, event: Event<&str>) -> Result<(), Stopped> {
        self.builder.event(event)
    }

    fn repeat<'a>(
        &mut self,
        call: Repeat,
        kind: &dyn Fn() -> EventKind<&'a str>,
    ) -> Result<(), Stopped> {
        self.builder.repeat(call, kind)
    }

    fn spans(&mut self, spans: Spans) -> Result<(), Stopped> {
        self.builder.spans(spans)
    }

    fn rehearse(&mut self) -> bool {
        self.stage = Stage::Foreseeing(Box::default());
        true
    }

    fn rewind(&mut self) {
        let builder = mem::take(&mut self.builder);
        if let Stage::Foreseeing(seer) = mem::replace(&mut self.stage, Stage::Whole)
            && let Some(foresight) = seer.finish(builder)
        {
            let (foresight, inherited) = (Arc::new(foresight), carry::Counts::default());
            self.stage = Stage::Cutting { foresight, from: 0, inherited };
        }
    }

    fn reached(&mut self, time: u64) -> Result<(), Stopped> {
        match &mut self.stage {
            Stage::Whole => Ok(()),
            Stage::Foreseeing(seer) => {
                seer.reach(time, &mut self.builder);
                Ok(())
            }
            Stage::Cutting { foresight, from, inherited } => {
                let rows = carry::Counts::of(&self.builder).total();
                let Some(cut) = foresight
                    .cut_at(time)
                    .filter(|_| rows >= self.least_rows.max(GROWTH * inherited.total()))
                else {
                    return Ok(());
                };
                let (next, carried) = carry(&self.builder, &foresight.awaited(&self.builder, time));
                if !foresight.agrees(cut, &carried) {
                    return Err(Stopped(io::Error::other("it changed while it was read")));
                }
                let place = part::Place {
                    foresight: Arc::clone(foresight),
                    from: mem::replace(from, time),
                    inherited: mem::replace(inherited, carry::Counts::of(&next)),
                    next: Some(part::Cut { time, number: cut, carried }),
                };
                let mut builder = mem::replace(&mut self.builder, next);
                foresight.pause(&mut builder, &mut self.builder, time);
                (self.take)(Part { builder, place: Some(place) })
            }
        }
    }
}

impl fmt::Debug for Parts<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parts").finish_non_exhaustive()
    }
}
