//! What a replay emits, in order: each call with its fields, and nothing out of its time.

use std::collections::{BTreeSet, HashMap};

use nvtx_model::{Attributes, Event, EventKind, ThreadId, Value};
use nvtx_trace::Trace;

pub(crate) type Field<'a> = (&'a str, Value<&'a str>);

/// What one recorded thread does at one time.
#[derive(Clone, Debug)]
pub(crate) struct Step<'a> {
    pub(crate) time: u64,
    pub(crate) thread: ThreadId,
    pub(crate) action: Action<'a>,
}

#[derive(Clone, Debug)]
pub(crate) enum Action<'a> {
    Call(EventKind<&'a str>, Vec<Field<'a>>),
    /// Ends the ranges that the thread has open.
    CloseAll,
    /// Only lets the time come.
    Wait,
}

pub(crate) struct Script<'a> {
    trace: &'a Trace,
    /// The steps that are no events of the trace, in order of time.
    added: Vec<Step<'a>>,
    /// Each thread's last name.
    pub(crate) names: HashMap<ThreadId, &'a str>,
}

impl<'a> Script<'a> {
    pub(crate) fn new(trace: &'a Trace) -> Self {
        let (mut added, mut exits) = (Vec::new(), HashMap::new());
        let (mut names, mut os_names) = (HashMap::new(), HashMap::new());
        for (event, fields) in calls(trace) {
            let thread = |tid| ThreadId { tid, ..event.thread };
            match event.kind {
                EventKind::NameThread { tid, name } => _ = names.insert(thread(tid), name),
                EventKind::OsThreadName { tid, name } => _ = os_names.insert(thread(tid), name),
                EventKind::Exit(_) => _ = exits.insert(event.thread.pid, event.time),
                EventKind::Deferred { attributes, tid, kind, start, end } => {
                    let times = (start, kind.map(|_| end));
                    add_deferred(&mut added, thread(tid), attributes, fields, times);
                }
                _ => {}
            }
        }
        add_exits(&mut added, trace, &exits);
        added.sort_by_key(|step| step.time);
        os_names.extend(names);
        Self { trace, added, names: os_names }
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = Step<'a>> {
        let mut recorded = calls(self.trace)
            .filter(|(event, _)| is_replayed(event))
            .map(|(event, fields)| Step {
                time: event.time,
                thread: event.thread,
                action: Action::Call(event.kind, fields),
            })
            .peekable();
        let mut added = self.added.iter().cloned().peekable();
        std::iter::from_fn(move || {
            let next = recorded.peek().map(|step| step.time);
            let is_first = |step: &Step<'_>| next.is_none_or(|next| step.time < next);
            added.next_if(is_first).or_else(|| recorded.next())
        })
    }
}

fn calls(trace: &Trace) -> impl Iterator<Item = (Event<&str>, Vec<Field<'_>>)> {
    let mut fields = Vec::new();
    trace.events().filter_map(move |event| match event.kind {
        EventKind::Field { name, value } => {
            fields.extend(value.map(|value| (name, value)));
            None
        }
        _ => Some((event, std::mem::take(&mut fields))),
    })
}

/// A thread is named when it starts, domains stay since live code may share them, and losses are told
/// at the end.
fn is_replayed(event: &Event<&str>) -> bool {
    use EventKind::*;
    matches!(
        event.kind,
        Push(_)
            | Pop { .. }
            | Start { .. }
            | End { .. }
            | Mark(_)
            | Sample { .. }
            | NameCategory { .. }
            | CreateDomain { .. }
            | CreateResource { .. }
            | DestroyResource { .. }
    )
}

/// A deferred range need not nest with its thread's pushed ones, so it is a start/end range.
fn add_deferred<'a>(
    steps: &mut Vec<Step<'a>>,
    thread: ThreadId,
    attributes: Attributes<&'a str>,
    fields: Vec<Field<'a>>,
    (start, end): (u64, Option<u64>),
) {
    // Tools count their ids up from 1.
    let id = u64::MAX - steps.len() as u64;
    let kind = if end.is_some() {
        EventKind::Start { id, attributes }
    } else {
        EventKind::Mark(attributes)
    };
    steps.push(Step { time: start, thread, action: Action::Call(kind, fields) });
    let action = Action::Call(EventKind::End { id }, Vec::new());
    steps.extend(end.map(|time| Step { time, thread, action }));
}

/// What a process left open must end when it exited. For the last, the replay's own exit does that.
fn add_exits(steps: &mut Vec<Step<'_>>, trace: &Trace, exits: &HashMap<u32, u64>) {
    let last = exits.values().max();
    let cut_short = trace.ranges().filter(|range| range.is_cut_short());
    for thread in cut_short.map(|range| range.thread().id()).collect::<BTreeSet<_>>() {
        let Some(exit) = exits.get(&thread.pid) else { continue };
        let action = if Some(exit) == last { Action::Wait } else { Action::CloseAll };
        steps.push(Step { time: *exit, thread, action });
    }
}
