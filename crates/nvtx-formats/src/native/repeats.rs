//! Numbers the pushes, pops and marks that are alike, so that a sink need not compare their texts.

use nvtx_model::{Repeat, ThreadId};

/// The words of a record that decide all of its event but the time and the payload's bits.
type Words = [u32; 4];

/// An inline name, with its [number](Repeats::number_text).
pub(super) type Text = (Box<str>, u64);

/// Each key has one place, and takes that from any other.
#[derive(Debug, Default)]
pub(super) struct Repeats {
    keys: Vec<(u64, u64, u64, u64)>,
    /// Counts the definitions, since each may change what words mean.
    edition: u64,
    /// Counts the inline texts, whose places are used again.
    texts: u64,
}

impl Repeats {
    pub(super) fn note_definition(&mut self) {
        self.edition += 1;
    }

    /// A number for an inline text, which is never 0.
    pub(super) fn number_text(&mut self) -> u64 {
        self.texts += 1;
        self.texts
    }

    /// `text` is the number of its inline name, or 0. The first of the `words` is never 0.
    #[inline(always)]
    pub(super) fn of(
        &mut self,
        words: Words,
        text: u64,
        thread: ThreadId,
        time: u64,
        bits: u64,
    ) -> Repeat {
        if self.keys.is_empty() {
            self.keys.resize(Repeat::NUMBERS, Default::default());
        }
        let [head, name, color, category] = words.map(u64::from);
        let key = (head << 32 | name, color << 32 | category, text, self.edition);
        let mixed = (key.0 ^ key.1.rotate_left(16)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let number = (mixed >> (u64::BITS - Repeat::NUMBERS.ilog2())) as usize;
        let is_new = self.keys[number] != key;
        if is_new {
            self.keys[number] = key;
        }
        Repeat { time, thread, bits, number: number as u16, is_new }
    }
}
