//! Keeps the processes of several files apart, and moves each file to its place in time.

use foldhash::{HashMap, HashSet};
use nvtx_model::{Event, EventKind, Place, Repeat, Sink, Spans, Stopped};

/// Substitutes count up from here, above any id that Linux gives out.
const FIRST_SUBSTITUTE: u32 = 10_000_000;

/// Passes events on, with a free process id in place of one that an earlier file used.
pub(super) struct DistinctPids<'a> {
    sink: &'a mut dyn Sink,
    /// That of the file being read.
    pub place: Place,
    taken: HashSet<u32>,
    /// The ids that were given out since this was last taken.
    pub given: Vec<u32>,
    next_substitute: u32,
    of_this_file: HashMap<u32, u32>,
    /// The last entry of `of_this_file` that was used.
    recent: Option<(u32, u32)>,
}

impl<'a> DistinctPids<'a> {
    pub(super) fn new(sink: &'a mut dyn Sink) -> Self {
        Self {
            sink,
            place: Place::default(),
            given: Vec::new(),
            taken: HashSet::default(),
            next_substitute: FIRST_SUBSTITUTE,
            of_this_file: HashMap::default(),
            recent: None,
        }
    }

    pub(super) fn next_file(&mut self) {
        self.of_this_file = HashMap::default();
        self.recent = None;
    }

    #[inline]
    fn distinct(&mut self, own: u32) -> u32 {
        match self.recent {
            Some((pid, distinct)) if pid == own => distinct,
            _ => self.look_up(own),
        }
    }

    #[cold]
    fn look_up(&mut self, pid: u32) -> u32 {
        let distinct = *self.of_this_file.entry(pid).or_insert_with(|| {
            let mut candidate = pid;
            while !self.taken.insert(candidate) {
                candidate = self.next_substitute;
                self.next_substitute = candidate.wrapping_add(1);
            }
            self.given.push(candidate);
            candidate
        });
        self.recent = Some((pid, distinct));
        distinct
    }
}

impl Sink for DistinctPids<'_> {
    #[inline]
    fn event(&mut self, mut event: Event<&str>) -> Result<(), Stopped> {
        event.thread.pid = self.distinct(event.thread.pid);
        if (self.place.shift, self.place.offset) != (0, 0) {
            self.place.apply(&mut event);
        }
        self.sink.event(event)
    }

    #[inline]
    fn repeat<'a>(
        &mut self,
        mut call: Repeat,
        kind: &dyn Fn() -> EventKind<&'a str>,
    ) -> Result<(), Stopped> {
        call.thread.pid = self.distinct(call.thread.pid);
        if self.place.shift != 0 {
            call.time = self.place.time(call.time);
        }
        self.sink.repeat(call, kind)
    }

    fn spans(&mut self, mut spans: Spans) -> Result<(), Stopped> {
        spans.map_pids(|pid| self.look_up(pid));
        spans.shift(&self.place);
        self.sink.spans(spans)
    }

    fn rehearse(&mut self) -> bool {
        self.sink.rehearse()
    }

    fn reached(&mut self, time: u64) -> Result<(), Stopped> {
        self.sink.reached(self.place.time(time))
    }

    fn rewind(&mut self) {
        self.sink.rewind();
    }
}
