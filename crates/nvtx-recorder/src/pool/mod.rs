//! Recording to memory that all processes of a program share with one writer, which empties it into
//! the file. The program never touches the file, so nothing that is done to that can harm it, and what
//! it has stored outlives it.

mod address;
pub(crate) mod client;
mod drain;
mod layout;
mod rank;

pub use address::Address;
pub use drain::{Joined, Taken};
pub use layout::{MemberId, Pool, SlotId};
pub use rank::Rank;
