//! What is left of some records once every range that both opens and closes in them is taken out.
//!
//! That is all that a reader of a later or an earlier time needs of them.

use foldhash::{HashMap, HashSet};
use nvtx_protocol::link::{self, Link};
use nvtx_protocol::record::{self, Kind, WORD};

use super::items::{self, Encoder, Item, Walk, field, tail};

/// The ids by which link marks are told.
#[derive(Default)]
pub struct LinkNames {
    domains: HashSet<u32>,
    strings: HashMap<u32, Link>,
}

impl LinkNames {
    pub fn learn(&mut self, definitions: &[u8]) {
        let mut rest = definitions;
        while let Some(record) = record::Record::take(&mut rest) {
            match record.head.kind() {
                Some(Kind::DefineDomain) if tail(&record) == link::DOMAIN.as_bytes() => {
                    self.domains.insert(record.head.domain());
                }
                Some(Kind::DefineString) => {
                    self.strings.extend(parse(tail(&record)).map(|link| (field(&record, 0), link)));
                }
                _ => {}
            }
        }
    }

    fn of(&self, mark: &Item<'_>) -> Option<Link> {
        self.domains.contains(&mark.record.head.domain()).then_some(())?;
        self.strings.get(&field(&mark.record, 0)).copied().or_else(|| parse(mark.text))
    }
}

fn parse(name: &[u8]) -> Option<Link> {
    Link::parse(str::from_utf8(name).ok()?).map(|(link, _)| link)
}

/// What the residue stands in for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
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
}

/// Adds to `bytes` the residue of `chunks`. `None` if it has more than
/// `limit` bytes, of which the first are then there.
pub fn put<'a>(
    bytes: &mut Vec<u8>,
    chunks: &[&'a [u8]],
    links: &'a LinkNames,
    purpose: Purpose<'a>,
    limit: usize,
) -> Option<()> {
    let (halves, names) = Default::default();
    let mut reducer = Reducer { links, purpose, entries: Vec::new(), settled: 0, halves, names };
    let (mut others, mut author, mut thread) = (HashMap::default(), [0; 3], Thread::default());
    for chunk in chunks {
        let mut walk = Walk::default();
        while let Some(item) = walk.next(chunk) {
            if item.author != author {
                let next = others.remove(&item.author).unwrap_or_default();
                others.insert(author, std::mem::replace(&mut thread, next));
                (author, reducer.settled) = (item.author, reducer.entries.len());
            }
            reducer.take(item, &mut thread);
        }
    }
    let (mut encoder, end) = (Encoder::default(), bytes.len() + limit);
    for item in reducer.survivors() {
        (bytes.len() + Encoder::size_of(item) <= end).then(|| encoder.put(bytes, item))?;
    }
    Some(())
}

/// What stands in for a large chunk, if that is much smaller.
pub fn summary(chunk: &[u8], links: &LinkNames) -> Option<Vec<u8>> {
    const LARGE: usize = 32 << 10;
    let mut bytes = Vec::new();
    for ticks in record::span(Some(chunk).filter(|chunk| chunk.len() >= LARGE)?)? {
        items::put_time(&mut bytes, ticks);
        items::put(&mut bytes, Kind::Bound, &[], None);
    }
    put(&mut bytes, &[chunk], links, Purpose::Chunk, chunk.len() / 16).map(|()| bytes)
}

impl<'a> Reducer<'a> {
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

    #[inline]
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
    fn take(&mut self, item: Item<'a>, thread: &mut Thread) {
        let head = item.record.head;
        match head.kind() {
            Some(Kind::Push) => {
                let index = self.keep(item, None);
                thread.stack.push((Closer::Pop(head.domain()), index));
                thread.opened = Some(index);
            }
            Some(Kind::Pop) => self.close(Closer::Pop(head.domain()), item, thread),
            Some(Kind::Mark) => self.take_mark(item, thread),
            Some(kind) => self.take_other(kind, item, thread),
            None => {}
        }
    }

    #[inline(always)]
    fn close(&mut self, closer: Closer, item: Item<'a>, thread: &mut Thread) {
        thread.opened = None;
        let place = thread.stack.iter().rposition(|&(open, _)| open == closer);
        match (place, thread.continuing.take()) {
            (Some(place), Some(started)) => {
                self.entries[thread.stack.remove(place).1].owner = Some(started);
                self.settled = self.keep(item, Some(started)) + 1;
            }
            (Some(place), None) => {
                let (_, index) = thread.stack.remove(place);
                self.entries[index].owner = None;
                // Mostly all that follows it has fallen with it.
                if place == thread.stack.len() && index >= self.settled {
                    self.entries.truncate(index);
                }
            }
            // In a ring, what it closes was never recorded.
            (None, _) if matches!(self.purpose, Purpose::Past(_)) => {}
            (None, _) => _ = self.settle(item),
        }
    }

    fn take_mark(&mut self, item: Item<'a>, thread: &mut Thread) {
        let Some(link) = self.links.of(&item) else { return thread.opened = None };
        let last = (item.record.fields.len() / WORD).saturating_sub(2);
        let job = Closer::Exit([last, last + 1].map(|index| field(&item.record, index)));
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
        let ([pid, ..], record) = (item.author, &item.record);
        match (kind, self.purpose) {
            (Kind::Start | Kind::End, _) => {
                // Another thread's end may come first.
                let id = [pid, field(record, (record.fields.len() / WORD).saturating_sub(1))];
                let index = self.settle(item);
                thread.opened = Some(index).filter(|_| kind == Kind::Start);
                if let Some(other) = self.halves.remove(&id) {
                    (self.entries[other].owner, self.entries[index].owner) = (None, None);
                } else {
                    self.halves.insert(id, index);
                }
            }
            (Kind::NameThread | Kind::SystemName, purpose) => {
                let named = [pid, field(record, 0)];
                if !matches!(purpose, Purpose::Past(alive) if !alive.contains(&named)) {
                    let index = self.settle(item);
                    if let Some(older) = self.names.insert((named, kind == Kind::NameThread), index)
                    {
                        self.entries[older].owner = None;
                    }
                }
            }
            (Kind::ProcessEnd, Purpose::Past(_)) => {
                let ended = self
                    .entries
                    .iter_mut()
                    .filter(|entry| entry.item.author[0] == field(record, 0));
                ended.for_each(|entry| entry.owner = None);
            }
            // Their times are their own.
            (
                Kind::Deferred | Kind::DeferredBatch | Kind::SampleBatch | Kind::Part,
                Purpose::Chunk,
            ) => {
                self.settle(item);
            }
            _ => {}
        }
    }
}
