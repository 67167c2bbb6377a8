//! What a recording says of its source, its processes and their threads.

use foldhash::{HashMap, HashSet};
use nvtx_model::{Event, EventKind, Sink, Stopped, ThreadId};
use nvtx_protocol::ending::Ending;
use nvtx_protocol::record::UNKNOWN;

#[derive(Debug, Default)]
pub(super) struct Processes {
    /// Unix time at the start, in nanoseconds.
    pub(super) wall_clock: Option<u64>,
    host: String,
    program: String,
    rank: Option<u32>,
    /// The time of each process's latest event.
    latest: HashMap<u32, u64>,
    described: HashSet<u32>,
    ended: HashSet<u32>,
    /// Each chunk repeats its thread's.
    system_names: HashMap<ThreadId, Box<str>>,
}

impl Processes {
    /// Takes `key=value`.
    pub(super) fn note(&mut self, fact: &str) {
        match fact.split_once('=') {
            Some(("host", host)) => host.clone_into(&mut self.host),
            Some(("program", name)) => name.clone_into(&mut self.program),
            Some(("rank", rank)) => self.rank = rank.parse().ok(),
            _ => {}
        }
    }

    pub(super) fn describe(
        &mut self,
        pid: u32,
        name: &str,
        rank: u32,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<(), Stopped> {
        self.described.insert(pid);
        let (host, rank) = (&*self.host, (rank != UNKNOWN).then_some(rank).or(self.rank));
        let kind = EventKind::Process { name, host, rank, wall_clock: self.wall_clock };
        sink.event(Event::new(0, ThreadId { pid, tid: pid }, kind))
    }

    pub(super) fn reached(&mut self, pid: u32, time: u64) {
        let latest = self.latest.entry(pid).or_default();
        *latest = time.max(*latest);
    }

    /// Says whether the name is news.
    pub(super) fn name_thread(&mut self, thread: ThreadId, name: &str) -> bool {
        let is_new = self.system_names.get(&thread).is_none_or(|known| **known != *name);
        if is_new {
            self.system_names.insert(thread, name.into());
        }
        is_new
    }

    /// Threads may go on for a while after one has called `exit`, and the process ends after them.
    pub(super) fn end(
        &mut self,
        pid: u32,
        ending: Ending,
        time: u64,
        sink: &mut (impl Sink + ?Sized),
    ) -> Result<(), Stopped> {
        self.ended.insert(pid);
        let time = time.max(self.latest.remove(&pid).unwrap_or(0));
        let ending = match ending {
            Ending::Unknown => return Ok(()),
            Ending::Exited(status) => nvtx_model::Ending::Exited(status.map(i32::from)),
            Ending::Killed(signal) => nvtx_model::Ending::Killed(signal.into()),
        };
        sink.event(Event::new(time, ThreadId { pid, tid: pid }, EventKind::Exit(ending)))
    }

    /// A program that recorded nothing itself, as a script does, is of interest only if it failed.
    pub(super) fn end_program(
        &mut self,
        pid: u32,
        ending: Ending,
        time: u64,
        sink: &mut impl Sink,
    ) -> Result<(), Stopped> {
        if self.ended.contains(&pid) || ending == Ending::Exited(Some(0)) {
            return Ok(());
        }
        if !self.described.contains(&pid) {
            self.describe(pid, &self.program.clone(), UNKNOWN, sink)?;
        }
        self.end(pid, ending, time, sink)
    }
}
