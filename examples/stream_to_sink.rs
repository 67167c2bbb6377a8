//! An application that is annotated with the `nvtx` crate, and sends its events to a sink of its own.
//!
//! ```text
//! cargo run --example stream_to_sink
//! ```

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use nvtx_capture::{EventKind, Stream};
use nvtx1 as nvtx;

fn main() -> Result<(), nvtx_capture::Error> {
    let counts = Arc::new(Mutex::new(BTreeMap::<String, u32>::new()));
    let sink = Arc::clone(&counts);
    let stream = Stream::to_callback(move |event| {
        if let EventKind::Push(range)
        | EventKind::Start { attributes: range, .. }
        | EventKind::Mark(range) = event.kind
        {
            *sink.lock().unwrap().entry(range.name.to_owned()).or_default() += 1;
        }
    })?;

    for _ in 0..3 {
        let _batch = nvtx::range!("batch");
        for _ in 0..4 {
            let _step = nvtx::range!("step");
        }
        nvtx::mark!("checkpoint");
    }

    let report = stream.finish();
    for (name, count) in &*counts.lock().unwrap() {
        println!("{count:3} {name}");
    }
    println!("{} events delivered, {} lost", report.delivered, report.lost);
    Ok(())
}
