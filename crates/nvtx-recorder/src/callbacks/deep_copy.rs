//! The pointers in a payload that its schema asks a tool to follow. No others are.
//!
//! They are found once, when the schema is registered. That needs their places to be fixed, so a
//! pointer within a nested struct or a union, or after a member of unknown size, is not followed, and
//! a reader names it.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use nvtx_protocol::ext::entry::{self, Entry, flag, types};
use nvtx_protocol::ext::payload::Data;
use nvtx_protocol::ext::schema::{Attributes, kind};
use nvtx_protocol::record::MAX_PAYLOADS;

use super::descriptions::masked;
use crate::arguments::array;

/// The entries of a schema that are looked at.
const MOST_ENTRIES: usize = 64;
const MOST_POINTERS: usize = 16;

/// Each is set once, by the thread that claimed it, so nobody waits.
static PLANS: [OnceLock<Plan>; 256] = [const { OnceLock::new() }; 256];
static CLAIMED: AtomicUsize = AtomicUsize::new(0);

struct Plan {
    domain: u32,
    schema_id: u64,
    pointers: [Option<Pointer>; MOST_POINTERS],
    /// Whether its id has been given to another schema since.
    is_replaced: AtomicBool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Pointer {
    offset: usize,
    /// The bytes of one element.
    unit: usize,
    length: Length,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Length {
    Fixed(usize),
    Terminated,
    /// It is the integer of this type at this offset.
    At(usize, u64),
}

/// Notes the pointers of a schema that has just got its id.
///
/// # Safety
/// The members of `schema` that its mask names must be valid.
pub(super) unsafe fn plan(domain: u32, schema_id: u64, schema: &Attributes) {
    let is_struct = matches!(
        masked(schema.mask, Attributes::REQUIRED, schema.kind),
        kind::STATIC | kind::DYNAMIC
    );
    // SAFETY: the caller vouches for the entries, which a struct's mask has named.
    let entries = unsafe {
        array(schema.entries, if is_struct { schema.entry_count.min(MOST_ENTRIES) } else { 0 })
    };
    let pointers =
        pointers(entries, masked(schema.mask, Attributes::HAS_PACK_ALIGN, schema.pack_align));
    match find(domain, schema_id) {
        Some(known) if known.pointers == pointers => return,
        Some(known) => known.is_replaced.store(true, Relaxed),
        None => {}
    }
    if pointers[0].is_some()
        && let Some(free) = PLANS.get(CLAIMED.fetch_add(1, Relaxed))
    {
        let _ = free.set(Plan { domain, schema_id, pointers, is_replaced: AtomicBool::new(false) });
    }
}

fn pointers(entries: &[Entry], pack_align: usize) -> [Option<Pointer>; MOST_POINTERS] {
    let (mut found, mut offsets) = ([None; MOST_POINTERS], [None; MOST_ENTRIES]);
    let (mut free, mut next) = (found.iter_mut(), Some(0_usize));
    for (index, entry) in entries.iter().enumerate() {
        let (unit, detail) = (entry::size_of_type(entry.type_id), entry.detail as usize);
        let is_string = entry::is_string(entry.type_id);
        let length = match entry.flags & flag::ARRAY {
            0 if !is_string => Some(Length::Fixed(1)),
            0 | flag::ARRAY_ZERO_TERMINATED if detail == 0 => Some(Length::Terminated),
            0 | flag::ARRAY_FIXED => Some(Length::Fixed(detail)),
            flag::ARRAY_LENGTH_INDEX => (offsets.get(detail).copied().flatten())
                .filter(|_| is_plain_integer(&entries[detail]))
                .map(|offset| Length::At(offset, entries[detail].type_id)),
            _ => None,
        };
        let is_offset = entry.flags & (flag::OFFSET_FROM_BASE | flag::OFFSET_FROM_HERE) != 0;
        let is_pointer = entry.flags & (flag::POINTER | flag::DEEP_COPY) != 0
            || (is_string && entry.flags & flag::ARRAY == 0 && detail == 0);
        let (align, size) = match length {
            _ if is_pointer || is_offset => (Some(size_of::<usize>()), Some(size_of::<usize>())),
            Some(Length::Fixed(count)) => (unit, unit.and_then(|unit| unit.checked_mul(count))),
            _ => (unit, None),
        };
        let align = align.map(|align| if pack_align == 0 { align } else { align.min(pack_align) });
        offsets[index] = match entry.offset as usize {
            0 if index > 0 => {
                next.zip(align).and_then(|(next, align)| next.checked_next_multiple_of(align))
            }
            given => Some(given),
        };
        next = offsets[index].zip(size).and_then(|(offset, size)| offset.checked_add(size));
        if entry.flags & flag::DEEP_COPY != 0
            && !is_offset
            && let (Some(offset), Some(unit), Some(length)) = (offsets[index], unit, length)
            && let Some(free) = free.next()
        {
            *free = Some(Pointer { offset, unit, length });
        }
    }
    found
}

fn is_plain_integer(entry: &Entry) -> bool {
    matches!(entry.type_id, types::CHAR..=types::U64 | types::SIZE)
        && entry.flags & !flag::HIDE == 0
}

fn find(domain: u32, schema_id: u64) -> Option<&'static Plan> {
    let plans = PLANS.iter().take(CLAIMED.load(Relaxed)).filter_map(OnceLock::get);
    plans
        .filter(|plan| !plan.is_replaced.load(Relaxed))
        .find(|plan| (plan.domain, plan.schema_id) == (domain, schema_id))
}

/// Whether any schema has asked for it.
#[inline(always)]
pub(super) fn is_in_use() -> bool {
    CLAIMED.load(Relaxed) != 0
}

/// What the pointers of `payload` lead to, each as a payload that the others may point into.
///
/// # Safety
/// `payload` must be null or readable for its size, and so must what its schema asks to be copied.
#[cold]
pub(super) unsafe fn targets(domain: u32, payload: &Data) -> impl Iterator<Item = Data> {
    let size = if payload.size == Data::UNKNOWN_SIZE { 0 } else { payload.size };
    // SAFETY: the caller vouches for the payload.
    let bytes: &[u8] = unsafe { array(payload.bytes.cast(), size.min(MAX_PAYLOADS)) };
    let pointers =
        find(domain, payload.schema_id).into_iter().flat_map(|plan| plan.pointers).flatten();
    pointers.filter_map(move |Pointer { offset, unit, length }| {
        let address = usize::from_ne_bytes(*bytes.get(offset..)?.first_chunk()?);
        let target =
            Some(std::ptr::with_exposed_provenance::<u8>(address)).filter(|it| !it.is_null())?;
        let count = match length {
            Length::Fixed(count) => count,
            Length::At(offset, type_id) => entry::length_in(
                type_id,
                bytes.get(offset..)?.get(..entry::size_of_type(type_id)?)?,
            ),
            Length::Terminated => {
                // SAFETY: the caller vouches for each element up to the zero.
                let element = |index: usize| unsafe { array(target.add(index * unit), unit) };
                1 + (0..MAX_PAYLOADS / unit)
                    .find(|&index| element(index).iter().all(|&byte| byte == 0))?
            }
        };
        let size = count.checked_mul(unit).filter(|&size| size <= MAX_PAYLOADS)?;
        Some(Data { schema_id: Data::REFERENCED, size, bytes: target.cast() })
    })
}
