//! The header of a `.nvtx` file, as byte offsets. Chunks follow it; `docs/formats.md` has the rest.

/// The file's first bytes. As in PNG, a transfer in text mode spoils them.
pub const MAGIC: [u8; 8] = *b"\x89NVTX\r\n\x1A";
/// The version that is written, and the newest that is read.
pub const CURRENT_VERSION: u32 = 1;
/// Chunks begin at multiples of this. Zeros at such a place are a gap, and are skipped.
pub const ALIGNMENT: usize = 4096;

/// `u32`: the format's version.
pub const VERSION: usize = 8;
/// `u32`: 1 if ticks are the CPU's counter, 0 if they are nanoseconds.
pub const COUNTER: usize = 12;
/// An `Anchor`: the start of the recording, which is time 0.
pub const FIRST_ANCHOR: usize = 16;
/// An `Anchor`: a later instant, or zeros.
pub const LAST_ANCHOR: usize = 32;
/// `u64`: the offset at which the next chunk will be put.
pub const NEXT_CHUNK: usize = 48;
/// `u64`: the end of the last chunk that was made. A shorter file was cut off.
pub const END: usize = 56;
/// `u64`: events that could not be recorded.
pub const LOST: usize = 64;
/// `u32`: the `errno` that stopped the recording, or 0.
pub const ERROR: usize = 72;
/// `u32`: the last domain id given out.
pub const DOMAINS: usize = 76;
/// `u32`: the last string id given out.
pub const STRINGS: usize = 80;
/// `u32`: how many processes attached.
pub const PROCESSES: usize = 84;
/// The header's length. Zeros follow it, up to the first chunk.
pub const HEADER: usize = 88;
