//! Pushed ranges, and what happens when one closes out of order.
//!
//! A pop closes the newest range of its domain, whichever guard was dropped. So before a range
//! closes, each one above it is popped and goes on as a start/end range, which a link mark joins to
//! it. That takes a list of what is open, and only a thread that holds a loose guard keeps one.

mod in_call;
mod lists;
mod ticket;

pub(crate) use in_call::InCall;
pub use lists::Hold;
pub(crate) use lists::{Level, is_plain};
pub use ticket::Pushed;
pub(crate) use ticket::Ticket;
