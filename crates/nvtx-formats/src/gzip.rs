//! Decompression that stops at a bomb, and keeps what comes before a cut.

use std::io::{self, ErrorKind, Read};

use flate2::read::MultiGzDecoder;

use super::error::Problem;
use super::limits;
use super::reading::Reading;

/// Traces shrink 10 to 50 times. Mere repetition shrinks 300 to 1,000 times.
const MAX_RATIO: u64 = 200;
/// Up to this many bytes, any ratio is harmless.
const HARMLESS: u64 = 64 << 20;

pub(super) struct Gunzip<'a, R> {
    /// `Take` counts the compressed bytes, downward.
    decoder: MultiGzDecoder<io::Take<R>>,
    unpacked: u64,
    cut_off: bool,
    reading: &'a Reading<'a>,
}

impl<'a, R: Read> Gunzip<'a, R> {
    pub(super) fn new(input: R, reading: &'a Reading<'a>) -> Self {
        let decoder = MultiGzDecoder::new(input.take(u64::MAX));
        Self { decoder, unpacked: 0, cut_off: false, reading }
    }
}

impl<R: Read> Read for Gunzip<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.cut_off {
            return Ok(0);
        }
        let count = match self.decoder.read(buffer) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                if self.unpacked == 0 {
                    return Err(Problem::invalid("the gzip stream is cut off at its start").into());
                }
                self.reading.warn_of_cut("the gzip stream is cut off");
                self.cut_off = true;
                0
            }
            Err(error) if error.kind() == ErrorKind::InvalidInput => {
                return Err(Problem::invalid(format_args!("damaged gzip data: {error}")).into());
            }
            result => result?,
        };
        self.unpacked += count as u64;
        limits::check_size(self.unpacked)?;
        let packed = u64::MAX - self.decoder.get_ref().limit();
        if self.unpacked > HARMLESS.max(packed * MAX_RATIO) {
            return Err(Problem::invalid(format_args!(
                "expands more than the limit of {MAX_RATIO} times; if you trust it, gunzip it first"
            ))
            .into());
        }
        Ok(count)
    }
}
