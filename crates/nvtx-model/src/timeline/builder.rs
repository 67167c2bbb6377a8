//! Pairs and nests events as they come. It needs only each thread's events to be in order.

use foldhash::HashMap;
use nvtx_protocol::link;

use super::Timeline;
use super::context::{Closer, Context, Scope};
use super::links::Links;
use super::rows::{Index, OPEN, Row, Shape, Site};
use super::sites::Sites;
use crate::event::{Attributes, Event, EventKind, LinkMark, Sink, ThreadId};
use crate::stack::Stack;
use crate::symbols::Symbol;

/// An entry of a thread's stack: a pushed range, or a run with its row in the table of runs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub context: Context,
    pub run: Option<Index>,
}

/// The event before this one on the thread, where a link depends on it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Previous {
    #[default]
    Other,
    /// A range opened, in this context. A `call` or `async` mark is about it.
    Opened(Index, Context),
    /// An `enter` that announced a range for this run.
    Entered(Index),
}

#[derive(Debug)]
pub(super) struct ThreadState {
    pub id: ThreadId,
    pub index: Index,
    pub frames: Stack<Closer, Frame>,
    pub previous: Previous,
    pushed: Stack<Closer, Index>,
    last_push_or_pop: u64,
    now: u64,
}

impl ThreadState {
    pub(super) fn context(&self) -> Context {
        self.frames.top().map_or_else(Context::default, |frame| frame.context)
    }

    fn credit_innermost(&mut self, rows: &mut [Row]) {
        if let Some(row) = self.pushed.top() {
            rows[row].innermost += self.now - self.last_push_or_pop;
        }
        self.last_push_or_pop = self.now;
    }
}

/// The half of a start/end range that was seen first. Threads come in any order, so either can be.
#[derive(Clone, Copy, Debug)]
enum Half {
    Start(Index),
    End(u64),
}

/// Turns events into a [`Timeline`].
#[derive(Debug, Default)]
pub struct TimelineBuilder {
    timeline: Timeline,
    sites: Sites,
    threads: Vec<ThreadState>,
    thread_indices: HashMap<ThreadId, Index>,
    latest_thread: Option<Index>,
    thread_names: HashMap<ThreadId, Symbol>,
    halves: HashMap<(u32, u64), Half>,
    links: Links,
}

impl Sink for TimelineBuilder {
    #[inline]
    fn event(&mut self, event: Event<&str>) {
        let Event { time, thread: id, .. } = event;
        match event.kind {
            _ if self.timeline.rows.len().max(self.links.len()) >= Index::LIMIT => self.lose(1),
            EventKind::Push(ref attributes) => self.push(id, time, attributes),
            EventKind::Pop { domain } => self.pop(id, time, domain),
            EventKind::Start { id: range, ref attributes } => {
                self.start(id, time, range, attributes)
            }
            EventKind::End { id: range } => self.end(id.pid, time.min(OPEN - 1), range),
            EventKind::Mark(ref attributes) => {
                let thread = self.advance(id, time);
                // A link that a later runtime adds is passed over.
                if let Some(mark) = LinkMark::of(&event) {
                    let thread = &mut self.threads[thread];
                    self.links.follow(mark, thread.now, thread, &mut self.timeline.rows);
                } else if attributes.domain != link::DOMAIN {
                    let (row, _) = self.add_row(thread, attributes, Shape::Mark);
                    self.timeline.rows[row].end = self.threads[thread].now;
                    self.threads[thread].previous = Previous::Other;
                }
            }
            EventKind::NameThread { tid, name } => {
                let name = self.timeline.symbols.intern(name);
                self.thread_names.insert(ThreadId { tid, ..id }, name);
            }
            EventKind::NameCategory { domain, category, name } => {
                let [domain, name] = [domain, name].map(|text| self.timeline.symbols.intern(text));
                for pid in [Some(id.pid), None] {
                    self.timeline.category_names.insert((pid, domain, category), name);
                }
            }
            EventKind::Lost { count } => self.lose(count),
            EventKind::CreateDomain { .. }
            | EventKind::DestroyDomain { .. }
            | EventKind::CreateResource { .. }
            | EventKind::DestroyResource { .. } => {}
        }
    }
}

impl TimelineBuilder {
    #[doc(hidden)]
    pub fn finish(self) -> Timeline {
        let Self { mut timeline, sites, threads, thread_names, halves, links, .. } = self;
        timeline.sites = sites.finish();
        timeline.threads = threads
            .into_iter()
            .map(|ThreadState { id, .. }| super::ThreadRow {
                id,
                name: thread_names.get(&id).copied(),
            })
            .collect();
        let unmatched = halves.into_values().filter(|half| matches!(half, Half::End(_)));
        timeline.faults.unmatched_ends += unmatched.count() as u64;
        super::finish::finish(timeline, links)
    }

