//! A span through a `tracing` layer. The subscriber is global, so give one subject at a time.

use std::sync::Once;

use nvtx_runtime::tracing::NvtxLayer;
use peers::{Subject, functions, time};
use tracing_subscriber::prelude::*;
use tracing_subscriber::{Layer, Registry};

fn through<L>(name: &'static str, layer: fn() -> L) -> Subject<'static>
where
    L: Layer<Registry> + Send + Sync,
{
    let installed = Once::new();
    let run = move |calls| {
        installed.call_once(|| tracing_subscriber::registry().with(layer()).init());
        time(calls, functions::tracing)
    };
    (name, Box::new(run))
}

fn main() {
    peers::compare(vec![
        through("empty_layer", tracing_subscriber::layer::Identity::new),
        through("our_layer", NvtxLayer::default),
        through("nvtx_2_layer", nvtx2::tracing::NvtxLayer::default),
    ]);
}
