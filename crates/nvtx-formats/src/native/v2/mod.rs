//! Version 2: chunks that one writer has appended, of records that can be skipped.

mod clocks;
mod definitions;
mod descriptions;
mod extensions;
mod fields;
mod file;
mod processes;
mod records;
mod ring;
mod rounds;
mod skim;
mod styles;
mod summaries;

pub use definitions::Definitions;
pub(super) use file::read;
pub use records::ChunkDecoder;
