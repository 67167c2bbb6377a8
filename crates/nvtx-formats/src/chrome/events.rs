//! What each kind of entry means.

use std::collections::BTreeSet;

use foldhash::HashMap;
use nvtx_model::{Attributes, EventKind, Label, Order, Point, Spans, Symbol, ThreadId, Time};
use nvtx_protocol::link;

use super::document::Entry;
use super::entry::{Extension, color, payload};
use super::json::Json;
use super::nesting::WritingOrder;
use super::pairs::{Pairs, Role, Track};
use super::time::nanoseconds;
use crate::error::{Problem, counted};
use crate::limits::check_name;
use crate::source::Reading;

/// A `pid` or `tid` that is no `u32` gets a number from here up.
const FIRST_INVENTED_ID: u32 = 2_000_000_000;

#[derive(Default)]
pub(super) struct Events {
    spans: Spans,
    pairs: Pairs,
    writing_order: WritingOrder,
    count: u64,
    has_valid: bool,
    invented_ids: HashMap<Box<str>, u32>,
    /// The text that each thread had for a `tid`, or else the name that it was given.
    thread_names: indexmap::IndexMap<ThreadId, Symbol, foldhash::fast::RandomState>,
    /// The phases that NVTX has no match for, and how many entries had them.
    unsupported: (BTreeSet<char>, u64),
}

impl Events {
    pub(super) fn add(&mut self, entry: &Entry<'_>) -> Result<(), String> {
        self.count += 1;
        self.entry(entry, &Extension::of(entry.nvtx)?)?;
        self.has_valid = true;
        Ok(())
    }

    pub(super) fn finish(
        mut self,
        skipped: Option<(String, u64)>,
        reading: &Reading<'_>,
    ) -> Result<Spans, Problem> {
        if let Some((first, count)) = skipped {
            let first = Problem::invalid(first);
            if !self.has_valid {
                return Err(Problem::invalid(format_args!("no valid trace event; {first}")));
            }
            reading.warn(format_args!("skipped {}; {first}", counted(count, "invalid event")));
            let at = Point { thread: ThreadId::default(), time: 0, order: Order::in_file(0) };
            self.spans.other(EventKind::Lost { count }, at);
        }
        if let (phases, count @ 1..) = self.unsupported {
            let phases = phases.iter().map(char::to_string).collect::<Vec<_>>().join(", ");
            let events = counted(count, "event");
            reading.warn(format_args!("skipped {events} that NVTX has no match for (ph {phases})"));
        }
        for (thread, name) in self.thread_names {
            let at = Point { thread, time: 0, order: Order::in_file(0) };
            self.spans.other(EventKind::NameThread { tid: thread.tid, name }, at);
        }
        if let guesses @ 1.. = self.pairs.finish(&mut self.spans) {
            reading.warn(format_args!(
                "guessed the parent of {}, inside two of one id that overlap without nesting; their \
                 times may be off",
                counted(guesses, "async range")
            ));
        }
        if self.writing_order.is_inner_first() {
            self.spans.take_later_for_outer();
        }
        Ok(self.spans)
    }

    fn entry(&mut self, entry: &Entry<'_>, nvtx: &Extension<'_>) -> Result<(), String> {
        let phase = match entry.ph.text().as_bytes() {
            [] if entry.dur.given().is_some() => 'X',
            &[phase] => char::from(phase),
            _ => return Err("`ph` is missing, or is not one letter".to_owned()),
        };
        let is_link = || entry.cat.text() == link::DOMAIN;
        match phase {
            'X' => {
                let (label, start) = (self.label(entry, nvtx)?, self.point(entry, nvtx)?);
                let duration = entry.dur.given().map(|_| time(entry.dur, "dur")).transpose()?;
                // Chrome gives a range that is still open no duration, or -1.
                let end = duration.filter(|&duration| duration >= 0).map(|duration| {
                    let time = start.time.checked_add(duration).ok_or("`dur` is too large")?;
                    Ok::<_, &str>(Point { time, order: self.order(nvtx.end_order), ..start })
                });
                let end = end.transpose()?;
                if let Some(end) = end {
                    self.writing_order.see_whole(start.thread, start.time, end.time);
                }
                self.spans.pushed(label, start, end);
            }
            'B' | 'E' => {
                let (label, at) = (self.label(entry, nvtx)?, self.point(entry, nvtx)?);
                let role = if phase == 'B' { Role::Push } else { Role::End };
                self.writing_order.see_half();
                self.pairs.add(Track::Thread(at.thread), role, label, at);
            }
            'b' | 'e' | 'S' | 'F' => {
                let (label, at) = (self.label(entry, nvtx)?, self.point(entry, nvtx)?);
                let role = match phase {
                    'e' | 'F' => Role::End,
                    _ if nvtx.pushed => Role::Push,
                    _ => Role::Start,
                };
                let track = self.async_track(entry, at.thread.pid)?;
                self.pairs.add(track, role, label, at);
            }
            'M' if !is_link() => self.metadata(entry, nvtx)?,
            'i' | 'I' | 'n' | 'R' | 'M' => {
                let (label, at) = (self.label(entry, nvtx)?, self.point(entry, nvtx)?);
                self.spans.mark(label, at);
            }
            // Our own arrows, which the link marks imply.
            's' | 'f' if is_link() => {}
            _ => {
                self.unsupported.0.insert(phase);
                self.unsupported.1 += 1;
            }
        }
        Ok(())
    }

