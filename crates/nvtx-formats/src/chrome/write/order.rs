//! Keeps what a timeline forgets: the order of a thread's events at one time, and where a range was
//! continued. Few ranges need either, so they get it as fields, which are taken off again.

use foldhash::HashMap;
use nvtx_model::{Event, EventKind, Sink, Stopped, ThreadId, Value};
use nvtx_protocol::link::{self, Link};

use crate::chrome::extension::Extension;

const ORDER: &str = "nvtx.order";
const END_ORDER: &str = "nvtx.end_order";
const CONTINUED: &str = "nvtx.continued";

/// A time, and how many events of the thread came before at that time.
type Stamp = (u64, u32);

#[derive(Debug, Default)]
struct ThreadState {
    last: Option<Stamp>,
    /// That of the start which continues the range that is popped next.
    sequel: Option<Stamp>,
}

#[derive(Debug, Default)]
pub(super) struct Orders {
    threads: HashMap<ThreadId, ThreadState>,
    continued: Vec<[Stamp; 2]>,
}

impl Orders {
    /// Gives `sink` the fields that `event` needs, and returns its order.
    pub(super) fn note(
        &mut self,
        event: &Event<&str>,
        sink: &mut impl Sink,
    ) -> Result<u32, Stopped> {
        use EventKind::{End, Field, Mark, Pop, Push, Start};
        if !matches!(event.kind, Push(_) | Pop { .. } | Start { .. } | End { .. } | Mark(_)) {
            return Ok(0);
        }
        let thread = self.threads.entry(event.thread).or_default();
        let stamp @ (_, order) = match thread.last {
            Some((time, order)) if event.time <= time => (time, order.saturating_add(1)),
            // An end with no order is taken to come last, which matters once one can close a guard.
            _ => (
                event.time,
                u32::from(matches!(event.kind, End { .. }) && !self.continued.is_empty()),
            ),
        };
        let (previous, sequel) = (thread.last.replace(stamp), thread.sequel.take());
        let (name, number) = match (event.kind, sequel) {
            (Mark(mark), _) if mark.domain == link::DOMAIN => {
                thread.sequel = previous.filter(|_| mark.name == Link::Continue.name()).or(sequel);
                return Ok(order);
            }
            (Pop { .. }, Some(sequel)) => {
                self.continued.push([sequel, stamp]);
                (CONTINUED, self.continued.len() as u64)
            }
            (Pop { .. } | End { .. }, _) => (END_ORDER, order.into()),
            _ => (ORDER, order.into()),
        };
        if number > 0 {
            let field = Field { name, value: Some(number.into()) };
            sink.event(Event::new(event.time, event.thread, field))?;
        }
        Ok(order)
    }

    /// If a field is one of those, moves it into `nvtx`.
    pub(super) fn takes(&self, name: &str, value: Value<&str>, nvtx: &mut Extension<'_>) -> bool {
        let number = || value.as_u64().unwrap_or(0);
        match name {
            ORDER => nvtx.order = number() as u32,
            END_ORDER => nvtx.end_order = number() as u32,
            CONTINUED => {
                nvtx.continued = self.continued.get((number() as usize).wrapping_sub(1)).copied()
            }
            _ => return false,
        }
        true
    }
}
