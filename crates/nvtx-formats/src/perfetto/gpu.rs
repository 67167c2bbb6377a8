//! A track for each stream and for each thread's calls of CUDA, with an arrow from each launch.

use std::io::{self, Write};
use std::time::Duration;

use foldhash::HashMap;
use nvtx_model::{GpuWork, Range, Timeline, Value};

use super::packets::{Packets, annotate, attach, bare};
use super::proto::{self, TrackEvent};
use super::tracks::{Owner, Tracks};
use crate::gpu_names;

/// Above those of all other arrows.
fn arrow(work: GpuWork<'_>) -> u64 {
    (1 << 62) + work.position() as u64
}

/// The range that is the launch itself, as in PyTorch's traces.
fn launching_range(work: GpuWork<'_>) -> Option<Range<'_>> {
    let launch = work.launch().filter(|launch| launch.is_range())?;
    work.range().filter(|range| range.name() == launch.name() && range.start() == launch.start())
}

/// Perfetto draws no arrow backwards, which a GPU's clock can make of it.
fn has_arrow(work: GpuWork<'_>) -> bool {
    work.launch().is_some_and(|launch| {
        launch.start() <= work.start() && (!launch.is_range() || launching_range(work).is_some())
    })
}

/// The position of each such range, and the arrow that starts there.
pub(super) fn attachments(timeline: &Timeline) -> impl Iterator<Item = (usize, bool, u64)> {
    let drawn = timeline.gpu_work().filter(|&work| has_arrow(work));
    drawn.filter_map(|work| Some((launching_range(work)?.position(), false, arrow(work))))
}

pub(super) fn write(
    timeline: &Timeline,
    tracks: &mut Tracks<'_>,
    packets: &mut Packets<impl Write>,
) -> io::Result<()> {
    for call in timeline.cuda_calls().filter(|call| !call.is_range()) {
        let mut begin = TrackEvent { name: call.name().to_owned(), ..bare(proto::SLICE_BEGIN, 0) };
        call.gpu_work()
            .filter(|&work| has_arrow(work))
            .for_each(|work| attach(&mut begin, false, arrow(work)));
        let (key, times) =
            ((tracks.of_thread(call.thread()), Owner::Cuda), [call.start(), call.end()]);
        begin.track_uuid = tracks.lane(key, times, || "CUDA".to_owned());
        write_slice(begin, times, tracks, packets)?;
    }
    let mut devices = HashMap::default();
    for work in timeline.gpu_work() {
        let stream = work.stream();
        let mut begin = TrackEvent { name: work.name().to_owned(), ..bare(proto::SLICE_BEGIN, 0) };
        begin.terminating_flow_ids.extend(has_arrow(work).then(|| arrow(work)));
        begin.correlation_id = work.call().map_or(0, |call| call.position() as u64 + 1);
        let (call, range) = (
            work.call().map(|call| call.index().into()),
            work.range().map(|range| Value::Text(range.name())),
        );
        annotate(
            &mut begin,
            [("bytes", work.bytes().map(Value::from)), ("range", range), ("call", call)],
        );
        let device = *devices
            .entry(stream.device_position())
            .or_insert_with(|| tracks.add_named(0, gpu_names::device(stream)));
        let (key, times) = ((device, Owner::Stream(stream.position())), [work.start(), work.end()]);
        begin.track_uuid = tracks.lane(key, times, || gpu_names::stream(stream));
        write_slice(begin, times, tracks, packets)?;
    }
    Ok(())
}

fn write_slice(
    begin: TrackEvent,
    [start, end]: [Duration; 2],
    tracks: &mut Tracks<'_>,
    packets: &mut Packets<impl Write>,
) -> io::Result<()> {
    let last = bare(proto::SLICE_END, begin.track_uuid);
    packets.describe(tracks)?;
    packets.event(start, begin)?;
    packets.event(end, last)
}
