//! Text as UTF-8 without a byte-order mark, however it was saved.

use std::collections::VecDeque;
use std::io::{self, Read};

use super::source::Peeked;

pub(super) fn decode<'a>(mut input: Peeked<'a>) -> io::Result<Peeked<'a>> {
    let (mark, unit): (usize, Option<Unit>) = match input.head() {
        [0xEF, 0xBB, 0xBF, ..] => (3, None),
        [0xFF, 0xFE, ..] => (2, Some(u16::from_le_bytes)),
        [0xFE, 0xFF, ..] => (2, Some(u16::from_be_bytes)),
        // JSON begins with ASCII.
        [1..0x80, 0, 1..0x80, 0, ..] => (0, Some(u16::from_le_bytes)),
        [0, 1..0x80, 0, 1..0x80, ..] => (0, Some(u16::from_be_bytes)),
        _ => return Ok(input),
    };
    input.read_exact(&mut [0; 3][..mark])?;
    match unit {
        Some(unit) => Peeked::new(Utf16 { input, unit, raw: Vec::new(), text: VecDeque::new() }),
        None => Peeked::new(input),
    }
}

type Unit = fn([u8; 2]) -> u16;

struct Utf16<R> {
    input: R,
    unit: Unit,
    /// Read, but not decoded yet.
    raw: Vec<u8>,
    /// Decoded, but not handed out yet.
    text: VecDeque<u8>,
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.text.is_empty() {
            if self.input.by_ref().take(1 << 15).read_to_end(&mut self.raw)? == 0 {
                break;
            }
            let mut units: Vec<u16> =
                self.raw.as_chunks().0.iter().map(|&pair| (self.unit)(pair)).collect();
            // The first half of a surrogate pair waits for the second.
            units.pop_if(|unit| (0xD800..0xDC00).contains(unit));
            self.raw.drain(..units.len() * 2);
            self.text = String::from_utf16_lossy(&units).into_bytes().into();
        }
        self.text.read(buffer)
    }
}
