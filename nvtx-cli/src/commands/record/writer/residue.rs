//! What is left of some records once every range that both opens and closes in them is taken out.
//!
//! That is all that a reader of a later or an earlier time needs of them.

use foldhash::{HashMap, HashSet};
use nvtx_protocol::link::Link;
use nvtx_protocol::record::Kind;

use super::items::{self, Author, Encoder, Item, Walk};
use super::link_names::LinkNames;

/// What the residue stands in for.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    /// A chunk that is outside a window. It keeps whatever may be about the window.
    Chunk,
    /// All that a ring has overwritten. It keeps the names of these threads, and must not grow with time.
    Past(&'a HashSet<[u32; 2]>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Closer {
    Pop(u32),
    /// With the job's id.
    Exit([u32; 2]),
}

struct Entry<'a> {
    item: Item<'a>,
    /// The entry that it stands or falls with, which may be itself. `None` once it has fallen.
    owner: Option<usize>,
}

#[derive(Default)]
struct Thread {
    stack: Vec<(Closer, usize)>,
    /// The range that the last event opened.
    opened: Option<usize>,
    /// The range that continues the one that is popped next.
    continuing: Option<usize>,
}

struct Reducer<'a> {
    links: &'a LinkNames,
    purpose: Purpose<'a>,
    entries: Vec<Entry<'a>>,
    /// Entries before this have maps that point at them, or are other threads'.
    settled: usize,
    /// The start or the end of each range of which only one has come.
    halves: HashMap<[u32; 2], usize>,
    names: HashMap<([u32; 2], bool), usize>,
    threads: HashMap<Author, Thread>,
    /// The ticks of the last chunk's first and last event.
    span: Option<[u64; 2]>,
}

/// Adds to `bytes` the residue of a ring's `chunks`, or as much of it as has `limit` bytes.
pub fn put_past<'a>(
    bytes: &mut Vec<u8>,
    chunks: &[&'a [u8]],
    links: &'a LinkNames,
    alive: &'a HashSet<[u32; 2]>,
    limit: usize,
) {
    let mut reducer = Reducer::new(links, Purpose::Past(alive));
    chunks.iter().for_each(|chunk| _ = reducer.read(chunk, usize::MAX));
    reducer.put(bytes, limit);
}

/// What stands in for a large chunk, if that is much smaller.
pub fn summary(chunk: &[u8], links: &LinkNames) -> Option<Vec<u8>> {
    const LARGE: usize = 32 << 10;
    let (mut reducer, limit) = (Reducer::new(links, Purpose::Chunk), chunk.len() / 16);
    // With that many that it may have to keep, it is not worth going on.
    (chunk.len() >= LARGE && reducer.read(chunk, limit / 16)).then_some(())?;
    let mut bytes = Vec::new();
    for ticks in reducer.span? {
        items::put_time(&mut bytes, ticks);
        items::put(&mut bytes, Kind::Bound, &[], None);
    }
    reducer.put(&mut bytes, limit).then_some(bytes)
}

impl<'a> Reducer<'a> {
    fn new(links: &'a LinkNames, purpose: Purpose<'a>) -> Self {
        let (entries, halves, names, threads) = Default::default();
        Self { links, purpose, entries, settled: 0, halves, names, threads, span: None }
    }

    /// `false` if it gave up, with more than `most` entries.
    fn read(&mut self, chunk: &'a [u8], most: usize) -> bool {
        let (mut walk, mut author, mut thread) = (Walk::default(), None, Thread::default());
        let (mut first, mut last) = (None, 0);
        let mut skimmed = Vec::new();
        while let Some(item) = walk.next(chunk).filter(|_| self.entries.len() <= most) {
            if author != Some(item.author) {
                let next = self.threads.remove(&item.author).unwrap_or_default();
                let before = std::mem::replace(&mut thread, next);
                self.threads.extend(author.replace(item.author).map(|author| (author, before)));
                self.settled = self.entries.len();
            }
            self.take(item, &mut thread);
            if item.record.head().is_instant() {
                let ends_in_pop = walk.skim(chunk, &mut skimmed);
                skimmed.drain(..).for_each(|(record, ticks)| {
                    self.push(Item { ticks, ..walk.item(chunk, record) }, &mut thread);
                });
                thread.opened = thread.opened.filter(|_| !ends_in_pop);
                (first, last) = (first.or(Some(item.ticks)), walk.ticks);
            }
        }
        self.threads.extend(author.map(|author| (author, thread)));
        self.span = first.map(|first| [first, last]);
        self.entries.len() <= most
    }

    /// `false` if they have more than `limit` bytes, of which the first are then there.
    fn put(&self, bytes: &mut Vec<u8>, limit: usize) -> bool {
        let (mut encoder, end) = (Encoder::new(usize::MAX), bytes.len() + limit);
        self.survivors().all(|item| {
            (bytes.len() + encoder.size_of(item) <= end).then(|| encoder.put(bytes, item)).is_some()
        })
    }

    fn is_alive(&self, mut index: usize) -> bool {
        loop {
            match self.entries[index].owner {
                Some(owner) if owner != index => index = owner,
                owner => return owner.is_some(),
            }
        }
    }

