//! Why recording cannot begin.

use std::path::PathBuf;
use std::{fmt, io};

/// Why a capture or stream cannot begin.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// `NVTX_INJECTION64_PATH` is set, to this, so NVTX goes to that tool, such as Nsight.
    OtherTool(PathBuf),
    /// The feature `off` of `nvtx-runtime` compiled the annotations away.
    Off,
    /// NVTX did not start the recorder, though no variable names another tool.
    NotAttached,
    /// The stream's thread could not be started.
    Thread(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cannot capture NVTX events: ")?;
        match self {
            Self::OtherTool(path) => {
                write!(f, "another tool holds NVTX, since NVTX_INJECTION64_PATH is {path:?}")
            }
            Self::Off => {
                f.write_str("the feature `off` of nvtx-runtime compiles every annotation away")
            }
            Self::NotAttached => f.write_str(
                "NVTX started without the recorder; another tool may have been named when it did",
            ),
            Self::Thread(error) => write!(f, "cannot start a thread: {error}"),
        }
    }
}

impl std::error::Error for Error {}
