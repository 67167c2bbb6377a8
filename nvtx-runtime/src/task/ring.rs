//! Keeps the long texts of wrapped closures. Nothing tells when a closure is gone, so the newest
//! text takes the place of the oldest, and memory stays flat. It takes no lock, and so survives `fork`.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use once_cell::race::OnceBox;

use crate::text::stable_hash;

const WORD: usize = size_of::<u32>();
const BLOCK_WORDS: usize = 16 << 10;
/// That makes 4 MiB, which are allocated as they are needed.
const BLOCKS: usize = 64;

static RING: [OnceBox<Box<[AtomicU32]>>; BLOCKS] = [const { OnceBox::new() }; BLOCKS];
static NEXT_WORD: AtomicUsize = AtomicUsize::new(0);

/// Where a text was put, and what tells whether it is still there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Receipt {
    first_word: usize,
    len: u16,
    hash: u32,
}

impl Receipt {
    pub(super) fn to_bits(self) -> u128 {
        (self.first_word as u128) << 48 | u128::from(self.len) << 32 | u128::from(self.hash)
    }

    pub(super) fn from_bits(bits: u128) -> Self {
        Self { first_word: (bits >> 48) as usize, len: (bits >> 32) as u16, hash: bits as u32 }
    }
}

fn word(index: usize) -> &'static AtomicU32 {
    let allocate = || Box::new((0..BLOCK_WORDS).map(|_| AtomicU32::new(0)).collect());
    &RING[index / BLOCK_WORDS % BLOCKS].get_or_init(allocate)[index % BLOCK_WORDS]
}

/// `text` is no longer than a name can be.
pub(super) fn keep(text: &str) -> Receipt {
    let first_word = NEXT_WORD.fetch_add(text.len().div_ceil(WORD), Relaxed);
    for (index, part) in (first_word..).zip(text.as_bytes().chunks(WORD)) {
        let mut bytes = [0; WORD];
        bytes[..part.len()].copy_from_slice(part);
        word(index).store(u32::from_ne_bytes(bytes), Relaxed);
    }
    Receipt { first_word, len: text.len() as u16, hash: stable_hash(text.as_bytes()) }
}

/// The text, unless it has been written over. Whatever handed the closure to this thread has also
/// made the words visible to it.
pub(super) fn recall(Receipt { first_word, len, hash }: Receipt) -> Option<String> {
    let words = (first_word..).flat_map(|index| word(index).load(Relaxed).to_ne_bytes());
    let mut bytes = Vec::with_capacity(len.into());
    bytes.extend(words.take(len.into()));
    let is_recent = NEXT_WORD.load(Relaxed).wrapping_sub(first_word) <= BLOCKS * BLOCK_WORDS;
    String::from_utf8(bytes).ok().filter(|text| is_recent && stable_hash(text.as_bytes()) == hash)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_whole_until_the_ring_comes_round_and_then_is_gone() {
        let (text, filler) = ("語 is three bytes", "x".repeat(16 << 10));
        let receipt = Receipt::from_bits(keep(text).to_bits());
        for _ in 1..BLOCKS * BLOCK_WORDS * WORD / filler.len() {
            keep(&filler);
        }
        assert_eq!(recall(receipt).as_deref(), Some(text));
        let across_the_end = keep(&filler);
        assert_eq!((recall(receipt), recall(across_the_end)), (None, Some(filler)));
    }
}
