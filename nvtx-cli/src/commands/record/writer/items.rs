//! Records apart from their chunk, and back in another.

use nvtx_protocol::record::{Head, Kind, LOCAL_TEXT, Record, TEXT_PLACES, Tail, WORD};

/// A process's id, a thread's, and their image.
pub type Author = [u32; 3];

/// A record, with all that the records before it said of it.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub author: Author,
    pub ticks: u64,
    pub record: Record<'a>,
    /// Its name, if that is inline.
    pub text: &'a [u8],
}

/// The field at `index`, or 0.
#[inline]
pub fn field(record: &Record<'_>, index: usize) -> u32 {
    let bytes = record.fields.get(index * WORD..).and_then(<[u8]>::first_chunk);
    bytes.map_or(0, |bytes| u32::from_le_bytes(*bytes))
}

pub fn tail<'a>(record: &Record<'a>) -> &'a [u8] {
    if let Tail::Here(bytes) = record.tail { bytes } else { &[] }
}

/// The place of the text that is a record's name.
#[inline]
fn place_of_name(record: &Record<'_>) -> Option<usize> {
    let index = match record.head.kind()? {
        Kind::Push | Kind::Mark | Kind::Start => 0,
        Kind::CreateResource => 1,
        _ => return None,
    };
    Some(field(record, index).checked_sub(LOCAL_TEXT)? as usize % TEXT_PLACES)
}

/// How far a chunk has been gone through.
#[derive(Clone)]
pub struct Walk {
    pub offset: usize,
    author: Author,
    ticks: u64,
    /// Where each place's text is in the chunk, and its length.
    texts: Box<[[u32; 2]; TEXT_PLACES]>,
}

impl Default for Walk {
    fn default() -> Self {
        Self { offset: 0, author: [0; 3], ticks: 0, texts: Box::new([[0; 2]; TEXT_PLACES]) }
    }
}

impl Walk {
    /// The next record of `chunk` that is more than a preface to others.
    #[inline(always)]
    pub fn next<'a>(&mut self, chunk: &'a [u8]) -> Option<Item<'a>> {
        loop {
            let mut rest = chunk.get(self.offset..)?;
            let record = Record::take(&mut rest)?;
            let start = std::mem::replace(&mut self.offset, chunk.len() - rest.len());
            self.ticks = self.ticks.wrapping_add(record.elapsed.into());
            let word = |index| field(&record, index);
            match record.head.kind() {
                Some(Kind::Time) => self.ticks = u64::from(word(0)) | u64::from(word(1)) << 32,
                Some(Kind::Thread) => self.author = [0, 1, 2].map(word),
                Some(Kind::Text) => {
                    let at = start + 3 * WORD + record.fields.len();
                    self.texts[word(0) as usize % TEXT_PLACES] =
                        [at, tail(&record).len()].map(|n| n as u32);
                }
                _ => {
                    let text = place_of_name(&record).and_then(|place| {
                        let [at, len] = self.texts[place];
                        chunk.get(at as usize..)?.get(..len as usize)
                    });
                    let text = text.unwrap_or_default();
                    return Some(Item { author: self.author, ticks: self.ticks, record, text });
                }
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
#[derive(Default)]
pub struct Encoder<'a> {
    last: Option<(Author, u64)>,
    texts: Vec<Option<&'a [u8]>>,
}

impl<'a> Encoder<'a> {
    /// The most bytes that `item` can take.
    #[inline]
    pub fn size_of(item: &Item<'_>) -> usize {
        20 * WORD + item.record.fields.len() + item.text.len() + tail(&item.record).len()
    }

    pub fn put(&mut self, bytes: &mut Vec<u8>, item: &Item<'a>) {
        let Item { author, ticks, ref record, text } = *item;
        let before = self.last.replace((author, ticks)).filter(|&(last, _)| last == author);
        if before.is_none() {
            put(bytes, Kind::Thread, &author, None);
        }
        let elapsed = before.and_then(|(_, last)| u32::try_from(ticks.wrapping_sub(last)).ok());
        if elapsed.is_none() {
            put_time(bytes, ticks);
        }
        if let Some(place) = place_of_name(record) {
            self.texts.resize(TEXT_PLACES, None);
            if self.texts[place].replace(text) != Some(text) {
                put(bytes, Kind::Text, &[place as u32], Some(text));
            }
        }
        bytes.extend([record.head.0, elapsed.unwrap_or(0)].map(u32::to_le_bytes).as_flattened());
        bytes.extend(record.fields);
        match record.tail {
            _ if !record.head.shape().1 => {}
            Tail::Here(tail) => put_tail(bytes, tail),
            Tail::InParts(len) => {
                bytes.extend((len as u32 | nvtx_protocol::record::IN_PARTS).to_le_bytes())
            }
        }
    }
}
