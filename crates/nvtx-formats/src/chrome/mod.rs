//! Chrome's trace event format. `document` parses it, and `events` says what its entries mean.

mod document;
mod entry;
mod events;
mod frames;
mod json;
mod nesting;
mod pairs;
mod time;

use std::io::Read;

use nvtx_model::Sink;

pub use self::document::{Document, Entry, IfInvalid, parse};
use self::events::Events;
pub use self::frames::Place;
pub use self::json::Json;
use super::error::{Problem, counted};
use super::source::Reading;

pub(super) fn read(
    input: impl Read,
    reading: &Reading<'_>,
    sink: &mut impl Sink,
) -> Result<(), Problem> {
    let mut events = Events::default();
    let document = parse(input, &[], IfInvalid::Skip, |entry| events.add(entry))?;
    match (document.has_events, document.cut) {
        (true, None) => {}
        (true, Some(place)) => {
            reading
                .warn_of_cut(format_args!("cut off at {place}; the events before that were read"));
        }
        (false, None) => {
            return Err(Problem::invalid(
                "not a trace: JSON with no `traceEvents`, and no ndjson header",
            ));
        }
        (false, Some(place)) => {
            return Err(Problem::invalid(format_args!("cut off at {place}, before any event")));
        }
    }
    if document.samples > 0 {
        let samples = counted(document.samples, "sample");
        reading.warn(format_args!("the file holds {samples} of call stacks, which are not ranges"));
    }
    sink.spans(events.finish(document.skipped, reading)?)?;
    Ok(())
}
