//! The way back from intervals to NVTX calls, for `events()`, ndjson and replay.
//!
//! What NVTX cannot say is said with link marks, so the calls add up to the same ranges. One that
//! crosses another of its domain is continued, as a guard that is dropped late would be. Start/end
//! ranges that nest become async functions that await one another. Only edges have no calls.

use foldhash::HashMap;
use nvtx_protocol::link::{self, Id, Link};

use super::spans::Spans;
use super::sweep::Step;
use super::visit::sweep;
use crate::event::{Attributes, Event, EventKind, LinkMark, RangeKind, ThreadId};

/// The ids of continued ranges count from here, above those of start/end ranges.
const CONTINUED: u64 = 1 << 40;

/// A range's serial, and what it carries.
type Pushed<'a> = (u64, Attributes<&'a str>);

/// The pushed ranges that NVTX has open.
#[derive(Default)]
struct Stacks<'a> {
    by_domain: HashMap<(ThreadId, &'a str), Vec<Pushed<'a>>>,
    domain_of: HashMap<u64, &'a str>,
    /// Those of the next step, held back since an `enter` may have to come first.
    fields: Vec<EventKind<&'a str>>,
}

impl Spans {
    /// Gives `emit` the calls, thread by thread, until it fails.
    pub fn into_calls<E>(
        self,
        mut emit: impl FnMut(Event<&str>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut stacks, mut outcome) = (Stacks::default(), Ok(()));
        sweep(&self.store, self.threads, self.origin, |thread, time, step| {
            stacks.calls(thread, step, |kind| {
                if outcome.is_ok() {
                    outcome = emit(Event::new(time, thread, kind));
                }
            });
        });
        outcome
    }
}

impl<'a> Stacks<'a> {
    fn calls(
        &mut self,
        thread: ThreadId,
        step: Step<'a>,
        mut emit: impl FnMut(EventKind<&'a str>),
    ) {
        if let Step::Start { nesting: Some(Some(outer)), .. } = step {
            emit(async_mark(Link::Enter, outer));
        }
        match step {
            Step::Event(field @ EventKind::Field { .. }) => return self.fields.push(field),
            _ => self.fields.drain(..).for_each(&mut emit),
        }
        match step {
            Step::Open { serial, attributes, .. } => {
                self.by_domain
                    .entry((thread, attributes.domain))
                    .or_default()
                    .push((serial, attributes));
                self.domain_of.insert(serial, attributes.domain);
                emit(EventKind::Push(attributes));
            }
            Step::Start { key, attributes, nesting } => {
                emit(EventKind::Start { id: key, attributes });
                if let Some(outer) = nesting {
                    emit(async_mark(Link::Async, key));
                    outer.into_iter().for_each(|outer| emit(async_mark(Link::Exit, outer)));
                }
            }
            Step::End { key } => emit(EventKind::End { id: key }),
            Step::Close { serial } => {
                let Some(domain) = self.domain_of.remove(&serial) else {
                    return emit(EventKind::End { id: CONTINUED + serial });
                };
                let stack = self.by_domain.entry((thread, domain)).or_default();
                while let Some((above, attributes)) = stack.pop().filter(|&(top, _)| top != serial)
                {
                    self.domain_of.remove(&above);
                    emit(EventKind::Start { id: CONTINUED + above, attributes });
                    emit(LinkMark::event(Link::Continue, link::GUARD));
                    emit(EventKind::Pop { domain });
                }
                emit(EventKind::Pop { domain });
            }
            // No range has this id.
            Step::Unmatched(RangeKind::StartEnd) => emit(EventKind::End { id: 0 }),
            Step::Unmatched(RangeKind::PushPop) => {
                let is_empty =
                    |&domain: &_| self.by_domain.get(&(thread, domain)).is_none_or(Vec::is_empty);
                let domain = [link::DOMAIN, "nvtx.unmatched"].into_iter().find(is_empty);
                domain.into_iter().for_each(|domain| emit(EventKind::Pop { domain }));
            }
            Step::Anchor { .. } => {}
            Step::Event(kind) => emit(kind),
        }
    }
}

fn async_mark<'a>(link: Link, key: u64) -> EventKind<&'a str> {
    LinkMark::event(link, Id::new(0, key as u32, false).with(Id::ASYNC).0)
}
