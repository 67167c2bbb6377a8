//! Emits a recorded NVTX trace again, to whichever tool is attached.
