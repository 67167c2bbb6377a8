//! The bounds on input. `docs/formats.md` states them.

use super::error::Problem;

const MIB: usize = 1 << 20;

/// Bytes in one file, once it is decompressed.
const FILE: u64 = 64 << 30;
/// Bytes in one line of ndjson, or one event of Chrome JSON.
pub(super) const RECORD: usize = 16 * MIB;
/// Bytes in one name.
const NAME: usize = MIB;

pub(super) fn check_size(bytes: u64) -> Result<(), Problem> {
    if bytes > FILE {
        return Err(Problem::invalid(format_args!("larger than the limit of {} GiB", FILE >> 30)));
    }
    Ok(())
}

pub(super) fn check_name(name: &str) -> Result<&str, String> {
    if name.len() > NAME {
        return Err(format!("a name is longer than the limit of {} MiB", NAME / MIB));
    }
    Ok(name)
}

pub(super) fn record_too_long() -> String {
    format!("longer than the limit of {} MiB", RECORD / MIB)
}
