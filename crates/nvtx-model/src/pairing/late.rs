//! Values that reach a span after it has opened, maybe from a thread that is read before its own.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::context::JobId;
use crate::event::Value;
use crate::symbols::Symbol;
use crate::tables::{Field, Id, SpanId, look_up};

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

    pub(super) fn members(&self) -> &[(Target, SpanId)] {
        &self.members
    }

    pub(super) fn has(&self, target: Target) -> bool {
        self.shared.contains_key(&target)
    }

    /// The latest values of `target`, with their times.
    pub(super) fn shared(&self, target: Target) -> impl Iterator<Item = (u64, Field)> {
        let latest = self.shared.get(&target).into_iter().flatten();
        latest.map(|(&name, &(time, value))| (time, (name, value)))
    }

    /// Every value with its span and time. `of_jobs` are further members. What a sequel was given
    /// is of the range that it `continued`.
    pub(super) fn values(
        &self,
        of_jobs: impl Iterator<Item = (Target, SpanId)>,
        continued: &[(SpanId, SpanId)],
    ) -> impl Iterator<Item = (SpanId, u64, Field)> {
        let members = self.members.iter().copied().chain(of_jobs);
        let shared = members.take_while(|_| !self.shared.is_empty()).flat_map(|(target, span)| {
            self.shared(target).map(move |(time, field)| (span, time, field))
        });
        let all = self.of_spans.iter().copied().chain(shared);
        all.map(|(span, time, field)| (look_up(continued, span).unwrap_or(span), time, field))
    }

    /// The keys that spans have.
    pub(super) fn keys(&self) -> impl Iterator<Item = Target> {
        self.members.iter().map(|&(key, _)| key).filter(|key| matches!(key, Target::Key(..)))
    }

    /// The keys that have values, and that none but the first `spans` have.
    pub(super) fn keys_opened_before(&self, spans: usize) -> impl Iterator<Item = Target> {
        let later = self.members.iter().filter(|(_, span)| span.get() >= spans);
        let later: HashSet<_> = later.map(|&(key, _)| key).collect();
        self.shared
            .keys()
            .copied()
            .filter(move |key| matches!(key, Target::Key(..)) && !later.contains(key))
    }

    /// What is about the spans and jobs that have new ids, with those.
    pub(super) fn carry(
        &self,
        span: impl Fn(SpanId) -> Option<SpanId>,
        job: impl Fn(JobId) -> Option<JobId>,
        mut field: impl FnMut(Field) -> Field,
    ) -> Self {
        let mut new = Self::default();
        for &(own, time, value) in &self.of_spans {
            new.of_spans.extend(span(own).map(|own| (own, time, field(value))));
        }
        new.members.extend(self.members.iter().filter_map(|&(key, own)| Some((key, span(own)?))));
        let jobs = self.shared.keys().filter_map(|&old| match old {
            Target::Job(own) => Some((old, Target::Job(job(own)?))),
            _ => None,
        });
        for (old, target) in
            Vec::from_iter(jobs.chain(new.members.iter().map(|&(key, _)| (key, key))))
        {
            self.shared(old).for_each(|(time, value)| new.add(target, time, &[field(value)]));
        }
        new
    }
}
