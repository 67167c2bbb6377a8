//! Writes a trace as Parquet tables, for DuckDB, Spark and their like. `docs/sql.md` has the schema.
//!
//! Each table is a folder, in which each source has one file. So any number of machines can write to
//! one place, with nothing to agree on.
#![forbid(unsafe_code)]

mod column;
mod fields;
mod source;
mod table;
mod tables;

pub use source::Source;
