//! The SQLite export of Nsight Systems.

mod database;
mod names;
mod part;
mod row;

use std::path::Path;
use std::{panic, thread};

use nvtx_model::Sink;

use self::database::{Database, Rows};
use self::part::Part;
use super::error::{Problem, counted};
use super::source::Reading;

/// Most of the time goes to SQLite, so a long table is read in parts, each on its own thread.
const MAX_PARTS: u64 = 4;
const MIN_ROWS_IN_PART: u64 = 10_000;

/// Values of `eventType`. The second of a pair is the same, imported from an NVTXT file.
mod event_type {
    pub const CATEGORY_NAME: i64 = 33;
    pub const IMPORTED_CATEGORY_NAME: i64 = 64;
    pub const MARK: i64 = 34;
    pub const IMPORTED_MARK: i64 = 65;
    pub const THREAD_NAME: i64 = 39;
    pub const IMPORTED_THREAD_NAME: i64 = 72;
    pub const PUSH_POP: i64 = 59;
    pub const IMPORTED_PUSH_POP: i64 = 70;
    pub const START_END: i64 = 60;
    pub const IMPORTED_START_END: i64 = 71;
    pub const DOMAIN_CREATED: i64 = 75;
    pub const DOMAIN_DESTROYED: i64 = 76;
}

/// `path` is absolute, so SQLite cannot take it for a URI.
pub(super) fn read(
    path: &Path,
    reading: &Reading<'_>,
    sink: &mut impl Sink,
) -> Result<(), Problem> {
    let database = Database::open(path)?;
    if !database.has_table("NVTX_EVENTS") {
        if !database.has_table("StringIds") {
            return Err(Problem::invalid("an SQLite database, but no export of Nsight Systems"));
        }
        reading.warn("the export has no NVTX events; was it profiled with `--trace nvtx`?");
        return Ok(());
    }
    let mut events = read_events(path, &database, reading)?;
    if let Some((first, count)) = events.unknown {
        let count = counted(count, "event");
        reading.warn(format_args!("skipped {count} of other kinds, such as eventType {first}"));
    }
    events.name_other_threads(&database)?;
    sink.spans(events.spans)?;
    Ok(())
}

fn read_events(path: &Path, database: &Database, reading: &Reading<'_>) -> Result<Part, Problem> {
    let (size, total) = (path.metadata()?.len(), database.rough_event_count());
    let parts = (total / MIN_ROWS_IN_PART).clamp(1, MAX_PARTS);
    let length = total / parts;
    let rows = |part| Rows {
        after: (part > 0).then_some(part * length),
        through: (part + 1 < parts).then_some((part + 1) * length),
    };
    thread::scope(|scope| {
        let spawn = |rows| {
            let read = move || Part::read(&Database::open(path)?, rows, |_| {});
            thread::Builder::new().spawn_scoped(scope, read)
        };
        let others: Vec<_> = (1..parts).map(rows).map(spawn).collect::<Result<_, _>>()?;
        let mut events = Part::read(database, rows(0), |position| {
            reading.reached((size as f64 * position as f64 / length as f64) as u64);
        })?;
        for other in others {
            events.append(other.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?);
        }
        Ok(events)
    })
}
