//! Many threads, for long.

use super::counts;
use crate::support::Sandbox;

const LASTING: usize = 64;
/// How much of it is used depends on how far the writer falls behind.
const POOL_KB: usize = 130 << 10;

fn soak(each: usize) {
    let sandbox = Sandbox::with(&["soak"]);
    let printed = sandbox.record(&["./soak", &each.to_string()]).ok();
    println!("anonymous kB, resident kB and mappings after each quarter:\n{printed}");
    let figures: Vec<usize> =
        printed.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let growth = |column: usize| figures[9 + column].saturating_sub(figures[column]);
    assert!(growth(0) <= 512, "anonymous memory grew");
    assert!(figures[10] <= POOL_KB + (16 << 10), "resident memory outgrew the pool");
    assert!(growth(2) <= 16, "mappings piled up");

    let timeline = sandbox.recording();
    assert_eq!(counts(&timeline), [("lasting", LASTING * each), ("short-lived", 800_000)]);
    assert!(timeline.faults().is_empty() && timeline.warnings().len() == 0);
}

#[test]
fn ten_thousand_threads_leave_nothing_behind() {
    soak(1000);
}

#[test]
#[ignore = "needs 2 GB of memory and a minute"]
fn twenty_million_ranges_are_all_kept_in_flat_memory() {
    soak(300_000);
}

#[test]
fn threads_that_cannot_give_their_chunks_back_do_not_use_up_the_pool() {
    let sandbox = Sandbox::with(&["late"]);
    // The limit leaves room for fewer than 1,000 chunks.
    sandbox.shell("ulimit -v 131072; $NVTX record ./late 1500").ok();
    assert_eq!(counts(&sandbox.recording()), [("late", 1500)]);
}
