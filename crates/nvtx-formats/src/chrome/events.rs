//! What each kind of entry means.

use std::collections::BTreeSet;

use foldhash::HashMap;
use nvtx_model::{Attributes, EventKind, Symbol, ThreadId};
use nvtx_protocol::link;
use serde::de::IgnoredAny;

use super::entry::{Entry, Field, text};
use super::nesting::WritingOrder;
use super::pairs::{Pairs, Role, Track};
use super::time::nanoseconds;
use crate::error::{Problem, counted, json_cause};
use crate::limits::check_name;
use crate::source::Reading;
use crate::spans::{Label, Order, Point, Spans, Time};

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
    /// The place and fault of the first entry that lacks what it needs, and how many did.
    malformed: Option<(String, u64)>,
}

impl Events {
    /// How many entries were added.
    pub(super) fn count(&self) -> u64 {
        self.count
    }

    /// Fails only if `json` is not JSON.
    pub(super) fn add(&mut self, json: &str, line: u64) -> serde_json::Result<()> {
        self.count += 1;
        let outcome = match json.strip_prefix('{') {
            // Writers that put a comma after each event end with this.
            Some(rest) if rest.trim_ascii_start() == "}" => return Ok(()),
            Some(_) => match serde_json::from_str(json) {
                Err(error) if error.is_data() => Err(json_cause(&error)),
                entry => self.entry(&entry?),
            },
            None => serde_json::from_str(json).map(|IgnoredAny| Err("not an object".to_owned()))?,
        };
        match outcome {
            Ok(()) => self.has_valid = true,
            Err(cause) => {
                let first = || (format!("line {line}, event {}: {cause}", self.count), 0);
                self.malformed.get_or_insert_with(first).1 += 1;
            }
        }
        Ok(())
    }

    pub(super) fn finish(mut self, reading: &Reading<'_>) -> Result<Spans, Problem> {
        if let Some((first, count)) = self.malformed {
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

    fn entry(&mut self, entry: &Entry<'_>) -> Result<(), String> {
        let phase = match text(entry.ph).as_bytes() {
            [] if entry.dur.is_some() => 'X',
            &[phase] => char::from(phase),
            _ => return Err("`ph` is missing, or is not one letter".to_owned()),
        };
        let is_link = || text(entry.cat) == link::DOMAIN;
        match phase {
            'X' => {
                let (label, start) = (self.label(entry)?, self.point(entry)?);
                let duration = entry.dur.map(|_| time(entry.dur, "dur")).transpose()?;
                // Chrome gives a range that is still open no duration, or -1.
                let end = duration.filter(|&duration| duration >= 0).map(|duration| {
                    let time = start.time.checked_add(duration).ok_or("`dur` is too large")?;
                    Ok::<_, &str>(Point { time, order: self.order(entry.nvtx.end_order), ..start })
                });
                let end = end.transpose()?;
                if let Some(end) = end {
                    self.writing_order.see_whole(start.thread, start.time, end.time);
                }
                self.spans.pushed(label, start, end);
            }
            'B' | 'E' => {
                let (label, at) = (self.label(entry)?, self.point(entry)?);
                let role = if phase == 'B' { Role::Push } else { Role::End };
                self.writing_order.see_half();
                self.pairs.add(Track::Thread(at.thread), role, label, at);
            }
            'b' | 'e' | 'S' | 'F' => {
                let (label, at) = (self.label(entry)?, self.point(entry)?);
                let role = match phase {
                    'e' | 'F' => Role::End,
                    _ if entry.nvtx.pushed => Role::Push,
                    _ => Role::Start,
                };
                let track = self.async_track(entry, at.thread.pid)?;
                self.pairs.add(track, role, label, at);
            }
            'M' if !is_link() => self.metadata(entry)?,
            'i' | 'I' | 'n' | 'R' | 'M' => {
                let (label, at) = (self.label(entry)?, self.point(entry)?);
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

    fn metadata(&mut self, entry: &Entry<'_>) -> Result<(), String> {
        let (thread, args) = (self.thread(entry)?, entry.args());
        let kind = match &*text(entry.name) {
            "thread_name" => {
                let name = self.name(args.name)?;
                self.thread_names.insert(thread, name);
                return Ok(());
            }
            "nvtx_category" => {
                let (domain, name) = (self.name(entry.cat)?, self.name(args.name)?);
                EventKind::NameCategory { domain, category: entry.nvtx.category, name }
            }
            "nvtx_lost" => {
                EventKind::Lost { count: text(args.count).parse().map_err(|_| "no valid `count`")? }
            }
            _ => return Ok(()),
        };
        self.spans.other(kind, Point { thread, time: 0, order: self.order(0) });
        Ok(())
    }

    fn label(&mut self, entry: &Entry<'_>) -> Result<Label, String> {
        let args = entry.args();
        let attributes = Attributes::new(self.name(entry.cat)?, self.name(entry.name)?);
        let payload = args.payload(entry.nvtx.payload_type);
        Ok(Spans::label(&attributes.with(
            entry.nvtx.registered,
            entry.nvtx.category,
            args.color(),
            payload,
        )))
    }

    fn name(&mut self, field: Field<'_>) -> Result<Symbol, String> {
        Ok(self.spans.intern(check_name(&text(field))?))
    }

    fn point(&mut self, entry: &Entry<'_>) -> Result<Point, String> {
        let time = time(entry.ts, "ts")?;
        Ok(Point { thread: self.thread(entry)?, time, order: self.order(entry.nvtx.order) })
    }

    fn order(&self, others_before: u32) -> Order {
        if others_before == 0 { Order::in_file(self.count) } else { Order::after(others_before) }
    }

    fn thread(&mut self, entry: &Entry<'_>) -> Result<ThreadId, String> {
        let [pid, tid] = [entry.pid, entry.tid].map(text);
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
        let scoped = entry.scoped_id();
        let id = text(entry.id.or(scoped.local).or(scoped.global));
        Ok(Track::Async {
            pid: scoped.global.is_none().then_some(pid),
            domain: self.name(entry.cat)?,
            id: [&text(entry.scope), "\0", &id].concat().into(),
        })
    }
}

/// An absent id is 0.
fn number(text: &str) -> Option<u32> {
    if text.is_empty() { Some(0) } else { text.strip_suffix(".0").unwrap_or(text).parse().ok() }
}

fn time(field: Field<'_>, name: &str) -> Result<Time, String> {
    let json = field.ok_or_else(|| format!("`{name}` is missing"))?;
    nanoseconds(text(field).trim_ascii())
        .ok_or_else(|| format!("`{name}` is {json}, which is no time in microseconds"))
}
