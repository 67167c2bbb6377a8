//! Gives up on a trace as soon as it has more than its user can hold.

use std::io;

use nvtx_model::{Event, EventKind, Sink, Spans, Stopped};
use nvtx_protocol::link;

/// The most ranges, marks and samples to read. Formats of whole intervals are not held to it.
#[derive(Clone, Copy, Debug)]
pub struct Ceiling {
    /// How many.
    pub items: usize,
    /// The error for more.
    pub refusal: fn() -> io::Error,
}

/// Passes events on until `left` is used up.
struct Capped<'a> {
    sink: &'a mut dyn Sink,
    left: &'a mut Ceiling,
}

impl Sink for Capped<'_> {
    fn event(&mut self, event: Event<&str>) -> Result<(), Stopped> {
        let Ceiling { items, refusal } = self.left;
        match event.kind {
            EventKind::Push(_) | EventKind::Start { .. } | EventKind::Sample { .. } => {}
            EventKind::Mark(mark) if mark.domain != link::DOMAIN => {}
            // A range and its sequel are one.
            EventKind::Mark(mark) if mark.name == link::Link::Continue.name() => {
                *items += 1;
                return self.sink.event(event);
            }
            _ => return self.sink.event(event),
        }
        *items = items.checked_sub(1).ok_or_else(|| Stopped(refusal()))?;
        self.sink.event(event)
    }

    fn spans(&mut self, spans: Spans) -> Result<(), Stopped> {
        self.sink.spans(spans)
    }
}

/// Runs `read` with `sink`, held to `ceiling` if there is one.
pub(super) fn under<T>(
    ceiling: &mut Option<Ceiling>,
    sink: &mut dyn Sink,
    read: impl FnOnce(&mut dyn Sink) -> T,
) -> T {
    match ceiling {
        Some(left) => read(&mut Capped { sink, left }),
        None => read(sink),
    }
}
