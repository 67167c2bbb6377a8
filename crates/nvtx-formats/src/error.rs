//! What can go wrong with a file.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use nvtx_model::{Printable, Stopped};

/// Why a trace could not be read or saved. It prints as one line with the file, place and cause.
#[derive(Debug)]
pub struct Error {
    path: Option<PathBuf>,
    problem: Problem,
}

impl Error {
    pub(super) fn new(path: Option<&Path>, problem: impl Into<Problem>) -> Self {
        let problem = problem.into();
        Self {
            path: path.filter(|_| !matches!(problem, Problem::Sink(_))).map(Path::to_owned),
            problem,
        }
    }

    /// The kind of the I/O error behind this one, such as `NotFound`; `None` if the file's content
    /// is at fault.
    #[must_use]
    pub fn io_error_kind(&self) -> Option<io::ErrorKind> {
        match &self.problem {
            Problem::Io(error) | Problem::Sink(error) => Some(error.kind()),
            Problem::Invalid(_) => None,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&line(self.path.as_deref(), &self.problem))
    }
}

impl std::error::Error for Error {}

/// A message about a file, as one line that is safe to print.
pub(super) fn line(path: Option<&Path>, message: impl fmt::Display) -> String {
    let text = match path {
        Some(path) => format!("{}: {message}", path.display()),
        None => message.to_string(),
    };
    Printable(&text).to_string()
}

/// A reader's error. The file's name is added later.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// The input failed.
    #[error(transparent)]
    Io(io::Error),
    /// The sink failed, so the file is not at fault.
    #[error(transparent)]
    Sink(io::Error),
    /// The place, if there is one, and the cause.
    #[error("{0}")]
    Invalid(String),
}

impl Problem {
    /// For content that is at fault.
    pub fn invalid(message: impl fmt::Display) -> Self {
        /// Messages quote the file, which may be long-winded.
        const LONGEST: usize = 400;
        let mut message = message.to_string();
        if let Some((cut, _)) = message.char_indices().nth(LONGEST) {
            message.replace_range(cut.., "…");
        }
        Self::Invalid(message)
    }

    /// For content that this build cannot read.
    #[allow(dead_code, reason = "unused when every feature is on")]
    pub(super) fn needs_feature(what: &str, feature: &str) -> Self {
        Self::Invalid(format!("{what}, which needs the cargo feature `{feature}` of nvtx-trace"))
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}

impl From<Stopped> for Problem {
    fn from(Stopped(error): Stopped) -> Self {
        Self::Sink(error)
    }
}

/// Carries a problem through [`io::Read`].
impl From<Problem> for io::Error {
    fn from(problem: Problem) -> Self {
        Self::new(io::ErrorKind::InvalidData, problem)
    }
}

/// What `serde_json` says, without the position that it appends.
pub(super) fn json_cause(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    text.strip_suffix(&position).unwrap_or(&text).to_owned()
}
