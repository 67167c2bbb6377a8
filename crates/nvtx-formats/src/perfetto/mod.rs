//! Perfetto's protobuf format, as track events. Perfetto sorts them by time, and stably.

mod proto;
mod tracks;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use nvtx_model::{Payload, Range, Task, Timeline, Value};

use self::proto::{DebugAnnotation, SourceLocation, TracePacket, TrackEvent};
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
    let attachments = write_edges(timeline, &tracks, &mut packets)?;
    write_ranges(timeline, &attachments, &mut tracks, &mut packets)?;
    timeline.marks().try_for_each(|mark| {
        packets.event(
            mark.time(),
            event(mark.as_range(), proto::INSTANT, tracks.of_thread(mark.thread())),
        )
    })?;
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
    attachments.sort_unstable();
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

fn event(range: Range<'_>, kind: i32, track: u64) -> TrackEvent {
    let color = range.color().map(|color| color.to_string());
    let category = range.category().map(Value::Text).or(range.category_number().map(Value::from));
    let ours = [
        ("payload", range.payload().map(Value::Number)),
        ("color", color.as_deref().map(Value::Text)),
        ("category", category),
        ("call", range.call().map(|call| call.index().into())),
        ("nvtx.template", range.template().map(Value::Text)),
    ];
    let mut event = TrackEvent {
        debug_annotations: range.fields().map(|(name, value)| annotation(name, value)).collect(),
        categories: range.domain().to_owned(),
        name: range.name().to_owned(),
        source_location: range.file().map(|file| SourceLocation {
            file_name: file.to_owned(),
            line_number: range.line().unwrap_or(0),
        }),
        // Perfetto has no colours, but can show a call's work alike.
        correlation_id: range.call().map_or(0, |call| call.position() as u64 + 1),
        ..bare(kind, track)
    };
    annotate(&mut event, ours);
    event
}

fn bare(kind: i32, track_uuid: u64) -> TrackEvent {
    TrackEvent { r#type: kind, track_uuid, ..Default::default() }
}

fn attach(event: &mut TrackEvent, is_head: bool, id: u64) {
    if is_head { &mut event.terminating_flow_ids } else { &mut event.flow_ids }.push(id);
}

/// Adds those of our own values that are given. One whose name a field has gets `nvtx.` before it.
fn annotate<const N: usize>(event: &mut TrackEvent, values: [(&str, Option<Value<&str>>); N]) {
    for (name, value) in values {
        let Some(mut annotation) = value.map(|value| annotation(name, value)) else { continue };
        if event.debug_annotations.iter().any(|field| field.name == name) {
            annotation.name.insert_str(0, "nvtx.");
        }
        event.debug_annotations.push(annotation);
    }
}

fn annotation(name: &str, value: Value<&str>) -> DebugAnnotation {
    let number = |number: Payload| {
        let integer =
            number.as_u64().map(proto::Value::Uint).or(number.as_i64().map(proto::Value::Int));
        integer.unwrap_or(proto::Value::Double(number.as_f64()))
    };
    let value = match value {
        Value::Number(payload) => number(payload),
        Value::Bool(flag) => proto::Value::Bool(flag),
        Value::Text(text) => proto::Value::Text(text.to_owned()),
    };
    DebugAnnotation { name: name.to_owned(), value: Some(value) }
}

struct Packets<W> {
    out: W,
    buffer: Vec<u8>,
}

impl<W: Write> Packets<W> {
    fn describe(&mut self, tracks: &mut Tracks<'_>) -> io::Result<()> {
        tracks.new.drain(..).try_for_each(|track| {
            self.write(TracePacket { track_descriptor: Some(track), ..Default::default() })
        })
    }

    /// Ends those of `open`, given by end and track, that are over by `time`.
    fn end_slices(
        &mut self,
        open: &mut BinaryHeap<Reverse<(Duration, u64)>>,
        time: Duration,
    ) -> io::Result<()> {
        while let Some(&Reverse((end, track))) = open.peek().filter(|first| first.0.0 <= time) {
            open.pop();
            self.event(end, bare(proto::SLICE_END, track))?;
        }
        Ok(())
    }

    fn event(&mut self, time: Duration, event: TrackEvent) -> io::Result<()> {
        let timestamp = Some(time.as_nanos() as u64);
        self.write(TracePacket { timestamp, track_event: Some(event), ..Default::default() })
    }

    fn write(&mut self, packet: TracePacket) -> io::Result<()> {
        let packet = TracePacket { trusted_packet_sequence_id: 1, ..packet };
        self.buffer.clear();
        prost::encoding::message::encode(proto::PACKET_TAG, &packet, &mut self.buffer);
        self.out.write_all(&self.buffer)
    }
}
