//! A future that is tracked from outside.

use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::tracker::{Tracked, Tracker};
use crate::fields::Fallible;

/// What is done with a future's result.
pub trait Check<T> {
    /// Looks at it while the future's range is still open.
    fn check(tracker: &Tracked, result: &T);
}

/// Nothing.
#[derive(Clone, Copy, Debug)]
pub struct Unchecked;

impl<T> Check<T> for Unchecked {
    #[inline]
    fn check(_: &Tracked, _: &T) {}
}

/// What `err` asks for.
#[derive(Clone, Copy, Debug)]
pub struct Checked;

impl<T: Fallible> Check<T> for Checked {
    #[inline]
    fn check(tracker: &Tracked, result: &T) {
        Tracker::check_result(tracker, result);
    }
}

pin_project_lite::pin_project! {
    /// A future with its range. It is one word larger than `F`.
    #[derive(Debug)]
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct Instrumented<F, C = Unchecked> {
        // Dropped first, so that a cancelled future's inner ranges end before its own.
        #[pin]
        future: F,
        tracker: Tracked,
        check: PhantomData<C>,
    }
}

impl<F, C> Instrumented<F, C> {
    /// Wraps `future`.
    #[inline]
    pub fn new(tracker: Tracked, _check: C, future: F) -> Self {
        Self { future, tracker, check: PhantomData }
    }
}

impl<F: Future, C: Check<F::Output>> Future for Instrumented<F, C> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        if this.tracker.is_none() {
            return this.future.poll(context);
        }
        poll_tracked::<F, C>(this.future, this.tracker, context)
    }
}

#[cold]
#[inline(never)]
fn poll_tracked<F: Future, C: Check<F::Output>>(
    future: Pin<&mut F>,
    home: &mut Tracked,
    context: &mut Context<'_>,
) -> Poll<F::Output> {
    // Held here, it ends the range if the future completes or panics.
    let mut tracker = Tracker::begun(home.take());
    let poll = future.poll(context);
    match (&poll, &mut tracker) {
        (Poll::Ready(result), tracker) => C::check(tracker, result),
        (Poll::Pending, Some(suspended)) => {
            suspended.suspend();
            *home = tracker;
        }
        (Poll::Pending, None) => {}
    }
    poll
}
