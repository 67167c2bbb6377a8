//! Opens, closes and nests spans. It needs only each thread's events to be in order.

use foldhash::HashMap;
use nvtx_protocol::link::{self, Link};

use super::context::{Closer, Context, Meaning, Previous, Scope, ThreadState};
use super::late::Target;
use super::links::{Links, Subject, number_in};
use super::sites::Sites;
use crate::event::{Attributes, LinkMark, ThreadId, reserved};
use crate::tables::{
    Field, Id, OPEN, Shape, SiteId, SpanId, SpanRow, ThreadRow, Timeline, TrackId,
};

/// The half of a start/end range that was seen first. Threads come in any order, so either can be.
#[derive(Clone, Copy, Debug)]
pub(super) enum Half {
    Start(SpanId),
    End(u64),
}

/// The tables while they are filled, with where each thread is.
#[derive(Debug, Default)]
pub(super) struct Threads {
    pub timeline: Timeline,
    pub sites: Sites,
    pub links: Links,
    /// Those of the next event.
    pub fields: Vec<Field>,
    /// The spans whose parent is not simply another span.
    pub orphans: Vec<(SpanId, Scope)>,
    /// Likewise the calls of CUDA, by their places.
    pub launches_in_jobs: Vec<(usize, Scope)>,
    /// Each start/end range that only continues a pushed one, and that one.
    pub continued: Vec<(SpanId, SpanId)>,
    /// The spans that may last longer than their parents.
    pub outlasting: Vec<SpanId>,
    pub states: Vec<ThreadState>,
    tracks: HashMap<ThreadId, TrackId>,
    /// The place of the state that was used last.
    latest: usize,
    pub halves: HashMap<(u32, u64), Half>,
    /// By the numbers that the reader gave to calls.
    pub meanings: Vec<Meaning>,
}

#[inline]
fn bits_of(attributes: &Attributes<&str>) -> u64 {
    attributes.payload.map_or(0, |payload| payload.to_raw().1)
}

impl Threads {
    /// Moves a thread's clock on to `time`, and says where its state is. It never runs backwards.
    #[inline]
    pub(super) fn advance(&mut self, id: ThreadId, time: u64) -> usize {
        if self.states.get(self.latest).is_none_or(|thread| thread.id != id) {
            self.switch_to(id);
        }
        let thread = &mut self.states[self.latest];
        thread.now = time.clamp(thread.now, OPEN - 1);
        self.latest
    }

    fn switch_to(&mut self, id: ThreadId) {
        let track = self.tracks.entry(id).or_insert_with(|| {
            let track = TrackId::push(
                &mut self.timeline.threads,
                ThreadRow { id, name: None, clock: Default::default() },
            );
            self.states.push(ThreadState::new(id, track));
            track
        });
        self.latest = track.get();
    }

    pub(super) fn state(&self, id: ThreadId) -> Option<&ThreadState> {
        Some(&self.states[self.tracks.get(&id)?.get()])
    }

    pub(super) fn state_mut(&mut self, id: ThreadId) -> Option<&mut ThreadState> {
        Some(&mut self.states[self.tracks.get(&id)?.get()])
    }

    /// `bits` are those of its payload.
    #[inline(always)]
    fn add_span(&mut self, thread: usize, site: SiteId, bits: u64, is_mark: bool) -> SpanId {
        let state = &self.states[thread];
        let Context { scope, call, .. } = state.context();
        let row = SpanRow {
            start: state.now,
            end: if is_mark { state.now } else { OPEN },
            innermost: 0,
            word: bits,
            site,
            track: state.track,
            parent: if let Scope::Span(parent) = scope { Some(parent) } else { None },
            call,
        };
        let span = SpanId::push(&mut self.timeline.spans, row);
        if let Scope::Job(_) | Scope::Capture(_) = scope {
            self.orphans.push((span, scope));
        }
        if !self.fields.is_empty() {
            self.give_fields(thread, span);
        }
        span
    }

    fn give_fields(&mut self, thread: usize, span: SpanId) {
        if let Some(key) = number_in(&self.fields, reserved::KEY, &self.timeline.symbols) {
            self.links.late.join(Target::Key(self.states[thread].id.pid, key), span);
        }
        self.sites.amend(&mut self.timeline, span, self.fields.iter().copied());
    }

