//! Captures that run in parallel, in one process, as a user's tests do.

#[allow(dead_code)]
#[path = "../support/parallel_read.rs"]
mod parallel_read;
#[path = "../support/mod.rs"]
mod support;
#[path = "../support/with_fields.rs"]
mod with_fields;

mod assertions;
mod futures;
mod isolation;
mod model;
mod outside;
mod replay;
mod stealing;
mod threads;
mod tree;

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::LazyLock;

use nvtx_runtime::{nvtx_range, nvtx_task};

/// Shared by all the tests.
static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4);
    pool.thread_name(|index| format!("worker-{index}")).build().unwrap()
});

fn chunks(size: u64) -> impl Iterator<Item = u64> {
    (0..size).step_by(1 << 20)
}

fn read_chunk(file: &File, offset: u64) {
    file.read_exact_at(&mut [0; 64], offset).unwrap();
}

#[nvtx_range(payload = size, color = auto)]
fn read(pool: &rayon::ThreadPool, file: &File, size: u64) {
    pool.scope(|scope| {
        for chunk in chunks(size) {
            scope.spawn(nvtx_task!(move |_| read_chunk(file, chunk)));
        }
    });
}

fn four_mebibytes() -> File {
    let file = tempfile::tempfile().unwrap();
    file.set_len(4 << 20).unwrap();
    file
}

#[test]
fn a_read_is_split_into_four_tasks() {
    let (pool, file) = (&*POOL, four_mebibytes());
    let ((), trace) = nvtx_capture::capture(|| read(pool, &file, 4 << 20));
    assert_eq!(trace.ranges().filter(|range| range.name() == "task").count(), 4);
    insta::assert_snapshot!(trace.tree(), @r"
    read [capture] call 1 payload=4194304
      4× task
    ");
}

#[test]
fn each_read_has_its_colour_on_every_worker() {
    let file = four_mebibytes();
    let ((), trace) = nvtx_capture::capture(|| (0..4).for_each(|_| read(&POOL, &file, 4 << 20)));
    parallel_read::assert_four_reads(&trace, "capture", 4 << 20);
}
