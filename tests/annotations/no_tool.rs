//! With no tool, an annotation evaluates nothing and allocates nothing.

use std::cell::Cell;
use std::fmt;

use nvtx_runtime::{
    Domain, nvtx_counter, nvtx_mark, nvtx_range, nvtx_record, nvtx_scope, nvtx_task,
};

use crate::allocations::allocations_in;
use crate::support::{block_on, in_own_process, pause};

/// Counts how often it is evaluated or formatted.
struct Spy(Cell<u32>);

impl Spy {
    fn look(&self) -> u32 {
        self.0.replace(self.0.get() + 1)
    }
}

impl fmt::Display for Spy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.look().fmt(f)
    }
}

#[nvtx_range(name = "{spy}", payload = spy.look(), color = auto, category = "c")]
fn every_form(spy: &Spy) {
    #[nvtx_range(name = "{spy}", payload = spy.look(), color = auto, polls)]
    async fn later(spy: &Spy) {
        nvtx_scope!("{spy}", payload = spy.look());
        nvtx_task!(name = "{spy}", payload = spy.look(), pause()).await;
    }

    nvtx_scope!("{spy}", payload = spy.look());
    nvtx_mark!("{spy}", payload = spy.look());
    nvtx_scope!("fields", fields(number = spy.look(), %spy));
    nvtx_record!(number = spy.look());
    nvtx_counter!("counter", spy.look());
    nvtx_task!(fields(%spy, own = own.look()), |own: &Spy| ())(spy);
    nvtx_task!(name = "{spy}", payload = spy.look(), || ())();
    nvtx_task!(name = "{own}", payload = own.look(), |own: &Spy| ())(spy);
    block_on(later(spy));
    Domain::GLOBAL.start("plain").end();
}

fn evaluations_and_allocations() -> (u32, usize) {
    // The search for a tool reads the environment.
    nvtx_mark!("first");
    let spy = Spy(Cell::new(0));
    let allocations = allocations_in(|| every_form(&spy));
    (spy.look(), allocations.count)
}

#[test]
fn nothing_is_evaluated_or_allocated() {
    in_own_process(&[("NVTX_INJECTION64_PATH", "")], || {
        assert_eq!(evaluations_and_allocations(), (0, 0));
    });
}

#[test]
fn with_a_tool_each_value_is_evaluated_once() {
    let ((evaluations, allocations), _) = nvtx_capture::capture(evaluations_and_allocations);
    assert_eq!(evaluations, 22);
    assert!(allocations > 0);
}
