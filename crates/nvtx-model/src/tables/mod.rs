//! The tables of a timeline. `pairing` fills them, and `query` reads them.

mod clock;
mod gpu;
mod gpu_index;
mod id;
mod rows;
mod seams;
mod site;
mod timeline;

pub(crate) use clock::Clock;
pub use clock::CpuTime;
pub use gpu::{CUDA_DOMAINS, GpuActivity, GpuKind, NewCudaCall, NewWork, StreamId};
pub(crate) use gpu::{CudaCallRow, WorkRow};
pub(crate) use gpu_index::{Index, Sums, add as add_sums};
pub(crate) use id::{Groups, Id, LIMIT, ids, look_up};
pub(crate) use rows::*;
pub use seams::Seam;
pub(crate) use seams::{Seams, Window};
pub(crate) use site::{Field, Schema, SchemaId, Shape, SiteId, SiteRow, encode, translate};
pub use timeline::{Faults, Timeline};
