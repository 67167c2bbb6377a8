//! Cuts a stream of JSON into values, so that little more than one event is held at a time.

use std::fmt;
use std::io::Read;

use crate::error::Problem;
use crate::limits;
use crate::source::BUFFER;

/// A line and a column of bytes, both from 1.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    line: usize,
    column: usize,
}

impl Place {
    /// Where `text` ends, if it begins here.
    fn after(self, text: &str) -> Self {
        match memchr::memrchr(b'\n', text.as_bytes()) {
            Some(last) => Self {
                line: self.line + memchr::memchr_iter(b'\n', text.as_bytes()).count(),
                column: text.len() - last,
            },
            None => Self { column: self.column + text.len(), ..self },
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}

pub(super) struct Frames<R> {
    input: R,
    /// Read, but not in `window` yet, since it may end within a character.
    bytes: Vec<u8>,
    window: String,
    window_start: Place,
    /// How much of `window` is dealt with.
    done: usize,
}

impl<R: Read> Frames<R> {
    pub(super) fn new(input: R) -> Self {
        let window_start = Place { line: 1, column: 1 };
        Self { input, bytes: Vec::new(), window: String::new(), window_start, done: 0 }
    }

    /// What has been read and is not dealt with.
    pub(super) fn rest(&self) -> &str {
        &self.window[self.done..]
    }

    pub(super) fn advance(&mut self, length: usize) {
        self.done += length;
    }

    /// Where [`rest`](Self::rest) begins.
    pub(super) fn place(&self) -> Place {
        self.window_start.after(&self.window[..self.done])
    }

    pub(super) fn invalid(&self, cause: impl fmt::Display) -> Problem {
        Problem::invalid(format_args!("{}: {cause}", self.place()))
    }

    /// The next byte that is not white space; `None` at the end.
    #[inline]
    pub(super) fn peek(&mut self) -> Result<Option<u8>, Problem> {
        loop {
            let rest = self.window.as_bytes()[self.done..].trim_ascii_start();
            self.done = self.window.len() - rest.len();
            if let [next, ..] = *rest {
                return Ok(Some(next));
            }
            if !self.read_more()? {
                return Ok(None);
            }
        }
    }

    /// Moves past `byte`, if that is next.
    pub(super) fn take(&mut self, byte: u8) -> Result<bool, Problem> {
        let found = self.peek()? == Some(byte);
        self.done += usize::from(found);
        Ok(found)
    }

    /// Reads on until [`rest`](Self::rest) holds the next value, and returns its length; `None` if
    /// the input ends within it.
    pub(super) fn measure(&mut self) -> Result<Option<usize>, Problem> {
        let (mut scanner, mut scanned) = (Scanner::default(), 0);
        loop {
            let end = scanner.find_end(&self.rest().as_bytes()[scanned..]);
            scanned = end.map_or(self.rest().len(), |end| scanned + end);
            if scanned > limits::RECORD {
                return Err(self.invalid(format_args!("a value is {}", limits::record_too_long())));
            }
            if end.is_some() {
                // A stray bracket is a value too, or nothing would move past it.
                return Ok(Some(scanned.max(1)));
            }
            if !self.read_more()? {
                return Ok(None);
            }
        }
    }

    /// Moves past a value of any length; false if the input ends within it.
    pub(super) fn skip(&mut self) -> Result<bool, Problem> {
        let mut scanner = Scanner::default();
        loop {
            let end = scanner.find_end(self.rest().as_bytes());
            self.done += end.unwrap_or(self.rest().len());
            if end.is_some() || !self.read_more()? {
                return Ok(end.is_some());
            }
        }
    }

    /// False at the end of the input. Bytes that are not UTF-8 become U+FFFD.
    #[cold]
    fn read_more(&mut self) -> Result<bool, Problem> {
        self.window_start = self.place();
        self.window.drain(..std::mem::take(&mut self.done));
        let count = self.input.by_ref().take(BUFFER as u64).read_to_end(&mut self.bytes)?;
        let last_lead = self.bytes.iter().rev().take(3).position(|&byte| byte >= 0xC0);
        let held_back = last_lead.filter(|_| count == BUFFER).map_or(0, |back| back + 1);
        let whole = self.bytes.len() - held_back;
        match str::from_utf8(&self.bytes[..whole]) {
            Ok(text) => self.window += text,
            Err(_) => self.window += &String::from_utf8_lossy(&self.bytes[..whole]),
        }
        self.bytes.drain(..whole);
        Ok(whole > 0)
    }
}

/// Finds the end of a value. Where that is malformed, it ends before the next event.
#[derive(Default)]
struct Scanner {
    /// Those that are open, and how many of them are `[`.
    brackets: Vec<u8>,
    arrays: usize,
    in_string: bool,
    escaped: bool,
    /// The last byte outside strings that was not white space.
    previous: u8,
}

impl Scanner {
    /// How many of `bytes` complete the value.
    fn find_end(&mut self, bytes: &[u8]) -> Option<usize> {
        for (position, &byte) in bytes.iter().enumerate() {
            if self.in_string {
                // No string holds a line break, so one there means that its line was cut short.
                self.in_string = byte != b'\n' && (self.escaped || byte != b'"');
                self.escaped = self.in_string && !self.escaped && byte == b'\\';
                if !self.in_string && self.brackets.is_empty() {
                    return Some(position + 1);
                }
                continue;
            }
            match (byte, self.brackets.as_slice()) {
                (b'}' | b',' | b'\n', []) => return Some(position),
                (b']', _) if self.arrays == 0 => return Some(position),
                (b'{', [.., b'{']) if self.previous != b':' => return Some(position),
                (b'}', b"{") | (b']', b"[") => return Some(position + 1),
                (b'{' | b'[', _) => {
                    self.arrays += usize::from(byte == b'[');
                    self.brackets.push(byte);
                }
                (b'}' | b']', [_, _, ..]) => {
                    self.arrays -= usize::from(self.brackets.pop() == Some(b'['))
                }
                (b'}' | b',' | b':', _) => {}
                _ if byte.is_ascii_whitespace() => continue,
                // What follows a quote that should have been escaped is still in the string.
                _ if byte == b'"' || self.previous == b'"' => {
                    (self.in_string, self.previous) = (true, b'"');
                    continue;
                }
                _ => {}
            }
            self.previous = byte;
        }
        None
    }
}
