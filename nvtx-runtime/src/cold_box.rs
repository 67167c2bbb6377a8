//! State that exists only while a tool is attached.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};

/// A value that is dropped out of line, so that the user's code holds only a call.
#[derive(Debug)]
pub struct ColdDrop<T>(ManuallyDrop<T>);

impl<T> ColdDrop<T> {
    #[inline]
    pub(crate) fn new(value: T) -> Self {
        Self(ManuallyDrop::new(value))
    }
}

impl<T> Drop for ColdDrop<T> {
    #[cold]
    #[inline(never)]
    fn drop(&mut self) {
        // SAFETY: nothing uses the value after this.
        unsafe { ManuallyDrop::drop(&mut self.0) };
    }
}

impl<T> Deref for ColdDrop<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// A box that is dropped out of line, so that dropping an empty `Option` of one is only a test.
#[derive(Debug)]
pub struct ColdBox<T>(ManuallyDrop<Box<T>>);

impl<T> ColdBox<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(ManuallyDrop::new(Box::new(value)))
    }
}

impl<T> Drop for ColdBox<T> {
    #[inline]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn release<T>(_: T) {}

        // SAFETY: the box is not used again.
        release(unsafe { ManuallyDrop::take(&mut self.0) });
    }
}

impl<T> Deref for ColdBox<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for ColdBox<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
