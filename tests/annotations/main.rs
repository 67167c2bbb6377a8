//! What each form of annotation emits, as a tool sees it.

#[path = "../support/mod.rs"]
mod support;

mod allocations;
mod arguments;
mod async_calls;
mod async_functions;
mod async_scopes;
mod counters;
mod default_names;
mod dropped_events;
mod fields;
mod filter;
mod impl_blocks;
mod late_fields;
mod no_tool;
mod odd_names;
mod out_of_order;
mod plain_api;
mod rayon_tasks;
mod sync_functions;
mod task_names;
mod tasks;
mod tokio_tasks;
mod tracing_layer;
mod unseen_macros;

use nvtx_capture::{Range, Trace};
use nvtx_runtime::nvtx_range;

/// What `work` emits, which must be balanced.
#[track_caller]
fn trace_of<T>(work: impl FnOnce() -> T) -> Trace {
    let (_, trace) = nvtx_capture::capture(work);
    trace.assert_balanced();
    trace
}

/// Compares the tree with `expected`, whose lines are indented as far as its first one is.
#[track_caller]
fn assert_tree(trace: &Trace, expected: &str) {
    let lines: Vec<_> = expected.trim_end().lines().skip_while(|line| line.is_empty()).collect();
    let indent = lines[0].len() - lines[0].trim_start().len();
    let expected: Vec<_> = lines.iter().map(|line| &line[indent..]).collect();
    assert_eq!(trace.tree(), expected.join("\n").as_str());
}

fn names(trace: &Trace) -> Vec<&str> {
    trace.ranges().map(Range::name).collect()
}

/// The names of the marks that were made while `range` was open, wherever that was.
fn marks_during<'a>(trace: &'a Trace, range: Range<'_>) -> Vec<&'a str> {
    let open = range.start()..=range.end().unwrap();
    trace.marks().filter(|mark| open.contains(&mark.time())).map(|mark| mark.name()).collect()
}

/// Unwinds without printing.
fn fail() {
    std::panic::resume_unwind(Box::new(()));
}

#[nvtx_range]
fn at_the_root() {}

/// Shows which call is current.
#[nvtx_range(name = "{name}", color = inherit)]
fn probe(name: &str) {}
