//! The one parser of Chrome JSON. It walks the document, and hands over each entry of `traceEvents`.

mod frames;
mod json;

use std::io::Read;

use self::frames::Frames;
pub use self::frames::Place;
pub use self::json::Json;
use self::json::split_object;
use crate::error::Problem;

/// An entry of `traceEvents`. The fields are named as they are there.
#[derive(Debug, Default)]
#[expect(missing_docs, reason = "the format's own names")]
pub struct Entry<'a> {
    pub ph: Json<'a>,
    pub name: Json<'a>,
    pub cat: Json<'a>,
    pub ts: Json<'a>,
    pub dur: Json<'a>,
    pub tdur: Json<'a>,
    pub pid: Json<'a>,
    pub tid: Json<'a>,
    pub id: Json<'a>,
    pub id2: Json<'a>,
    pub scope: Json<'a>,
    pub bp: Json<'a>,
    pub bind_id: Json<'a>,
    pub flow_in: Json<'a>,
    pub flow_out: Json<'a>,
    pub args: Json<'a>,
    /// What our own export adds, so that it reads back exactly. Viewers ignore it.
    pub nvtx: Json<'a>,
    has_members: bool,
}

impl<'a> Entry<'a> {
    /// Fills it in from the object that `text` begins with, and returns the length of that.
    #[inline]
    fn read(&mut self, text: &'a str) -> Result<usize, &'static str> {
        split_object(text, |key, value| {
            self.has_members = true;
            *match key.spelling() {
                "\"ph\"" => &mut self.ph,
                "\"name\"" => &mut self.name,
                "\"cat\"" => &mut self.cat,
                "\"ts\"" => &mut self.ts,
                "\"dur\"" => &mut self.dur,
                "\"tdur\"" => &mut self.tdur,
                "\"pid\"" => &mut self.pid,
                "\"tid\"" => &mut self.tid,
                "\"id\"" => &mut self.id,
                "\"id2\"" => &mut self.id2,
                "\"scope\"" => &mut self.scope,
                "\"bp\"" => &mut self.bp,
                "\"bind_id\"" => &mut self.bind_id,
                "\"flow_in\"" => &mut self.flow_in,
                "\"flow_out\"" => &mut self.flow_out,
                "\"args\"" => &mut self.args,
                "\"nvtx\"" => &mut self.nvtx,
                _ => return,
            } = value;
        })
    }
}

/// What to do about an entry that is no JSON object, or that its taker turns down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfInvalid {
    /// Count it, and go on.
    Skip,
    /// Fail.
    Refuse,
}

/// What a file holds beside its events.
#[derive(Debug, Default)]
pub struct Document {
    /// Whether it is an array, or has `traceEvents`.
    pub has_events: bool,
    /// Those of the wanted members that it has.
    members: Vec<(String, String)>,
    /// The entries of `samples`.
    pub samples: u64,
    /// The place and fault of the first entry that was skipped, and how many were.
    pub skipped: Option<(String, u64)>,
    /// Where it ends, if that is too early.
    pub cut: Option<Place>,
}

impl Document {
    /// A member of the top level, which must have been wanted.
    #[must_use]
    pub fn member(&self, key: &str) -> Json<'_> {
        let found = self.members.iter().find(|(own, _)| own == key);
        Json(found.map_or("", |(_, value)| value.trim_ascii_end()))
    }
}

/// How an array or object ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Closed,
    /// The input ended between two members.
    Unclosed,
    /// The input ended within a member.
    CutOff,
}

/// Gives `take` each entry, and keeps the top level's members that are `wanted`.
///
/// # Errors
///
/// If `input` fails, is no object or array, is past a limit, or has an entry that is refused.
pub fn parse(
    input: impl Read,
    wanted: &[&str],
    if_invalid: IfInvalid,
    take: impl FnMut(&Entry<'_>) -> Result<(), String>,
) -> Result<Document, Problem> {
    let (frames, document) = (Frames::new(input), Document::default());
    let mut parser = Parser { frames, document, wanted, if_invalid, take };
    let is_whole = match parser.frames.peek()? {
        None => return Err(Problem::invalid("the file is empty")),
        // The format lets a bare array go unclosed, so that a program can append to it.
        Some(b'[') => parser.events()? != Ending::CutOff,
        Some(_) => parser.members(*b"{}", Parser::member)? == Ending::Closed,
    };
    if !is_whole {
        parser.document.cut = Some(parser.frames.place());
    } else if parser.frames.peek()?.is_some() {
        return Err(parser.frames.invalid("more text follows the end of the JSON"));
    }
    Ok(parser.document)
}

struct Parser<'a, R, F> {
    frames: Frames<R>,
    document: Document,
    wanted: &'a [&'a str],
    if_invalid: IfInvalid,
    take: F,
}

