//! Fields that are known only once a range is open: recorded values, and outcomes.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_protocol::link::{Id, Link};
use once_cell::race::OnceRef;

use super::shape::{Kind, Shape, Title};
use super::value::Value;
use super::values::Values;
use crate::links::Links;
use crate::token::{self, Token, TwoWords};

/// What a range opens with, so that late values find it from any thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    pub(crate) fn next() -> Option<Self> {
        static SERIALS: AtomicU32 = AtomicU32::new(0);
        let copy = Links::get()?.copy;
        Some(Self(u64::from(copy) << 32 | u64::from(SERIALS.fetch_add(1, Relaxed))))
    }

    /// The key, for the `nvtx_record!`s written in its annotation.
    #[inline]
    pub fn token(key: Option<Self>) -> &'static Token<Self> {
        Token::new(key)
    }

    pub(crate) fn as_link(self) -> (Kind, u64) {
        (Kind::Key, self.0)
    }
}

impl TwoWords for Key {
    #[inline]
    fn into_words(self) -> (NonZeroUsize, usize) {
        (token::small_word(0), self.0 as usize)
    }

    #[inline]
    unsafe fn from_words(_: NonZeroUsize, key: usize) -> Self {
        Self(key as u64)
    }
}

/// The range that late fields are for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject {
    /// The one that this thread has just opened.
    Opened(Option<Key>),
    Keyed(Key),
    /// All those of a job or an async range.
    Linked(Id),
    /// The one that this thread closes next.
    Closing,
}

impl Subject {
    /// Sends `values`, with their payload unless the range has just opened with that.
    pub(crate) fn give(self, values: &mut Values) {
        let Some(links) = Links::get() else { return };
        let (mark, payload, link) = match self {
            Self::Opened(key) => (Link::Opened, None, key.map(Key::as_link)),
            Self::Keyed(key) => (Link::Record, values.payload, Some(key.as_link())),
            Self::Linked(id) => (Link::Record, values.payload, Some((Kind::Id, id.0))),
            Self::Closing => (Link::Closing, values.payload, None),
        };
        let mut room = Values::ROOM;
        let fields = values.encode(links.domain, payload, link, &mut room);
        if !fields.is_empty() {
            links.mark_fields(mark, fields);
        }
    }
}

/// How a range ended, if not well.
#[derive(Clone, Copy)]
pub(crate) enum Outcome<'a> {
    Error(&'a dyn Display),
    Panic,
    Cancelled,
}

impl Outcome<'_> {
    /// The fields that say so. This runs the error's `Display`.
    #[cold]
    pub(crate) fn values(self) -> Option<Values> {
        static FIELDS: Record = Record::new(&["outcome", "error"]);
        let mut values = Values::new(FIELDS.shape()?);
        let (outcome, error) = match self {
            Self::Error(error) => ("error", Value::Display(error)),
            Self::Panic => ("panic", Value::None),
            Self::Cancelled => ("cancelled", Value::None),
        };
        values.set(0, Value::Text(outcome));
        values.set(1, error);
        Some(values)
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn report(self, subject: Subject) {
        if let Some(mut values) = self.values() {
            subject.give(&mut values);
        }
    }
}

/// What `err` can look into.
#[diagnostic::on_unimplemented(
    message = "`err` cannot report `{Self}`",
    label = "expected a `Result` whose error has `Display`",
    note = "leave out `err`, and give what went wrong with `nvtx_record!(error = ?…)`"
)]
pub trait Fallible {
    /// The error, if it is one.
    fn error(&self) -> Option<&dyn Display>;
}

#[diagnostic::do_not_recommend]
impl<T, E: Display> Fallible for Result<T, E> {
    #[inline]
    fn error(&self) -> Option<&dyn Display> {
        self.as_ref().err().map(|error| error as _)
    }
}

/// The static behind each `nvtx_record!`.
#[derive(Debug)]
pub struct Record {
    names: &'static [&'static str],
    shape: OnceRef<'static, Shape>,
}

impl Record {
    /// One that has not run yet.
    pub const fn new(names: &'static [&'static str]) -> Self {
        Self { names, shape: OnceRef::new() }
    }

    fn shape(&self) -> Option<&'static Shape> {
        let create = || Shape::of(Title::None, self.names.iter().copied()).ok_or(());
        self.shape.get_or_try_init(create).ok()
    }

    /// Gives the annotation what `fill` sets, if its range is shown.
    #[inline]
    pub fn give(&self, annotation: impl Recordable, fill: impl Fn(&mut Values)) {
        #[cold]
        #[inline(never)]
        fn shown(record: &Record, key: Key, fill: impl Fn(&mut Values)) {
            if let Some(shape) = record.shape() {
                let mut values = Values::new(shape);
                fill(&mut values);
                Subject::Keyed(key).give(&mut values);
            }
        }

        if let Some(key) = annotation.key() {
            shown(self, key, fill);
        }
    }
}

/// An annotation that takes late values.
#[diagnostic::on_unimplemented(
    message = "the innermost annotation around this `nvtx_record!` has no fields",
    label = "this would go to the `nvtx_scope!` before it",
    note = "declare the field there, as `fields(name = _)`, or record it before the scope"
)]
pub trait Recordable {
    /// The key of its range, if that is shown.
    fn key(self) -> Option<Key>;
}

#[diagnostic::do_not_recommend]
impl Recordable for &Token<Key> {
    #[inline]
    fn key(self) -> Option<Key> {
        self.get()
    }
}

/// An annotation that takes none.
#[derive(Clone, Copy, Debug)]
pub struct NoFields;

impl NoFields {
    /// As a token does.
    pub fn token(self) -> Self {
        self
    }
}
