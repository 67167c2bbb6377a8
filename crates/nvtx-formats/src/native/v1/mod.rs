//! Version 1: a header and chunks that the recorded processes had mapped, each in whole pages.

mod records;

use std::io::{Read, Seek};

use nvtx_model::Sink;
use nvtx_protocol::chunk::{Anchor, Kind};

use super::bytes::{Losses, Place, anchor, read_at, read_header, wide, word};
use super::names::Names;
use super::scale::Scale;
use crate::error::Problem;
use crate::reading::Reading;

/// Offsets in the file's header, and its length.
const FIRST_ANCHOR: usize = 16;
const LAST_ANCHOR: usize = 32;
const END: usize = 56;
const LOST: usize = 64;
const ERROR: usize = 72;
const HEADER: usize = 88;

/// Chunks begin at multiples of this. Zeros at such a place are a gap.
const PAGE: usize = 4096;
const CHUNK_ANCHOR: usize = 16;
const CHUNK_HEADER: usize = 32;

pub(super) fn read(
    mut input: impl Read + Seek,
    reading: &Reading<'_>,
    sink: &mut impl Sink,
) -> Result<(), Problem> {
    let header = read_header(&mut input, HEADER)?;
    let (first, mut last) = (anchor(&header, FIRST_ANCHOR), anchor(&header, LAST_ANCHOR));
    let mut places = find_chunks(&mut input, &mut last)?;
    let scale = Scale::new(first.ticks, first, last);

    // The sort is stable, so each thread's chunks stay in order.
    places.sort_by_key(|place| place.kind != Kind::Definitions);
    let (mut names, mut buffer) = (Names::default(), Vec::new());
    for place in places {
        place.decode(&mut input, &mut buffer, |bytes| {
            records::decode(bytes, &mut names, scale, sink)
        })?;
    }
    Losses { end: wide(&header, END), errno: word(&header, ERROR), events: wide(&header, LOST) }
        .report(&mut input, reading, sink)
}

/// Walks the chunks' headers, and moves `last` on to the latest anchor.
fn find_chunks(input: &mut (impl Read + Seek), last: &mut Anchor) -> Result<Vec<Place>, Problem> {
    let (mut places, mut header, mut offset) = (Vec::new(), Vec::new(), PAGE as u64);
    while read_at(input, offset, CHUNK_HEADER, &mut header)? {
        if word(&header, 0) == 0 {
            offset += PAGE as u64;
            continue;
        }
        let place = Place::of(&header, offset, PAGE)?;
        *last = std::cmp::max_by_key(*last, anchor(&header, CHUNK_ANCHOR), |anchor| anchor.nanos);
        offset += place.size as u64;
        places.push(place);
    }
    Ok(places)
}
