//! Named values, which reach the tool as NVTX's typed payloads. `docs/protocol.md` has the layout.

mod late;
mod schema;
mod shape;
mod value;
mod values;

pub use late::{Fallible, Key, NoFields, Record};
pub(crate) use late::{Outcome, Subject};
pub(crate) use shape::{Shape, Title};
#[cfg(feature = "tracing")]
pub(crate) use value::Field;
pub use value::Value;
pub use values::Values;