    fn lose(&mut self, count: u64) {
        self.timeline.faults.lost = self.timeline.faults.lost.saturating_add(count);
    }

    /// Moves a thread's clock on to `time`. It never runs backwards.
    #[inline]
    fn advance(&mut self, id: ThreadId, time: u64) -> Index {
        let index = match self.latest_thread {
            Some(index) if self.threads[index].id == id => index,
            _ => self.switch_to(id),
        };
        let thread = &mut self.threads[index];
        thread.now = time.clamp(thread.now, OPEN - 1);
        index
    }

    fn switch_to(&mut self, id: ThreadId) -> Index {
        let index = *self.thread_indices.entry(id).or_insert_with(|| {
            let state = ThreadState {
                id,
                index: Index::new(self.threads.len()),
                frames: Stack::default(),
                previous: Previous::Other,
                pushed: Stack::default(),
                last_push_or_pop: 0,
                now: 0,
            };
            Index::push(&mut self.threads, state)
        });
        *self.latest_thread.insert(index)
    }

    /// Returns the new row, and its domain.
    #[inline(always)]
    fn add_row(
        &mut self,
        thread: Index,
        attributes: &Attributes<&str>,
        shape: Shape,
    ) -> (Index, Symbol) {
        let (site, Site { domain, .. }) =
            self.sites.find_or_add(attributes, shape, &mut self.timeline.symbols);
        let state = &self.threads[thread];
        let context = state.context();
        let row = Row {
            start: state.now,
            end: OPEN,
            innermost: 0,
            payload_bits: attributes.payload.map_or(0, |payload| payload.to_raw().1),
            site,
            thread,
            parent: self.links.parent_of(Index::new(self.timeline.rows.len()), context.scope),
            call: context.call,
        };
        (Index::push(&mut self.timeline.rows, row), domain)
    }

    fn push(&mut self, id: ThreadId, time: u64, attributes: &Attributes<&str>) {
        let thread = self.advance(id, time);
        let (row, domain) = self.add_row(thread, attributes, Shape::PushPop);
        let closer = Closer::Pop(domain);
        let thread = &mut self.threads[thread];
        if let Previous::Entered(run) = thread.previous {
            self.links.runs[run].row = Some(row);
        }
        let outer = thread.context();
        thread.previous = Previous::Opened(row, outer);
        thread.credit_innermost(&mut self.timeline.rows);
        thread.pushed.open(closer, row);
        let context = Context { scope: Scope::Row(row), ..outer };
        thread.frames.open(closer, Frame { context, run: None });
    }

    fn pop(&mut self, id: ThreadId, time: u64, domain: &str) {
        let thread = self.advance(id, time);
        let thread = &mut self.threads[thread];
        let closer = Closer::Pop(match thread.pushed.top_closer() {
            Some(Closer::Pop(top)) if self.timeline.symbols.is(top, domain) => top,
            _ => self.timeline.symbols.intern(domain),
        });
        thread.previous = Previous::Other;
        thread.credit_innermost(&mut self.timeline.rows);
        thread.frames.close(closer);
        match thread.pushed.close(closer) {
            Some(row) => self.timeline.rows[row].end = thread.now,
            None => self.timeline.faults.unmatched_pops += 1,
        }
    }

    fn start(&mut self, id: ThreadId, time: u64, range: u64, attributes: &Attributes<&str>) {
        let thread = self.advance(id, time);
        let (row, _) = self.add_row(thread, attributes, Shape::StartEnd);
        let thread = &mut self.threads[thread];
        thread.previous = Previous::Opened(row, thread.context());
        match self.halves.insert((id.pid, range), Half::Start(row)) {
            Some(Half::End(end)) if end >= thread.now => self.end(id.pid, end, range),
            Some(Half::End(_)) => self.timeline.faults.unmatched_ends += 1,
            Some(Half::Start(_)) | None => {}
        }
    }

    fn end(&mut self, pid: u32, time: u64, range: u64) {
        match self.halves.remove(&(pid, range)) {
            Some(Half::Start(row)) => {
                let row = &mut self.timeline.rows[row];
                row.end = time.max(row.start);
            }
            Some(Half::End(other)) => {
                self.timeline.faults.unmatched_ends += 1;
                self.halves.insert((pid, range), Half::End(time.min(other)));
            }
            None => {
                self.halves.insert((pid, range), Half::End(time));
            }
        }
    }
}
