//! Kernels, copies, memsets and graphs, and the calls of CUDA's runtime and driver.

use foldhash::HashMap;
use nvtx_model::{GpuActivity, GpuKind, NewCudaCall, NewWork, StreamId, Symbol};

use super::database::Database;
use super::row::{self, event_type};
use crate::error::Problem;

/// Each table of work, with the column that its names are made from.
const WORK: [(&str, GpuKind, &str); 4] = [
    ("CUPTI_ACTIVITY_KIND_KERNEL", GpuKind::Kernel, "demangledName"),
    ("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", GpuKind::Graph, "graphId"),
    ("CUPTI_ACTIVITY_KIND_MEMCPY", GpuKind::Copy, "copyKind"),
    ("CUPTI_ACTIVITY_KIND_MEMSET", GpuKind::Memset, "(none)"),
];
/// By `copyKind`. Older exports lack the table that has these.
const DIRECTIONS: [&str; 14] = [
    "",
    " HtoD",
    " DtoH",
    " HtoA",
    " AtoH",
    " AtoA",
    " AtoD",
    " DtoA",
    " DtoD",
    " HtoH",
    " PtoP",
    " Unified HtoD",
    " Unified DtoH",
    " Unified DtoD",
];
/// The `eventClass` of a row that repeats a call, for its backtrace.
const BACKTRACE: u64 = 67;
/// The `syncType` with which a stream waits, and not the host.
const STREAM_WAITS: u64 = 2;
/// A shorter call that neither launches nor waits explains no gap, and they are half of all.
const SHORTEST_OTHER_CALL: i64 = 10_000;

pub(super) fn read(database: &Database) -> Result<GpuActivity, Problem> {
    let mut gpu = GpuActivity::default();
    // A process numbers only the devices that it may use.
    let mut devices = HashMap::default();
    database.for_each(
        "TARGET_INFO_CUDA_DEVICE",
        ["pid", "cudaId", "gpuId"],
        "1",
        |[pid, own, id]| {
            devices.extend(
                id.integer()?
                    .zip(Some((pid.bits()? as u32, own.bits()?)))
                    .map(|(id, key)| (key, id as u32)),
            );
            Ok(())
        },
    )?;
    WORK.into_iter().try_for_each(|table| read_work(database, table, &devices, &mut gpu))?;
    if gpu.is_empty() {
        return Ok(gpu);
    }
    database.for_each("TARGET_INFO_GPU", ["id", "name"], "1", |[id, name]| {
        gpu.name_device(id.bits()? as u32, &name.text()?);
        Ok(())
    })?;
    read_calls(database, &mut gpu)?;
    if database.has_column(row::TABLE, "endGlobalTid") {
        let (own, imported) = (event_type::START_END, event_type::IMPORTED_START_END);
        let condition = format!("eventType IN ({own}, {imported}) AND endGlobalTid IS NOT NULL");
        database.for_each(row::TABLE, ["globalTid", "start"], &condition, |[thread, start]| {
            gpu.add_ended_elsewhere(thread.thread()?, start.required()?);
            Ok(())
        })?;
    }
    Ok(gpu)
}

fn read_work(
    database: &Database,
    (table, kind, name_column): (&str, GpuKind, &str),
    devices: &HashMap<(u32, u64), u32>,
    gpu: &mut GpuActivity,
) -> Result<(), Problem> {
    let mut names: HashMap<u64, Symbol> = HashMap::default();
    let columns = [
        "start",
        "end",
        "globalPid",
        "deviceId",
        "streamId",
        "correlationId",
        "bytes",
        name_column,
    ];
    database.for_each(
        table,
        columns,
        "1",
        |[start, end, process, device, stream, correlation, bytes, name]| {
            let id = name.bits()?;
            let name = match names.get(&id) {
                Some(&name) => name,
                None => *names.entry(id).or_insert(gpu.intern(&match kind {
                    GpuKind::Kernel => database.needed_string(id.cast_signed())?,
                    GpuKind::Graph => format!("CUDA graph {id}"),
                    GpuKind::Copy => {
                        format!("Memcpy{}", DIRECTIONS.get(id as usize).unwrap_or(&""))
                    }
                    _ => "Memset".to_owned(),
                })),
            };
            let (pid, device) = (process.thread()?.pid, device.bits()?);
            let device = devices.get(&(pid, device)).copied().unwrap_or(device as u32);
            gpu.add_work(NewWork {
                kind,
                name,
                stream: StreamId { pid, device, stream: stream.bits()? as u32 },
                times: [start.required()?, end.required()?],
                bytes: bytes.integer()?.map(i64::cast_unsigned),
                correlation: correlation.bits()? as u32,
            });
            Ok(())
        },
    )
}

fn read_calls(database: &Database, gpu: &mut GpuActivity) -> Result<(), Problem> {
    let mut launches: Vec<_> = gpu.correlations().collect();
    let mut waits = Vec::new();
    let columns = ["globalPid", "correlationId", "syncType"];
    database.for_each(
        "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION",
        columns,
        "1",
        |[process, id, kind]| {
            let key = (process.thread()?.pid, id.bits()? as u32);
            waits.extend((kind.bits()? != STREAM_WAITS).then_some(key));
            Ok(())
        },
    )?;
    launches.sort_unstable();
    waits.sort_unstable();

    // With whether the name says that it waits, and whether it only asks, which is listed as a wait too.
    let mut names: HashMap<i64, (Symbol, bool, bool)> = HashMap::default();
    let columns = ["start", "end", "eventClass", "globalTid", "correlationId", "nameId"];
    database.for_each(
        "CUPTI_ACTIVITY_KIND_RUNTIME",
        columns,
        "1",
        |[start, end, class, thread, id, name]| {
            let name_id = name.required()?;
            let (name, says_sync, only_asks) = match names.get(&name_id) {
                Some(&known) => known,
                None => {
                    let text = database.needed_string(name_id)?;
                    let known = (
                        gpu.intern(without_version(&text)),
                        text.contains("Synchronize"),
                        text.contains("Query"),
                    );
                    *names.entry(name_id).or_insert(known)
                }
            };
            let (thread, correlation) = (thread.thread()?, id.bits()? as u32);
            let (key, times @ [start, end]) =
                ((thread.pid, correlation), [start.required()?, end.required()?]);
            let is_sync = says_sync || !only_asks && waits.binary_search(&key).is_ok();
            let is_kept = is_sync
                || end.saturating_sub(start) >= SHORTEST_OTHER_CALL
                || launches.binary_search(&key).is_ok();
            if is_kept && class.bits()? != BACKTRACE {
                gpu.add_call(NewCudaCall {
                    name,
                    thread,
                    times,
                    correlation,
                    is_sync,
                    is_range: false,
                });
            }
            Ok(())
        },
    )
}

/// `cudaLaunchKernel` for `cudaLaunchKernel_v7000`.
fn without_version(name: &str) -> &str {
    let versioned = name
        .rsplit_once("_v")
        .filter(|(_, version)| version.parse::<u32>().is_ok_and(|version| version >= 1000));
    versioned.map_or(name, |(function, _)| function)
}
