//! Saves a capture, as a test in CI might, and replays it to whichever tool is attached.
//!
//! ```text
//! cargo run --example record_and_replay -- saved.ndjson
//! nsys profile -t nvtx target/debug/examples/record_and_replay saved.ndjson
//! ```
//!
//! The first command records, and replays into a second capture. The second replays into Nsight.

use std::error::Error;

use nvtx_capture::{Pace, Trace, replay, try_capture};
use nvtx_runtime::{nvtx_mark, nvtx_range, nvtx_task};

#[nvtx_range(payload = shards, color = auto, category = "storage")]
fn compact(shards: u32) {
    std::thread::scope(|scope| {
        for shard in 0..shards {
            scope.spawn(nvtx_task!(name = "merge", payload = shard, || nvtx_mark!("merged")));
        }
    });
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: record_and_replay FILE")?;
    if let Ok(capture) = nvtx_capture::Capture::start() {
        compact(2);
        compact(3);
        capture.finish().save(&path)?;
    }

    let saved = Trace::open(&path)?;
    let (replayed, again) = try_capture(|| replay(&saved, Pace::Recorded));
    replayed?;
    if let Ok(again) = again {
        assert_eq!(again.tree(), saved.tree());
    }
    print!("{}", saved.tree());
    Ok(())
}
