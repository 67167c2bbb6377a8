//! A job that is not written in place, so that only its type says whether it is a future.
//!
//! The macro always writes a closure that calls the job, because only a closure literal takes on
//! the job's own kind, `Copy` and `Clone`. For a future, that closure is given a stand-in to call,
//! and is then thrown away. On a `&&Probe`, method lookup tries [`IsFuture`], [`IsClosure`] and
//! [`IsNeither`] in that order.

use std::marker::PhantomData;

use super::job::Job;
use super::prepared::Prepared;
use crate::future::{Instrumented, Unchecked};
use crate::token::Token;

/// What chooses the result, what the closure calls, and what it captures.
type Parts<Chooser, Callee> = (Chooser, Callee, &'static Token<Job>);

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

impl<T: Future> IsFuture for &Probe<T> {}

/// Chosen for a closure or function without arguments.
pub trait IsClosure {
    /// The way to wrap it.
    #[inline]
    fn nvtx_job_kind(&self) -> ClosureKind {
        ClosureKind
    }
}

impl<T: FnOnce() -> R, R> IsClosure for &&Probe<T> {}

/// Chosen for anything else.
pub trait IsNeither {
    /// The way to refuse it.
    fn nvtx_job_kind(&self) -> WrongKind {
        WrongKind
    }
}

impl<T> IsNeither for Probe<T> {}

/// Wraps a future.
#[derive(Debug)]
pub struct FutureKind;

/// Holds the result while the closure is written.
#[derive(Debug)]
pub struct Held<T>(T);

impl FutureKind {
    /// Submits the job.
    #[inline]
    pub fn submit<F>(
        self,
        prepared: Option<Prepared>,
        future: F,
    ) -> Parts<Held<Instrumented<F>>, fn()> {
        let future = Instrumented::new(Prepared::submit_future(prepared), Unchecked, future);
        (Held(future), || (), Token::new(None))
    }
}

impl<T> Held<T> {
    /// What it holds.
    #[inline]
    pub fn choose<C>(self, _closure: C) -> T {
        self.0
    }
}

/// Wraps a closure.
#[derive(Debug)]
pub struct ClosureKind;

impl ClosureKind {
    /// Submits the job.
    #[inline]
    pub fn submit<F>(self, prepared: Option<Prepared>, job: F) -> Parts<Self, F> {
        (self, job, Prepared::submit_closure(prepared))
    }

    /// The closure.
    #[inline]
    pub fn choose<C>(self, closure: C) -> C {
        closure
    }
}

/// Refuses a job. The result is the job itself, so that the code around it gives no second error.
#[derive(Debug)]
pub struct WrongKind;

/// Nothing implements it.
#[diagnostic::on_unimplemented(
    message = "`nvtx_task!` cannot wrap `{Self}` where it is",
    label = "neither a future nor a closure without arguments",
    note = "write a job that takes arguments in place: `nvtx_task!(|x| job(x))`",
    note = "for what is only `IntoFuture`, wrap `job.into_future()`"
)]
pub trait Wrappable {}

impl WrongKind {
    /// Never compiles.
    pub fn submit<F: Wrappable>(self, _: Option<Prepared>, job: F) -> Parts<Held<F>, fn()> {
        (Held(job), || (), Token::new(None))
    }
}
