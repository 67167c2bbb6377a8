//! An event's payloads, as they are stored. They are copied, and decoded by whoever reads them.

use nvtx_protocol::abi::Handle;
use nvtx_protocol::ext::entry::{self, types};
use nvtx_protocol::ext::payload::Data;
use nvtx_protocol::record::{MAX_PAYLOADS, NOT_COPIED};

use super::deep_copy;
use crate::arguments::{array, domain_id, until_zero};
use crate::bytes::{Bytes, Words};
use crate::writer::halves;

/// No event has more.
const MOST: usize = 1 << 16;

pub(super) struct Payloads<'a> {
    list: &'a [Data],
    /// The domain whose schemas may ask for pointers to be followed.
    deep_in: Option<u32>,
}

impl<'a> Payloads<'a> {
    /// The same bytes, if they are one small struct of 64-bit numbers, as our runtime's fields are.
    #[inline(always)]
    pub(super) fn as_words(&self) -> Option<Words<'a, 5>> {
        let &[Data { schema_id, size: size @ ..=256, bytes }] = self.list else { return None };
        let numbers = bytes.cast::<u64>();
        (self.deep_in.is_none()
            && size.is_multiple_of(8)
            && numbers.is_aligned()
            && !numbers.is_null())
        .then(|| {
            let ([a, b], [c, d]) = (halves(schema_id), halves(bytes.addr() as u64));
            // SAFETY: `new` was told that the payload is readable.
            Words { known: [a, b, c, d, size as u32], given: unsafe { array(numbers, size / 8) } }
        })
    }

    /// # Safety
    /// `list` must be null or have `count` payloads, each null or readable for its size, for as long
    /// as the result lives.
    #[inline(always)]
    pub(super) unsafe fn new(list: *const Data, count: usize) -> Self {
        // SAFETY: the caller vouches for the list.
        Self { list: unsafe { array(list, count.min(MOST)) }, deep_in: None }
    }

    /// Those of one event, with what their schemas ask to be copied deeply.
    ///
    /// # Safety
    /// As for [`Self::new`], and that too must be readable.
    #[inline(always)]
    pub(super) unsafe fn of_event(domain: Handle, list: *const Data, count: usize) -> Self {
        let deep_in = deep_copy::is_in_use().then(|| domain_id(domain));
        // SAFETY: the caller vouches for the list.
        Self { deep_in, ..unsafe { Self::new(list, count) } }
    }
}

impl Bytes for Payloads<'_> {
    #[inline(always)]
    fn each(&self, put: &mut impl FnMut(&[u8])) {
        let mut left = MAX_PAYLOADS;
        // SAFETY: `new` was told that the payloads are readable, and `of_event` that their targets are.
        unsafe {
            for payload in self.list {
                put_payload(payload, &mut left, put);
            }
            if let Some(domain) = self.deep_in {
                let targets =
                    self.list.iter().flat_map(|payload| deep_copy::targets(domain, payload));
                targets.for_each(|target| put_payload(&target, &mut left, put));
            }
        }
    }
}

/// `left` is how many bytes the event may still have.
#[inline(always)]
unsafe fn put_payload(payload: &Data, left: &mut usize, put: &mut impl FnMut(&[u8])) {
    let size = match payload.size {
        _ if payload.bytes.is_null() => 0,
        // SAFETY: the caller vouches for the payload.
        Data::UNKNOWN_SIZE => unsafe { size_of_string(payload) },
        size => size,
    };
    let is_copied = size <= *left;
    let mut head = [0; 20];
    head[..8].copy_from_slice(&payload.schema_id.to_le_bytes());
    head[8..16].copy_from_slice(&payload.bytes.addr().to_le_bytes());
    head[16..].copy_from_slice(&if is_copied { size as u32 } else { NOT_COPIED }.to_le_bytes());
    put(&head);
    if is_copied {
        *left -= size;
        // SAFETY: as above.
        put(unsafe { array(payload.bytes.cast(), size) });
    }
}

/// The bytes of a string and its zero. Nothing else has an end that can be found.
#[cold]
unsafe fn size_of_string(payload: &Data) -> usize {
    let text = payload.bytes;
    // SAFETY: a string without a size ends in a zero of its own width.
    let units = unsafe {
        match payload.schema_id {
            types::STRING | types::STRING_UTF8 => until_zero(text.cast::<u8>(), MAX_PAYLOADS),
            types::STRING_UTF16 => until_zero(text.cast::<u16>(), MAX_PAYLOADS),
            types::STRING_UTF32 => until_zero(text.cast::<u32>(), MAX_PAYLOADS),
            _ => return Data::UNKNOWN_SIZE,
        }
    };
    (units + 1) * entry::size_of_type(payload.schema_id).unwrap_or(1)
}
