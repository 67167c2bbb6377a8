//! Why a payload could not be decoded, and the count of those that were not.

use std::collections::BTreeMap;

use nvtx_model::{Printable, counted};

/// What is wrong with a schema or with a payload's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Problem {
    #[error("it was never registered")]
    Unregistered,
    #[error("it is of the unknown kind {0}")]
    UnknownKind(u64),
    #[error("an entry has the unknown type {0}")]
    UnknownType(u64),
    #[error("an entry has the type {0}, which was never registered or cannot be decoded")]
    MissingType(u64),
    #[error("an enum's values take {0} bytes")]
    EnumSize(u64),
    #[error("entry {0} is an array of a kind that NVTX does not define")]
    BadArray(usize),
    #[error("entry {0} takes its length or union member from what is no integer")]
    BadIndex(usize),
    #[error("a union lacks its selector")]
    NoSelector,
    #[error("it is nested too deeply, or is too large")]
    TooLarge,
    #[error("the payload is shorter than its schema says")]
    Short,
    #[error("a pointer leads outside the event's payloads")]
    Dangling,
    #[error("a union's selector names none of its members")]
    BadSelector,
    #[error("a string's handle was never registered")]
    UnknownString,
    #[error("a counter's value is no number")]
    NotANumber,
    #[error("a time is missing")]
    NoTime,
    #[error("its times are on the clock {0}, which cannot be converted")]
    UnknownClock(u64),
    #[error("one end of a deferred range has no other")]
    Unpaired,
}

/// The payloads that were not decoded in full: for each schema, their count and the first problem.
#[derive(Clone, Debug, Default)]
pub(super) struct Undecoded(BTreeMap<String, (u64, Problem)>);

impl Undecoded {
    /// `schema` is as "the schema `name`".
    pub(super) fn add(&mut self, schema: String, problem: Problem) {
        self.0.entry(schema).or_insert((0, problem)).0 += 1;
    }

    pub(super) fn append(&mut self, other: Self) {
        for (schema, (count, problem)) in other.0 {
            self.0.entry(schema).or_insert((0, problem)).0 += count;
        }
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        const NAMED: usize = 10;
        let named = self.0.iter().take(NAMED).map(|(schema, &(count, problem))| {
            let payloads = counted(count, "payload");
            format!("could not decode all of {payloads} of {}: {problem}", Printable(schema))
        });
        let others =
            self.0.values().skip(NAMED).map(|&(count, _)| count).reduce(u64::saturating_add);
        let others = others.map(|count| {
            format!("could not decode all of {} of other schemas", counted(count, "payload"))
        });
        named.chain(others).collect()
    }
}
