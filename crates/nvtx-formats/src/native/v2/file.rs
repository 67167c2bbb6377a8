//! The header and the chunks of a file, which may still be growing.

use std::io::{Read, Seek};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use nvtx_model::Sink;
use nvtx_protocol::ending::Ending;
use nvtx_protocol::{chunk, file};

use super::definitions::Definitions;
use super::records::ChunkDecoder;
use super::rounds::{ROUND, Rounds};
use super::{ring, summaries};
use crate::error::Problem;
use crate::native::bytes::{Losses, Place, anchor, damaged, read_at, read_header, wide, word};
use crate::native::scale::Scale;
use crate::reading::Reading;

/// A writer that has been silent for this long is not waited for.
const PATIENCE: Duration = Duration::from_secs(3);
/// In this time a writer notices that the program has been killed.
const NOTICE: Duration = Duration::from_millis(50);

pub(in crate::native) fn read(
    mut input: impl Read + Seek,
    reading: &Reading<'_>,
    sink: &mut impl Sink,
) -> Result<(), Problem> {
    let header = await_writer(&mut input)?;
    let (first, mut last) =
        (anchor(&header, file::FIRST_ANCHOR), anchor(&header, file::LAST_ANCHOR));
    let mut chunks = find_chunks(&mut input, &header, &mut last)?;
    let mut copies = Vec::new();
    if word(&header, file::FLAGS) & file::flag::RING != 0 {
        // The writer may overtake the copying, and a second try then gets further.
        for tries_left in (0..4).rev() {
            let (copied, is_all) = ring::copy_events(&mut input, std::mem::take(&mut chunks))?;
            copies = std::cmp::max_by_key(copies, copied, Vec::len);
            let later = read_header(&mut input, file::HEADER)?;
            chunks = find_chunks(&mut input, &later, &mut last)?;
            if is_all || copies.len() >= chunks.len() / 2 || tries_left == 0 {
                break;
            }
        }
        chunks.retain(|(_, place)| place.kind == chunk::Kind::Definitions);
    } else if is_live(&header) {
        // A chunk may have grown meanwhile, with events that use newer names.
        let later = read_header(&mut input, file::HEADER)?;
        let later = find_chunks(&mut input, &later, &mut last)?;
        chunks.retain(|(_, place)| place.kind != chunk::Kind::Definitions);
        chunks
            .extend(later.into_iter().filter(|(_, place)| place.kind == chunk::Kind::Definitions));
    }
    let scale = Scale::new(first.ticks, first, last);
    summaries::choose(&mut input, &mut chunks, reading.window, scale)?;
    chunks.sort_by_key(|(number, place)| (place.kind == chunk::Kind::Events, *number));

    let (definitions, events) =
        chunks.split_at(chunks.partition_point(|(_, place)| place.kind != chunk::Kind::Events));
    let is_long = events.iter().map(|(_, place)| place.len).sum::<usize>() > 4 * ROUND;
    if is_long && sink.rehearse() {
        let mut rounds = Rounds::of(&mut input, events.iter().map(|(_, place)| place), scale)?;
        let mut play = |reading: &Reading<'_>, sink: &mut _| {
            let mut known = decode(&mut input, definitions, &[], &header, scale, sink)?;
            rounds.play(&mut input, &mut known, sink)?;
            conclude(&mut input, &header, known, scale.nanos(last.ticks), reading, sink)
        };
        let rehearsal = Reading::new(None, &|_| {});
        play(&rehearsal, sink)?;
        rehearsal.finish(sink)?;
        sink.rewind();
        return play(reading, sink);
    }
    let known = decode(&mut input, &chunks, &copies, &header, scale, sink)?;
    conclude(&mut input, &header, known, scale.nanos(last.ticks), reading, sink)
}

