//! The link marks that come right after another event of their thread. They take its time, since to
//! read the clock costs half a range.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use nvtx_protocol::link::{self, Id, Link};

use crate::bytes::Text;

/// The latest ids of the links' domain, and of these names.
static DOMAIN: AtomicU32 = AtomicU32::new(u32::MAX);
static NAMES: [AtomicU32; 3] = [const { AtomicU32::new(u32::MAX) }; 3];
const LINKS: [Link; 3] = [Link::Call, Link::Async, Link::Exit];

fn is(text: Text<'_>, wanted: &str) -> bool {
    matches!(text, Text::Narrow(bytes) if bytes == wanted.as_bytes())
}

pub(crate) fn note_domain(name: Text<'_>, id: u32) {
    if is(name, link::DOMAIN) {
        DOMAIN.store(id, Relaxed);
    }
}

pub(crate) fn note_string(text: Text<'_>, id: u32) {
    if let Some(index) = LINKS.iter().position(|link| is(text, link.name())) {
        NAMES[index].store(id, Relaxed);
    }
}

/// Whether a mark is one of them. Only a job that has a range exits right after a pop.
#[inline(always)]
pub(crate) fn includes(domain: u32, name: u32, payload: u64) -> bool {
    let [call, started, exit] = NAMES.each_ref().map(|id| id.load(Relaxed) == name);
    domain == DOMAIN.load(Relaxed) && (call || started || exit && Id(payload).has_range())
}
