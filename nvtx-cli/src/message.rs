//! Lines on standard error. They may quote a user's text, so they are made printable.

use std::fmt::{self, Display};
use std::io::{self, Write};

use nvtx_model::Printable;

/// Wrong usage that clap cannot see. As an error, it makes the exit status 2.
#[derive(Debug)]
pub struct Usage(pub String);

impl Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

pub fn error(text: impl Display) {
    note(format_args!("error: {text}"));
}

pub fn warning(text: impl Display) {
    note(format_args!("warning: {text}"));
}

pub fn note(text: impl Display) {
    let line = format!("{}\n", Printable(&text.to_string()));
    // There is nowhere to report that standard error is closed.
    let _ = io::stderr().write_all(line.as_bytes());
}
