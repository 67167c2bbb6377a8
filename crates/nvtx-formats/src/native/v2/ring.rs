//! The chunks of a file that keeps only its newest events, and may be overwriting them meanwhile.

use std::io::{Read, Seek};

use nvtx_protocol::chunk::{self, Kind};
use nvtx_protocol::record::{Record, Tail};

use crate::error::Problem;
use crate::native::bytes::{Place, read_at, wide, word};

/// A copy of a chunk's records, and where they were.
pub(super) type Copy = (Place, Vec<u8>);

/// Copies the chunks of events, newest first, as far back as they are still there, and gives them oldest
/// first. The `bool` says whether that is all of them.
pub(super) fn copy_events(
    input: &mut (impl Read + Seek),
    mut chunks: Vec<(u64, Place)>,
) -> Result<(Vec<Copy>, bool), Problem> {
    chunks.retain(|(_, place)| place.kind == Kind::Events);
    chunks.sort_by_key(|&(number, _)| number);
    let (mut copies, mut header, count) = (Vec::new(), Vec::new(), chunks.len());
    let mut expected = chunks.last().map(|&(number, _)| number);
    for (number, place) in chunks.into_iter().rev() {
        let start = place.offset - chunk::HEADER as u64;
        let is_there = |input: &mut _, header: &mut Vec<u8>| {
            Seek::rewind(input)?;
            let is_whole = read_at(input, start, chunk::HEADER, header)?;
            std::io::Result::Ok(
                is_whole
                    && wide(header, chunk::NUMBER) == number
                    && word(header, chunk::KIND) == Kind::Events as u32,
            )
        };
        if Some(number) != expected || !is_there(input, &mut header)? {
            break;
        }
        // It may have grown since it was found.
        let (place, mut records) = (Place::of(&header, start, chunk::ALIGNMENT)?, Vec::new());
        read_at(input, place.offset, place.len, &mut records)?;
        if !is_there(input, &mut header)? {
            break;
        }
        copies.push((place, records));
        expected = number.checked_sub(1);
    }
    copies.reverse();
    let is_all = copies.len() == count;
    Ok((copies, is_all))
}

/// The records of what was still open when a chunk began.
pub(super) fn past(mut records: &[u8]) -> &[u8] {
    match Record::take(&mut records) {
        Some(Record { head, tail: Tail::Here(past), .. })
            if head.kind() == Some(nvtx_protocol::record::Kind::Past) =>
        {
            past
        }
        _ => &[],
    }
}
