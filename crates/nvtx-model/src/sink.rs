//! Where a reader puts what it reads.

use std::io;

use crate::event::Event;
use crate::intervals::Spans;

/// A sink has failed, such as a writer whose disk is full. The input is not at fault.
#[derive(Debug)]
pub struct Stopped(pub io::Error);

/// Takes what a source holds: NVTX calls, or whole intervals.
pub trait Sink {
    /// Takes the next call. Each thread's come in their order, and threads interleave in any way,
    /// except that nothing comes between an event and its fields.
    fn event(&mut self, event: Event<&str>) -> Result<(), Stopped>;

    /// Takes all the intervals of a source. A sink that wants calls gets some that add up to them.
    fn spans(&mut self, spans: Spans) -> Result<(), Stopped> {
        spans.into_calls(|event| self.event(event))
    }

    /// Offers the calls twice, each time in rounds, and says whether that is wanted. The first time,
    /// ranges with nothing but a push and a pop may be left out, unless they are next to another event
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
