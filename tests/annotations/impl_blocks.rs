//! The attribute on an `impl` block.

use nvtx_capture::RangeKind;
use nvtx_runtime::{nvtx_range, nvtx_range as renamed};

use crate::support::{block_on, pause};
use crate::{assert_tree, trace_of};

struct Cache(u32);

#[nvtx_range(domain = "cache", payload = self.0, polls)]
impl Cache {
    const EMPTY: Self = Self::new();

    const fn new() -> Self {
        Self(7)
    }

    fn get(&self) {}

    pub(crate) async unsafe fn fill(&self) {
        pause().await;
        self.get();
    }

    #[nvtx_range(name = "own")]
    fn own(&self) {}

    #[cfg_attr(true, renamed(domain = "other"))]
    fn own_under_another_name(&self) {}

    #[nvtx_range(skip)]
    fn skipped() {}

    #[cfg_attr(false, nvtx_range(skip))]
    fn not_skipped(&self) {}
}

#[test]
fn every_method_takes_the_blocks_arguments() {
    // SAFETY: `fill` asks for nothing.
    let trace = trace_of(|| block_on(unsafe { Cache::EMPTY.fill() }));
    assert_tree(&trace, "Cache::fill [cache] payload=7\n  Cache::get payload=7");
    let polls = trace.ranges().filter(|range| range.is_poll());
    assert_eq!(polls.map(|poll| poll.kind()).collect::<Vec<_>>(), [RangeKind::PushPop; 2]);
}

#[test]
fn a_methods_own_attribute_replaces_the_blocks() {
    let trace = trace_of(|| (Cache::EMPTY.own(), Cache::EMPTY.own_under_another_name()));
    assert_tree(&trace, "own [annotations]\nCache::own_under_another_name [other]");
}

#[test]
fn skipped_and_const_methods_have_no_range() {
    let trace = trace_of(|| (Cache::skipped(), Cache::new().not_skipped()));
    assert_tree(&trace, "Cache::not_skipped [cache] payload=7");
}
