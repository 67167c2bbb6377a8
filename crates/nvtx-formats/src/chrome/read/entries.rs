//! What each kind of entry means.

use std::collections::BTreeSet;

use nvtx_model::{
    Attributes, Ending, EventKind, Label, Order, Point, Spans, Symbol, ThreadId, counted,
};
use nvtx_protocol::link;

use super::arguments::{Arguments, name, samples, whole};
use super::flows::{Flows, Part};
use super::gpu::{Gpu, LAUNCH_FLOW};
use super::nesting::WritingOrder;
use super::pairs::{Pairs, Role, Scoped, Track};
use super::producers::is_summary;
use super::threads::Threads;
use super::time::time;
use crate::chrome::extension::{self, Extension};
use crate::chrome::parse::{Document, Entry, Json};
use crate::error::{Problem, json_cause};
use crate::limits::check_name;
use crate::reading::Reading;

#[derive(Default)]
pub(super) struct Entries {
    spans: Spans,
    arguments: Arguments,
    threads: Threads,
    pairs: Pairs,
    flows: Flows,
    gpu: Gpu,
    writing_order: WritingOrder,
    /// How many entries were valid.
    count: u64,
    /// The phases that a trace has no place for, and how many entries had them.
    unsupported: (BTreeSet<char>, u64),
    was_cut: bool,
}

impl Entries {
    pub(super) fn add(&mut self, entry: &Entry<'_>) -> Result<(), String> {
        let phase = match entry.ph.text().as_bytes() {
            [] if entry.dur.given().is_some() => 'X',
            &[phase] => char::from(phase),
            _ => return Err("`ph` is missing, or is not one letter".to_owned()),
        };
        let (nvtx, is_link) = (&extension(entry.nvtx)?, entry.cat.is(link::DOMAIN));
        match phase {
            // Where the arrow to a task starts, which link marks imply.
            'X' if is_link && entry.flow_out.given().is_some() => {}
            'X' if is_summary(entry) || self.gpu.takes(entry, nvtx)? => {}
            'X' => self.whole(entry, nvtx)?,
            'B' | 'E' | 'b' | 'e' | 'S' | 'F' => self.half(phase, entry, nvtx)?,
            'M' if entry.name.is(extension::LINKS) && !is_link => self.links(entry, nvtx)?,
            'M' if !is_link => self.metadata(entry, nvtx)?,
            'i' | 'I' | 'n' | 'R' | 'M' => {
                let (label, at) = self.labelled(entry, nvtx)?;
                self.spans.mark(label, at);
            }
            'C' => {
                let (samples, at) = (samples(entry, nvtx, &mut self.spans)?, self.point(entry, 0)?);
                if samples.is_empty() {
                    self.pass_over(phase);
                }
                samples.into_iter().for_each(|sample| self.spans.other(sample, at));
            }
            // Arrows that link marks or correlation ids imply.
            's' | 'f' if is_link || entry.cat.is(LAUNCH_FLOW) => {}
            's' => self.flow(entry, Part::Start)?,
            't' => self.flow(entry, Part::Step)?,
            'f' => self.flow(entry, if entry.bp.is("e") { Part::End } else { Part::EndAtNext })?,
            _ => self.pass_over(phase),
        }
        self.count += 1;
        Ok(())
    }

    pub(super) fn finish(
        mut self,
        document: &Document,
        reading: &Reading<'_>,
    ) -> Result<Spans, Problem> {
        if let Some((ref first, count)) = document.skipped {
            if self.count == 0 {
                return Err(Problem::invalid(format_args!("no valid trace event; {first}")));
            }
            reading.warn(format_args!("skipped {}; {first}", counted(count, "invalid event")));
            self.spans.other(EventKind::Lost { count }, at_start(ThreadId::default()));
        }
        if let (phases, count @ 1..) = self.unsupported {
            let phases = phases.iter().map(char::to_string).collect::<Vec<_>>().join(", ");
            let events = counted(count, "event");
            reading.warn(format_args!("skipped {events} that NVTX has no match for (ph {phases})"));
        }
        if self.was_cut {
            reading.warn_of_cut("it was exported from a trace that was cut off");
        }
        self.threads.finish(document, &mut self.spans);
        self.spans.set_gpu(self.gpu.finish(document));
        self.flows.finish(&mut self.spans);
        self.pairs.finish(&mut self.spans).warnings().for_each(|warning| reading.warn(warning));
        if self.writing_order.is_inner_first() {
            self.spans.take_later_for_outer();
        }
        Ok(self.spans)
    }

