//! Reads tables by the names of their columns, which differ between versions.

use std::borrow::Cow;
use std::path::Path;

use nvtx_model::ThreadId;
use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension};

use crate::error::Problem;
use crate::limits::{self, check_name};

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
    /// `path` is absolute, so SQLite cannot take it for a URI.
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

    pub(super) fn is_export(&self) -> bool {
        self.has_table("NVTX_EVENTS") || self.has_table("StringIds")
    }

    pub(super) fn has_table(&self, name: &str) -> bool {
        self.tables.iter().any(|table| table == name)
    }

    pub(super) fn has_column(&self, table: &str, column: &str) -> bool {
        self.connection.column_exists(None, table, column).unwrap_or(false)
    }

    /// About how many rows a table has, and at least 1.
    pub(super) fn last_rowid(&self, table: &str) -> i64 {
        let last =
            self.connection
                .query_row(&format!("SELECT max(rowid) FROM {table}"), [], |row| row.get(0));
        last.unwrap_or(1).max(1)
    }

    /// Calls `each` for the rows that meet `condition`. A table that the export lacks has none, and
    /// such a column is NULL.
    #[inline]
    pub(super) fn for_each<const N: usize>(
        &self,
        table: &str,
        columns: [&str; N],
        condition: &str,
        each: impl FnMut([Cell<'_>; N]) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        if !self.has_table(table) {
            return Ok(());
        }
        let columns = columns.map(|name| {
            if self.has_column(table, name) { format!("`{name}`") } else { "NULL".to_owned() }
        });
        self.query(
            &format!("SELECT {} FROM {table} WHERE {condition}", columns.join(", ")),
            table,
            each,
        )
    }

    /// The same for any query. An error of `each` is said to be in `table`.
    #[inline]
    pub(super) fn query<const N: usize>(
        &self,
        query: &str,
        table: &str,
        mut each: impl FnMut([Cell<'_>; N]) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let mut statement = self.connection.prepare(query)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let cells = each(std::array::from_fn(|column| Cell { row, column }));
            cells.map_err(|problem| Problem::invalid(format_args!("{table}: {problem}")))?;
        }
        Ok(())
    }

    pub(super) fn needed_string(&self, id: i64) -> Result<String, Problem> {
        self.string(id)?
            .ok_or_else(|| Problem::invalid(format_args!("StringIds lacks the string {id}")))
    }

    /// `StringIds` can be huge, and holds the program's output, so only what is used is read.
    pub(super) fn string(&self, id: i64) -> Result<Option<String>, Problem> {
        if !self.has_table("StringIds") {
            return Ok(None);
        }
        let mut statement =
            self.connection.prepare_cached("SELECT value FROM StringIds WHERE id = ?")?;
        let found =
            statement.query_row([id], |row| Ok(Cell { row, column: 0 }.text().map(String::from)));
        found.optional()?.transpose()
    }
}

/// A value that is fetched once its type is asked for.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    row: &'a rusqlite::Row<'a>,
    column: usize,
}

impl<'a> Cell<'a> {
    #[inline(always)]
    pub(super) fn integer(self) -> Result<Option<i64>, Problem> {
        self.value().as_i64_or_null().map_err(|_| self.wrong_type())
    }

    #[inline(always)]
    pub(super) fn required(self) -> Result<i64, Problem> {
        self.integer()?.ok_or_else(|| self.wrong_type())
    }

    /// A `u64` is stored as the `i64` with the same bits, and 0 often as NULL.
    #[inline(always)]
    pub(super) fn bits(self) -> Result<u64, Problem> {
        Ok(self.integer()?.unwrap_or(0).cast_unsigned())
    }

    /// A `globalTid` or `globalPid`. The bits above the process's id are not zero.
    #[inline(always)]
    pub(super) fn thread(self) -> Result<ThreadId, Problem> {
        let global = self.bits()?;
        let [pid, tid] = [global >> 24, global].map(|id| (id & 0xFF_FFFF) as u32);
        Ok(ThreadId { pid, tid })
    }

    #[inline(always)]
    pub(super) fn real(self) -> Result<Option<f64>, Problem> {
        self.value().as_f64_or_null().map_err(|_| self.wrong_type())
    }

    #[inline(always)]
    pub(super) fn bytes(self) -> Result<&'a [u8], Problem> {
        Ok(self.value().as_bytes_or_null().map_err(|_| self.wrong_type())?.unwrap_or_default())
    }

    /// Nsight stores a program's bytes as they are, UTF-8 or not.
    #[inline(always)]
    pub(super) fn text(self) -> Result<Cow<'a, str>, Problem> {
        let bytes = self.bytes()?;
        let text =
            str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
        check_name(&text).map_err(Problem::Invalid)?;
        Ok(text)
    }

    #[inline(always)]
    fn value(self) -> ValueRef<'a> {
        // A query has as many columns as its caller has cells.
        self.row.get_ref_unwrap(self.column)
    }

    #[cold]
    fn wrong_type(self) -> Problem {
        let name = self.row.as_ref().column_name(self.column).unwrap_or("");
        Problem::invalid(format_args!("`{name}` has a value of the wrong type"))
    }
}
