//! Async functions and wrapped futures. What a future works for is current only while it is polled,
//! so it follows the future across threads and never reaches another on the same worker.

mod awaited;
mod returned;
mod scope;
mod tracker;
mod wrapper;

pub use awaited::Awaited;
pub use returned::{
    Boxed, IsNoFuture, IsSomeFuture, Returned, Witness,
    end_the_closure_in_an_async_block_or_add_sync,
};
pub use scope::AsyncScope;
pub(crate) use tracker::Look;
pub use tracker::{Tracked, Tracker};
pub use wrapper::{Checked, Instrumented, Unchecked};
