//! What a trace says of its processes, threads, categories and counters.

use foldhash::HashMap;
use indexmap::IndexMap;
use nvtx_protocol::Payload;

use crate::event::{Event, EventKind, ThreadId};
use crate::symbols::Symbol;
use crate::tables::{Clock, CounterRow, SourceRow, Timeline};

/// A process, and a counter's domain, name and unit.
type CounterKey = (u32, [Symbol; 3]);

#[derive(Debug, Default)]
pub(super) struct Tracks {
    thread_names: HashMap<ThreadId, Symbol>,
    os_thread_names: HashMap<ThreadId, Symbol>,
    clocks: HashMap<ThreadId, Clock>,
    samples: IndexMap<CounterKey, Vec<(u64, Payload)>, foldhash::fast::RandomState>,
}

impl Tracks {
    /// Takes an event that is about no span.
    pub(super) fn note(&mut self, event: &Event<&str>, timeline: &mut Timeline) {
        let Timeline { symbols, sources, category_names, faults, is_cut_off, .. } = timeline;
        let pid = event.thread.pid;
        match event.map(|text| symbols.intern(text)).kind {
            EventKind::NameThread { tid, name } => {
                _ = self.thread_names.insert(ThreadId { pid, tid }, name)
            }
            EventKind::OsThreadName { tid, name } => {
                _ = self.os_thread_names.insert(ThreadId { pid, tid }, name)
            }
            EventKind::NameCategory { domain, category, name } => {
                category_names.extend([Some(pid), None].map(|pid| ((pid, domain, category), name)));
            }
            EventKind::Sample { domain, name, unit, value } => {
                self.samples
                    .entry((pid, [domain, name, unit]))
                    .or_default()
                    .push((event.time, value));
            }
            EventKind::Process { name, host, rank, wall_clock } => {
                let source = sources.entry(pid).or_default();
                let or = |new: Symbol, old| if new.is_empty() { old } else { new };
                (source.name, source.host) = (or(name, source.name), or(host, source.host));
                (source.rank, source.wall_clock) =
                    (rank.or(source.rank), wall_clock.or(source.wall_clock));
            }
            EventKind::Exit(ending) => {
                sources.entry(pid).or_default().ending = Some((event.time, ending))
            }
            EventKind::Lost { count } => faults.lost = faults.lost.saturating_add(count),
            EventKind::Cut => *is_cut_off = true,
            _ => {}
        }
    }

    /// `previous` is the time of the thread's last event.
    pub(super) fn read_clock(
        &mut self,
        thread: ThreadId,
        previous: u64,
        time: u64,
        cpu: u64,
        preempted: Option<u64>,
    ) {
        self.clocks.entry(thread).or_default().read(previous, time, cpu, preempted);
    }

    pub(super) fn clocks(&self) -> impl Iterator<Item = (ThreadId, &Clock)> {
        self.clocks.iter().map(|(&thread, clock)| (thread, clock))
    }

    pub(super) fn clocks_mut(&mut self) -> impl Iterator<Item = (ThreadId, &mut Clock)> {
        self.clocks.iter_mut().map(|(&thread, clock)| (thread, clock))
    }

    /// How many names and samples it holds.
    pub(super) fn len(&self) -> usize {
        let samples: usize = self.samples.values().map(Vec::len).sum();
        self.thread_names.len() + self.os_thread_names.len() + samples
    }

    /// Tracks that have nothing else.
    pub(super) fn with_last_readings(&self) -> Self {
        let clocks = self.clocks().map(|(thread, clock)| (thread, clock.last_reading()));
        Self { clocks: clocks.collect(), ..Self::default() }
    }

    /// Takes what `other`, with the timeline `from`, knows of processes, threads and categories.
    pub(super) fn adopt_names(&mut self, timeline: &mut Timeline, other: &Self, from: &Timeline) {
        let mut text = |symbol| timeline.symbols.adopt(symbol, &from.symbols);
        self.thread_names.extend(other.thread_names.iter().map(|(&id, &name)| (id, text(name))));
        (self.os_thread_names)
            .extend(other.os_thread_names.iter().map(|(&id, &name)| (id, text(name))));
        for (&(pid, domain, number), &name) in &from.category_names {
            timeline.category_names.insert((pid, text(domain), number), text(name));
        }
        for (&pid, &source) in &from.sources {
            let [name, host, file] = [source.name, source.host, source.file].map(&mut text);
            timeline.sources.insert(pid, SourceRow { name, host, file, ..source });
        }
    }

    pub(super) fn finish(mut self, timeline: &mut Timeline) {
        let Timeline { threads, counters, sources, symbols, .. } = timeline;
        for thread in threads {
            let name = self.thread_names.get(&thread.id).or(self.os_thread_names.get(&thread.id));
            thread.name = name.copied();
            thread.clock = self.clocks.remove(&thread.id).unwrap_or_default();
            sources.entry(thread.id.pid).or_default();
        }
        for ((pid, [domain, name, unit]), mut samples) in self.samples {
            samples.sort_by_key(|&(time, _)| time);
            counters.push(CounterRow { pid, domain, name, unit, samples });
            sources.entry(pid).or_default();
        }
        counters.sort_by_key(|row| (row.pid, symbols.text(row.domain), symbols.text(row.name)));
    }
}