impl<R: Read, F: FnMut(&Entry<'_>) -> Result<(), String>> Parser<'_, R, F> {
    /// Calls `member` for each member between `open` and `close`. It returns false at the input's end.
    fn members(
        &mut self,
        [open, close]: [u8; 2],
        member: impl Fn(&mut Self) -> Result<bool, Problem>,
    ) -> Result<Ending, Problem> {
        if !self.frames.take(open)? {
            return Err(self.frames.invalid(format_args!("expected `{}`", char::from(open))));
        }
        loop {
            match self.frames.peek()? {
                None => return Ok(Ending::Unclosed),
                // Writers that append leave commas out, or put one too many.
                Some(b',') => self.frames.advance(1),
                Some(next) if next == close => {
                    self.frames.advance(1);
                    return Ok(Ending::Closed);
                }
                Some(_) if member(self)? => {}
                Some(_) => return Ok(Ending::CutOff),
            }
        }
    }

    fn member(&mut self) -> Result<bool, Problem> {
        let Some(length) = self.frames.measure()? else { return Ok(false) };
        let key = serde_json::from_str::<String>(&self.frames.rest()[..length]);
        let key = key.map_err(|_| self.frames.invalid("expected a key in double quotes"))?;
        self.frames.advance(length);
        match (self.frames.take(b':')?, self.frames.peek()?, key.as_str()) {
            (_, None, _) => Ok(false),
            (false, ..) => Err(self.frames.invalid("expected `:`")),
            (.., "traceEvents") => Ok(self.events()? == Ending::Closed),
            (_, Some(b'['), "samples") => Ok(self.members(*b"[]", Self::sample)? == Ending::Closed),
            (.., other) if !self.wanted.contains(&other) => self.frames.skip(),
            _ => {
                let Some(length) = self.frames.measure()? else { return Ok(false) };
                self.document.members.retain(|(earlier, _)| *earlier != key);
                self.document.members.push((key, self.frames.rest()[..length].to_owned()));
                self.frames.advance(length);
                Ok(true)
            }
        }
    }

    fn sample(&mut self) -> Result<bool, Problem> {
        let length = self.frames.measure()?;
        self.document.samples += u64::from(length.is_some());
        Ok(length.map(|length| self.frames.advance(length)).is_some())
    }

    fn events(&mut self) -> Result<Ending, Problem> {
        self.document.has_events = true;
        self.members(*b"[]", Self::event)
    }

    fn event(&mut self) -> Result<bool, Problem> {
        let mut entry = Entry::default();
        let (length, read) = match entry.read(self.frames.rest()) {
            Ok(length) => (length, Ok(())),
            // It goes on past what has been read, or is malformed.
            Err(_) => {
                let Some(length) = self.frames.measure()? else { return Ok(false) };
                entry = Entry::default();
                (length, entry.read(&self.frames.rest()[..length]).map(drop))
            }
        };
        let outcome = match read {
            // Writers that put a comma after each event end with `{}`.
            Ok(()) if !entry.has_members => Ok(()),
            Ok(()) => (self.take)(&entry),
            Err(cause) => Err(cause.to_owned()),
        };
        outcome.or_else(|cause| self.turn_down(&cause))?;
        self.frames.advance(length);
        Ok(true)
    }

    #[cold]
    fn turn_down(&mut self, cause: &str) -> Result<(), Problem> {
        if self.if_invalid == IfInvalid::Refuse {
            return Err(self.frames.invalid(cause));
        }
        let first = || (self.frames.invalid(cause).to_string(), 0);
        self.document.skipped.get_or_insert_with(first).1 += 1;
        Ok(())
    }
}
