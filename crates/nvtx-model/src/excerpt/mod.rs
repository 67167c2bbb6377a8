//! The events that make up some of a trace's ranges and marks, with the link marks that go with them.

mod gpu;

use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};
use nvtx_protocol::link::{self, Link};

use crate::event::{Event, EventKind, LinkMark, ThreadId, reserved};
use crate::intervals::Spans;
use crate::query::Range;
use crate::sink::Sink;
use crate::trace::{Trace, TraceBuilder};

/// A process, a copy of the runtime in it, and an id.
type JobKey = (u32, u32, u64);

/// What decides whether an event is kept.
#[derive(Clone, Copy)]
enum Verdict {
    Is(bool),
    /// The same as this event.
    With(usize),
    /// Whether a run or the range of this job is kept, or else, if it has none, the `bool`.
    OfJob(JobKey, bool),
    /// Whether a range with this key is kept.
    OfKey(u32, u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Closer<'a> {
    Pop(&'a str),
    Exit(JobKey),
}

#[derive(Default)]
struct Thread<'a> {
    stack: Vec<(Closer<'a>, usize)>,
    /// The last range that was opened or mark that was made.
    opened: Option<usize>,
    /// The `enter` whose range comes next.
    entered: Option<usize>,
    /// The events that go with the next one: its fields, and `closing` marks with theirs.
    fields: Vec<usize>,
    closing: Vec<usize>,
    /// The numbers in the next event's fields `nvtx.key` and `nvtx.id`.
    key: Option<u64>,
    id: Option<u64>,
}

#[derive(Default)]
struct Judge<'a> {
    /// Where a chosen range or mark begins, and the names of others that begin there.
    chosen: HashSet<(ThreadId, u64)>,
    others: HashSet<(ThreadId, u64, &'a str)>,
    verdicts: Vec<Verdict>,
    started: HashMap<(u32, u64), usize>,
    /// The events that stand for a job, or that have a key.
    of_jobs: Vec<(JobKey, usize)>,
    of_keys: Vec<((u32, u64), usize)>,
}

impl Trace {
    /// The ranges and marks that are at least partly in `window` and that `is_chosen`, whole and at their
    /// times, with their calls and tasks, and the GPU's work of that time. `has_sample` is given a counter's domain and name.
    #[must_use]
    pub fn excerpt(
        &self,
        window: RangeInclusive<u64>,
        is_chosen: impl Fn(Range<'_>) -> bool,
        has_sample: impl Fn(&str, &str) -> bool,
    ) -> Self {
        let all = || self.ranges().chain(self.marks().map(|mark| mark.as_range()));
        let place = |range: Range<'_>| (range.thread().id(), range.start().as_nanos() as u64);
        let is_kept = |range: &Range<'_>| {
            let end = range.end().map_or(u64::MAX, |end| end.as_nanos() as u64);
            place(*range).1 <= *window.end() && end >= *window.start() && is_chosen(*range)
        };
        let chosen: HashSet<_> = all().filter(is_kept).map(place).collect();
        let mut others: HashSet<_> = HashSet::default();
        let tied = || all().filter(|&range| chosen.contains(&place(range)));
        let named = |range| (place(range).0, place(range).1, Range::name(range));
        others.extend(tied().filter(|range| !is_kept(range)).map(named));
        tied().filter(is_kept).for_each(|range| _ = others.remove(&named(range)));

        let (mut judge, mut threads) =
            (Judge { chosen, others, ..Judge::default() }, HashMap::default());
        for event in self.events.iter() {
            let is_within = window.contains(&event.time);
            let is_wanted = match event.kind {
                EventKind::Sample { domain, name, .. } => is_within && has_sample(domain, name),
                _ => is_within,
            };
            judge.take(&event, is_wanted, threads.entry(event.thread).or_default());
        }
        let mut builder = TraceBuilder::default();
        let kept = self.events.iter().zip(judge.finish()).filter(|&(_, is_kept)| is_kept);
        kept.for_each(|(event, _)| builder.add(event));
        // This gives the part the threads and processes that only CUDA knows of.
        let (work, mut spans) = (gpu::within(self, &window), Spans::default());
        spans.set_gpu(gpu::unbound(&work));
        _ = builder.spans(spans);
        let mut excerpt = builder.finish();
        if !work.is_empty() {
            gpu::bind(work, self, &mut excerpt.timeline);
        }
        excerpt.timeline.warnings.clone_from(&self.timeline.warnings);
        excerpt
    }
}

impl<'a> Judge<'a> {
    fn is_chosen(&self, thread: ThreadId, time: u64, name: &str) -> Verdict {
        Verdict::Is(
            self.chosen.contains(&(thread, time)) && !self.others.contains(&(thread, time, name)),
        )
    }

    fn take(&mut self, event: &Event<&'a str>, is_wanted: bool, thread: &mut Thread<'a>) {
        let (index, pid) = (self.verdicts.len(), event.thread.pid);
        self.verdicts.push(Verdict::Is(false));
        let link = if let EventKind::Mark(mark) = &event.kind { LinkMark::of(mark) } else { None };
        self.verdicts[index] = match (event.kind, link) {
            (EventKind::Field { name, value }, _) => {
                let number = value.and_then(|value| value.as_u64());
                thread.key = number.filter(|_| name == reserved::KEY).or(thread.key);
                thread.id = number.filter(|_| name == reserved::ID).or(thread.id);
                return thread.fields.push(index);
            }
            (_, Some(link)) => self.link(link, pid, is_wanted, thread),
            (
                EventKind::Push(range)
                | EventKind::Mark(range)
                | EventKind::Start { attributes: range, .. },
                _,
            ) => {
                let verdict = self.is_chosen(event.thread, event.time, range.name);
                self.open(event, verdict, thread);
                verdict
            }
            (EventKind::Pop { domain }, _) => self.close(Closer::Pop(domain), is_wanted, thread),
            (EventKind::End { id }, _) => {
                self.started.remove(&(pid, id)).map_or(Verdict::Is(is_wanted), Verdict::With)
            }
            (EventKind::Deferred { attributes, tid, start, .. }, _) => {
                self.is_chosen(ThreadId { pid, tid }, start, attributes.name)
            }
            (EventKind::Sample { .. } | EventKind::CpuClock { .. }, _) => Verdict::Is(is_wanted),
            (EventKind::CreateResource { .. } | EventKind::DestroyResource { .. }, _) => {
                Verdict::Is(is_wanted)
            }
            _ => Verdict::Is(true),
        };
        let is_closing = matches!(event.kind, EventKind::Pop { .. } | EventKind::End { .. });
        let closing = if is_closing { std::mem::take(&mut thread.closing) } else { Vec::new() };
        for dependent in thread.fields.drain(..).chain(closing) {
            self.verdicts[dependent] = Verdict::With(index);
        }
        (thread.key, thread.id) = (None, None);
    }

    fn open(&mut self, event: &Event<&'a str>, verdict: Verdict, thread: &mut Thread<'a>) {
        let (index, pid) = (self.verdicts.len() - 1, event.thread.pid);
        thread.opened = Some(index);
        self.of_keys.extend(thread.key.map(|key| ((pid, key), index)));
        // Without its range, an `enter` would give the job the next one.
        if let Some(enter) = thread.entered.take() {
            self.verdicts[enter] = Verdict::With(index);
        }
        // One that has none is kept for what is in it.
        if let (Verdict::Is(true), Some(&(Closer::Exit(_), enter))) = (verdict, thread.stack.last())
        {
            self.verdicts[enter] = Verdict::Is(true);
        }
        match event.kind {
            EventKind::Push(range) => thread.stack.push((Closer::Pop(range.domain), index)),
            EventKind::Start { id, .. } => _ = self.started.insert((pid, id), index),
            _ => {}
        }
    }

    fn close(&mut self, closer: Closer<'a>, is_wanted: bool, thread: &mut Thread<'a>) -> Verdict {
        let place = thread.stack.iter().rposition(|&(open, _)| open == closer);
        place.map_or(Verdict::Is(is_wanted), |place| Verdict::With(thread.stack.remove(place).1))
    }

    fn link(
        &mut self,
        mark: LinkMark<'_>,
        pid: u32,
        is_wanted: bool,
        thread: &mut Thread<'a>,
    ) -> Verdict {
        let (index, job) = (self.verdicts.len() - 1, (pid, mark.copy, mark.value));
        let with_opened = thread.opened.map_or(Verdict::Is(false), Verdict::With);
        match mark.link {
            Link::Call => with_opened,
            Link::Async => {
                self.of_jobs.push((job, index));
                with_opened
            }
            Link::Opened => {
                self.of_keys.extend(thread.key.map(|key| ((pid, key), index)));
                with_opened
            }
            Link::Continue => {
                let pushed =
                    thread.stack.iter().rfind(|(closer, _)| matches!(closer, Closer::Pop(_)));
                if let Some((started, &(_, pushed))) = thread.opened.zip(pushed) {
                    self.verdicts[started] = Verdict::With(pushed);
                }
                with_opened
            }
            Link::Enter => {
                thread.stack.push((Closer::Exit(job), index));
                thread.entered = link::Id(mark.value).has_range().then_some(index);
                self.of_jobs.push((job, index));
                Verdict::Is(false)
            }
            Link::Exit => self.close(Closer::Exit(job), false, thread),
            Link::Submit | Link::Name | Link::Done => Verdict::OfJob(job, is_wanted),
            Link::Record => match (thread.id, thread.key) {
                (Some(id), _) => Verdict::OfJob((pid, mark.copy, id), is_wanted),
                (None, key) => Verdict::OfKey(pid, key.unwrap_or(0)),
            },
            Link::Closing => {
                thread.closing.push(index);
                Verdict::Is(false)
            }
            Link::Branch => Verdict::Is(is_wanted),
            Link::Begin | Link::End | Link::Lost | Link::Replay | Link::Adopt => Verdict::Is(true),
        }
    }

    fn finish(self) -> Vec<bool> {
        let resolve = |mut index: usize| loop {
            match self.verdicts[index] {
                Verdict::With(other) => index = other,
                verdict => return verdict,
            }
        };
        let is_kept = |index| matches!(resolve(index), Verdict::Is(true));
        let mut jobs: HashMap<JobKey, bool> = HashMap::default();
        self.of_jobs
            .iter()
            .for_each(|&(job, index)| *jobs.entry(job).or_default() |= is_kept(index));
        let keys: HashSet<_> = self
            .of_keys
            .iter()
            .filter(|&&(_, index)| is_kept(index))
            .map(|&(key, _)| key)
            .collect();
        let decide = |index| match resolve(index) {
            Verdict::OfJob(job, otherwise) => jobs.get(&job).copied().unwrap_or(otherwise),
            Verdict::OfKey(pid, key) => keys.contains(&(pid, key)),
            _ => is_kept(index),
        };
        (0..self.verdicts.len()).map(decide).collect()
    }
}
