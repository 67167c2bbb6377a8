//! Lines to events.

use std::io::{BufRead, BufReader, Read};

use nvtx_model::{Event, EventKind, Sink, Stopped, counted};
use serde::de::IgnoredAny;

use super::header::Header;
use super::line::Line;
use super::order::OrderCheck;
use crate::error::{Problem, json_cause};
use crate::limits;
use crate::pids::DistinctPids;
use crate::reading::Reading;
use crate::source::BUFFER;

pub(crate) fn read(
    input: impl Read,
    reading: &Reading<'_>,
    sink: &mut DistinctPids<'_>,
) -> Result<(), Problem> {
    let mut input = BufReader::with_capacity(BUFFER, input);
    let mut reader = Reader::default();
    let mut bytes = Vec::new();
    for number in 1u64.. {
        let at_line = |fault| match fault {
            Fault::Invalid(cause) => Problem::invalid(format_args!("line {number}: {cause}")),
            Fault::Stopped(stopped) => stopped.into(),
        };
        reader.number = number;
        bytes.clear();
        // The limit leaves out the line's ending.
        if input.by_ref().take(limits::RECORD as u64 + 2).read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        let line = bytes.strip_suffix(b"\n").unwrap_or(&bytes);
        if line.strip_suffix(b"\r").unwrap_or(line).len() > limits::RECORD {
            return Err(at_line(limits::record_too_long().into()));
        }
        let cut = || {
            reading.warn_of_cut(format_args!(
                "cut off in line {number}; the lines before it were read"
            ));
        };
        let Err(fault) = reader.line(line.trim_ascii_end(), sink) else { continue };
        if !reader.has_header || matches!(fault, Fault::Stopped(_)) {
            return Err(at_line(fault));
        } else if let Some((last, header)) = split_at_header(&bytes) {
            match reader.line(last, sink) {
                Err(Fault::Invalid(_)) if is_cut_off(last) => cut(),
                other => other.map_err(at_line)?,
            }
            reader.line(header, sink).map_err(at_line)?;
        } else if is_cut_off(&bytes) && at_end(&mut input)? {
            cut();
            break;
        } else {
            return Err(at_line(fault));
        }
    }
    if reader.is_of_cut_trace {
        reading.warn_of_cut("it was written from a trace that was cut off");
    }
    if let Some((first, count)) = reader.unknown {
        let events = counted(count, "event");
        reading.warn(format_args!("skipped {events} of unknown kind, such as `{first}`"));
    }
    if let Some(warning) = reader.order.warning() {
        reading.warn(warning);
    }
    if reader.has_header { Ok(()) } else { Err(Problem::invalid("the file is empty")) }
}

/// Whether `line` is the beginning of an object, without its end.
fn is_cut_off(line: &[u8]) -> bool {
    // A digit completes a number that was cut after its sign, point or `e`.
    let ends_early =
        |text: &[u8]| serde_json::from_slice::<IgnoredAny>(text).is_err_and(|error| error.is_eof());
    let line = line.trim_ascii();
    line.starts_with(b"{") && (ends_early(line) || ends_early(&[line, b"0"].concat()))
}

/// A part that lacks its last newline, and the header of the part that was appended to it.
fn split_at_header(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let parts = line.split_at(line.iter().rposition(|&byte| byte == b'{')?);
    Header::of(parts.1).map(|_| parts)
}

/// Whether only white space is left.
fn at_end(input: &mut impl BufRead) -> Result<bool, Problem> {
    let more = input.bytes().find(|byte| !byte.as_ref().is_ok_and(u8::is_ascii_whitespace));
    Ok(more.transpose()?.is_none())
}

/// Why a line was not read.
enum Fault {
    Invalid(String),
    Stopped(Stopped),
}

impl<T: Into<String>> From<T> for Fault {
    fn from(cause: T) -> Self {
        Self::Invalid(cause.into())
    }
}

#[derive(Default)]
struct Reader {
    /// The number of the line that is being read.
    number: u64,
    has_header: bool,
    is_of_cut_trace: bool,
    order: OrderCheck,
    /// The first kind of event that was skipped, and how many events were.
    unknown: Option<(String, u64)>,
}

impl Reader {
    fn line(&mut self, bytes: &[u8], sink: &mut DistinctPids<'_>) -> Result<(), Fault> {
        if bytes.is_empty() {
            return Ok(());
        }
        if !self.has_header {
            let expected = format!("expected the header {}", Header::line());
            Header::of(bytes).ok_or(expected)?.check()?;
            serde_json::from_slice::<IgnoredAny>(bytes)
                .map_err(|_| "more text follows the header; lines must end in LF or CRLF")?;
            self.has_header = true;
            return Ok(());
        }
        let text = str::from_utf8(bytes).map_err(|_| "the text is not UTF-8")?;
        let line = Line::parse(text)
            .map_err(|error| format!("column {}: {}", error.column(), json_cause(&error)))?;
        // Each part that was appended begins at time 0, so it is read as another file would be.
        if let Some(header) = line.kind().is_empty().then(|| Header::of(bytes)).flatten() {
            sink.next_file();
            self.order.next_part();
            return Ok(header.check()?);
        }
        match line.event()? {
            Some(Event { kind: EventKind::Cut, .. }) => self.is_of_cut_trace = true,
            Some(event) => {
                self.order.see(&event, self.number);
                for (name, value) in line.fields()? {
                    let value = value.as_ref().map(|value| value.map(|text| &**text));
                    let field =
                        Event::new(event.time, event.thread, EventKind::Field { name, value });
                    sink.event(field).map_err(Fault::Stopped)?;
                }
                sink.event(event).map_err(Fault::Stopped)?;
            }
            None => {
                self.unknown
                    .get_or_insert_with(|| (line.kind().chars().take(40).collect(), 0))
                    .1 += 1;
            }
        }
        Ok(())
    }
}
