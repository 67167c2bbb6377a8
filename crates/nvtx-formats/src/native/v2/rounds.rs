//! Gives a sink the chunks of all threads side by side, in rounds that each end at one instant.

use std::io::{Read, Seek};

use foldhash::{HashMap, HashSet};
use nvtx_model::Sink;
use nvtx_protocol::record::{Kind, Record};

use super::definitions::Definitions;
use super::records::ChunkDecoder;
use super::skim::Skimmer;
use crate::error::Problem;
use crate::native::bytes::{Place, read_at, wide};
use crate::native::scale::Scale;

/// The bytes that a round begins. The tables of that many fit a core's cache. A fuzzer's files are small.
pub(super) const ROUND: usize = if cfg!(fuzzing) { 64 } else { 768 << 10 };
/// A round has at least this many for each chunk that it looks at.
const FOR_EACH: usize = ROUND / 768;

/// A process and a thread.
type Author = u64;

/// The chunks of events, with what the first reading learnt.
pub(super) struct Rounds<'a> {
    /// Each with its first time, and in that order.
    chunks: Vec<(u64, Author, &'a Place)>,
    scale: Scale,
    /// How far each chunk got in each round, one after another.
    stops: Vec<u32>,
}

struct Open<'a> {
    author: Author,
    place: &'a Place,
    /// Read when its turn comes.
    records: Option<Vec<u8>>,
    decoder: ChunkDecoder,
    skimmer: Skimmer,
}

impl<'a> Rounds<'a> {
    /// `places` are in order of their numbers.
    pub(super) fn of(
        input: &mut (impl Read + Seek),
        places: impl Iterator<Item = &'a Place>,
        scale: Scale,
    ) -> Result<Self, Problem> {
        let (mut chunks, mut latest, mut bytes) = (Vec::new(), HashMap::default(), Vec::new());
        for place in places {
            read_at(input, place.offset, place.len.min(128), &mut bytes)?;
            // The writer's own say how processes ended, so they come last.
            let (author, ticks) = opening(&bytes).unwrap_or((0, u64::MAX));
            let time = latest.entry(author).or_insert(0);
            *time = scale.nanos(ticks).max(*time);
            chunks.push((*time, author, place));
        }
        chunks.sort_by_key(|&(time, ..)| time);
        Ok(Self { chunks, scale, stops: Vec::new() })
    }

    /// The first time, it skims.
    pub(super) fn play(
        &mut self,
        input: &mut (impl Read + Seek),
        known: &mut Definitions,
        sink: &mut impl Sink,
    ) -> Result<(), Problem> {
        let (mut stops, scale) = (std::mem::take(&mut self.stops).into_iter(), self.scale);
        let (mut open, mut waiting, mut begun) = (Vec::new(), HashSet::default(), 0);
        for (number, &(first, author, place)) in self.chunks.iter().enumerate() {
            let (records, decoder, skimmer) = Default::default();
            open.push(Open { author, place, records, decoder, skimmer });
            begun += place.len;
            let limit = self.chunks.get(number + 1).map(|&(time, ..)| time);
            let is_due = begun >= ROUND.max(open.len() * FOR_EACH);
            if limit
                .is_some_and(|limit| !is_due || limit == first || limit == scale.nanos(u64::MAX))
            {
                continue;
            }
            let last_tick = limit.map_or(Some(u64::MAX), |limit| scale.last_before(limit));
            for mut chunk in std::mem::take(&mut open) {
                if waiting.contains(&chunk.author) {
                    open.push(chunk);
                    continue;
                }
                let Open { place, records, decoder, skimmer, .. } = &mut chunk;
                let records = match records {
                    Some(records) => records,
                    none => none.insert(place.read(input)?),
                };
                let (stop, gaps) = match stops.next() {
                    Some(stop) => (stop as usize, Vec::new()),
                    None => skimmer.advance(records, last_tick),
                };
                self.stops.push(stop as u32);
                for (end, gap) in
                    gaps.into_iter().map(|gap| (gap.from, Some(gap))).chain([(stop, None)])
                {
                    let decoded =
                        decoder.decode(&records[..end.min(records.len())], known, scale, sink);
                    place.judge(
                        decoded.map_err(|fault| (decoder.offset(), fault)),
                        records.len() == place.len,
                    )?;
                    gap.inspect(|gap| decoder.skip_to(gap.to, gap.ticks));
                }
                if stop < records.len() {
                    waiting.insert(chunk.author);
                    open.push(chunk);
                }
            }
            limit.map(|limit| sink.reached(limit)).transpose()?;
            waiting.clear();
            begun = 0;
        }
        Ok(())
    }
}

/// A thread's chunk begins by saying whose it is, and the time in full.
fn opening(mut bytes: &[u8]) -> Option<(Author, u64)> {
    let mut records = std::iter::from_fn(|| Record::take(&mut bytes));
    let mut next = |kind| records.find(|record| record.head.kind() == Some(kind));
    Some((wide(next(Kind::Thread)?.fields, 0), wide(next(Kind::Time)?.fields, 0)))
}
