//! The SQLite export of Nsight Systems.

mod counters;
mod database;
mod fields;
mod gpu;
mod names;
mod part;
mod report;
mod row;
mod scheduling;
mod session;
mod unclosed;

use std::path::Path;
use std::{panic, thread};

use foldhash::HashMap;
use nvtx_model::{Ending, EventKind, GpuActivity, Point, Sink, Symbol, ThreadId, counted};
use nvtx_protocol::link;

use self::database::Database;
use self::fields::Registry;
use self::part::{Part, Shared};
pub(super) use self::report::with_export;
use self::session::Session;
use super::error::Problem;
use super::reading::Reading;

/// Most of the time goes to SQLite, so a long table is read in parts, each on its own thread.
const MAX_PARTS: i64 = 4;
const MIN_ROWS_IN_PART: i64 = 10_000;

/// False for a sound database of something else.
pub(super) fn may_be_export(path: &Path) -> bool {
    let database = std::path::absolute(path).ok().and_then(|path| Database::open(&path).ok());
    database.is_none_or(|database| database.is_export())
}

/// `path` is absolute.
pub(super) fn read(
    path: &Path,
    reading: &Reading<'_>,
    sink: &mut impl Sink,
) -> Result<(), Problem> {
    let database = Database::open(path)?;
    if !database.is_export() {
        return Err(Problem::invalid("an SQLite database, but no export of Nsight Systems"));
    }
    let (session, registry) = (Session::read(&database)?, Registry::read(&database)?);
    let shared = Shared { clock: session.clock, registry: &registry };
    let (mut all, gpu) = thread::scope(|scope| {
        let gpu =
            thread::Builder::new().spawn_scoped(scope, || gpu::read(&Database::open(path)?))?;
        let events = read_events(path, &database, shared, reading)?;
        Ok::<_, Problem>((events, gpu.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?))
    })?;
    counters::read(&database, &mut all.spans, |at| all.processes.see(at))?;
    if all.processes.settle(session.clock, &mut all.spans) {
        reading.warn(
            "no table says when the capture ended, so which ranges never closed is a guess; add \
             ANALYSIS_DETAILS and META_DATA_EXPORT to `--tables`",
        );
    }
    if all.processes.latest().next().is_none() && gpu.is_empty() {
        reading.warn("the export has no NVTX events; was it profiled with `--trace nvtx`?");
    }
    scheduling::read(&database, &mut all.spans)?;
    describe_processes(&database, &session, &gpu, &mut all)?;
    warn(&all, &session, &registry, reading);
    all.spans.set_gpu(gpu);
    Ok(sink.spans(all.spans)?)
}

fn read_events(
    path: &Path,
    database: &Database,
    shared: Shared<'_>,
    reading: &Reading<'_>,
) -> Result<Part, Problem> {
    let (size, total) = (
        path.metadata()?.len(),
        if database.has_table(row::TABLE) { database.last_rowid(row::TABLE) } else { 1 },
    );
    let parts = (total / MIN_ROWS_IN_PART).clamp(1, MAX_PARTS);
    let length = total / parts;
    let rows = |part| {
        let first = if part == 0 { i64::MIN + 1 } else { part * length + 1 };
        let last = if part + 1 == parts { i64::MAX } else { (part + 1) * length };
        format!("rowid BETWEEN {first} AND {last}")
    };
    thread::scope(|scope| {
        let spawn = |rows: String| {
            thread::Builder::new().spawn_scoped(scope, move || {
                let mut part = Part::default();
                part.read(&Database::open(path)?, shared, &rows, |_| {}).map(|()| part)
            })
        };
        let others: Vec<_> = (1..parts).map(rows).map(spawn).collect::<Result<_, _>>()?;
        let mut all = Part::default();
        all.read(database, shared, &rows(0), |rowid| {
            reading.reached((size as f64 * rowid as f64 / length as f64) as u64);
        })?;
        for other in others {
            let later = other.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;
            all.append(later, database, shared)?;
        }
        Ok(all)
    })
}

/// Gives threads and processes the system's names, of which the tables list the whole machine's,
/// and says which processes exited. No table has the time of that, so it is that of their last event or call of CUDA.
fn describe_processes(
    database: &Database,
    session: &Session,
    gpu: &GpuActivity,
    all: &mut Part,
) -> Result<(), Problem> {
    let Part { spans, processes, .. } = all;
    let at = Point::new;
    let begin = session.clock.begin;
    gpu.call_ends().for_each(|(thread, time)| processes.see(at(thread, time)));
    database.for_each("ThreadNames", ["globalTid", "nameId"], "1", |[thread, name]| {
        let thread = thread.thread()?;
        let id = name.integer()?.filter(|_| spans.has_thread(thread) || gpu.has_thread(thread));
        if let Some(name) = id.map(|id| database.string(id)).transpose()?.flatten() {
            let name = spans.intern(&name);
            spans.other(EventKind::OsThreadName { tid: thread.tid, name }, at(thread, begin));
        }
        Ok(())
    })?;
    let mut names = HashMap::default();
    database.for_each("PROCESSES", ["pid", "name"], "1", |[pid, name]| {
        names.insert(pid.bits()?, name.text()?.into_owned());
        Ok(())
    })?;
    for (pid, latest) in processes.latest() {
        let name = spans.intern(names.get(&pid.into()).map_or("", String::as_str));
        let (thread, wall_clock) = (ThreadId { pid, tid: pid }, session.wall_clock);
        let process = EventKind::Process { name, host: Symbol::default(), rank: None, wall_clock };
        spans.other(process, at(thread, begin));
        if session.has_exited(pid) {
            spans.other(EventKind::Exit(Ending::Exited(None)), at(thread, latest));
        }
    }
    if let count @ 1.. = session.discarded {
        spans.other(EventKind::Lost { count }, at(ThreadId::default(), begin));
    }
    Ok(())
}

fn warn(all: &Part, session: &Session, registry: &Registry, reading: &Reading<'_>) {
    if let Some((first, count)) = all.unknown {
        let count = counted(count, "event");
        reading.warn(format_args!("skipped {count} of other kinds, such as eventType {first}"));
    }
    if let Some(pid) = session.unfinished.iter().min() {
        let others = match session.unfinished.len() {
            1 => String::new(),
            count => format!(" and {} more", count - 1),
        };
        let message = format!(
            "Nsight says that not all NVTX events of process {pid}{others} might have been collected"
        );
        if session.was_stopped {
            reading.warn(format_args!("{message}, as it does at the end of any capture range"));
        } else {
            reading.warn_of_cut(format_args!(
                "{message}: it was killed, skipped `exit`, or outlived the capture"
            ));
        }
    }
    if let count @ 1.. = session.discarded {
        let events = counted(count, "NVTX event");
        reading.warn(format_args!(
            "Nsight says that it discarded {events} for an invalid string handle"
        ));
    }
    if session.has_domain_filter && all.spans.has_domain(link::DOMAIN) {
        reading.warn(
            "Nsight left out some domains; if one had calls or tasks, those are missing, or other ranges \
             are taken for them",
        );
    }
    if !all.has_data && registry.domains_with_fields.iter().any(|id| all.used_domains.contains(id))
    {
        reading.warn(
            "the program's fields cannot be read from this export; `nsys export --type sqlite \
             --include-blobs true` adds them",
        );
    }
    all.decoder.warnings().into_iter().for_each(|warning| reading.warn(warning));
}
