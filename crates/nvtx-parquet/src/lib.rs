//! Writes a trace as Parquet tables, for DuckDB, Spark and their like. `docs/sql.md` has the schema.
//!
//! Each table is a folder, in which each source has files of its own. So any number of machines can write to
//! one place, with nothing to agree on.
#![forbid(unsafe_code)]

mod column;
mod fields;
mod source;
mod table;
mod tables;

pub use source::{Batch, Source};
