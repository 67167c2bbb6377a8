//! A process's place in a job of many, as its launcher gives it.

use std::ffi::CStr;

use nvtx_protocol::record::UNKNOWN;

use crate::sys::process::number_in;

/// The variables for the rank and for the number of ranks. A launcher comes before those that may
/// have started it: torchrun, Open MPI, MVAPICH, MPICH, PMIx, Slurm.
const VARIABLES: [[&CStr; 2]; 6] = [
    [c"RANK", c"WORLD_SIZE"],
    [c"OMPI_COMM_WORLD_RANK", c"OMPI_COMM_WORLD_SIZE"],
    [c"MV2_COMM_WORLD_RANK", c"MV2_COMM_WORLD_SIZE"],
    [c"PMI_RANK", c"PMI_SIZE"],
    [c"PMIX_RANK", c"SLURM_NTASKS"],
    [c"SLURM_PROCID", c"SLURM_NTASKS"],
];

/// The rank and the number of ranks, either of which may be [`UNKNOWN`].
#[derive(Clone, Copy, Debug)]
pub struct Rank(pub [u32; 2]);

impl Rank {
    /// This process's.
    pub fn own() -> Self {
        let given = |&[rank, count]: &[&CStr; 2]| {
            Some([number_in(rank)?, number_in(count).unwrap_or(UNKNOWN)])
        };
        Self(VARIABLES.iter().find_map(given).unwrap_or([UNKNOWN; 2]))
    }
}
