//! The fields, outcome and site of a range or mark.

use std::fmt;

use super::views::{Mark, Range};
use crate::event::{Value, reserved};
use crate::tables::Schema;

/// How a range went, if not well. It prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// Its function, annotated with `err`, returned an `Err`. The field `error` has the text.
    Error,
    /// A panic unwound through it.
    Panic,
    /// Its future was dropped before it completed.
    Cancelled,
}

impl Outcome {
    const fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Panic => "panic",
            Self::Cancelled => "cancelled",
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

macro_rules! fields {
    ($view:ident) => {
        impl<'a> $view<'a> {
            fn schema(self) -> Option<&'a Schema> {
                self.site.schema.map(|schema| &self.timeline.schemas[schema])
            }

            /// Its fields with their latest values, in the order in which they were first given.
            pub fn fields(self) -> impl Iterator<Item = (&'a str, Value<&'a str>)> + Clone {
                self.all_fields().filter(|&(name, _)| name != reserved::CPU)
            }

            pub(super) fn all_fields(
                self,
            ) -> impl Iterator<Item = (&'a str, Value<&'a str>)> + Clone {
                let (timeline, first) = (self.timeline, self.row.word as usize);
                let schema = self.schema().filter(|_| self.site.has_fields).into_iter();
                let fields =
                    schema.flat_map(move |schema| schema.decode(&timeline.values[first + 1..]));
                let text = move |&symbol: &_| timeline.symbols.text(symbol);
                fields.map(move |(name, value)| (text(&name), value.map(text)))
            }

            /// The value of the field with this name; `None` if it was given none.
            #[must_use]
            pub fn field(self, name: &str) -> Option<Value<&'a str>> {
                self.fields().find(|&(own, _)| own == name).map(|(_, value)| value)
            }

            /// What its name was made from, such as `index {path}`; `None` for a name that is fixed.
            #[must_use]
            pub fn template(self) -> Option<&'a str> {
                let template = self.schema()?.template;
                self.timeline.symbols.given(template).filter(|_| template != self.site.name)
            }

            /// The source file of its annotation.
            #[must_use]
            pub fn file(self) -> Option<&'a str> {
                self.timeline.symbols.given(self.site.file)
            }

            /// The line of its annotation.
            #[must_use]
            pub fn line(self) -> Option<u32> {
                Some(self.site.line).filter(|&line| line != 0)
            }
        }
    };
}

fields!(Range);
fields!(Mark);

impl Range<'_> {
    /// What its field `outcome` says; `None` if all went well.
    #[must_use]
    #[inline]
    pub fn outcome(self) -> Option<Outcome> {
        let word = self.site.has_fields.then(|| self.field(reserved::OUTCOME))??.as_str()?;
        [Outcome::Error, Outcome::Panic, Outcome::Cancelled]
            .into_iter()
            .find(|outcome| outcome.word() == word)
    }
}
