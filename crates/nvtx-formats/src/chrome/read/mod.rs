//! Makes spans, samples and edges of Chrome JSON.

mod arguments;
mod entries;
mod flows;
mod gpu;
mod nesting;
mod pairs;
mod producers;
mod threads;
mod time;

use std::cell::Cell;
use std::io::{self, Read};

use nvtx_model::{Sink, counted};

use self::entries::Entries;
use super::parse::{IfInvalid, parse};
use crate::error::Problem;
use crate::reading::Reading;

pub(crate) fn read(
    input: impl Read,
    reading: &Reading<'_>,
    sink: &mut impl Sink,
) -> Result<(), Problem> {
    let mut entries = Entries::default();
    let document = parse(input, &producers::MEMBERS, IfInvalid::Skip, |entry| entries.add(entry))?;
    match (document.has_events, document.cut) {
        (true, None) => {}
        (true, Some(place)) => reading
            .warn_of_cut(format_args!("cut off at {place}; the events before that were read")),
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
    Ok(sink.spans(entries.finish(&document, reading)?)?)
}

/// Whether JSON is a trace, and not something else; `None` if it ends or fails before that shows.
/// It reads up to the first event.
pub(crate) fn holds_events(input: impl Read) -> Option<bool> {
    struct Until<'a, R>(R, &'a Cell<bool>);

    impl<R: Read> Read for Until<'_, R> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            if self.1.get() { Ok(0) } else { self.0.read(buffer) }
        }
    }

    let (found, mut others) = (Cell::new(false), false);
    let document = parse(Until(input, &found), &[], IfInvalid::Skip, |entry| {
        let is_event = entry.ph.given().or(entry.ts.given().and(entry.dur.given())).is_some();
        found.set(found.get() || is_event);
        others |= !is_event;
        Ok(())
    });
    match document {
        _ if found.get() => Some(true),
        Err(Problem::Io(_)) => None,
        Ok(document) if !others && document.skipped.is_none() => {
            (document.has_events || document.cut.is_none()).then_some(document.has_events)
        }
        _ => Some(false),
    }
}