/// Decodes `chunks`, and then the `copies` of a ring's.
fn decode(
    input: &mut (impl Read + Seek),
    chunks: &[(u64, Place)],
    copies: &[ring::Copy],
    header: &[u8],
    scale: Scale,
    sink: &mut impl Sink,
) -> Result<Definitions, Problem> {
    let (mut known, mut buffer) = (Definitions::default(), Vec::new());
    known.processes.wall_clock = Some(wide(header, file::FIRST_WALL));
    let mut decode = |records: &[u8]| {
        let mut decoder = ChunkDecoder::default();
        decoder.decode(records, &mut known, scale, sink).map_err(|fault| (decoder.offset(), fault))
    };
    for (_, place) in chunks {
        place.decode(input, &mut buffer, &mut decode)?;
    }
    for (index, (place, records)) in copies.iter().enumerate() {
        let past = if index == 0 { decode(ring::past(records)) } else { Ok(()) };
        place.judge(past.and_then(|()| decode(records)), records.len() == place.len)?;
    }
    Ok(known)
}

/// Says how the recording ended, at `time`, and what it lacks.
fn conclude(
    input: &mut impl Seek,
    header: &[u8],
    mut known: Definitions,
    time: u64,
    reading: &Reading<'_>,
    sink: &mut impl Sink,
) -> Result<(), Problem> {
    let ending = Ending::from_words([0, 4].map(|at| word(header, file::ENDING + at)));
    if let Some(ending) = ending {
        known.processes.end_program(word(header, file::PROGRAM), ending, time, sink)?;
    }

    known.warnings().iter().for_each(|warning| reading.warn(warning));
    match (is_live(header), ending) {
        (true, None) => {
            reading.warn_of_cut("the recording is not finished; read what there is so far")
        }
        (true, Some(_)) => {
            reading.warn("a process that outlived the program was still being recorded")
        }
        (false, _) => {}
    }
    if word(header, file::FLAGS) & file::flag::TRUNCATED != 0 {
        reading.warn_of_cut(
            "it was truncated while it was recorded, so it lacks the events before that",
        );
    }
    let events = wide(header, file::LOST).saturating_add(known.skipped_events);
    Losses { end: wide(header, file::END), errno: word(header, file::ERROR), events }
        .report(input, reading, sink)
}

fn is_live(header: &[u8]) -> bool {
    word(header, file::FLAGS) & file::flag::LIVE != 0
}

/// The header, once the file has every event from before this call: the writer is a moment behind the
/// program, also behind one that has just been killed.
fn await_writer(input: &mut (impl Read + Seek)) -> Result<Vec<u8>, Problem> {
    let mut header = read_header(input, file::HEADER)?;
    if !is_live(&header) {
        return Ok(header);
    }
    let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let (began, wanted) = (Instant::now(), now() + NOTICE);
    loop {
        let written = Duration::from_nanos(wide(&header, file::LAST_WALL));
        let is_silent = now().saturating_sub(written).max(began.elapsed()) >= PATIENCE;
        let is_ready = !is_live(&header) || written >= wanted || is_silent;
        // One that was read while it was written differs from the next.
        let before = std::mem::replace(&mut header, read_header(input, file::HEADER)?);
        if is_ready && before == header {
            return Ok(header);
        } else if !is_ready {
            std::thread::sleep(NOTICE / 10);
        }
    }
}

/// Each chunk's number and place. It moves `last` on to the latest anchor.
fn find_chunks(
    input: &mut (impl Read + Seek),
    file_header: &[u8],
    last: &mut chunk::Anchor,
) -> Result<Vec<(u64, Place)>, Problem> {
    let (mut offset, end) =
        (word(file_header, file::FIRST_CHUNK).into(), wide(file_header, file::END));
    if offset < file::HEADER as u64 {
        return Err(damaged(file::FIRST_CHUNK as u64, "the first chunk is within the header"));
    }
    let (mut chunks, mut header) = (Vec::new(), Vec::new());
    while offset < end && read_at(input, offset, chunk::HEADER, &mut header)? {
        let place = Place::of(&header, offset, chunk::ALIGNMENT)?;
        *last = std::cmp::max_by_key(*last, anchor(&header, chunk::ANCHOR), |anchor| anchor.nanos);
        offset += place.size as u64;
        chunks.push((wide(&header, chunk::NUMBER), place));
    }
    Ok(chunks)
}
