//! What chunks have in common.

use foldhash::HashMap;
use nvtx_model::{Attributes, ThreadId};
use nvtx_protocol::record::MAX_PAYLOADS;
use nvtx_protocol::shortcuts::Style;

use super::extensions::Extensions;
use super::processes::Processes;
use crate::native::names::{ById, Names};

/// Where in the source the ranges with some registered name are.
#[derive(Debug)]
pub(super) struct Site {
    pub(super) file: Box<str>,
    pub(super) line: u32,
}

/// All that the chunks decoded so far have defined.
#[derive(Debug, Default)]
pub struct Definitions {
    pub(super) names: Names,
    pub(super) sites: ById<Site>,
    pub(super) styles: ById<Style>,
    pub(super) extensions: Extensions,
    pub(super) processes: Processes,
    /// The start of each thread's next long tail.
    parts: HashMap<ThreadId, Vec<u8>>,
    /// Events of kinds that a later version added, and those whose parts are lost.
    pub(super) skipped_events: u64,
    pub(super) has_unknown_events: bool,
}

impl Definitions {
    /// The attributes that are only a registered name, or none.
    #[inline(always)]
    pub(super) fn registered(&self, domain: u32, name: u32) -> Attributes<&str> {
        let mut attributes = Attributes::new(self.names.domain(domain), self.names.string(name));
        attributes.registered = name != 0;
        attributes.location = self.sites.get(name).map(|site| (&*site.file, site.line));
        attributes
    }

    pub(super) fn add_part(&mut self, thread: ThreadId, offset: usize, bytes: &[u8]) {
        let parts = self.parts.entry(thread).or_default();
        if offset == 0 {
            parts.clear();
        }
        if offset == parts.len() && offset <= 2 * MAX_PAYLOADS {
            parts.extend(bytes);
        }
    }

    /// `None` if a part is lost.
    pub(super) fn take_parts(&mut self, thread: ThreadId, len: usize) -> Option<Vec<u8>> {
        self.parts.remove(&thread).filter(|parts| parts.len() == len)
    }

    /// A sentence for each thing that could not be decoded.
    pub fn warnings(&mut self) -> Vec<String> {
        let unknown = "some events are of a kind that this nvtx does not know; update it";
        let unknown = self.has_unknown_events.then(|| unknown.to_owned());
        unknown.into_iter().chain(self.extensions.warnings()).collect()
    }
}