    /// Opens a range on a thread's stack. Without a `closer`, a pop of its domain closes it.
    #[inline]
    pub(super) fn open(
        &mut self,
        thread: usize,
        attributes: &Attributes<&str>,
        closer: Option<Closer>,
    ) -> SpanId {
        let (site, domain) =
            self.sites.find_or_add(attributes, Shape::PushPop, &mut self.timeline.symbols);
        self.open_at(thread, site, bits_of(attributes), closer.unwrap_or(Closer::Pop(domain)))
    }

    #[inline(always)]
    pub(super) fn open_at(
        &mut self,
        thread: usize,
        site: SiteId,
        bits: u64,
        closer: Closer,
    ) -> SpanId {
        let span = self.add_span(thread, site, bits, false);
        let thread = &mut self.states[thread];
        if let Previous::Entered(run) = thread.previous {
            self.links.runs[run].row.span = Some(span);
        }
        let outer = thread.context();
        thread.previous = Previous::Opened(span, outer);
        thread.credit_innermost(&mut self.timeline.spans);
        let is_in_guard = matches!(thread.frames.top_closer(), Some(Closer::End(_)));
        thread.pushed.open(closer, span);
        thread.frames.open(closer, Context { scope: Scope::Span(span), ..outer });
        if is_in_guard {
            self.note_crossing(span, |_, _| true);
        }
        span
    }

    /// Notes a pushed range that `may_outlast` its parent. Ranges of two domains are free
    /// to cross, and stay nested.
    #[inline]
    pub(super) fn note_crossing(
        &mut self,
        span: SpanId,
        may_outlast: impl Fn(&SpanRow, &SpanRow) -> bool,
    ) {
        let own = &self.timeline.spans[span];
        let parent = own.parent.map(|parent| &self.timeline.spans[parent]);
        if parent.is_some_and(|parent| {
            may_outlast(parent, own) && self.sites.of(parent).domain == self.sites.of(own).domain
        }) {
            self.outlasting.push(span);
        }
    }

    #[inline]
    pub(super) fn pop(&mut self, thread: usize, domain: &str) -> Option<SpanId> {
        let domain = match self.states[thread].pushed.top_closer() {
            Some(Closer::Pop(top)) if self.timeline.symbols.is(top, domain) => top,
            _ => self.timeline.symbols.intern(domain),
        };
        self.close(thread, Closer::Pop(domain))
    }

    #[inline(always)]
    pub(super) fn close(&mut self, thread: usize, closer: Closer) -> Option<SpanId> {
        let state = &mut self.states[thread];
        state.credit_innermost(&mut self.timeline.spans);
        if let Previous::Continued { span, is_guard } = std::mem::take(&mut state.previous) {
            return self.hand_over(thread, closer, span, is_guard);
        }
        state.frames.close(closer);
        let (id, now) = (state.id, state.now);
        let span = state.pushed.close(closer);
        match span {
            Some(span) => {
                self.timeline.spans[span].end = now;
                self.give_late(id, now, Target::Span(span));
            }
            None => self.timeline.faults.unmatched_pops += 1,
        }
        span
    }

    /// Has the range that `closer` closes go on until `sequel` ends.
    #[cold]
    fn hand_over(
        &mut self,
        thread: usize,
        closer: Closer,
        sequel: SpanId,
        is_guard: bool,
    ) -> Option<SpanId> {
        let state = &mut self.states[thread];
        let span = if is_guard {
            state.frames.change_closer(closer, Closer::End(sequel));
            state.pushed.change_closer(closer, Closer::End(sequel))
        } else {
            state.frames.close(closer);
            state.pushed.close(closer)
        };
        self.timeline.faults.unmatched_pops += u64::from(span.is_none());
        let (span, id, now) = (span?, state.id, state.now);
        self.give_late(id, now, Target::Span(span));
        if !is_guard {
            self.sites.change(&mut self.timeline.spans[span], |site| site.shape = Shape::StartEnd);
        }
        self.continued.push((sequel, span));
        self.outlasting.push(span);
        Some(span)
    }

