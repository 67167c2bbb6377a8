//! Reads the summary of a chunk in its place, where the chunk is outside the window that is wanted.

use std::io::{Read, Seek};

use foldhash::HashMap;
use nvtx_protocol::chunk::Kind;
use nvtx_protocol::record;

use crate::error::Problem;
use crate::native::bytes::{Place, read_at};
use crate::native::scale::Scale;
use crate::window::Window;

/// So many nanoseconds on each side of a window are read too, since a range's link marks follow it.
const MARGIN: u64 = 1_000_000;

/// Leaves in `chunks` those to decode: of a chunk and its summary, one.
pub(super) fn choose(
    input: &mut (impl Read + Seek),
    chunks: &mut Vec<(u64, Place)>,
    window: Window,
    scale: Scale,
) -> Result<(), Problem> {
    let is_summary = |(_, place): &mut (u64, Place)| place.kind == Kind::Summary;
    let mut summaries: HashMap<_, _> = chunks.extract_if(.., is_summary).collect();
    if window == Window::default() || summaries.is_empty() {
        return Ok(());
    }
    let (mut buffer, mut spans) = (Vec::new(), Vec::new());
    for (index, (number, chunk)) in chunks.iter().enumerate() {
        if chunk.kind == Kind::Events {
            let place = summaries.get(number).unwrap_or(chunk);
            read_at(input, place.offset, place.len, &mut buffer)?;
            spans.extend(
                record::span(&buffer).map(|span| (index, span.map(|ticks| scale.nanos(ticks)))),
            );
        }
    }
    let first = spans.iter().map(|(_, [first, _])| *first).min().unwrap_or(0);
    let last = spans.iter().map(|(_, [_, last])| *last).max().unwrap_or(0);
    let window = window.between([first, last]);
    let (from, to) = (window.start().saturating_sub(MARGIN), window.end().saturating_add(MARGIN));
    for (index, [start, end]) in spans {
        // The window is told by the first and the last event, so those must be there.
        if (end < from || start > to) && start != first && end != last {
            let (number, chunk) = &mut chunks[index];
            if let Some(summary) = summaries.remove(number) {
                *chunk = Place { kind: Kind::Events, ..summary };
            }
        }
    }
    Ok(())
}
