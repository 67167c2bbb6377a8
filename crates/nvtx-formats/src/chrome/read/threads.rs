//! Gives each `pid` and `tid` a number, and keeps their names.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use nvtx_model::{EventKind, Point, Spans, Symbol, ThreadId};

use super::producers;
use crate::chrome::parse::{Document, Entry, Json};

/// A `pid` or `tid` that is no `u32` gets a number from here up.
const FIRST_INVENTED_ID: u32 = 2_000_000_000;

#[derive(Default)]
pub(super) struct Threads {
    /// With the text that each stands for.
    invented_ids: IndexSet<Symbol, RandomState>,
    pub names: HashMap<ThreadId, Symbol>,
    pub process_names: HashMap<u32, Symbol>,
    /// Those that have more than metadata.
    active: IndexSet<ThreadId, RandomState>,
}

impl Threads {
    pub(super) fn id(&mut self, entry: &Entry<'_>, spans: &mut Spans) -> ThreadId {
        ThreadId { pid: self.number(entry.pid, spans), tid: self.number(entry.tid, spans) }
    }

    pub(super) fn activate(&mut self, thread: ThreadId) {
        self.active.insert(thread);
    }

    /// An absent id is 0.
    fn number(&mut self, json: Json<'_>, spans: &mut Spans) -> u32 {
        let text = json.text();
        match text.strip_suffix(".0").unwrap_or(&text).parse() {
            Ok(number) => number,
            Err(_) if text.is_empty() => 0,
            Err(_) => {
                let (place, _) = self.invented_ids.insert_full(spans.intern(&text));
                FIRST_INVENTED_ID.wrapping_add(place as u32)
            }
        }
    }

    /// Names the threads and describes the processes. One with no name has the text of its id.
    pub(super) fn finish(&self, document: &Document, spans: &mut Spans) {
        let text_of =
            |id: u32| self.invented_ids.get_index(id.checked_sub(FIRST_INVENTED_ID)? as usize);
        let at = |thread| Point::new(thread, 0);
        let mut processes = IndexMap::<_, _, RandomState>::default();
        for &thread @ ThreadId { pid, tid } in &self.active {
            processes.entry(pid).or_insert(thread);
            if let Some(&name) = self.names.get(&thread).or(text_of(tid)) {
                spans.other(EventKind::NameThread { tid, name }, at(thread));
            }
        }
        let host = spans.intern(&producers::host(document));
        let (rank, wall_clock) = (producers::rank(document), producers::wall_clock(document));
        for (pid, thread) in processes {
            let name = self.process_names.get(&pid).or(text_of(pid)).copied().unwrap_or_default();
            if (name, host, rank, wall_clock) != Default::default() {
                spans.other(EventKind::Process { name, host, rank, wall_clock }, at(thread));
            }
        }
    }
}
