//! Reads what a C caller passes, which may be null, short, or of a type that is not known.

use std::ffi::{CStr, c_char};
use std::mem::offset_of;
use std::ptr;
use std::slice::from_raw_parts;

use nvtx_protocol::abi::{self, EventAttributes, Handle, ResourceAttributes};
use nvtx_protocol::record::{LOCAL_TEXT, MAX_DOMAIN, MAX_TEXT};

use crate::bytes::Text;

/// How many items come before the first zero, up to `limit`. Null has none.
///
/// # Safety
/// `items` must be null or end in a zero.
pub(crate) unsafe fn until_zero<T: Copy + Default + Eq>(items: *const T, limit: usize) -> usize {
    // SAFETY: the caller vouches for each item up to the zero.
    let is_zero = |index| unsafe { items.add(index).read_unaligned() } == T::default();
    if items.is_null() { 0 } else { (0..limit).find(|&index| is_zero(index)).unwrap_or(limit) }
}

/// The caller's array, or none if that is null or not aligned.
///
/// # Safety
/// `items` must be null or have `count` items, and outlive `'a`.
#[inline(always)]
pub(crate) unsafe fn array<'a, T>(items: *const T, count: usize) -> &'a [T] {
    if items.is_null() || !items.is_aligned() {
        return &[];
    }
    // SAFETY: the caller vouches for the items.
    unsafe { from_raw_parts(items, count) }
}

/// A character of either width.
pub(crate) trait Character {
    const MESSAGE_TYPE: i32;

    /// Null is empty.
    ///
    /// # Safety
    /// `text` must be null or end in a zero, and outlive `'a`.
    unsafe fn read<'a>(text: *const Self) -> Text<'a>;
}

impl Character for c_char {
    const MESSAGE_TYPE: i32 = abi::MESSAGE_ASCII;

    #[inline]
    unsafe fn read<'a>(text: *const Self) -> Text<'a> {
        // SAFETY: the caller vouches for a pointer that is not null.
        Text::Narrow(if text.is_null() { &[] } else { unsafe { CStr::from_ptr(text) }.to_bytes() })
    }
}

/// `wchar_t` on Linux.
pub(crate) type Wide = u32;

impl Character for Wide {
    const MESSAGE_TYPE: i32 = abi::MESSAGE_WIDE;

    #[inline(never)]
    unsafe fn read<'a>(text: *const Self) -> Text<'a> {
        // SAFETY: the caller vouches for each character up to the zero.
        Text::Wide(unsafe { array(text, until_zero(text, MAX_TEXT)) })
    }
}

/// The text of a message that is not a registered string.
///
/// # Safety
/// `message` must be what `message_type` says, and outlive `'a`.
#[inline]
pub(crate) unsafe fn text<'a>(message_type: i32, message: usize) -> Text<'a> {
    // SAFETY: the caller vouches for the type.
    unsafe {
        match message_type {
            abi::MESSAGE_ASCII => c_char::read(ptr::with_exposed_provenance(message)),
            abi::MESSAGE_WIDE => Wide::read(ptr::with_exposed_provenance(message)),
            _ => Text::Narrow(&[]),
        }
    }
}

/// A handle that was never given out stays harmless: a reader will not know it.
#[inline]
pub(crate) fn domain_id(handle: Handle) -> u32 {
    handle.min(MAX_DOMAIN as usize) as u32
}

#[inline]
pub(crate) fn string_id(handle: Handle) -> u32 {
    if handle < LOCAL_TEXT as usize { handle as u32 } else { 0 }
}

/// A struct that begins with its version and size.
pub(crate) trait Versioned: Copy + Default {
    /// The lengths at which it can be cut without parting a value from its type.
    const WHOLE: &[usize];

    /// The caller's own struct, if it is whole and aligned. A copy would be slower: its wide loads
    /// must wait for the caller's narrow stores to reach the cache.
    ///
    /// # Safety
    /// `given` must be null, or readable for the size that it states throughout `'a`.
    #[inline(always)]
    unsafe fn in_place<'a>(given: *const Self) -> Option<&'a Self> {
        // SAFETY: the caller vouches for the size, and so for a struct that it covers.
        unsafe { (given.is_aligned() && Self::size(given) >= size_of::<Self>()).then(|| &*given) }
    }

    /// # Safety
    /// `given` must be null, or readable for the size that it states.
    #[inline(always)]
    unsafe fn size(given: *const Self) -> usize {
        if given.is_null() {
            return 0;
        }
        // SAFETY: the size is the second `u16` of every version.
        unsafe { given.cast::<u16>().add(1).read_unaligned() }.into()
    }

    /// The fields that lie within the size that the caller gives. The rest are zero.
    ///
    /// # Safety
    /// `given` must be null, or readable for the size that it states.
    #[inline]
    unsafe fn read(given: *const Self) -> Self {
        // SAFETY: the caller vouches for the pointer.
        let size = unsafe { Self::size(given) };
        // No struct is that short: the caller has left the size unset, which Nsight allows.
        if size >= size_of::<Self>() || size == 0 && !given.is_null() {
            // SAFETY: the caller vouches for that many bytes, and any bits are valid.
            unsafe { given.read_unaligned() }
        } else {
            // SAFETY: as above.
            unsafe { Self::read_short(given, size) }
        }
    }

    /// # Safety
    /// `given` must be readable for `size` bytes.
    #[cold]
    unsafe fn read_short(given: *const Self, size: usize) -> Self {
        let mut known = Self::default();
        if let Some(&len) = Self::WHOLE.iter().rfind(|&&len| len <= size) {
            // SAFETY: `len` is within both structs, and any bits are valid.
            unsafe { ptr::copy_nonoverlapping(given.cast::<u8>(), (&raw mut known).cast(), len) };
        }
        known
    }
}

impl Versioned for EventAttributes {
    const WHOLE: &[usize] = &[
        offset_of!(Self, color_type),
        offset_of!(Self, payload_type),
        offset_of!(Self, message_type),
    ];
}

impl Versioned for ResourceAttributes {
    const WHOLE: &[usize] = &[offset_of!(Self, message_type)];
}
