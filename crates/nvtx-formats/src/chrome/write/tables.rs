//! Writes what is in a timeline's tables.

use std::io::{self, Write};
use std::time::UNIX_EPOCH;

use foldhash::HashMap;
use nvtx_model::{Arrow, Attributes, Ending, Process, Range, RangeKind, ThreadId, Timeline, nanos};
use nvtx_protocol::link::{self, Link};

use super::entry::{Details, Entries, Flow, Head, Phase, unusual_type};
use super::order::Orders;
use crate::chrome::extension::{self, Extension, ProcessFacts, is_default};
use crate::json_values::write_payload;

pub(super) struct Tables<'a, W> {
    pub timeline: &'a Timeline,
    pub orders: Orders,
    pub entries: Entries<W>,
    pub ids: u64,
    /// The id of each submit that has been drawn, by its thread and time.
    pub submits: HashMap<(ThreadId, u64), u64>,
}

impl<W: Write> Tables<'_, W> {
    /// What is amiss comes first, so that it survives a cut.
    pub(super) fn write(mut self) -> io::Result<()> {
        let (timeline, nowhere) = (self.timeline, ThreadId::default());
        if timeline.is_cut_off() {
            self.metadata(extension::CUT, nowhere, 0)?;
        }
        if let count @ 1.. = timeline.faults().lost {
            self.entries.args(|args| args.field("count", count).map(drop))?;
            self.metadata(extension::LOST, nowhere, 0)?;
        }
        timeline.processes().try_for_each(|process| self.process(process))?;
        timeline
            .threads()
            .try_for_each(|thread| self.name("thread_name", thread.id(), thread.name()))?;

        let mut stacks = vec![Vec::new(); timeline.threads().len()];
        for range in timeline.ranges() {
            self.range(range, &mut stacks[range.thread().position()])?;
        }
        for mark in timeline.marks() {
            let mut nvtx = Extension::default();
            let details = self.details(mark.as_range(), &mut nvtx);
            let (domain, name, thread) = (mark.domain(), mark.name(), mark.thread().id());
            let head =
                Head { phase: Phase::Instant, domain, name, thread, time: nanos(mark.time()) };
            self.entries.details(&details, &mut nvtx)?.write(head, &nvtx)?;
        }
        self.counters()?;
        for (edge, id) in
            timeline.edges().filter(|edge| edge.domain != link::DOMAIN).zip(self.ids + 1..)
        {
            let ends = [edge.from, edge.to].map(|end| (end.thread.id(), nanos(end.time)));
            self.entries.arrow(Arrow { domain: edge.domain, name: edge.name, ends }, id)?;
        }
        self.entries.finish()
    }

    /// `stack` has the ends of the ranges that are open on its thread.
    fn range(&mut self, range: Range<'_>, stack: &mut Vec<u64>) -> io::Result<()> {
        let (start, end) = range.nanos();
        let mut nvtx = Extension { cut_short: range.is_cut_short(), ..Extension::default() };
        let details = self.details(range, &mut nvtx);
        let (domain, name, thread) = (range.domain(), range.name(), range.thread().id());
        let head = |phase, time| Head { phase, domain, name, thread, time };

        // Viewers need a thread's events to nest, so one that does not gets a track of its own.
        while stack.pop_if(|end| *end <= start).is_some() {}
        let (is_pushed, until) = (range.kind() == RangeKind::PushPop, end.unwrap_or(u64::MAX));
        if is_pushed && stack.last().is_none_or(|&outer| until <= outer) {
            stack.push(until);
            let phase = end.map_or(Phase::Begin, |end| Phase::Complete {
                duration: end - start,
                cpu: range.cpu_within(start, end, &mut 0).map(|time| time.cpu),
            });
            self.entries.flow = self.submit_of(range)?.map(Flow::In);
            return self.entries.details(&details, &mut nvtx)?.write(head(phase, start), &nvtx);
        }
        self.ids += 1;
        let (id, order) = (self.ids, std::mem::take(&mut nvtx.end_order));
        nvtx.pushed = is_pushed;
        self.entries
            .details(&details, &mut nvtx)?
            .write(head(Phase::AsyncBegin { id }, start), &nvtx)?;
        let nvtx = Extension { order, cut_short: nvtx.cut_short, ..Extension::default() };
        end.map_or(Ok(()), |end| self.entries.write(head(Phase::AsyncEnd { id }, end), &nvtx))
    }

    /// If `range` begins a task, draws its submit for an arrow to start at, and returns the arrow's id.
    fn submit_of(&mut self, range: Range<'_>) -> io::Result<Option<u64>> {
        let task = range.task().filter(|task| task.range() == Some(range));
        let submit = task.and_then(|task| Some((task.submitter()?.id(), nanos(task.submitted()?))));
        let Some(submit @ (thread, time)) = submit else { return Ok(None) };
        let id = *self.submits.entry(submit).or_insert(self.ids + 1);
        if id > self.ids {
            (self.ids, self.entries.flow) = (id, Some(Flow::Out(id)));
            let phase = Phase::Complete { duration: 0, cpu: None };
            let head =
                Head { phase, domain: link::DOMAIN, name: Link::Submit.name(), thread, time };
            self.entries.write(head, &Extension::default())?;
        }
        Ok(Some(id))
    }

    fn details<'r>(&self, range: Range<'r>, nvtx: &mut Extension<'_>) -> Details<'r> {
        let mut attributes = Attributes::new(range.domain(), range.name());
        attributes.category = range.category_number().unwrap_or(0);
        (attributes.color, attributes.payload) = (range.color(), range.payload());
        attributes.location = Some((range.file().unwrap_or(""), range.line().unwrap_or(0)));
        let fields = range.fields().filter(|&(name, value)| !self.orders.takes(name, value, nvtx));
        Details {
            attributes,
            category: range.category(),
            template: range.template(),
            fields: fields.collect(),
        }
    }

    fn counters(&mut self) -> io::Result<()> {
        for counter in self.timeline.counters() {
            let (domain, name) = (counter.domain(), counter.name());
            let thread = ThreadId { pid: counter.pid(), tid: counter.pid() };
            let mut nvtx = Extension { unit: counter.unit().into(), ..Extension::default() };
            for (time, value) in counter.samples() {
                nvtx.payload_type = unusual_type(value);
                let head = Head { phase: Phase::Counter, domain, name, thread, time: nanos(time) };
                self.entries
                    .args(|args| write_payload(args.key("value"), value))?
                    .write(head, &nvtx)?;
            }
        }
        Ok(())
    }

    fn process(&mut self, process: Process<'_>) -> io::Result<()> {
        let thread = ThreadId { pid: process.pid(), tid: process.pid() };
        self.name("process_name", thread, process.name())?;
        let since_1970 = process.wall_clock().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let mut facts = ProcessFacts {
            host: process.host().unwrap_or("").into(),
            rank: process.rank(),
            wall_clock: since_1970.map(nanos),
            ..ProcessFacts::default()
        };
        let (time, ending) = process.ending().unzip();
        match ending {
            Some(Ending::Exited(status)) => (facts.exited, facts.status) = (true, status),
            Some(Ending::Killed(signal)) => facts.signal = Some(signal),
            None if is_default(&facts) => return Ok(()),
            None => {}
        }
        self.entries.args_of(facts)?;
        self.metadata(extension::PROCESS, thread, time.map_or(0, nanos))
    }

    fn name(&mut self, what: &str, thread: ThreadId, name: Option<&str>) -> io::Result<()> {
        let Some(name) = name else { return Ok(()) };
        self.entries.args(|args| args.field("name", name).map(drop))?;
        self.metadata(what, thread, 0)
    }

    fn metadata(&mut self, name: &str, thread: ThreadId, time: u64) -> io::Result<()> {
        let head = Head { phase: Phase::Metadata, domain: "", name, thread, time };
        self.entries.write(head, &Extension::default())
    }
}
