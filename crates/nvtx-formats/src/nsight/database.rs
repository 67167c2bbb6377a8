//! The queries.

use std::path::Path;

use nvtx_model::ThreadId;
use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension};

use super::event_type::DOMAIN_CREATED;
use super::row::{self, RARE, REQUIRED, Row, USUAL};
use crate::error::Problem;
use crate::limits;

/// When the capture ran, in nanoseconds.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// On the system's clock. Events count from here.
    pub start: i64,
    pub duration: i64,
}

/// A run of rows, by rowid. `None` leaves that side open.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub after: Option<u64>,
    pub through: Option<u64>,
}

pub(super) struct Database {
    connection: Connection,
    tables: Vec<String>,
}

impl From<rusqlite::Error> for Problem {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt) => Self::invalid("the database is damaged or cut off"),
            Some(ErrorCode::TooBig) => {
                Self::invalid(format_args!("a value is {}", limits::record_too_long()))
            }
            _ => Self::invalid(format_args!("SQLite: {error}")),
        }
    }
}

impl Database {
    pub(super) fn open(path: &Path) -> Result<Self, Problem> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, limits::RECORD as i32)?;
        connection.pragma_update(None, "cell_size_check", true)?;
        // Reading a view or a virtual table would run the file's own SQL, which need never end.
        let query = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0";
        let tables = connection
            .prepare(query)?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        Ok(Self { connection, tables })
    }

    pub(super) fn has_table(&self, name: &str) -> bool {
        self.tables.iter().any(|table| table == name)
    }

    pub(super) fn clock(&self) -> Result<Option<Clock>, Problem> {
        if !self.has_table("ANALYSIS_DETAILS") {
            return Ok(None);
        }
        let query = "SELECT min(startTime), max(duration) FROM ANALYSIS_DETAILS";
        let (start, duration): (Option<i64>, _) =
            self.connection.query_row(query, [], |row| row.try_into())?;
        let start = start.filter(|&start| start >= 0);
        Ok(start.zip(duration).map(|(start, duration)| Clock { start, duration }))
    }

    /// At least 1.
    pub(super) fn rough_event_count(&self) -> u64 {
        let last =
            self.connection.query_row("SELECT max(rowid) FROM NVTX_EVENTS", [], |row| row.get(0));
        last.unwrap_or(1i64).max(1).cast_unsigned()
    }

    pub(super) fn for_each_event(
        &self,
        Rows { after, through }: Rows,
        each: impl FnMut(u64, &Row<'_>) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let lower = after.map_or("1".to_owned(), |rowid| format!("rowid > {rowid}"));
        let upper = through.map_or("1".to_owned(), |rowid| format!("rowid <= {rowid}"));
        self.for_each_row(&format!("{lower} AND {upper}"), after.unwrap_or(0), each)
    }

    pub(super) fn for_each_domain(
        &self,
        each: impl FnMut(u64, &Row<'_>) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        self.for_each_row(&format!("eventType = {DOMAIN_CREATED}"), 0, each)
    }

    fn for_each_row(
        &self,
        condition: &str,
        mut position: u64,
        mut each: impl FnMut(u64, &Row<'_>) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let query = format!("SELECT {} FROM NVTX_EVENTS WHERE {condition}", self.event_columns()?);
        let mut statement = self.connection.prepare(&query)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            position += 1;
            Row::parse(row).and_then(|row| each(position, &row)).map_err(|problem| {
                Problem::invalid(format_args!("NVTX_EVENTS, row {position}: {problem}"))
            })?;
        }
        Ok(())
    }

    /// The columns that [`Row::parse`] expects, with NULL for any that this export lacks.
    fn event_columns(&self) -> Result<String, Problem> {
        let mut statement =
            self.connection.prepare("SELECT name FROM pragma_table_info('NVTX_EVENTS')")?;
        let present: Vec<String> =
            statement.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let has = |name: &str| present.iter().any(|column| column.eq_ignore_ascii_case(name));
        if let Some(name) = REQUIRED.iter().find(|name| !has(name)) {
            return Err(Problem::invalid(format_args!("NVTX_EVENTS has no column `{name}`")));
        }
        let names = REQUIRED.into_iter().chain(USUAL).chain(RARE);
        Ok(names.map(|name| if has(name) { name } else { "NULL" }).collect::<Vec<_>>().join(", "))
    }

    pub(super) fn string(&self, id: i64) -> Result<String, Problem> {
        let missing = || Problem::invalid(format_args!("StringIds lacks the string {id}"));
        if !self.has_table("StringIds") {
            return Err(missing());
        }
        let mut statement =
            self.connection.prepare_cached("SELECT value FROM StringIds WHERE id = ?")?;
        let found =
            statement.query_row([id], |row| Ok(row::text(row.get_ref(0)?).map(String::from)));
        found.optional()?.ok_or_else(missing)?
    }

    /// Threads, with the id of each one's name.
    pub(super) fn thread_names(&self) -> Result<Vec<(ThreadId, i64)>, Problem> {
        if !self.has_table("ThreadNames") {
            return Ok(Vec::new());
        }
        let query = "SELECT globalTid, nameId FROM ThreadNames WHERE globalTid IS NOT NULL";
        let mut statement = self.connection.prepare(query)?;
        let rows = statement.query_map([], |row| Ok((row::thread_id(row.get(0)?), row.get(1)?)))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}
