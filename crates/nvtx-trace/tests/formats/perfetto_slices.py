"""Prints the slices, instants, arrows and samples of a Perfetto trace, paired as Perfetto does."""

import json
import sys
from collections import defaultdict

from google.protobuf.unknown_fields import UnknownFieldSet
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace, TrackEvent

with open(sys.argv[1], "rb") as file:
    packets = Trace.FromString(file.read()).packet

tracks = {}
for packet in packets:
    assert packet.trusted_packet_sequence_id
    for message in (packet, packet.track_event, packet.track_descriptor):
        assert not len(UnknownFieldSet(message))
    track = packet.track_descriptor
    if packet.HasField("track_event"):
        assert packet.track_event.track_uuid in tracks
    elif track.HasField("process"):
        tracks[track.uuid] = f"{track.process.process_name or 'process'} {track.process.pid}"
    elif track.HasField("counter"):
        name = f"{''.join(track.counter.categories)}:{track.name} ({track.counter.unit_name})"
        tracks[track.uuid] = f"{name} in {tracks[track.parent_uuid]}"
    elif track.HasField("thread"):
        thread = track.thread
        tracks[track.uuid] = f"{thread.thread_name or 'thread'} {thread.tid} of {thread.pid}"
    elif not track.parent_uuid:
        tracks[track.uuid] = track.name
    else:
        tracks[track.uuid] = f"{track.name} in {tracks[track.parent_uuid]}"


def value(annotation):
    found = getattr(annotation, annotation.WhichOneof("value"))
    return repr(found) if isinstance(found, float) else found


slices, instants, arrows, samples, flows, stacks = [], [], [], [], {}, defaultdict(list)
for packet in sorted((p for p in packets if p.HasField("track_event")), key=lambda p: p.timestamp):
    event, time = packet.track_event, packet.timestamp
    track = tracks[event.track_uuid]
    if event.type == TrackEvent.TYPE_SLICE_BEGIN:
        args = {annotation.name: value(annotation) for annotation in event.debug_annotations}
        if event.HasField("source_location"):
            args["at"] = f"{event.source_location.file_name}:{event.source_location.line_number}"
        slices.append(["".join(event.categories), event.name, time, None, track, args])
        stacks[event.track_uuid].append(slices[-1])
    elif event.type == TrackEvent.TYPE_SLICE_END:
        stacks[event.track_uuid].pop()[3] = time
    elif event.type == TrackEvent.TYPE_COUNTER:
        sample = getattr(event, event.WhichOneof("counter_value_field"))
        samples.append([track, time, sample if abs(sample) < 1e300 else repr(sample)])
    else:
        assert event.type == TrackEvent.TYPE_INSTANT
        instants.append(event.name)
    flows.update({flow: [time, track] for flow in event.flow_ids})
    arrows += [flows.pop(flow) + [time, track] for flow in event.terminating_flow_ids]

assert not flows
json.dump({"slices": slices, "instants": instants, "arrows": arrows, "samples": samples}, sys.stdout)
