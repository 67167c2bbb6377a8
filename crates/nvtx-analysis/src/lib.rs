//! Statistics over traces, their comparison, and the gate.
//!
//! A report in `reports` asks `select` which row a range belongs to, and sums that row up with
//! `figures`. `compare` sets the reports of runs side by side.
//!
//! Only what `nvtx-trace` shows of this crate is stable.
#![forbid(unsafe_code)]

mod compare;
mod figures;
mod gpu;
mod reports;
mod select;

pub use compare::*;
pub use figures::{Distribution, PayloadSum, keep_top};
pub use gpu::*;
pub use reports::*;
pub use select::{
    BUILT_IN_FIELDS, Condition, GPU_FIELDS, Group, Grouping, Naming, RangeKey, Selection, Survey,
    Test,
};
