//! Runs the `nvtx` command as a user does.

#[allow(dead_code)]
mod support;

mod diff;
mod export;
#[cfg(unix)]
mod fields;
mod files;
mod gpu;
mod parquet;
mod ranks;
#[cfg(recorder)]
mod record;
mod report;
mod shell;
mod slowest;
mod summarize;
mod view;
