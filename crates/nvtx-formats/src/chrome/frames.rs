//! Cuts a stream of JSON into values, so that no more than one event is held at a time.
//!
//! `serde_json` is several times faster on a slice than on a stream, and cannot bound a value's
//! length or go on after an array that never closes.

use std::io::{BufRead, BufReader, Read};

use crate::error::Problem;
use crate::limits;
use crate::source::BUFFER;

pub(super) struct Frames<R> {
    input: BufReader<R>,
    value: Vec<u8>,
    /// The line that the next byte is in.
    pub line: u64,
}

impl<R: Read> Frames<R> {
    pub(super) fn new(input: R) -> Self {
        Self { input: BufReader::with_capacity(BUFFER, input), value: Vec::new(), line: 1 }
    }

    pub(super) fn invalid(&self, cause: impl std::fmt::Display) -> Problem {
        Problem::invalid(format_args!("line {}: {cause}", self.line))
    }

    /// The next byte that is not white space; `None` at the end.
    pub(super) fn peek(&mut self) -> Result<Option<u8>, Problem> {
        loop {
            let buffer = self.input.fill_buf()?;
            if buffer.is_empty() {
                return Ok(None);
            }
            let (space, rest) = buffer.split_at(buffer.len() - buffer.trim_ascii_start().len());
            self.line += space.iter().filter(|&&byte| byte == b'\n').count() as u64;
            let (skipped, next) = (space.len(), rest.first().copied());
            self.input.consume(skipped);
            if next.is_some() {
                return Ok(next);
            }
        }
    }

    /// Moves past `byte`, if that is next.
    pub(super) fn take(&mut self, byte: u8) -> Result<bool, Problem> {
        let found = self.peek()? == Some(byte);
        self.input.consume(usize::from(found));
        Ok(found)
    }

    /// The text of the next value; `None` if the input ends within it.
    pub(super) fn value(&mut self) -> Result<Option<&[u8]>, Problem> {
        Ok(self.scan(true)?.then_some(&self.value))
    }

    /// Moves past a value of any length; false if the input ends within it.
    pub(super) fn skip(&mut self) -> Result<bool, Problem> {
        self.scan(false)
    }

    fn scan(&mut self, keep: bool) -> Result<bool, Problem> {
        self.peek()?;
        self.value.clear();
        let mut scanner = Scanner::default();
        loop {
            let buffer = self.input.fill_buf()?;
            if buffer.is_empty() {
                return Ok(false);
            }
            let end = scanner.find_end(buffer);
            let length = end.unwrap_or(buffer.len());
            if keep {
                self.value.extend_from_slice(&buffer[..length]);
            }
            self.input.consume(length);
            if scanner.depth > limits::NESTING {
                let limit = limits::NESTING;
                return Err(self.invalid(format_args!("nested deeper than the limit of {limit}")));
            }
            if self.value.len() > limits::RECORD {
                return Err(self.invalid(format_args!("a value is {}", limits::record_too_long())));
            }
            if end.is_some() {
                self.line += scanner.newlines;
                return Ok(true);
            }
        }
    }
}

#[derive(Default)]
struct Scanner {
    depth: usize,
    in_string: bool,
    escaped: bool,
    newlines: u64,
}

impl Scanner {
    /// How many of `bytes` complete the value, or make it too deep.
    fn find_end(&mut self, bytes: &[u8]) -> Option<usize> {
        for (position, &byte) in bytes.iter().enumerate() {
            if self.in_string {
                self.in_string = self.escaped || byte != b'"';
                self.escaped = !self.escaped && byte == b'\\';
                if !self.in_string && self.depth == 0 {
                    return Some(position + 1);
                }
                continue;
            }
            match byte {
                b'"' => self.in_string = true,
                b'{' | b'[' if self.depth == limits::NESTING => {
                    self.depth += 1;
                    return Some(position);
                }
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' | b',' | b'\n' if self.depth == 0 => return Some(position),
                b'}' | b']' if self.depth == 1 => return Some(position + 1),
                b'}' | b']' => self.depth -= 1,
                b'\n' => self.newlines += 1,
                _ => {}
            }
        }
        None
    }
}
