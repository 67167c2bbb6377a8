//! Takes a call that is like an earlier one without looking at its texts.

use nvtx_protocol::Payload;
use nvtx_protocol::link;

use super::context::{Closer, Meaning};
use super::threads::Threads;
use crate::event::{EventKind, LinkMark};
use crate::sink::Repeat;
use crate::tables::Shape;

impl Threads {
    /// Says whether it took the call. If not, that is for the usual way.
    #[inline]
    pub(super) fn repeat<'a>(
        &mut self,
        call: &Repeat,
        kind: &dyn Fn() -> EventKind<&'a str>,
    ) -> bool {
        let number = usize::from(call.number);
        if call.is_new || matches!(self.meanings.get(number), None | Some(Meaning::Unknown)) {
            self.learn(call, kind);
        }
        let thread = self.advance(call.thread, call.time);
        match self.meanings[number] {
            Meaning::Unknown => return false,
            Meaning::Push(site, domain) => {
                _ = self.open_at(thread, site, call.bits, Closer::Pop(domain))
            }
            Meaning::Pop(domain) => _ = self.close(thread, Closer::Pop(domain)),
            Meaning::Mark(site) => _ = self.mark_at(thread, site, call.bits),
            Meaning::Link(link, copy) => {
                self.link(thread, LinkMark { link, copy, value: call.bits, text: "" });
            }
        }
        self.fields.clear();
        true
    }

    /// A call that comes only once is not worth it.
    #[cold]
    fn learn<'a>(&mut self, call: &Repeat, kind: &dyn Fn() -> EventKind<&'a str>) {
        let (sites, symbols) = (&mut self.sites, &mut self.timeline.symbols);
        let meaning = match (!call.is_new).then(kind) {
            Some(EventKind::Push(range)) => {
                let (site, domain) = sites.find_or_add(&range, Shape::PushPop, symbols);
                Meaning::Push(site, domain)
            }
            Some(EventKind::Pop { domain }) => Meaning::Pop(symbols.intern(domain)),
            Some(EventKind::Mark(mark)) if mark.domain != link::DOMAIN => {
                Meaning::Mark(sites.find_or_add(&mark, Shape::Mark, symbols).0)
            }
            Some(EventKind::Mark(mark)) if matches!(mark.payload, None | Some(Payload::U64(_))) => {
                let mark = LinkMark::of(&mark).filter(|mark| mark.text.is_empty());
                mark.map_or(Meaning::Unknown, |mark| Meaning::Link(mark.link, mark.copy))
            }
            _ => Meaning::Unknown,
        };
        self.meanings.resize(Repeat::NUMBERS, Meaning::Unknown);
        self.meanings[usize::from(call.number)] = meaning;
    }
}