    fn metadata(&mut self, entry: &Entry<'_>, nvtx: &Extension<'_>) -> Result<(), String> {
        let (thread, args) = (self.thread(entry)?, entry.args);
        let kind = match &*entry.name.text() {
            "thread_name" => {
                let name = self.name(args.member("name"))?;
                self.thread_names.insert(thread, name);
                return Ok(());
            }
            "nvtx_category" => {
                let (domain, name) = (self.name(entry.cat)?, self.name(args.member("name"))?);
                EventKind::NameCategory { domain, category: nvtx.category, name }
            }
            "nvtx_lost" => EventKind::Lost {
                count: args.member("count").text().parse().map_err(|_| "no valid `count`")?,
            },
            _ => return Ok(()),
        };
        self.spans.other(kind, Point { thread, time: 0, order: self.order(0) });
        Ok(())
    }

    fn label(&mut self, entry: &Entry<'_>, nvtx: &Extension<'_>) -> Result<Label, String> {
        let args = entry.args;
        let attributes = Attributes::new(self.name(entry.cat)?, self.name(entry.name)?);
        let payload = payload(args.member("payload"), nvtx.payload_type);
        Ok(Spans::label(&attributes.with(
            nvtx.registered,
            nvtx.category,
            color(args.member("color")),
            payload,
        )))
    }

    fn name(&mut self, field: Json<'_>) -> Result<Symbol, String> {
        Ok(self.spans.intern(check_name(&field.text())?))
    }

    fn point(&mut self, entry: &Entry<'_>, nvtx: &Extension<'_>) -> Result<Point, String> {
        let time = time(entry.ts, "ts")?;
        Ok(Point { thread: self.thread(entry)?, time, order: self.order(nvtx.order) })
    }

    fn order(&self, others_before: u32) -> Order {
        if others_before == 0 { Order::in_file(self.count) } else { Order::after(others_before) }
    }

    fn thread(&mut self, entry: &Entry<'_>) -> Result<ThreadId, String> {
        let [pid, tid] = [entry.pid, entry.tid].map(Json::text);
        let thread = ThreadId { pid: self.id(&pid), tid: self.id(&tid) };
        if number(&tid).is_none() && !self.thread_names.contains_key(&thread) {
            let name = self.name(entry.tid)?;
            self.thread_names.insert(thread, name);
        }
        Ok(thread)
    }

    fn id(&mut self, text: &str) -> u32 {
        number(text).or_else(|| self.invented_ids.get(text).copied()).unwrap_or_else(|| {
            let id = FIRST_INVENTED_ID.wrapping_add(self.invented_ids.len() as u32);
            self.invented_ids.insert(text.into(), id);
            id
        })
    }

    fn async_track(&mut self, entry: &Entry<'_>, pid: u32) -> Result<Track, String> {
        let [local, global] = ["local", "global"].map(|key| entry.id2.member(key).given());
        let id = entry.id.given().or(local).or(global).unwrap_or_default().text();
        Ok(Track::Async {
            pid: global.is_none().then_some(pid),
            domain: self.name(entry.cat)?,
            id: [&entry.scope.text(), "\0", &id].concat().into(),
        })
    }
}

/// An absent id is 0.
fn number(text: &str) -> Option<u32> {
    if text.is_empty() { Some(0) } else { text.strip_suffix(".0").unwrap_or(text).parse().ok() }
}

fn time(field: Json<'_>, name: &str) -> Result<Time, String> {
    let json = field.given().ok_or_else(|| format!("`{name}` is missing"))?.spelling();
    nanoseconds(field.text().trim_ascii())
        .ok_or_else(|| format!("`{name}` is {json}, which is no time in microseconds"))
}