    fn whole(&mut self, entry: &Entry<'_>, nvtx: &Extension<'_>) -> Result<(), String> {
        let (label, start) = self.labelled(entry, nvtx)?;
        self.gpu.see(entry, nvtx, start.thread)?;
        if nvtx.no_range {
            return Ok(());
        }
        let duration = entry.dur.given().map(|dur| time(dur, "dur")).transpose()?;
        // Chrome gives a range that is still open no duration, or -1.
        let end = duration.filter(|&duration| duration >= 0 && !nvtx.cut_short).map(|duration| {
            let time = start.time.checked_add(duration).ok_or("`dur` is too large")?;
            Ok::<_, &str>(Point { time, order: self.order(nvtx.end_order), ..start })
        });
        let end = end.transpose()?;
        if let Some(end) = end {
            self.writing_order.see_whole(start.thread, start.time, end.time);
        }
        self.range_begins(entry, label, start);
        match self.sequel(label, start, nvtx) {
            Some((label, start)) => drop(self.spans.started(label, start, end)),
            None => self.spans.pushed(label, start, end),
        }
        Ok(())
    }

    fn half(&mut self, phase: char, entry: &Entry<'_>, nvtx: &Extension<'_>) -> Result<(), String> {
        let (label, at) = self.labelled(entry, nvtx)?;
        let track = match phase {
            'B' | 'E' => {
                self.writing_order.see_half();
                Track::Thread(at.thread)
            }
            _ => Track::Async(self.scoped_id(entry, at.thread.pid)?),
        };
        let (role, (label, at)) = match (phase, self.sequel(label, at, nvtx)) {
            _ if nvtx.cut_short && phase == 'e' => return Ok(()),
            ('E' | 'e' | 'F', _) => (Role::End, (label, at)),
            (_, Some(sequel)) => (Role::Start, sequel),
            _ if phase == 'B' || nvtx.pushed => (Role::Push, (label, at)),
            _ => (Role::Start, (label, at)),
        };
        if phase == 'B' {
            self.range_begins(entry, label, at);
        }
        self.pairs.add(track, role, label, at);
        Ok(())
    }

    /// If a range was continued, adds its pushed part, and returns how the rest begins.
    fn sequel(
        &mut self,
        label: Label,
        start: Point,
        nvtx: &Extension<'_>,
    ) -> Option<(Label, Point)> {
        let [sequel, pop] = nvtx.continued?.map(|(time, order)| Point {
            time: time.cast_signed(),
            order: self.order(order),
            ..start
        });
        self.spans.pushed(label, start, Some(pop));
        Some((label, sequel))
    }

    /// A range can be a stop of a flow by itself, as Chrome's own tasks are.
    fn range_begins(&mut self, entry: &Entry<'_>, label: Label, start: Point) {
        self.flows.see_range(start);
        let part = match [entry.flow_in, entry.flow_out].map(|flag| flag.spelling() == "true") {
            [false, false] => return,
            [false, true] => Part::Start,
            [true, true] => Part::Step,
            [true, false] => Part::End,
        };
        let none = Symbol::default();
        let id = Scoped { pid: None, domain: none, id: entry.bind_id.text().into() };
        let domain = self.spans.intern(&entry.cat.text());
        self.flows.add((id, none), part, [domain, label.name()], start);
    }

    fn flow(&mut self, entry: &Entry<'_>, part: Part) -> Result<(), String> {
        let (at, name) = (self.point(entry, 0)?, name(entry.name, &mut self.spans)?);
        let id = self.scoped_id(entry, at.thread.pid)?;
        let names = [id.domain, name];
        self.flows.add((id, name), part, names, at);
        Ok(())
    }

