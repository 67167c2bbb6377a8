//! Reports on GPU work. The model says which ranges and calls each piece counts for.

mod devices;
mod gaps;
mod kernels;
mod kernels_in_ranges;
mod names;
mod nsight;
mod projection;

pub use devices::{DeviceStats, devices};
pub use gaps::Gap;
pub use kernels::{KernelStats, KernelTally};
pub use kernels_in_ranges::{KernelsInRange, KernelsInRanges};
pub use names::short_kernel_names;
pub use projection::{Projection, Projections};
