//! Reads `.nvtx` files: a header, then the recorder's chunks.

use std::io::{self, Read, Seek, SeekFrom};

use nvtx_model::{Event, EventKind, Sink, Stopped, ThreadId};
use nvtx_protocol::file;
use nvtx_protocol::record::{Anchor, ChunkKind, chunk};

use super::error::Problem;
use super::records::{BadRecord, ChunkDecoder, Names, Scale};
use super::source::Reading;

/// Where a chunk's records are.
struct Place {
    is_definitions: bool,
    offset: u64,
    len: usize,
}

fn word(bytes: &[u8], offset: usize) -> u32 {
    bytes[offset..].first_chunk().map_or(0, |word| u32::from_le_bytes(*word))
}

fn wide(bytes: &[u8], offset: usize) -> u64 {
    bytes[offset..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word))
}

fn anchor(bytes: &[u8], offset: usize) -> Anchor {
    Anchor { ticks: wide(bytes, offset), nanos: wide(bytes, offset + 8) }
}

/// Reads up to `len` bytes at `offset`, and says whether all were there.
fn read_at(
    input: &mut (impl Read + Seek),
    offset: u64,
    len: usize,
    bytes: &mut Vec<u8>,
) -> io::Result<bool> {
    bytes.clear();
    input.seek(SeekFrom::Start(offset))?;
    Ok(input.take(len as u64).read_to_end(bytes)? == len)
}

pub(super) fn read(
    mut input: impl Read + Seek,
    reading: &Reading<'_>,
    sink: &mut impl Sink,
) -> Result<(), Problem> {
    let header = read_header(&mut input)?;
    let first = anchor(&header, file::FIRST_ANCHOR);
    let mut last = anchor(&header, file::LAST_ANCHOR);
    let mut places = find_chunks(&mut input, &mut last)?;
    let scale = Scale::new(first.ticks, first, last);

    // The sort is stable, so each thread's chunks stay in order.
    places.sort_by_key(|place| !place.is_definitions);
    let (mut names, mut records) = (Names::default(), Vec::new());
    for place in places {
        let is_whole = read_at(&mut input, place.offset, place.len, &mut records)?;
        let mut decoder = ChunkDecoder::default();
        match decoder.decode(&records, &mut names, scale, sink) {
            Err(BadRecord::Incomplete) if !is_whole => {}
            Err(BadRecord::Stopped(error)) => return Err(Stopped(error).into()),
            Err(cause) => return Err(damaged(place.offset + decoder.offset() as u64, cause)),
            Ok(()) => {}
        }
    }

    let (len, expected) = (input.seek(SeekFrom::End(0))?, wide(&header, file::END));
    if len < expected {
        reading.warn_of_cut(format_args!(
            "cut off at byte {len} of {expected}; read all that is whole"
        ));
    }
    if let errno @ 1.. = word(&header, file::ERROR) {
        let cause = if cfg!(target_os = "linux") {
            io::Error::from_raw_os_error(errno.cast_signed()).to_string()
        } else {
            format!("Linux error {errno}")
        };
        reading.warn(format_args!("the recording stopped early: {cause}"));
    }
    if let count @ 1.. = wide(&header, file::LOST) {
        sink.event(Event::new(0, ThreadId::default(), EventKind::Lost { count }))?;
    }
    Ok(())
}

fn damaged(offset: u64, cause: impl std::fmt::Display) -> Problem {
    Problem::invalid(format_args!("damaged at byte {offset}: {cause}"))
}

fn read_header(input: &mut (impl Read + Seek)) -> Result<Vec<u8>, Problem> {
    let mut header = Vec::new();
    let is_whole = read_at(input, 0, file::HEADER, &mut header)?;
    match word(&header, file::VERSION.min(header.len())) {
        version if version > file::CURRENT_VERSION => Err(Problem::invalid(format_args!(
            "version {version} of .nvtx, but this nvtx reads up to version {}; update it",
            file::CURRENT_VERSION
        ))),
        _ if !is_whole => Err(Problem::invalid("cut off within its header")),
        0 => Err(damaged(file::VERSION as u64, "the version is 0")),
        _ => Ok(header),
    }
}

/// Walks the chunks' headers, and moves `last` on to the latest anchor.
fn find_chunks(input: &mut (impl Read + Seek), last: &mut Anchor) -> Result<Vec<Place>, Problem> {
    let (mut places, mut header, mut offset) = (Vec::new(), Vec::new(), file::ALIGNMENT as u64);
    while read_at(input, offset, chunk::HEADER, &mut header)? {
        let is_definitions = match word(&header, chunk::KIND) {
            0 => {
                offset += file::ALIGNMENT as u64;
                continue;
            }
            kind if kind == ChunkKind::Events as u32 => false,
            kind if kind == ChunkKind::Definitions as u32 => true,
            _ => return Err(damaged(offset, "expected a chunk")),
        };
        let size = word(&header, chunk::SIZE) as usize;
        let used = (word(&header, chunk::USED) & !chunk::SEALED) as usize;
        if size > chunk::MAX_SIZE {
            let limit = chunk::MAX_SIZE >> 20;
            return Err(damaged(
                offset,
                format_args!("a chunk is larger than the limit of {limit} MiB"),
            ));
        }
        if !size.is_multiple_of(file::ALIGNMENT) || !(chunk::HEADER..=size).contains(&used) {
            return Err(damaged(
                offset,
                format_args!("a chunk of {size} bytes claims to hold {used}"),
            ));
        }
        *last = std::cmp::max_by_key(*last, anchor(&header, chunk::ANCHOR), |anchor| anchor.nanos);
        places.push(Place {
            is_definitions,
            offset: offset + chunk::HEADER as u64,
            len: used - chunk::HEADER,
        });
        offset += size as u64;
    }
    Ok(places)
}