    fn links(&mut self, entry: &Entry<'_>, nvtx: &Extension<'_>) -> Result<(), String> {
        let (mut at, domain) = (self.point(entry, 0)?, self.spans.intern(link::DOMAIN));
        for &(name, step, payload, order) in &nvtx.links {
            at.time = at.time.checked_add(step).ok_or("a link's time is too large")?;
            at.order = self.order(order);
            let mut mark = Attributes::new(domain, self.spans.intern(check_name(name)?));
            (mark.category, mark.payload) = (nvtx.category, Some(payload.into()));
            self.spans.mark(Spans::label(&mark), at);
            self.count += 1;
        }
        Ok(())
    }

    fn metadata(&mut self, entry: &Entry<'_>, nvtx: &Extension<'_>) -> Result<(), String> {
        let (thread, spans) = (self.threads.id(entry, &mut self.spans), &mut self.spans);
        let given = name(entry.args.member("name"), spans)?;
        match &*entry.name.text() {
            "thread_name" => drop(self.threads.names.insert(thread, given)),
            "process_name" => drop(self.threads.process_names.insert(thread.pid, given)),
            extension::CATEGORY => {
                let (domain, category) = (name(entry.cat, spans)?, nvtx.category);
                let kind = EventKind::NameCategory { domain, category, name: given };
                spans.other(kind, at_start(thread));
            }
            extension::LOST => {
                let count = whole(entry.args.member("count")).ok_or("no valid `count`")?;
                spans.other(EventKind::Lost { count }, at_start(thread));
            }
            extension::CUT => self.was_cut = true,
            extension::PROCESS => {
                let fact = |key| entry.args.member(key);
                let (host, exited) = (fact("host").text(), fact("exited").text() == "true");
                let (rank, wall_clock) = (whole(fact("rank")), whole(fact("wall_clock")));
                let (status, signal) = (whole(fact("status")), whole(fact("signal")));
                let at = Point { time: time(entry.ts, "ts")?, ..at_start(thread) };
                let (name, host) = (given, spans.intern(&host));
                spans.other(EventKind::Process { name, host, rank, wall_clock }, at_start(thread));
                let ending =
                    signal.map(Ending::Killed).or(exited.then_some(Ending::Exited(status)));
                ending.into_iter().for_each(|ending| spans.other(EventKind::Exit(ending), at));
            }
            _ => {}
        }
        Ok(())
    }

    fn pass_over(&mut self, phase: char) {
        self.unsupported.0.insert(phase);
        self.unsupported.1 += 1;
    }

    fn labelled(
        &mut self,
        entry: &Entry<'_>,
        nvtx: &Extension<'_>,
    ) -> Result<(Label, Point), String> {
        let at = self.point(entry, nvtx.order)?;
        Ok((self.arguments.label(entry, nvtx, &mut self.spans)?, at))
    }

    fn point(&mut self, entry: &Entry<'_>, others_before: u32) -> Result<Point, String> {
        let (time, thread) = (time(entry.ts, "ts")?, self.threads.id(entry, &mut self.spans));
        self.threads.activate(thread);
        Ok(Point { thread, time, order: self.order(others_before) })
    }

    fn order(&self, others_before: u32) -> Order {
        if others_before == 0 { Order::in_file(self.count) } else { Order::after(others_before) }
    }

    fn scoped_id(&mut self, entry: &Entry<'_>, pid: u32) -> Result<Scoped, String> {
        let [local, global] = ["local", "global"].map(|key| entry.id2.member(key).given());
        let id = local.or(global).unwrap_or(entry.id).text();
        Ok(Scoped {
            pid: local.map(|_| pid),
            domain: name(entry.cat, &mut self.spans)?,
            id: [&entry.scope.text(), "\0", &id].concat().into(),
        })
    }
}

fn at_start(thread: ThreadId) -> Point {
    Point::new(thread, 0)
}

fn extension(json: Json<'_>) -> Result<Extension<'_>, String> {
    let parsed = json.given().map(|json| serde_json::from_str(json.spelling())).transpose();
    parsed.map(Option::unwrap_or_default).map_err(|error| json_cause(&error))
}
