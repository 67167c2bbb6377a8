//! Runs the `nvtx` command as a user does.

#[allow(dead_code)]
mod support;

mod export;
#[cfg(unix)]
mod files;
mod shell;
mod view;
