//! Start/end ranges that a file says are inside one another. NVTX cannot say that, so they get the
//! link marks of async functions that await one another.

use nvtx_model::{Attributes, EventKind};
use nvtx_protocol::Payload;
use nvtx_protocol::link::{self, Id, Link};

/// The events that stand for the start of the range `id`, which is inside `outer`.
pub(super) fn nested_start(
    start: EventKind<&str>,
    id: i64,
    outer: Option<i64>,
) -> impl Iterator<Item = EventKind<&str>> {
    let mark = |link: Link, id: i64| {
        let mut attributes = Attributes::new(link::DOMAIN, link.name());
        attributes.payload = Some(Payload::U64(Id::new(0, id as u32, false).with(Id::ASYNC).0));
        EventKind::Mark(attributes)
    };
    let [enter, exit] = [Link::Enter, Link::Exit].map(|link| outer.map(|outer| mark(link, outer)));
    [enter, Some(start), Some(mark(Link::Async, id)), exit].into_iter().flatten()
}
