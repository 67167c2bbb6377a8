//! Values that reach a span after it has opened, maybe from a thread that is read before its own.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::context::JobId;
use crate::event::Value;
use crate::symbols::Symbol;
use crate::tables::{Field, SpanId};

/// Whose values they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Span(SpanId),
    /// The ranges of a process that opened with this key.
    Key(u32, u64),
    /// The ranges of a job, or an async range and its polls.
    Job(JobId),
    /// The start/end range of a process that had this id, and ended before its start was read.
    Started(u32, u64),
}

/// Each field's latest value, with its time.
type Latest = IndexMap<Symbol, (u64, Option<Value<Symbol>>), RandomState>;

#[derive(Debug, Default)]
pub(super) struct Late {
    of_spans: Vec<(SpanId, u64, Field)>,
    /// Only the latest values are kept, since many spans may share them.
    shared: HashMap<Target, Latest>,
    members: Vec<(Target, SpanId)>,
}

impl Late {
    pub(super) fn add(&mut self, target: Target, time: u64, fields: &[Field]) {
        for &(name, value) in fields {
            if let Target::Span(span) = target {
                self.of_spans.push((span, time, (name, value)));
                continue;
            }
            let latest =
                self.shared.entry(target).or_default().entry(name).or_insert((time, value));
            if latest.0 <= time {
                *latest = (time, value);
            }
        }
    }

    /// Says that `span` is one of the ranges of `target`.
    pub(super) fn join(&mut self, target: Target, span: SpanId) {
        self.members.push((target, span));
    }

    pub(super) fn has(&self, target: Target) -> bool {
        self.shared.contains_key(&target)
    }

    /// Every value with its span, by span and then by time. `redirect` says which span takes another's.
    pub(super) fn finish(self, redirect: impl Fn(SpanId) -> SpanId) -> Vec<(SpanId, u64, Field)> {
        let mut all = self.of_spans;
        for (target, span) in self.members {
            let latest = self.shared.get(&target).into_iter().flatten();
            all.extend(latest.map(|(&name, &(time, value))| (span, time, (name, value))));
        }
        all.iter_mut().for_each(|(span, ..)| *span = redirect(*span));
        all.sort_by_key(|&(span, time, _)| (span, time));
        all
    }
}
