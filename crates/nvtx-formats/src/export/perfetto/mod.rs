//! Perfetto's protobuf format, as track events. Perfetto sorts them by time, and stably.

mod proto;
mod tracks;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, Write};
use std::time::Duration;

use nvtx_model::{Task, Timeline};
use nvtx_protocol::Payload;
use nvtx_protocol::link::{self, Link};

use self::proto::{DebugAnnotation, TracePacket, TrackEvent, Value};
use self::tracks::Tracks;

/// The event for a range or a mark, which have these methods in common but no trait.
macro_rules! event {
    ($view:expr, $kind:expr, $track:expr) => {{
        let category = $view.category().map(|name| Value::Text(name.to_owned()));
        let number = || $view.category_number().map(|number| Value::Uint(number.into()));
        TrackEvent {
            debug_annotations: annotations([
                ("payload", $view.payload().map(payload_value)),
                ("color", $view.color().map(|color| Value::Text(color.to_string()))),
                ("category", category.or_else(number)),
                ("call", $view.call().map(|call| Value::Uint(call.index().into()))),
            ]),
            categories: $view.domain().to_owned(),
            name: $view.name().to_owned(),
            // Perfetto has no colours, but can show a call's work alike.
            correlation_id: $view.call().map_or(0, |call| call.position() as u64 + 1),
            ..bare($kind, $track)
        }
    }};
}

pub(super) fn write(timeline: &Timeline, out: &mut impl Write) -> io::Result<()> {
    let mut packets = Packets { out, buffer: Vec::new() };
    let mut tracks = Tracks::new(timeline);
    packets.describe(&mut tracks)?;
    // An arrow's start must come before its end, also at the same time.
    write_submits(timeline, &tracks, &mut packets)?;
    write_ranges(timeline, &mut tracks, &mut packets)?;
    timeline.marks().try_for_each(|mark| {
        packets.event(mark.time(), event!(mark, proto::INSTANT, tracks.of_thread(mark.thread())))
    })
}

fn write_submits(
    timeline: &Timeline,
    tracks: &Tracks<'_>,
    packets: &mut Packets<impl Write>,
) -> io::Result<()> {
    for task in timeline.tasks().filter(|task| task.range().is_some()) {
        let Some((thread, time)) = task.submitter().zip(task.submitted()) else { continue };
        let submit = TrackEvent {
            categories: link::DOMAIN.to_owned(),
            name: Link::Submit.name().to_owned(),
            flow_ids: flow_id(task),
            ..bare(proto::INSTANT, tracks.of_thread(thread))
        };
        packets.event(time, submit)?;
    }
    Ok(())
}

fn write_ranges<'a>(
    timeline: &'a Timeline,
    tracks: &mut Tracks<'a>,
    packets: &mut Packets<impl Write>,
) -> io::Result<()> {
    let mut open = BinaryHeap::new();
    for range in timeline.ranges() {
        packets.end_slices(&mut open, range.start())?;
        let track = tracks.place(range);
        packets.describe(tracks)?;
        let mut begin = event!(range, proto::SLICE_BEGIN, track);
        let task = range.task().filter(|task| task.range() == Some(range));
        if let Some((task, wait)) = task.zip(task.and_then(Task::queue_wait)) {
            begin.terminating_flow_ids = flow_id(task);
            let wait = Some(Value::Uint(wait.as_nanos() as u64));
            begin.debug_annotations.extend(annotations([("wait_ns", wait)]));
        }
        packets.event(range.start(), begin)?;
        open.extend(range.end().map(|end| Reverse((end, track))));
    }
    packets.end_slices(&mut open, Duration::MAX)
}

fn bare(kind: i32, track_uuid: u64) -> TrackEvent {
    TrackEvent { r#type: kind, track_uuid, ..Default::default() }
}

fn flow_id(task: Task<'_>) -> u64 {
    task.position() as u64 + 1
}

fn annotations<const N: usize>(values: [(&str, Option<Value>); N]) -> Vec<DebugAnnotation> {
    let given = values.into_iter().filter(|(_, value)| value.is_some());
    given.map(|(name, value)| DebugAnnotation { name: name.to_owned(), value }).collect()
}

fn payload_value(payload: Payload) -> Value {
    let integer = payload.as_u64().map(Value::Uint).or_else(|| payload.as_i64().map(Value::Int));
    integer.unwrap_or(Value::Double(payload.as_f64()))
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
