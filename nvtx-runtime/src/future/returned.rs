//! A future that a function or closure returns: wrapped where its type allows that, and otherwise
//! refused, since a range around its making would mislead.

use std::marker::PhantomData;
use std::pin::Pin;

use super::tracker::Tracked;
use super::wrapper::{Check, Instrumented};

/// A future whose type stays the same when it is wrapped.
#[diagnostic::on_unimplemented(
    message = "`#[nvtx_range]` cannot cover the future that this returns, as `{Self}`",
    label = "a future of this type cannot be wrapped",
    note = "return `impl Future` or `Pin<Box<dyn Future>>`, or make it an `async fn`",
    note = "for a range that covers only the call itself, add the flag `sync`"
)]
pub trait Boxed<C>: Sized {
    /// The future with its range. It allocates only if a tool is attached.
    fn wrap(self, tracker: Tracked, check: C) -> Self;
}

macro_rules! boxed {
    ($([$($traits:tt)*])*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, T, C> Boxed<C> for Pin<Box<dyn Future<Output = T> + 'a $($traits)*>>
        where
            C: Check<T> + Send + Sync + Unpin + 'static,
        {
            #[inline]
            fn wrap(self, tracker: Tracked, check: C) -> Self {
                if tracker.is_none() {
                    return self;
                }
                let wrapped: Pin<Box<dyn Future<Output = T> + '_ $($traits)*>> =
                    Box::pin(Instrumented::new(tracker, check, self));
                // SAFETY: only the lifetime changes. The wrapper borrows nothing but what `self` does,
                // which lives for `'a`; the compiler would also ask that of `T`, of which it holds none.
                unsafe { std::mem::transmute::<Pin<Box<dyn Future<Output = T> + '_ $($traits)*>>, Self>(wrapped) }
            }
        }
    )*};
}

boxed!([] [+ Send] [+ Sync] [+ Send + Sync]);

/// Stands for a function's return type in method lookup, which on a `&Returned` tries
/// [`IsSomeFuture`] before [`IsNoFuture`].
#[derive(Debug)]
pub struct Returned<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Returned<T> {
    /// The one for `T`.
    pub const NEW: Self = Self(PhantomData);
}

/// Nothing implements it.
#[diagnostic::on_unimplemented(
    message = "this function returns a future, `{Self}`, and its range would cover only the making",
    label = "`#[nvtx_range]` cannot tell from this type's name that it is a future",
    note = "return `impl Future`, end in `Box::pin(async move {{ ….await }})`, or make it an `async fn`",
    note = "for a range that covers only the call itself, add the flag `sync`"
)]
pub trait Covered {}

/// Chosen for a future.
pub trait IsSomeFuture<T> {
    /// Never compiles.
    fn nvtx_check_return(&self)
    where
        T: Covered,
    {
    }
}

impl<T: Future> IsSomeFuture<T> for Returned<T> {}

/// Chosen for anything else.
pub trait IsNoFuture {
    /// Does nothing.
    fn nvtx_check_return(&self) {}
}

impl<T: ?Sized> IsNoFuture for &Returned<T> {}

/// Has one implementation for most types, and two for a future, so that only there the compiler
/// cannot infer which is meant. Unlike method lookup, that can wait for a type to be inferred.
pub trait IsNotAFuture<Which> {}

impl<T> IsNotAFuture<()> for T {}
impl<T: Future> IsNotAFuture<u8> for T {}

/// Never called: a wrapped closure returns this in dead code. Its name is the error message.
pub fn end_the_closure_in_an_async_block_or_add_sync<T, TheRangeWouldCoverOnlyTheMaking>() -> T
where
    T: IsNotAFuture<TheRangeWouldCoverOnlyTheMaking>,
{
    unreachable!()
}

/// Gives an inner block or closure the return type of its function, without naming that type, so that
/// its `return`s and its tail coerce as they did. Both begin with `if false { return *w.get(); }`.
#[derive(Debug)]
pub struct Witness<T>(PhantomData<fn() -> T>);

impl<T> Witness<T> {
    /// A witness whose type is inferred.
    pub const NEW: Self = Self(PhantomData);

    /// Never called. The box keeps lints from seeing a call that cannot return, should `T` be `!`.
    pub fn get(self) -> Box<T> {
        unreachable!()
    }
}

impl<T> Clone for Witness<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Witness<T> {}
