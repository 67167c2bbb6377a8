//! A job that is not written in place, so that only its type says whether it is a future.
//!
//! The macro always writes a closure that calls the job, because only a closure literal takes on
//! the job's own kind, `Copy` and `Clone`. For a future, that closure is given a stand-in to call,
//! and is then thrown away. Method lookup tries [`IsFuture`] before [`IsNotFuture`].

use std::marker::PhantomData;

use crate::future::Instrumented;
use crate::task::{Job, Prepared};
use crate::token::Token;

/// Stands for a job's type in method lookup.
#[derive(Debug)]
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    /// The probe for `job`.
    #[inline]
    pub fn of(_job: &T) -> Self {
        Self(PhantomData)
    }
}

/// Chosen for a future.
pub trait IsFuture {
    /// The way to wrap it.
    #[inline]
    fn nvtx_job_kind(&self) -> FutureKind {
        FutureKind
    }
}

impl<T: Future> IsFuture for Probe<T> {}

/// Chosen for anything else.
pub trait IsNotFuture {
    /// The way to wrap it.
    #[inline]
    fn nvtx_job_kind(&self) -> ClosureKind {
        ClosureKind
    }
}

impl<T> IsNotFuture for &Probe<T> {}

/// Wraps a future.
#[derive(Debug)]
pub struct FutureKind;

/// Holds the wrapped future while the closure is written.
#[derive(Debug)]
pub struct Wrapped<F>(Instrumented<F>);

impl FutureKind {
    /// What chooses the result, what the closure calls, and what it captures.
    #[inline]
    pub fn submit<F>(
        self,
        prepared: Option<Prepared>,
        future: F,
    ) -> (Wrapped<F>, fn(), &'static Token<Job>) {
        let future = Instrumented::new(Prepared::submit_future(prepared), future);
        (Wrapped(future), || (), Token::new(None))
    }
}

impl<F> Wrapped<F> {
    /// The wrapped future.
    #[inline]
    pub fn choose<C>(self, _closure: C) -> Instrumented<F> {
        self.0
    }
}

/// Wraps a closure.
#[derive(Debug)]
pub struct ClosureKind;

/// A closure or function without arguments.
#[diagnostic::on_unimplemented(
    message = "`nvtx_task!` cannot wrap `{Self}` where it is",
    label = "neither a future nor a closure without arguments",
    note = "write a job that takes arguments in place: `nvtx_task!(|x| job(x))`"
)]
pub trait TakesNoArguments {
    /// `Self`. Through this, a wrong job gives one error instead of two.
    type Same;

    /// `self`.
    fn same(self) -> Self::Same;
}

#[diagnostic::do_not_recommend]
impl<F: FnOnce() -> R, R> TakesNoArguments for F {
    type Same = F;

    #[inline]
    fn same(self) -> F {
        self
    }
}

impl ClosureKind {
    /// What chooses the result, what the closure calls, and what it captures.
    #[inline]
    pub fn submit<F: TakesNoArguments>(
        self,
        prepared: Option<Prepared>,
        job: F,
    ) -> (Self, F::Same, &'static Token<Job>) {
        (self, job.same(), Prepared::submit_closure(prepared))
    }

    /// The closure.
    #[inline]
    pub fn choose<C>(self, closure: C) -> C {
        closure
    }
}
