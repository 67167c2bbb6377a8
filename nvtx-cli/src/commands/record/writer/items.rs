//! Records apart from their chunk, and back in another.

use nvtx_protocol::record::{Head, IN_PARTS, Kind, LOCAL_TEXT, Record, TEXT_PLACES, Tail, WORD};

/// A process's id, a thread's, and their image.
pub type Author = [u32; 3];

/// A whole record.
#[derive(Clone, Copy)]
pub struct Raw<'a>(&'a [u8]);

impl<'a> Raw<'a> {
    #[inline(always)]
    fn word(self, index: usize) -> u32 {
        let bytes = self.0.get(index * WORD..).and_then(<[u8]>::first_chunk);
        bytes.map_or(0, |bytes| u32::from_le_bytes(*bytes))
    }

    #[inline(always)]
    pub fn head(self) -> Head {
        Head(self.word(0))
    }

    /// 0 if it has none such.
    #[inline(always)]
    pub fn field(self, index: usize) -> u32 {
        self.word(2 + index)
    }

    pub fn last_fields<const N: usize>(self) -> [u32; N] {
        let first = self.head().shape().0.saturating_sub(N);
        std::array::from_fn(|index| self.field(first + index))
    }

    pub fn tail(mut self) -> &'a [u8] {
        match Record::take(&mut self.0) {
            Some(Record { tail: Tail::Here(bytes), .. }) => bytes,
            _ => &[],
        }
    }

    /// The place of the text that is its name.
    #[inline(always)]
    fn place_of_name(self) -> Option<usize> {
        let name = match self.head().kind()? {
            Kind::Push | Kind::Mark | Kind::Start => self.field(0),
            Kind::CreateResource => self.field(1),
            _ => return None,
        };
        Some(name.checked_sub(LOCAL_TEXT)? as usize % TEXT_PLACES)
    }
}

/// A record, with all that the records before it said of it.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub author: Author,
    pub ticks: u64,
    pub record: Raw<'a>,
    /// Its name, if that is inline.
    pub text: &'a [u8],
}

/// How far a chunk has been gone through.
#[derive(Clone)]
pub struct Walk {
    pub offset: usize,
    pub author: Author,
    pub ticks: u64,
    /// Where each place's text is in the chunk, and its length.
    texts: Box<[[u32; 2]; TEXT_PLACES]>,
}

impl Default for Walk {
    fn default() -> Self {
        Self { offset: 0, author: [0; 3], ticks: 0, texts: Box::new([[0; 2]; TEXT_PLACES]) }
    }
}

impl Walk {
    /// Goes past pushes and their pops, which most records are, and adds to `open` the pushes that are
    /// left, with their ticks. It says whether the last was a pop.
    pub fn skim<'a>(&mut self, chunk: &'a [u8], open: &mut Vec<(Raw<'a>, u64)>) -> bool {
        let (mut rest, mut ticks, mut is_pop) = (&chunk[self.offset..], self.ticks, false);
        loop {
            let (bytes, head) = (rest, Raw(rest).head());
            let is_pop_of =
                |push: Raw<'_>| Head::named(Kind::Pop, push.head().domain()).0 == head.0;
            // Each arm is compiled for its own kind, since the writer must keep up with every thread.
            if open.last().is_some_and(|&(push, _)| is_pop_of(push)) {
                let Some(after) = bytes.get(2 * WORD..) else { break };
                (rest, is_pop, _) = (after, true, open.pop());
                ticks = ticks.wrapping_add(Raw(bytes).word(1).into());
            } else if matches!(head.kind(), Some(Kind::Push | Kind::Call))
                && let Some(record) = Record::take(&mut rest)
            {
                (ticks, is_pop) = (ticks.wrapping_add(record.elapsed.into()), false);
                open.push((Raw(&bytes[..bytes.len() - rest.len()]), ticks));
            } else {
                break;
            }
        }
        (self.offset, self.ticks) = (chunk.len() - rest.len(), ticks);
        is_pop
    }

