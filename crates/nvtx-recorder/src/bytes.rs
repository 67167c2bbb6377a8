//! The bytes at the end of a record, which are copied from where the caller has them.

use nvtx_protocol::record::{MAX_TEXT, WORD};

/// A longer tail than this goes in parts, unless it is text.
const PART: usize = 32 << 10;

/// Bytes that can be gone through more than once: to count them, and then to copy them.
pub(crate) trait Bytes {
    fn each(&self, put: &mut impl FnMut(&[u8]));
}

/// Bytes that are quick to copy: a few words that are known, and then a few of the caller's.
pub(crate) struct Words<'a, const N: usize> {
    pub(crate) known: [u32; N],
    pub(crate) given: &'a [u64],
}

impl<const N: usize> Words<'_, N> {
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        N * WORD + size_of_val(self.given)
    }

    /// # Safety
    /// `to` must be aligned to a word, and writable for the length.
    #[inline(always)]
    pub(crate) unsafe fn copy_to(&self, to: *mut u32) {
        // SAFETY: the caller vouches for the room.
        unsafe {
            to.cast::<[u32; N]>().write(self.known);
            for (index, number) in self.given.iter().enumerate() {
                // Volatile, or this becomes `memcpy`, whose wide loads must wait for narrow stores.
                to.add(N + 2 * index)
                    .cast::<u64>()
                    .write_unaligned(std::ptr::read_volatile(number));
            }
        }
    }
}

impl Bytes for [u8] {
    #[inline(always)]
    fn each(&self, put: &mut impl FnMut(&[u8])) {
        put(self);
    }
}

/// Numbers of 64 bits.
impl<const N: usize> Bytes for [u64; N] {
    #[inline(always)]
    fn each(&self, put: &mut impl FnMut(&[u8])) {
        self.iter().for_each(|number| put(&number.to_le_bytes()));
    }
}

/// A caller's string, as UTF-8 of at most [`MAX_TEXT`] bytes.
#[derive(Clone, Copy)]
pub(crate) enum Text<'a> {
    Narrow(&'a [u8]),
    Wide(&'a [u32]),
}

impl Bytes for Text<'_> {
    #[inline]
    fn each(&self, put: &mut impl FnMut(&[u8])) {
        match *self {
            Self::Narrow(bytes) => put(&bytes[..bytes.len().min(MAX_TEXT)]),
            Self::Wide(codes) => {
                let mut left = MAX_TEXT;
                for &code in codes {
                    let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
                    let Some(after) = left.checked_sub(character.len_utf8()) else { break };
                    left = after;
                    put(character.encode_utf8(&mut [0; 4]).as_bytes());
                }
            }
        }
    }
}

/// Some bytes, or a part of them, and how many.
pub(crate) struct Tail<'a, B: ?Sized> {
    bytes: &'a B,
    pub(crate) from: usize,
    pub(crate) len: usize,
}

impl<'a, B: Bytes + ?Sized> Tail<'a, B> {
    #[inline(always)]
    pub(crate) fn new(bytes: &'a B) -> Self {
        let mut len = 0;
        bytes.each(&mut |part| len += part.len());
        Self { bytes, from: 0, len }
    }

    /// Whether it must go ahead of its record, in [`Self::parts`].
    #[inline(always)]
    pub(crate) fn is_long(&self) -> bool {
        self.len > PART
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = Self> {
        let (bytes, len) = (self.bytes, self.len);
        (0..len).step_by(PART).map(move |from| Self { bytes, from, len: PART.min(len - from) })
    }

    /// Writes exactly `len` bytes, even if the caller changes its own meanwhile, and pads them.
    ///
    /// # Safety
    /// `to` must be aligned to a word, and writable for the padded length.
    #[inline(always)]
    pub(crate) unsafe fn copy_to(&self, mut to: *mut u8) {
        let (mut skipped, mut left) = (self.from, self.len);
        // SAFETY: `left` keeps the copies within the length.
        unsafe {
            if !left.is_multiple_of(WORD) {
                to.add(left - left % WORD).cast::<u32>().write(0);
            }
            self.bytes.each(&mut |mut part: &[u8]| {
                // The usual case keeps a constant length constant.
                if skipped == 0 && part.len() <= left {
                    to.copy_from_nonoverlapping(part.as_ptr(), part.len());
                } else {
                    let skip = skipped.min(part.len());
                    skipped -= skip;
                    part = &part[skip..][..left.min(part.len() - skip)];
                    to.copy_from_nonoverlapping(part.as_ptr(), part.len());
                }
                (to, left) = (to.add(part.len()), left - part.len());
            });
        }
    }
}
