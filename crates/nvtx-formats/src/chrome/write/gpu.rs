//! Writes GPU activity as PyTorch's profiler does: a process for each device, and a thread for each stream.

use std::io::{self, Write};

use nvtx_model::{Arrow, GpuKind, GpuStream, ThreadId, Timeline};

use super::entry::{Entries, Head, Phase};
use crate::chrome::extension::Extension;

/// Devices get process ids from here up, which no system gives out.
const FIRST_PID: u32 = 1_900_000_000;

/// Counts through a file, whose sources are written one by one.
#[derive(Debug, Default)]
pub(super) struct GpuWriter {
    devices: u32,
    arrows: u64,
}

impl GpuWriter {
    pub(super) fn write(
        &mut self,
        timeline: &Timeline,
        entries: &mut Entries<impl Write>,
    ) -> io::Result<()> {
        let first = FIRST_PID + self.devices;
        let track = |stream: GpuStream<'_>| ThreadId {
            pid: first + stream.device_position() as u32,
            tid: stream.position() as u32,
        };
        for stream in timeline.gpu_streams() {
            self.devices = self.devices.max(track(stream).pid + 1 - FIRST_PID);
            for (what, name) in [
                ("process_name", crate::gpu_names::device(stream)),
                ("thread_name", crate::gpu_names::stream(stream)),
            ] {
                let head = Head {
                    phase: Phase::Metadata,
                    domain: "",
                    name: what,
                    thread: track(stream),
                    time: 0,
                };
                entries
                    .args(|args| args.field("name", name).map(drop))?
                    .write(head, &Extension::default())?;
            }
        }
        for call in timeline.cuda_calls().filter(|call| !call.is_range()) {
            let ((time, end), thread) = (call.nanos(), call.thread().id());
            let head = Head {
                phase: Phase::Complete { duration: end - time, cpu: None },
                domain: "cuda_runtime",
                name: call.name(),
                thread,
                time,
            };
            let nvtx = Extension { no_range: true, sync: call.is_sync(), ..Extension::default() };
            entries
                .args(|args| args.field("correlation", call.correlation()).map(drop))?
                .write(head, &nvtx)?;
        }
        for work in timeline.gpu_work() {
            let ((time, end), stream, launch) = (work.nanos(), work.stream(), work.launch());
            let domain = match work.kind() {
                GpuKind::Copy => "gpu_memcpy",
                GpuKind::Memset => "gpu_memset",
                _ => "kernel",
            };
            let head = Head {
                phase: Phase::Complete { duration: end - time, cpu: None },
                domain,
                name: work.name(),
                thread: track(stream),
                time,
            };
            let (process, graph) = (Some(stream.process().pid()), work.kind() == GpuKind::Graph);
            let entry = entries.args(|args| {
                args.field("device", stream.device())?.field("stream", stream.id())?;
                args.optional("correlation", launch.map(|call| call.correlation()))?
                    .optional("bytes", work.bytes())
                    .map(drop)
            });
            entry?.write(head, &Extension { process, graph, ..Extension::default() })?;
            if let Some(launch) = launch {
                self.arrows += 1;
                let ends = [(launch.thread().id(), launch.nanos().0), (head.thread, time)];
                entries.arrow(Arrow { domain: "ac2g", name: "ac2g", ends }, self.arrows)?;
            }
        }
        Ok(())
    }
}