    /// Goes past the next record, which must not be a preface.
    #[inline(always)]
    pub fn step<'a>(&mut self, chunk: &'a [u8]) -> Option<Raw<'a>> {
        let bytes = chunk.get(self.offset..)?;
        let mut rest = bytes;
        self.ticks = self.ticks.wrapping_add(Record::take(&mut rest)?.elapsed.into());
        self.offset += bytes.len() - rest.len();
        Some(Raw(&bytes[..bytes.len() - rest.len()]))
    }

    /// The record that was just gone past.
    #[inline(always)]
    pub fn item<'a>(&self, chunk: &'a [u8], record: Raw<'a>) -> Item<'a> {
        let text = record.place_of_name().and_then(|place| {
            let [at, len] = self.texts[place];
            chunk.get(at as usize..)?.get(..len as usize)
        });
        Item { author: self.author, ticks: self.ticks, record, text: text.unwrap_or_default() }
    }

    /// The next record that is more than a preface to others.
    #[inline(always)]
    pub fn next<'a>(&mut self, chunk: &'a [u8]) -> Option<Item<'a>> {
        loop {
            let (start, record) = (self.offset, self.step(chunk)?);
            match record.head().kind() {
                Some(Kind::Time) => {
                    self.ticks = u64::from(record.field(0)) | u64::from(record.field(1)) << 32
                }
                Some(Kind::Thread) => self.author = [0, 1, 2].map(|index| record.field(index)),
                Some(Kind::Text) => {
                    let at = start + (3 + record.head().shape().0) * WORD;
                    self.texts[record.field(0) as usize % TEXT_PLACES] =
                        [at, record.tail().len()].map(|n| n as u32);
                }
                _ => return Some(self.item(chunk, record)),
            }
        }
    }
}

/// Adds a record to `bytes`.
pub fn put(bytes: &mut Vec<u8>, kind: Kind, fields: &[u32], tail: Option<&[u8]>) {
    let head = Head::plain(kind, 0, fields.len());
    let words = [tail.map_or(head, |_| head.with_tail()).0, 0];
    bytes.extend(words.iter().chain(fields).flat_map(|word| word.to_le_bytes()));
    if let Some(tail) = tail {
        put_tail(bytes, tail);
    }
}

fn put_tail(bytes: &mut Vec<u8>, tail: &[u8]) {
    bytes.extend((tail.len() as u32).to_le_bytes());
    bytes.extend(tail);
    bytes.resize(bytes.len().next_multiple_of(WORD), 0);
}

pub fn put_time(bytes: &mut Vec<u8>, ticks: u64) {
    put(bytes, Kind::Time, &[ticks as u32, (ticks >> 32) as u32], None);
}

/// Writes items so that they stand alone.
pub struct Encoder<'a> {
    /// A longer text is cut to this, and longer payloads count as lost.
    longest: usize,
    last: Option<(Author, u64)>,
    texts: Vec<Option<&'a [u8]>>,
}

impl<'a> Encoder<'a> {
    pub fn new(longest: usize) -> Self {
        Self { longest, last: None, texts: Vec::new() }
    }

    /// The most bytes that `item` can take.
    #[inline]
    pub fn size_of(&self, item: &Item<'_>) -> usize {
        32 * WORD + item.record.0.len().min(self.longest) + item.text.len().min(self.longest)
    }

    #[inline]
    pub fn put(&mut self, bytes: &mut Vec<u8>, item: &Item<'a>) {
        let Item { author, ticks, record, text } = *item;
        let before = self.last.replace((author, ticks)).filter(|&(last, _)| last == author);
        if before.is_none() {
            put(bytes, Kind::Thread, &author, None);
        }
        let elapsed = before.and_then(|(_, last)| u32::try_from(ticks.wrapping_sub(last)).ok());
        if elapsed.is_none() {
            put_time(bytes, ticks);
        }
        if let Some(place) = record.place_of_name() {
            self.texts.resize(TEXT_PLACES, None);
            if self.texts[place].replace(text) != Some(text) {
                put(
                    bytes,
                    Kind::Text,
                    &[place as u32],
                    Some(&text[..text.len().min(self.longest)]),
                );
            }
        }
        let start = bytes.len();
        bytes.extend_from_slice(record.0);
        bytes[start + WORD..][..WORD].copy_from_slice(&elapsed.unwrap_or(0).to_le_bytes());
        if record.0.len() > self.longest
            && let Some(cut) = record.tail().get(..self.longest)
        {
            bytes.truncate(start + (2 + record.head().shape().0) * WORD);
            match record.head().kind() {
                Some(Kind::Part | Kind::NameThread | Kind::DefineString) => put_tail(bytes, cut),
                _ => bytes.extend(IN_PARTS.to_le_bytes()),
            }
        }
    }
}
