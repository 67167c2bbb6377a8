//! Perfetto's protobuf format, as track events. Perfetto sorts them by time, and stably.

mod gpu;
mod packets;
mod proto;
mod tracks;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use nvtx_model::{Task, Timeline, Value};

use self::packets::{Packets, annotate, attach, bare, event};
use self::tracks::Tracks;

/// An end of an arrow that is at the start of a range: the range's position, whether it is the
/// head, and the arrow's id.
type Attachment = (usize, bool, u64);

/// Writes Perfetto's protobuf format. `out` needs no buffer, and is flushed.
pub fn write_perfetto(timeline: &Timeline, out: impl Write) -> io::Result<()> {
    let mut packets = Packets { out: BufWriter::new(out), buffer: Vec::new() };
    let mut tracks = Tracks::new(timeline);
    packets.describe(&mut tracks)?;
    // An arrow's start must come before its end, also at the same time.
    let mut attachments = write_edges(timeline, &tracks, &mut packets)?;
    attachments.extend(gpu::attachments(timeline));
    attachments.sort_unstable();
    write_ranges(timeline, &attachments, &mut tracks, &mut packets)?;
    timeline.marks().try_for_each(|mark| {
        packets.event(
            mark.time(),
            event(mark.as_range(), proto::INSTANT, tracks.of_thread(mark.thread())),
        )
    })?;
    gpu::write(timeline, &mut tracks, &mut packets)?;
    write_counters(timeline, &mut tracks, &mut packets)?;
    packets.out.flush()
}

/// Writes an instant for each end of an arrow that no range begins at, and returns the other ends.
fn write_edges(
    timeline: &Timeline,
    tracks: &Tracks<'_>,
    packets: &mut Packets<impl Write>,
) -> io::Result<Vec<Attachment>> {
    let mut attachments = Vec::new();
    for (edge, id) in timeline.edges().zip(1..) {
        for (end, is_head) in [(edge.from, false), (edge.to, true)] {
            let range =
                end.range.filter(|range| range.start() == end.time && range.thread() == end.thread);
            if let Some(range) = range.filter(|_| is_head || end.time < edge.to.time) {
                attachments.push((range.position(), is_head, id));
                continue;
            }
            let mut instant = bare(proto::INSTANT, tracks.of_thread(end.thread));
            (instant.categories, instant.name) = (edge.domain.to_owned(), edge.name.to_owned());
            attach(&mut instant, is_head, id);
            packets.event(end.time, instant)?;
        }
    }
    Ok(attachments)
}

fn write_ranges<'a>(
    timeline: &'a Timeline,
    attachments: &[Attachment],
    tracks: &mut Tracks<'a>,
    packets: &mut Packets<impl Write>,
) -> io::Result<()> {
    let (mut open, mut attachments) = (BinaryHeap::new(), attachments.iter().peekable());
    for range in timeline.ranges() {
        packets.end_slices(&mut open, range.start())?;
        let track = tracks.place(range);
        packets.describe(tracks)?;
        let mut begin = event(range, proto::SLICE_BEGIN, track);
        while let Some(&(_, is_head, id)) = attachments.next_if(|next| next.0 == range.position()) {
            attach(&mut begin, is_head, id);
        }
        let task = range.task().filter(|task| task.range() == Some(range));
        let wait = task.and_then(Task::queue_wait).map(|wait| (wait.as_nanos() as u64).into());
        let cut_short = range.is_cut_short().then_some(Value::Bool(true));
        annotate(&mut begin, [("wait_ns", wait), ("cut_short", cut_short)]);
        packets.event(range.start(), begin)?;
        open.extend(range.end().map(|end| Reverse((end, track))));
    }
    packets.end_slices(&mut open, Duration::MAX)
}

fn write_counters(
    timeline: &Timeline,
    tracks: &mut Tracks<'_>,
    packets: &mut Packets<impl Write>,
) -> io::Result<()> {
    for counter in timeline.counters() {
        let track = tracks.add_counter(counter);
        packets.describe(tracks)?;
        for (time, value) in counter.samples() {
            let mut sample = bare(proto::COUNTER, track);
            sample.counter_value = value.as_i64();
            sample.double_counter_value = value.as_i64().is_none().then(|| value.as_f64());
            packets.event(time, sample)?;
        }
    }
    Ok(())
}
