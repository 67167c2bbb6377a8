//! Names as C strings that every tool can take.

use std::ffi::c_char;
use std::fmt::{self, Write};
use std::mem::MaybeUninit;

/// Longer names are cut. Nsight drops a push whose name is near 64 KiB but keeps its pop, which
/// would close the enclosing range.
const MAX_BYTES: usize = 16 * 1024;
const INLINE_BYTES: usize = 256;

/// A name that ends in NUL, holds no other and is not too long. A short one allocates nothing.
///
/// It can also hold several such strings, one after another.
#[derive(Clone, Debug)]
pub struct Text {
    /// Written up to and with the NUL at `len`, unless the text has spilled.
    inline: [MaybeUninit<u8>; INLINE_BYTES],
    /// The text and its NUL, once they no longer fit inline.
    spilled: Vec<u8>,
    len: usize,
    /// Where the string that is being written begins.
    start: usize,
    cut: bool,
}

impl Text {
    /// The text, with each NUL shown as `␀`, and `…` in place of what is past the limit.
    pub fn new(text: &str) -> Self {
        let mut new = Self::empty();
        new.push(text);
        new
    }

    #[inline(always)]
    pub(crate) fn empty() -> Self {
        let mut inline = [const { MaybeUninit::uninit() }; INLINE_BYTES];
        inline[0].write(0);
        Self { inline, spilled: Vec::new(), len: 0, start: 0, cut: false }
    }

    #[cfg(feature = "tracing")]
    pub(crate) fn formatted(arguments: fmt::Arguments<'_>) -> Self {
        let mut new = Self::empty();
        new.push_formatted(arguments);
        new
    }

    /// The text after `prefix`, which has no NUL and does not count towards the limit.
    pub(crate) fn after(&self, prefix: &str) -> Self {
        let mut new = Self::empty();
        new.append(prefix);
        new.append(self.as_str());
        new
    }

    /// The C string, valid while `self` is.
    pub fn as_ptr(&self) -> *const c_char {
        self.with_nul().as_ptr().cast()
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn as_str(&self) -> &str {
        // SAFETY: only whole strings are appended.
        unsafe { str::from_utf8_unchecked(&self.with_nul()[..self.len]) }
    }

    #[inline]
    pub(crate) fn with_nul(&self) -> &[u8] {
        if !self.spilled.is_empty() {
            return &self.spilled;
        }
        // SAFETY: that many bytes are in the buffer, and written.
        unsafe { std::slice::from_raw_parts(self.inline.as_ptr().cast(), self.len + 1) }
    }

    /// Ends the string that is being written, and begins another, with a limit of its own.
    #[inline]
    pub(crate) fn begin_next(&mut self) {
        self.append("\0");
        (self.start, self.cut) = (self.len, false);
    }

    pub(crate) fn push(&mut self, text: &str) {
        // On a short text, this is several times as fast as `split`.
        if text.bytes().all(|byte| byte != 0) {
            return self.append_within_limit(text);
        }
        for (index, part) in text.split('\0').enumerate() {
            if index > 0 {
                self.append_within_limit("␀");
            }
            self.append_within_limit(part);
        }
    }

    pub(crate) fn push_formatted(&mut self, arguments: fmt::Arguments<'_>) {
        // A `Display` that fails leaves what it wrote so far, which is the best text there is.
        let _ = self.write_fmt(arguments);
    }

    #[inline]
    fn append(&mut self, part: &str) {
        let end = self.len + part.len();
        if let Some(room) = self.inline.get_mut(self.len..=end) {
            room[part.len()].write(0);
            // SAFETY: `room` is longer than `part`, and borrowed alone.
            unsafe {
                room.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(part.as_ptr(), part.len())
            };
        } else {
            self.spill(part);
        }
        self.len = end;
    }

    #[cold]
    fn spill(&mut self, part: &str) {
        if self.spilled.is_empty() {
            self.spilled = self.with_nul().to_vec();
        }
        self.spilled.pop();
        self.spilled.extend_from_slice(part.as_bytes());
        self.spilled.push(0);
    }

    fn append_within_limit(&mut self, part: &str) {
        if self.cut {
            return;
        }
        let room = MAX_BYTES - (self.len - self.start);
        if part.len() <= room {
            return self.append(part);
        }
        let end = (0..=room).rfind(|&end| part.is_char_boundary(end)).unwrap_or(0);
        self.append(&part[..end]);
        self.append("…");
        self.cut = true;
    }
}

impl Write for Text {
    /// Never fails, since a `Display` may unwrap the result.
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text);
        Ok(())
    }
}

/// FNV-1a, which is the same in every run and every copy of this crate.
pub(crate) const fn stable_hash(bytes: &[u8]) -> u32 {
    extend_hash(0x811C_9DC5, bytes)
}

/// The hash of what gave `hash`, followed by `bytes`.
pub(crate) const fn extend_hash(mut hash: u32, bytes: &[u8]) -> u32 {
    let mut index = 0;
    while index < bytes.len() {
        hash = (hash ^ bytes[index] as u32).wrapping_mul(0x0100_0193);
        index += 1;
    }
    hash
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    fn seen_by_c(text: &str) -> String {
        let text = Text::new(text);
        // SAFETY: `as_ptr` gives a C string, and `text` outlives the copy.
        unsafe { CStr::from_ptr(text.as_ptr()) }.to_str().unwrap().to_owned()
    }

    #[test]
    fn text_is_whole_on_both_sides_of_the_inline_buffer() {
        for len in [0, 1, 254, 255, 256, 257, MAX_BYTES] {
            assert_eq!(seen_by_c(&"x".repeat(len)), "x".repeat(len));
            let half = "y".repeat(len / 4);
            assert_eq!(seen_by_c(&format!("{half}\0{half}")), format!("{half}␀{half}"));
        }
    }

    #[test]
    fn each_string_has_a_limit_of_its_own() {
        let mut text = Text::new(&"x".repeat(MAX_BYTES + 1));
        text.begin_next();
        text.push("next");
        assert_eq!(text.as_str(), "x".repeat(MAX_BYTES) + "…\0next");
    }

    #[test]
    fn long_text_is_cut_between_characters() {
        assert_eq!(seen_by_c(&"語".repeat(1 << 20)), "語".repeat(MAX_BYTES / 3) + "…");
    }
}
