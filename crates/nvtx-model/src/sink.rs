//! Where a reader puts what it reads.

use std::io;

use crate::event::{Event, EventKind, ThreadId};
use crate::intervals::Spans;

/// A sink has failed, such as a writer whose disk is full. The input is not at fault.
#[derive(Debug)]
pub struct Stopped(pub io::Error);

/// A push, pop or mark, with a number that it shares with those that are like it.
#[derive(Clone, Copy, Debug)]
pub struct Repeat {
    /// When it was.
    pub time: u64,
    /// On which thread.
    pub thread: ThreadId,
    /// Those of its payload, or 0. In all else it is like the last that had its number.
    pub bits: u64,
    /// Below [`Self::NUMBERS`].
    pub number: u16,
    /// Whether it is like none, and gives the number a new meaning.
    pub is_new: bool,
}

impl Repeat {
    /// How many numbers there are.
    pub const NUMBERS: usize = 1 << 10;
}

/// Takes what a source holds: NVTX calls, or whole intervals.
pub trait Sink {
    /// Takes the next call. Each thread's come in their order, and threads interleave in any way,
    /// except that nothing comes between an event and its fields.
    fn event(&mut self, event: Event<&str>) -> Result<(), Stopped>;

    /// The same for a call whose `kind` a sink need not ask for, if it knows the number.
    #[inline]
    fn repeat<'a>(
        &mut self,
        call: Repeat,
        kind: &dyn Fn() -> EventKind<&'a str>,
    ) -> Result<(), Stopped> {
        self.event(Event::new(call.time, call.thread, kind()))
    }

    /// Takes all the intervals of a source. A sink that wants calls gets some that add up to them.
    fn spans(&mut self, spans: Spans) -> Result<(), Stopped> {
        spans.into_calls(|event| self.event(event))
    }

    /// Offers the calls twice, each time in rounds, and says whether that is wanted. The first time,
    /// ranges with nothing but a push, a pop and fields may be left out, unless they are next to another event
    /// or to the end of a round.
    fn rehearse(&mut self) -> bool {
        false
    }

    /// Ends a round: all calls before `time` have come, and no later one has.
    fn reached(&mut self, _time: u64) -> Result<(), Stopped> {
        Ok(())
    }

    /// Ends the rehearsal. The calls begin again.
    fn rewind(&mut self) {}
}

impl<F: FnMut(Event<&str>)> Sink for F {
    fn event(&mut self, event: Event<&str>) -> Result<(), Stopped> {
        self(event);
        Ok(())
    }
}
