//! A future that is tracked from inside, at each `.await` of its body.
//!
//! The awaited future stays a variable of that body, as the compiler's own `.await` has it. So it
//! is never copied, and the proof that the body is `Send` gets no deeper.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::pin::Pin;
use std::ptr::NonNull;
use std::task::{Context, Poll};

use super::tracker::Tracked;

/// Polls a future for a tracked body, which gives the thread back whenever that is pending.
#[derive(Debug)]
pub struct Awaited<'a, F> {
    future: NonNull<F>,
    tracker: &'a mut Tracked,
}

/// Makes an [`Awaited`] of a variable that nothing else uses, and that outlives it.
#[doc(hidden)]
#[macro_export]
macro_rules! __nvtx_awaited {
    ($future:ident, $tracker:ident) => {
        // SAFETY: only `nvtx-macros` writes this, on a hygienic variable of its own, and awaits the
        // result at once in the same body. The variable is then dropped where it is.
        unsafe { $crate::__private::Awaited::new(&mut $future, &mut $tracker) }
    };
}

impl<'a, F> Awaited<'a, F> {
    /// # Safety
    /// `future` must be a variable of the async body that awaits the result. It must outlive the
    /// result, and never be moved or used in any other way.
    #[inline(always)]
    pub unsafe fn new(future: &mut F, tracker: &'a mut Tracked) -> Self {
        Self { future: future.into(), tracker }
    }
}

impl<F: Future> Future for Awaited<'_, F> {
    type Output = F::Output;

    #[inline(always)]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        if let Some(tracker) = &mut *self.tracker {
            tracker.resume();
        }
        // SAFETY: by the contract of `new`, the future is alive, pinned and ours alone.
        let poll = unsafe { Pin::new_unchecked(self.future.as_mut()) }.poll(context);
        if let (Poll::Pending, Some(tracker)) = (&poll, &mut *self.tracker) {
            tracker.suspend();
        }
        poll
    }
}

// SAFETY: the body that holds this holds the `F` too, and so is `Send` only if that is.
unsafe impl<F> Send for Awaited<'_, F> {}
// SAFETY: a shared reference reaches nothing of the `F`.
unsafe impl<F> Sync for Awaited<'_, F> {}
impl<F> Unpin for Awaited<'_, F> {}
impl<F> UnwindSafe for Awaited<'_, F> {}
impl<F> RefUnwindSafe for Awaited<'_, F> {}
