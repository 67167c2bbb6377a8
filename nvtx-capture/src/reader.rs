//! Decodes the recorder's chunks while their threads go on writing.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use nvtx_formats::{ChunkDecoder, Definitions, Scale};
use nvtx_model::Sink;
use nvtx_protocol::chunk::Anchor;
use nvtx_recorder::heap::{Chunk, Listener};
use nvtx_trace::{Event, EventKind, ThreadId};

use crate::error::Error;
use crate::injection;

/// Over this long, two readings of both clocks give the rate to a few parts in 100,000.
const CALIBRATION: Duration = Duration::from_millis(2);

#[derive(Debug)]
struct Cursor {
    chunk: Arc<Chunk>,
    decoder: ChunkDecoder,
    /// The bytes of records from before the reader began.
    earlier: usize,
}

impl Cursor {
    fn new((chunk, earlier): (Arc<Chunk>, usize)) -> Self {
        Self { chunk, decoder: ChunkDecoder::default(), earlier }
    }
}

/// Every thread's events since it began, each thread's in order.
#[derive(Debug)]
pub(crate) struct Reader {
    pub(crate) listener: Listener,
    attached: Anchor,
    began: u64,
    scale: Option<Scale>,
    thread_names: BTreeMap<u32, Box<[u8]>>,
    names: Definitions,
    /// The last chunk of definitions that has been read, and its place among them.
    definitions: (usize, ChunkDecoder),
    /// The chunks that this round has yet to look at, with the records that each had as it began.
    due: VecDeque<(Cursor, usize, bool)>,
    /// The chunks that are still being written.
    open: Vec<Cursor>,
}

impl Reader {
    /// Chunks are dropped and counted while more than `limit` bytes wait for the next round.
    pub(crate) fn start(limit: usize) -> Result<Self, Error> {
        let (listener, beginning) = injection::listen(limit)?;
        Ok(Self {
            listener,
            attached: beginning.attached,
            began: beginning.ticks,
            scale: None,
            thread_names: beginning.thread_names,
            names: Definitions::default(),
            definitions: Default::default(),
            due: VecDeque::new(),
            open: beginning.open.into_iter().map(Cursor::new).collect(),
        })
    }

    /// Gives `sink` all that has been recorded so far.
    pub(crate) fn read_all(&mut self, sink: &mut impl Sink) {
        while self.read_chunk(sink) {}
        self.begin_round(sink);
        while self.read_chunk(sink) {}
    }

    /// Notes how far each thread has written, and reads the names that those events need.
    pub(crate) fn begin_round(&mut self, sink: &mut impl Sink) {
        let process = ThreadId { pid: std::process::id(), tid: 0 };
        let delivery = self.listener.take();
        // A thread seals a chunk before it opens the next, so looking now misses none in between.
        let new = delivery.chunks.into_iter().map(|chunk| Cursor::new((chunk, 0)));
        self.due.extend(self.open.drain(..).chain(new).map(|cursor| {
            let (records, sealed) = cursor.chunk.records();
            let len = records.len();
            (cursor, len, sealed)
        }));

        for (tid, name) in std::mem::take(&mut self.thread_names) {
            let kind = EventKind::NameThread { tid, name: &*String::from_utf8_lossy(&name) };
            _ = sink.event(Event::new(0, ThreadId { tid, ..process }, kind));
        }
        let (scale, first) = (self.scale(), self.definitions.0);
        for (chunk, place) in self.listener.definitions(first).into_iter().zip(first..) {
            if place != first {
                self.definitions = (place, ChunkDecoder::default());
            }
            decode(&mut self.definitions.1, chunk.records().0, &mut self.names, scale, sink);
        }
        if let count @ 1.. = delivery.lost {
            _ = sink.event(Event::new(0, process, EventKind::Lost { count }));
        }
    }

    /// Reads the next chunk of this round, and says whether there was one.
    pub(crate) fn read_chunk(&mut self, sink: &mut impl Sink) -> bool {
        let Some((mut cursor, len, sealed)) = self.due.pop_front() else { return false };
        let (scale, records) = (self.scale(), &cursor.chunk.records().0[..len]);
        if len > cursor.earlier {
            let earlier = &records[..cursor.earlier];
            // A brief capture may have no later reading of the thread's CPU time.
            let mut reading = None;
            decode(&mut cursor.decoder, earlier, &mut self.names, scale, &mut |event: Event<
                &str,
            >| {
                if let EventKind::CpuClock { cpu, preempted } = event.kind {
                    reading =
                        Some(Event::new(0, event.thread, EventKind::CpuClock { cpu, preempted }));
                }
            });
            _ = reading.map(|reading| sink.event(reading));
            decode(&mut cursor.decoder, records, &mut self.names, scale, sink);
        }
        if !sealed {
            self.open.push(cursor);
        }
        true
    }

    /// It is fixed once chosen, so that times never step back.
    fn scale(&mut self) -> Scale {
        *self.scale.get_or_insert_with(|| {
            let elapsed = self.listener.anchor().nanos.saturating_sub(self.attached.nanos);
            std::thread::sleep(CALIBRATION.saturating_sub(Duration::from_nanos(elapsed)));
            Scale::new(self.began, self.attached, self.listener.anchor())
        })
    }
}

fn decode(
    decoder: &mut ChunkDecoder,
    records: &[u8],
    names: &mut Definitions,
    scale: Scale,
    sink: &mut impl Sink,
) {
    // This process wrote them, so only its own memory corruption can make this fail.
    if decoder.decode(records, names, scale, sink).is_err() {
        _ = sink.event(Event::new(0, ThreadId::default(), EventKind::Lost { count: 1 }));
    }
}
