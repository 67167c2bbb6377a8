//! The header of a `.nvtx` file, as byte offsets. Chunks follow it; `docs/protocol.md` has the rest.

/// The file's first bytes. As in PNG, a transfer in text mode spoils them.
pub const MAGIC: [u8; 8] = *b"\x89NVTX\r\n\x1A";
/// The version that is written, and the newest that is read.
pub const CURRENT_VERSION: u32 = 2;

/// `u32`: the format's version.
pub const VERSION: usize = 8;
/// `u32`: 1 if ticks are the CPU's counter, 0 if they are nanoseconds.
pub const COUNTER: usize = 12;
/// An `Anchor`: the start of the recording, which is time 0.
pub const FIRST_ANCHOR: usize = 16;
/// `u64`: that instant, in nanoseconds since 1970.
pub const FIRST_WALL: usize = 32;
/// `u32`: the offset of the first chunk.
pub const FIRST_CHUNK: usize = 40;
/// `u32`: the recorded program's process id.
pub const PROGRAM: usize = 44;
/// What comes before this never changes, and what follows is written again and again.
pub const PROGRESS: usize = 48;

/// An `Anchor`: every event before it is in the file.
pub const LAST_ANCHOR: usize = 48;
/// `u64`: that instant, in nanoseconds since 1970.
pub const LAST_WALL: usize = 64;
/// `u64`: the end of the last chunk. A shorter file was cut off.
pub const END: usize = 72;
/// `u64`: events that could not be recorded.
pub const LOST: usize = 80;
/// `u32`: the `errno` that stopped the recording, or 0.
pub const ERROR: usize = 88;
/// `u32`: of [`flag`].
pub const FLAGS: usize = 92;
/// An `Ending`: how the program ended, or zeros.
pub const ENDING: usize = 96;
/// The header's length. What is not named here is zero.
pub const HEADER: usize = 128;

/// The bits of [`FLAGS`].
pub mod flag {
    /// A process that is recorded was still running.
    pub const LIVE: u32 = 1;
    /// The file was emptied meanwhile, so it lacks the events before that.
    pub const TRUNCATED: u32 = 1 << 1;
    /// Its oldest chunks are overwritten.
    pub const RING: u32 = 1 << 2;
}
