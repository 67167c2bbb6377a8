//! Names as C strings that every tool can take.

use std::ffi::c_char;
use std::fmt::{self, Write};

/// Longer names are cut. Nsight drops a push whose name is near 64 KiB but keeps its pop, which
/// would close the enclosing range.
const MAX_BYTES: usize = 16 * 1024;
const INLINE_BYTES: usize = 256;

/// A name that ends in NUL, holds no other and is not too long. A short one allocates nothing.
#[derive(Clone, Debug)]
pub struct Text {
    /// Zero after `len`.
    inline: [u8; INLINE_BYTES],
    /// The text and its NUL, once they no longer fit inline.
    spilled: Vec<u8>,
    len: usize,
    cut: bool,
}

impl Text {
    /// The text, with each NUL shown as `␀`, and `…` in place of what is past the limit.
    pub fn new(text: &str) -> Self {
        Self::formatted(format_args!("{text}"))
    }

    pub(crate) fn formatted(arguments: fmt::Arguments<'_>) -> Self {
        Self::with_formatted(arguments, Self::clone)
    }

    /// Formats a text where it is used. Moving one would cost as much as formatting it.
    #[inline(never)]
    pub(crate) fn with_formatted<T>(
        arguments: fmt::Arguments<'_>,
        take: impl FnOnce(&Self) -> T,
    ) -> T {
        let mut text = Self { inline: [0; INLINE_BYTES], spilled: Vec::new(), len: 0, cut: false };
        // A `Display` that fails leaves what it wrote so far, which is the best name there is.
        let _ = text.write_fmt(arguments);
        take(&text)
    }

    /// The C string, valid while `self` is.
    pub fn as_ptr(&self) -> *const c_char {
        self.buffer().as_ptr().cast()
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.buffer()[..self.len]
    }

    fn buffer(&self) -> &[u8] {
        if self.spilled.is_empty() { &self.inline } else { &self.spilled }
    }

    fn append(&mut self, part: &str) {
        let end = self.len + part.len();
        if end < INLINE_BYTES {
            self.inline[self.len..end].copy_from_slice(part.as_bytes());
        } else {
            if self.spilled.pop().is_none() {
                self.spilled.extend_from_slice(&self.inline[..self.len]);
            }
            self.spilled.extend_from_slice(part.as_bytes());
            self.spilled.push(0);
        }
        self.len = end;
    }

    fn append_within_limit(&mut self, part: &str) {
        if self.cut {
            return;
        }
        let room = MAX_BYTES - self.len;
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
        // On a short text, this is several times as fast as `split`.
        if text.bytes().all(|byte| byte != 0) {
            self.append_within_limit(text);
            return Ok(());
        }
        for (index, part) in text.split('\0').enumerate() {
            if index > 0 {
                self.append_within_limit("␀");
            }
            self.append_within_limit(part);
        }
        Ok(())
    }
}

/// FNV-1a, which is the same in every run and every copy of this crate.
pub(crate) const fn stable_hash(bytes: &[u8]) -> u32 {
    let (mut hash, mut index) = (0x811C_9DC5_u32, 0);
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
    fn long_text_is_cut_between_characters() {
        assert_eq!(seen_by_c(&"語".repeat(1 << 20)), "語".repeat(MAX_BYTES / 3) + "…");
    }
}
