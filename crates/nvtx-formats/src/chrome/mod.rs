//! Chrome's trace event format. This file walks the document; [`events`] takes its entries.

mod entry;
mod events;
mod frames;
mod nesting;
mod pairs;
mod time;

use std::borrow::Cow;
use std::io::Read;

use nvtx_model::Sink;

use self::events::Events;
use self::frames::Frames;
use super::error::{Problem, json_cause};
use super::source::Reading;

/// How an array or object ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Closed,
    /// The input ended between two members.
    Unclosed,
    /// The input ended within a member.
    CutOff,
}

pub(super) fn read(
    input: impl Read,
    reading: &Reading<'_>,
    sink: &mut impl Sink,
) -> Result<(), Problem> {
    let mut frames = Frames::new(input);
    let mut events = Events::default();
    let is_whole = match frames.peek()? {
        // The format lets a bare array go unclosed, so that a program can append to it.
        Some(b'[') => array(&mut frames, &mut events)? != Ending::CutOff,
        _ => object(&mut frames, &mut events)? == Ending::Closed,
    };
    if frames.peek()?.is_some() {
        return Err(frames.invalid("more text follows the end of the JSON"));
    }
    if !is_whole {
        let line = frames.line;
        reading
            .warn_of_cut(format_args!("cut off in line {line}; the events before that were read"));
    }
    events.finish(reading)?.drain(sink);
    Ok(())
}

fn object(frames: &mut Frames<impl Read>, events: &mut Events) -> Result<Ending, Problem> {
    let mut has_events = false;
    let ending = members(frames, *b"{}", |frames| {
        let Some(key) = frames.value()? else { return Ok(false) };
        let key = serde_json::from_slice::<String>(key);
        let key = key.map_err(|_| frames.invalid("expected a key in double quotes"))?;
        match (frames.take(b':')?, frames.peek()?) {
            (_, None) => Ok(false),
            (false, _) => Err(frames.invalid("expected `:`")),
            _ if key != "traceEvents" => frames.skip(),
            _ => {
                has_events = true;
                Ok(array(frames, events)? == Ending::Closed)
            }
        }
    })?;
    match (has_events, ending) {
        (true, _) => Ok(ending),
        (false, Ending::Closed) => {
            Err(Problem::invalid("not a trace: JSON with no `traceEvents`, and no ndjson header"))
        }
        (false, _) => Err(frames.invalid("the JSON is cut off before any event")),
    }
}

fn array(frames: &mut Frames<impl Read>, events: &mut Events) -> Result<Ending, Problem> {
    members(frames, *b"[]", |frames| {
        let line = frames.line;
        let Some(bytes) = frames.value()? else { return Ok(false) };
        let text =
            str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
        events.add(&text, line).map_err(|error| {
            let line = line + (error.line() as u64).saturating_sub(1);
            let (number, cause) = (events.count(), json_cause(&error));
            Problem::invalid(format_args!("line {line}, event {number}: {cause}"))
        })?;
        Ok(true)
    })
}

/// Calls `member` for each member between `open` and `close`. It returns false at the input's end.
fn members<R: Read>(
    frames: &mut Frames<R>,
    [open, close]: [u8; 2],
    mut member: impl FnMut(&mut Frames<R>) -> Result<bool, Problem>,
) -> Result<Ending, Problem> {
    if !frames.take(open)? {
        return Err(frames.invalid(format_args!("expected `{}`", char::from(open))));
    }
    // Writers that append often leave a comma before the first member or after the last.
    frames.take(b',')?;
    let mut separated = true;
    while !frames.take(close)? {
        if frames.peek()?.is_none() {
            return Ok(Ending::Unclosed);
        }
        if !separated {
            return Err(frames.invalid(format_args!("expected `,` or `{}`", char::from(close))));
        }
        if !member(frames)? {
            return Ok(Ending::CutOff);
        }
        separated = frames.take(b',')?;
    }
    Ok(Ending::Closed)
}