    fn survivors(&self) -> impl Iterator<Item = &Item<'a>> {
        let alive = self.entries.iter().enumerate().filter(|&(index, _)| self.is_alive(index));
        alive.map(|(_, entry)| &entry.item)
    }

    #[inline(always)]
    fn keep(&mut self, item: Item<'a>, owner: Option<usize>) -> usize {
        let index = self.entries.len();
        self.entries.push(Entry { item, owner: owner.or(Some(index)) });
        index
    }

    /// Keeps an item that no range's end can take with it.
    fn settle(&mut self, item: Item<'a>) -> usize {
        self.settled = self.entries.len() + 1;
        self.keep(item, None)
    }

    #[inline(always)]
    fn push(&mut self, item: Item<'a>, thread: &mut Thread) {
        let index = self.keep(item, None);
        thread.stack.push((Closer::Pop(item.record.head().domain()), index));
        thread.opened = Some(index);
    }

    #[inline(always)]
    fn take(&mut self, item: Item<'a>, thread: &mut Thread) {
        let head = item.record.head();
        let job = || Closer::Exit([0, 1].map(|index| item.record.field(index)));
        match head.kind() {
            Some(Kind::Push | Kind::Call) => self.push(item, thread),
            Some(Kind::Pop) => self.close(Closer::Pop(head.domain()), item, thread),
            Some(Kind::Run) => thread.stack.push((job(), self.keep(item, None))),
            Some(Kind::Leave) => self.close(job(), item, thread),
            Some(Kind::Mark) => self.take_mark(item, thread),
            Some(kind) => self.take_other(kind, item, thread),
            None => {}
        }
    }

    #[inline(always)]
    fn close(&mut self, closer: Closer, item: Item<'a>, thread: &mut Thread) {
        thread.opened = None;
        // Mostly it is the innermost, and all that follows it has fallen with it.
        if let Some(&(open, index)) = thread.stack.last()
            && open == closer
            && index >= self.settled
            && thread.continuing.is_none()
        {
            thread.stack.pop();
            return self.entries.truncate(index);
        }
        let place = thread.stack.iter().rposition(|&(open, _)| open == closer);
        match (place, thread.continuing.take()) {
            (Some(place), Some(started)) => {
                self.entries[thread.stack.remove(place).1].owner = Some(started);
                self.settled = self.keep(item, Some(started)) + 1;
            }
            (Some(place), None) => self.entries[thread.stack.remove(place).1].owner = None,
            // In a ring, what it closes was never recorded.
            (None, _) if matches!(self.purpose, Purpose::Past(_)) => {}
            (None, _) => _ = self.settle(item),
        }
    }

    #[inline(always)]
    fn take_mark(&mut self, item: Item<'a>, thread: &mut Thread) {
        let Some(link) = self.links.of(&item) else { return thread.opened = None };
        let job = Closer::Exit(item.record.last_fields());
        let is_chunk = matches!(self.purpose, Purpose::Chunk);
        match (link, thread.opened) {
            (Link::Call | Link::Async | Link::Opened | Link::Continue, Some(range)) => {
                thread.continuing = Some(range).filter(|_| link == Link::Continue);
                // Only a pushed range's followers may be cut off with it.
                let is_pushed = thread.stack.last().is_some_and(|&(_, top)| top == range);
                let index = self.keep(item, Some(range));
                self.settled = if is_pushed { self.settled } else { index + 1 };
            }
            (Link::Enter, _) => thread.stack.push((job, self.keep(item, None))),
            (Link::Exit, _) => self.close(job, item, thread),
            (Link::Record, _) => {
                if let Some(&(_, innermost)) = thread.stack.last() {
                    self.keep(item, Some(innermost));
                } else if is_chunk {
                    self.settle(item);
                }
            }
            (Link::Opened | Link::Closing, _) => {}
            _ if is_chunk => _ = self.settle(item),
            _ => {}
        }
    }

    fn take_other(&mut self, kind: Kind, item: Item<'a>, thread: &mut Thread) {
        let ([pid, ..], record) = (item.author, item.record);
        match (kind, self.purpose) {
            (Kind::Start | Kind::End, _) => {
                // Another thread's end may come first.
                let id = [pid, record.last_fields::<1>()[0]];
                let index = self.settle(item);
                thread.opened = Some(index).filter(|_| kind == Kind::Start);
                if let Some(other) = self.halves.remove(&id) {
                    (self.entries[other].owner, self.entries[index].owner) = (None, None);
                } else {
                    self.halves.insert(id, index);
                }
            }
            (Kind::NameThread | Kind::SystemName, purpose) => {
                let named = [pid, record.field(0)];
                if !matches!(purpose, Purpose::Past(alive) if !alive.contains(&named)) {
                    let index = self.settle(item);
                    if let Some(older) = self.names.insert((named, kind == Kind::NameThread), index)
                    {
                        self.entries[older].owner = None;
                    }
                }
            }
            (Kind::ProcessEnd, Purpose::Past(_)) => {
                let ended =
                    self.entries.iter_mut().filter(|entry| entry.item.author[0] == record.field(0));
                ended.for_each(|entry| entry.owner = None);
            }
            // Their times are their own, and a job may run at any time.
            (
                Kind::Submit
                | Kind::Deferred
                | Kind::DeferredBatch
                | Kind::SampleBatch
                | Kind::Part,
                Purpose::Chunk,
            ) => {
                self.settle(item);
            }
            _ => {}
        }
    }
}
