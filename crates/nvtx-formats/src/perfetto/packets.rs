//! Makes the events of a Perfetto trace, and writes them as packets.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, Write};
use std::time::Duration;

use nvtx_model::{Payload, Range, Value};

use super::proto::{self, DebugAnnotation, SourceLocation, TracePacket, TrackEvent};
use super::tracks::Tracks;

pub(super) fn event(range: Range<'_>, kind: i32, track: u64) -> TrackEvent {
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

pub(super) fn bare(kind: i32, track_uuid: u64) -> TrackEvent {
    TrackEvent { r#type: kind, track_uuid, ..Default::default() }
}

pub(super) fn attach(event: &mut TrackEvent, is_head: bool, id: u64) {
    if is_head { &mut event.terminating_flow_ids } else { &mut event.flow_ids }.push(id);
}

/// Adds those of our own values that are given. One whose name a field has gets `nvtx.` before it.
pub(super) fn annotate<const N: usize>(
    event: &mut TrackEvent,
    values: [(&str, Option<Value<&str>>); N],
) {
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

pub(super) struct Packets<W> {
    pub out: W,
    pub buffer: Vec<u8>,
}

impl<W: Write> Packets<W> {
    pub(super) fn describe(&mut self, tracks: &mut Tracks<'_>) -> io::Result<()> {
        tracks.new.drain(..).try_for_each(|track| {
            self.write(TracePacket { track_descriptor: Some(track), ..Default::default() })
        })
    }

    /// Ends those of `open`, given by end and track, that are over by `time`.
    pub(super) fn end_slices(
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

    pub(super) fn event(&mut self, time: Duration, event: TrackEvent) -> io::Result<()> {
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
