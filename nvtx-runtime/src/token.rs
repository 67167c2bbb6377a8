//! Two words that any closure can capture without borrowing a local.
//!
//! A closure that is not `move` captures even a `Copy` local by reference, and so stops being
//! `'static`. But from edition 2021 it captures `*token` of a `&'static` token on its own. A
//! reference to a slice of `()` reads no memory, so its address and its length are free to use.

use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::ptr::{self, NonNull};

use nvtx_protocol::Payload;

/// A value that a [`Token`] can hold.
pub trait TwoWords: Sized {
    /// The value as two words. The first is neither 0 nor 1.
    fn into_words(self) -> (NonZeroUsize, usize);

    /// # Safety
    /// The words must have come from `into_words`.
    unsafe fn from_words(first: NonZeroUsize, second: usize) -> Self;
}

/// An `Option<T>`, held in the reference to it.
#[derive(Debug)]
#[repr(transparent)]
pub struct Token<T>(PhantomData<fn() -> T>, [()]);

const EMPTY: NonZeroUsize = NonZeroUsize::MIN;

impl<T: TwoWords> Token<T> {
    /// The token itself. A closure that calls this captures the token, and not its variable.
    #[inline]
    pub fn token(&'static self) -> &'static Self {
        self
    }

    /// The token for `value`.
    #[inline]
    pub fn new(value: Option<T>) -> &'static Self {
        let (address, len) = value.map_or((EMPTY, 0), T::into_words);
        let units = ptr::slice_from_raw_parts(ptr::without_provenance::<()>(address.get()), len);
        // SAFETY: a value of size 0 and alignment 1 is valid at any address but null, for ever.
        unsafe { &*(units as *const Self) }
    }

    /// The value that the token was made from.
    #[inline]
    pub fn get(&self) -> Option<T> {
        let address = NonNull::from(self).addr();
        // SAFETY: only `new` makes a token.
        (address != EMPTY).then(|| unsafe { T::from_words(address, self.1.len()) })
    }
}

impl TwoWords for Payload {
    #[inline]
    fn into_words(self) -> (NonZeroUsize, usize) {
        let (payload_type, bits) = self.to_raw();
        (small_word(payload_type.into()), bits as usize)
    }

    #[inline]
    unsafe fn from_words(payload_type: NonZeroUsize, bits: usize) -> Self {
        let bits = bits as u64;
        Self::from_raw(small_number(payload_type) as u8, bits).unwrap_or(Self::U64(bits))
    }
}

/// The first word for a reference, which is to something larger than a byte.
#[inline]
pub(crate) fn address_of<T>(reference: &'static T) -> NonZeroUsize {
    const { assert!(align_of::<T>() > 1) };
    NonZeroUsize::new(ptr::from_ref(reference).expose_provenance()).unwrap_or(EMPTY)
}

/// # Safety
/// `address` must have come from [`address_of`] for the same type.
#[inline]
pub(crate) unsafe fn at_address<T>(address: NonZeroUsize) -> &'static T {
    // SAFETY: it is the exposed address of a `&'static T`.
    unsafe { &*ptr::with_exposed_provenance(address.get()) }
}

/// The first word for a small number.
#[inline]
pub(crate) fn small_word(number: u32) -> NonZeroUsize {
    EMPTY.saturating_add(1).saturating_add(number as usize)
}

/// The inverse of [`small_word`].
#[inline]
pub(crate) fn small_number(word: NonZeroUsize) -> u32 {
    (word.get() - 2) as u32
}
