//! Which ranges count, and in which row.

mod fields;
pub(crate) mod gpu;
mod group;
mod key;
mod naming;
mod rows;
mod selection;
mod survey;

pub(crate) use fields::Item;
pub use fields::{BUILT_IN_FIELDS, Condition, GPU_FIELDS, Test};
pub use group::{Group, Grouping};
pub use key::RangeKey;
pub use naming::Naming;
pub(crate) use rows::{Rows, Selector};
pub use selection::Selection;
pub(crate) use selection::Window;
pub use survey::Survey;