    /// Gives what a thread closes the fields of that event, and of a `closing` mark before it.
    #[inline]
    fn give_late(&mut self, thread: ThreadId, time: u64, target: Target) {
        if !self.fields.is_empty() || !self.links.closing.is_empty() {
            let announced = self.links.closing.remove(&thread).unwrap_or_default();
            self.links.late.add(target, time, &announced);
            self.links.late.add(target, time, &self.fields);
        }
    }

    pub(super) fn start(
        &mut self,
        thread: usize,
        id: u64,
        attributes: &Attributes<&str>,
    ) -> SpanId {
        let (site, _) =
            self.sites.find_or_add(attributes, Shape::StartEnd, &mut self.timeline.symbols);
        let span = self.add_span(thread, site, bits_of(attributes), false);
        let state = &mut self.states[thread];
        state.previous = Previous::Opened(span, state.context());
        let pid = state.id.pid;
        match self.halves.insert((pid, id), Half::Start(span)) {
            Some(Half::End(end)) if end >= state.now => {
                self.halves.remove(&(pid, id));
                self.timeline.spans[span].end = end;
                if self.links.late.has(Target::Started(pid, id)) {
                    self.links.late.join(Target::Started(pid, id), span);
                }
            }
            Some(Half::End(_)) => self.timeline.faults.unmatched_ends += 1,
            Some(Half::Start(_)) | None => {}
        }
        span
    }

    pub(super) fn end(&mut self, thread: ThreadId, time: u64, id: u64) -> Option<SpanId> {
        let (key, time) = ((thread.pid, id), time.min(OPEN - 1));
        let earliest = match self.halves.remove(&key) {
            Some(Half::Start(span)) => {
                let row = &mut self.timeline.spans[span];
                row.end = time.max(row.start);
                if !self.continued.is_empty() {
                    self.release_guard(span);
                }
                self.give_late(thread, time, Target::Span(span));
                return Some(span);
            }
            Some(Half::End(other)) => {
                self.timeline.faults.unmatched_ends += 1;
                time.min(other)
            }
            None => time,
        };
        self.halves.insert(key, Half::End(earliest));
        self.give_late(thread, time, Target::Started(thread.pid, id));
        None
    }

    /// If `sequel`, which has ended, continued a guard, takes that off its thread's stack.
    fn release_guard(&mut self, sequel: SpanId) {
        let SpanRow { track, end, .. } = self.timeline.spans[sequel];
        let state = &mut self.states[track.get()];
        if state.frames.close(Closer::End(sequel)).is_some() {
            state.now = state.now.max(end);
            state.credit_innermost(&mut self.timeline.spans);
            state.pushed.close(Closer::End(sequel));
        }
    }

    /// A mark of the user's, or a link mark. One that a later runtime adds is passed over.
    #[inline]
    pub(super) fn mark(&mut self, thread: usize, attributes: &Attributes<&str>) -> Subject {
        if attributes.domain != link::DOMAIN {
            let (site, _) =
                self.sites.find_or_add(attributes, Shape::Mark, &mut self.timeline.symbols);
            return Subject::Span(self.mark_at(thread, site, bits_of(attributes)));
        }
        LinkMark::of(attributes).map_or(Subject::Here, |mark| self.link(thread, mark))
    }

    #[inline]
    pub(super) fn mark_at(&mut self, thread: usize, site: SiteId, bits: u64) -> SpanId {
        let span = self.add_span(thread, site, bits, true);
        self.states[thread].previous = Previous::Marked(span);
        span
    }

    #[inline]
    pub(super) fn link(&mut self, thread: usize, mark: LinkMark<'_>) -> Subject {
        let subject =
            self.links.follow(mark, &self.fields, &mut self.states[thread], &mut self.timeline);
        if let (Link::Opened, Subject::Span(span)) = (mark.link, subject) {
            self.give_fields(thread, span);
        }
        subject
    }

    /// Counts the ends that found no start, and has every thread begin anew.
    pub(super) fn restart(&mut self) {
        let unmatched = self.halves.drain().filter(|(_, half)| matches!(half, Half::End(_)));
        self.timeline.faults.unmatched_ends += unmatched.count() as u64;
        self.states.iter_mut().for_each(|state| *state = ThreadState::new(state.id, state.track));
    }
}
