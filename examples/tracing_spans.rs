//! Shows the spans of a program that uses `tracing` as NVTX ranges. Only `main` knows of NVTX.
//!
//! ```text
//! cargo run --example tracing_spans
//! ```
//!
//! It prints what it captured. Under Nsight Systems or `nvtx record`, they get the ranges instead.

use std::io::{self, Write};

use nvtx_runtime::tracing::{NvtxConfig, NvtxLayer};
use tracing::{debug_span, info, info_span, instrument};
use tracing_subscriber::prelude::*;

#[instrument(fields(phase = "prover"))]
fn prove(segment: u64) -> u64 {
    let commit = info_span!("commit", rows = 1 << 16);
    // Each time that a span is entered is a range.
    let proof = (0..3).fold(segment, |state, _| commit.in_scope(|| mix(state)));
    info!(segment, "proved");
    proof
}

fn mix(state: u64) -> u64 {
    // Above the layer's level, so it is not shown.
    let _span = debug_span!("mix").entered();
    (0..1 << 16).fold(state, |state, row| state.wrapping_mul(31).wrapping_add(row))
}

fn main() -> io::Result<()> {
    let layer = NvtxLayer::new(NvtxConfig::default()).with_events_as_marks();
    tracing_subscriber::registry().with(layer.with_payload_field("rows")).init();

    let (proofs, trace) = nvtx_capture::try_capture(|| [41, 42].map(prove));
    let mut out = io::stdout().lock();
    writeln!(out, "proofs {proofs:x?}")?;
    if let Ok(trace) = trace {
        write!(out, "{}", trace.timed_tree())?;
    }
    Ok(())
}
