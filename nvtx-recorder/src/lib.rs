//! The NVTX tool behind nvtx-capture and the nvtx command.
