//! An event that comes while the runtime is busy with the tool is counted as lost.

use nvtx_runtime::{nvtx_mark, nvtx_scope};

use crate::allocations::ON_NEXT_ALLOCATION;
use crate::support::in_own_process;

#[test]
fn a_first_event_from_inside_a_registration_is_counted() {
    in_own_process(&[], || {
        let ((), trace) = nvtx_capture::capture(|| {
            nvtx_mark!("domain");
            // As a signal handler could, this interrupts the registering of the scope.
            ON_NEXT_ALLOCATION.set(Some(|| nvtx_mark!("interrupts")));
            nvtx_scope!("registered");
        });
        assert_eq!((trace.faults().lost, trace.marks().count(), trace.ranges().count()), (1, 1, 1));
    });
}
