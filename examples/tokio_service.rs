//! A service that handles six requests at once on tokio. Each request keeps its colour across
//! `.await`s, in the tasks that it spawns and on the blocking pool.
//!
//! ```text
//! cargo run --example tokio_service
//! ```
//!
//! It prints what it captured. Under Nsight Systems or `nvtx record`, they get the ranges instead.

use std::error::Error;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use nvtx_runtime::{nvtx_mark, nvtx_range, nvtx_scope, nvtx_task};
use tokio::task::{JoinError, spawn_blocking};
use tokio::time::{sleep, timeout};

const REQUESTS: u64 = 6;
const SHARDS: u64 = 2;

/// Each request is a call, from its first poll to its answer.
#[nvtx_range(payload = id, color = auto)]
async fn handle(id: u64) -> Result<u64, JoinError> {
    if timeout(Duration::from_millis(2), ask_cache()).await.is_err() {
        nvtx_mark!("cache timed out", color = inherit);
    }

    let mut rows = Vec::new();
    {
        nvtx_scope!("gather", color = inherit);
        let spawn = |shard| tokio::spawn(nvtx_task!(name = "shard", query(id, shard)));
        for task in (0..SHARDS).map(spawn).collect::<Vec<_>>() {
            rows.extend(task.await?);
        }
    }
    spawn_blocking(nvtx_task!(name = "digest", payload = rows.len(), move || digest(&rows))).await
}

/// Never answers, so its range ends when the timeout cancels it.
#[nvtx_range(color = inherit)]
async fn ask_cache() {
    std::future::pending().await
}

/// The range includes the wait. The task around it shows the polls, and so the time on a worker.
#[nvtx_range(payload = shard, color = inherit)]
async fn query(id: u64, shard: u64) -> Vec<u64> {
    sleep(Duration::from_millis(1 + id + shard)).await;
    (0..50_000).map(|row| row * SHARDS + shard + id).collect()
}

fn digest(rows: &[u64]) -> u64 {
    rows.iter().fold(0, |sum, row| sum.rotate_left(5) ^ row)
}

#[tokio::main(worker_threads = 2)]
async fn serve() -> Result<Vec<u64>, JoinError> {
    let spawn = |id| tokio::spawn(nvtx_task!(name = "connection", handle(id)));
    let mut answers = Vec::new();
    for request in (0..REQUESTS).map(spawn).collect::<Vec<_>>() {
        answers.push(request.await??);
    }
    Ok(answers)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (answers, trace) = nvtx_capture::try_capture(serve);
    let mut out = io::stdout().lock();
    writeln!(out, "answered {} requests", answers?.len())?;
    if let Ok(trace) = trace {
        write!(out, "{}", trace.timed_tree().colored(io::stdout().is_terminal()))?;
    }
    Ok(())
}
