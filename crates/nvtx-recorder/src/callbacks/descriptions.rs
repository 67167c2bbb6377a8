//! Schemas, enums and counters, as they are stored: numbers of 64 bits, and texts that follow their
//! lengths. One that lacks what it must have is stored as it is, so that a reader can name it.

use std::ffi::c_char;

use nvtx_protocol::ext::Semantics;
use nvtx_protocol::ext::counter::{self, CounterSemantics};
use nvtx_protocol::ext::schema::{Attributes, EnumAttributes};
use nvtx_protocol::ext::time::TimeSemantics;

use crate::arguments::{Character, array};
use crate::bytes::{Bytes, Tail};

/// No schema has more entries, and no enum more variants.
const MOST_ITEMS: usize = 1 << 16;

/// What a client has registered.
pub(super) struct Description<'a, T>(&'a T);

impl<'a, T> Description<'a, T> {
    /// # Safety
    /// All that `given` points to must be as NVTX's headers say.
    pub(super) unsafe fn new(given: &'a T) -> Self {
        Self(given)
    }
}

/// `value` if `mask` has all of `bits`.
pub(super) fn masked<T: Default>(mask: u64, bits: u64, value: T) -> T {
    if mask & bits == bits { value } else { T::default() }
}

unsafe fn put_text(text: *const c_char, put: &mut impl FnMut(&[u8])) {
    // SAFETY: the caller vouches for the text.
    let text = unsafe { c_char::read(text) };
    [Tail::new(&text).len as u64].each(put);
    text.each(put);
}

/// The last item of this id and of at least `size` bytes in a list.
unsafe fn find<T>(mut next: *const Semantics, id: u16, size: usize) -> Option<*const T> {
    let mut found = None;
    // A list that is longer runs in a circle.
    for _ in 0..64 {
        // SAFETY: the caller vouches for the list.
        let Some(item) = (unsafe { array(next, 1) }).first() else { break };
        if item.id == id && item.struct_size as usize >= size {
            found = Some(next.cast());
        }
        next = item.next;
    }
    found
}

/// A counter's flags, numerator and denominator, a clock, and a unit. Zeros stand for none.
unsafe fn put_semantics(list: *const Semantics, put: &mut impl FnMut(&[u8])) {
    let needed = std::mem::offset_of!(CounterSemantics, limit_type);
    // SAFETY: each item has the size that it states, which covers the members that are read.
    unsafe {
        let counter = find::<CounterSemantics>(list, CounterSemantics::ID, needed);
        let time = find::<TimeSemantics>(list, TimeSemantics::ID, size_of::<TimeSemantics>());
        counter
            .map_or([0; 3], |c| [(*c).flags, (*c).scale_numerator, (*c).scale_denominator])
            .each(put);
        [time.map_or(0, |time| (*time).clock)].each(put);
        put_text(counter.map_or(std::ptr::null(), |counter| (*counter).unit), put);
    }
}

impl Bytes for Description<'_, Attributes> {
    fn each(&self, put: &mut impl FnMut(&[u8])) {
        let (schema, mask) = (self.0, self.0.mask);
        let count = masked(mask, Attributes::REQUIRED, schema.entry_count);
        // SAFETY: `new` was told that the members which the mask names are valid.
        unsafe {
            let entries = array(schema.entries, if count <= MOST_ITEMS { count } else { 0 });
            put_text(masked(mask, Attributes::HAS_NAME, schema.name), put);
            [
                masked(mask, Attributes::HAS_KIND, schema.kind),
                masked(mask, Attributes::HAS_FLAGS, schema.flags),
                masked(mask, Attributes::HAS_STATIC_SIZE, schema.static_size) as u64,
                masked(mask, Attributes::HAS_PACK_ALIGN, schema.pack_align) as u64,
                entries.len() as u64,
            ]
            .each(put);
            for entry in entries {
                put_text(entry.name, put);
                put_text(entry.description, put);
                [entry.flags, entry.type_id, entry.detail, entry.offset].each(put);
                put_semantics(entry.semantics, put);
            }
        }
    }
}

impl Bytes for Description<'_, EnumAttributes> {
    fn each(&self, put: &mut impl FnMut(&[u8])) {
        let (given, mask) = (self.0, self.0.mask);
        let listed = EnumAttributes::HAS_VARIANTS | EnumAttributes::HAS_VARIANT_COUNT;
        // SAFETY: `new` was told that the members which the mask names are valid.
        unsafe {
            let count = masked(mask, listed, given.variant_count).min(MOST_ITEMS);
            let variants = array(given.variants, count);
            put_text(masked(mask, EnumAttributes::HAS_NAME, given.name), put);
            let size = masked(mask, EnumAttributes::HAS_SIZE, given.size);
            [size as u64, variants.len() as u64].each(put);
            for variant in variants {
                put_text(variant.name, put);
                [variant.value, (variant.is_flag != 0).into()].each(put);
            }
        }
    }
}

impl Bytes for Description<'_, counter::Attributes> {
    fn each(&self, put: &mut impl FnMut(&[u8])) {
        // SAFETY: `new` was told that the members are valid.
        unsafe {
            put_text(self.0.name, put);
            [self.0.schema_id, self.0.scope].each(put);
            put_semantics(self.0.semantics, put);
        }
    }
}

/// A struct that begins with its size, of which only so much is read. The rest is zero.
///
/// # Safety
/// `given` must be null or readable for the size that it states, and zeros must be a valid `T`.
pub(super) unsafe fn read_sized<T>(given: *const T) -> Option<T> {
    // SAFETY: the caller vouches for the size, and members are words, so none is cut.
    unsafe {
        let size = match *array(given.cast::<usize>(), 1).first()? {
            // The caller has left it unset.
            0 => size_of::<T>(),
            size => (size - size % size_of::<usize>()).min(size_of::<T>()),
        };
        let mut known = std::mem::zeroed::<T>();
        (&raw mut known).cast::<u8>().copy_from_nonoverlapping(given.cast(), size);
        Some(known)
    }
}
