//! Reads `.nvtx` files, and the recorder's chunks while they are still in memory. Each version has a
//! decoder of its own.

mod bytes;
mod names;
mod repeats;
mod scale;
mod v1;
mod v2;

use std::io::{Read, Seek};

use nvtx_model::Sink;
use nvtx_protocol::file;

pub use scale::Scale;
pub use v2::{ChunkDecoder, Definitions};

use crate::error::Problem;
use crate::reading::Reading;

pub(crate) fn read(
    mut input: impl Read + Seek,
    reading: &Reading<'_>,
    sink: &mut impl Sink,
) -> Result<(), Problem> {
    match bytes::word(&bytes::read_header(&mut input, file::VERSION + 4)?, file::VERSION) {
        0 => Err(bytes::damaged(file::VERSION as u64, "the version is 0")),
        1 => v1::read(input, reading, sink),
        2 => v2::read(input, reading, sink),
        version => Err(Problem::invalid(format_args!(
            "version {version} of .nvtx, but this nvtx reads up to version {}; update it",
            file::CURRENT_VERSION
        ))),
    }
}
