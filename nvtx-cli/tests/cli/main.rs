//! Runs the `nvtx` command as a user does.

#[allow(dead_code)]
mod support;

mod shell;
mod view;
