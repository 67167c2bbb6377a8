//! The tables of a timeline. `pairing` fills them, and `query` reads them.

mod clock;
mod gpu;
mod gpu_index;
mod id;
mod rows;
mod site;
mod timeline;

pub use clock::CpuTime;
pub(crate) use clock::{Clock, Polled};
pub(crate) use gpu::{CudaCallRow, WorkRow};
pub use gpu::{GpuActivity, GpuKind, NewCudaCall, NewWork, StreamId};
pub(crate) use gpu_index::{Index, Sums, add as add_sums};
pub(crate) use id::{Groups, Id, LIMIT, ids, look_up};
pub(crate) use rows::*;
pub(crate) use site::{Field, Schema, SchemaId, Shape, SiteId, SiteRow, encode};
pub use timeline::{Faults, Timeline};
