//! The GPU activity of PyTorch's profiler, in whose form our own export has it too.

use foldhash::HashMap;
use nvtx_model::{CUDA_DOMAINS, GpuActivity, GpuKind, NewCudaCall, NewWork, StreamId, ThreadId};

use super::arguments::whole;
use super::time::time;
use crate::chrome::extension::Extension;
use crate::chrome::parse::{Document, Entry, Json};
use crate::limits::check_name;

/// The domain of the flows from launches to their work, which the correlation ids imply.
pub(super) const LAUNCH_FLOW: &str = "ac2g";

#[derive(Default)]
pub(super) struct Gpu {
    activity: GpuActivity,
    /// With whether each says which process it belongs to.
    work: Vec<(NewWork, bool)>,
    /// The process of each correlation id, and of the first.
    pids: HashMap<u32, u32>,
    first_pid: Option<u32>,
}

impl Gpu {
    /// Takes a whole range if it is on a stream.
    pub(super) fn takes(
        &mut self,
        entry: &Entry<'_>,
        nvtx: &Extension<'_>,
    ) -> Result<bool, String> {
        // Older versions have the names with capitals.
        let kind = match entry.cat.spelling() {
            "\"kernel\"" | "\"Kernel\"" => {
                Some(if nvtx.graph { GpuKind::Graph } else { GpuKind::Kernel })
            }
            "\"gpu_memcpy\"" | "\"Memcpy\"" => Some(GpuKind::Copy),
            "\"gpu_memset\"" | "\"Memset\"" => Some(GpuKind::Memset),
            "\"cuda_sync\"" => None,
            // It only spans the work of an annotation, which the launches tell.
            "\"gpu_user_annotation\"" => return Ok(true),
            _ => return Ok(false),
        };
        let [device, stream, correlation, bytes] =
            numbers(entry.args, ["device", "stream", "correlation", "bytes"]);
        // A wait is no work, and its call of CUDA is a range.
        let Some(kind) = kind else { return Ok(correlation.is_some()) };
        let (Some(device), Some(stream)) = (device, stream) else { return Ok(false) };
        let work = NewWork {
            kind,
            name: self.activity.intern(check_name(&entry.name.text())?),
            stream: StreamId {
                pid: nvtx.process.unwrap_or(0),
                device: device as u32,
                stream: stream as u32,
            },
            times: times(entry)?,
            bytes,
            correlation: correlation.unwrap_or(0) as u32,
        };
        self.work.push((work, nvtx.process.is_some()));
        Ok(true)
    }

    /// Notes a whole range if it is a call of CUDA or HIP.
    pub(super) fn see(
        &mut self,
        entry: &Entry<'_>,
        nvtx: &Extension<'_>,
        thread: ThreadId,
    ) -> Result<(), String> {
        if !CUDA_DOMAINS.iter().any(|domain| entry.cat.is(domain)) {
            return Ok(());
        }
        let ([Some(id)], Ok(times)) = (numbers(entry.args, ["correlation"]), times(entry)) else {
            return Ok(());
        };
        let (text, correlation) = (entry.name.text(), id as u32);
        let is_sync = nvtx.sync || text.contains("Synchronize");
        let name = self.activity.intern(check_name(&text)?);
        self.activity.add_call(NewCudaCall {
            name,
            thread,
            times,
            correlation,
            is_sync,
            is_range: !nvtx.no_range,
        });
        self.pids.insert(correlation, thread.pid);
        self.first_pid.get_or_insert(thread.pid);
        Ok(())
    }

    pub(super) fn finish(mut self, document: &Document) -> GpuActivity {
        for (mut work, has_pid) in self.work {
            if !has_pid {
                work.stream.pid =
                    self.pids.get(&work.correlation).copied().or(self.first_pid).unwrap_or(0);
            }
            self.activity.add_work(work);
        }
        let devices = serde_json::from_str(document.member("deviceProperties").spelling());
        for device in devices.unwrap_or(Vec::<serde_json::Value>::new()) {
            if let Some((id, name)) = device["id"].as_u64().zip(device["name"].as_str()) {
                self.activity.name_device(id as u32, name);
            }
        }
        self.activity
    }
}

fn numbers<const N: usize>(args: Json<'_>, keys: [&str; N]) -> [Option<u64>; N] {
    let mut found = [None; N];
    args.for_each_member(|key, value| {
        if let Some(place) = keys.iter().position(|wanted| key.is(wanted)) {
            found[place] = whole(value);
        }
    });
    found
}

fn times(entry: &Entry<'_>) -> Result<[i64; 2], String> {
    let start = time(entry.ts, "ts")?;
    Ok([start, start.checked_add(time(entry.dur, "dur")?).ok_or("`dur` is too large")?])
}
