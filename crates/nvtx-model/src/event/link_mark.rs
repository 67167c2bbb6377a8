//! A link mark as it travels. What it means is for the pairing stage to say.

use nvtx_protocol::link::{self, Link};

use super::attributes::Attributes;
use super::kind::EventKind;

/// A mark of the link protocol.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkMark<'a> {
    pub link: Link,
    /// The copy of the runtime that emitted it.
    pub copy: u32,
    /// The index, id or number that it is about.
    pub value: u64,
    /// What follows the link's name.
    pub text: &'a str,
}

impl<'a> LinkMark<'a> {
    /// The link that a mark with these attributes is, if it is one that is known.
    #[inline]
    pub(crate) fn of(mark: &Attributes<&'a str>) -> Option<Self> {
        if mark.domain != link::DOMAIN {
            return None;
        }
        // Nearly all marks are these, which the compiler can tell apart without a search.
        let common = [Link::Enter, Link::Exit, Link::Submit, Link::Call];
        let (link, text) = match common.into_iter().find(|link| link.name() == mark.name) {
            Some(link) => (link, ""),
            None => Link::parse(mark.name)?,
        };
        let value = match link {
            Link::Opened | Link::Record | Link::Closing => 0,
            _ => mark.payload?.as_u64()?,
        };
        Some(Self { link, copy: mark.category, value, text })
    }

    /// The mark of a link that no copy of the runtime emitted.
    pub(crate) fn event(link: Link, value: u64) -> EventKind<&'a str> {
        let attributes = Attributes::new(link::DOMAIN, link.name());
        EventKind::Mark(Attributes { payload: Some(value.into()), ..attributes })
    }
}
