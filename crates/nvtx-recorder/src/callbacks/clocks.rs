//! The calls that say how to read the times of deferred events and of batches.

use std::ffi::c_void;

use nvtx_protocol::abi::Handle;
use nvtx_protocol::ext::time::{DomainAttributes, clock};
use nvtx_protocol::record::Kind;

use crate::arguments::{array, domain_id};
use crate::definitions::{self, sync_clocks};
use crate::sys::process::SystemClock;

/// The tool's own clock is the monotonic one, so that a client may take it for nanoseconds.
pub(crate) extern "C" fn now() -> i64 {
    SystemClock::Monotonic.nanos().cast_signed()
}

/// Says how the system's other clocks stand to that.
pub(crate) fn sync_system_clocks() {
    for (id, system) in [
        (clock::REALTIME, SystemClock::Wall),
        (clock::MONOTONIC_RAW, SystemClock::Raw),
        (clock::BOOTTIME, SystemClock::Boot),
    ] {
        sync_with_tool(0, id, || system.nanos().cast_signed(), 1.0);
    }
}

/// Takes the tightest of a few tries, in case the thread is preempted.
fn sync_with_tool(domain: Handle, id: u64, read: impl Fn() -> i64, slope: f64) {
    let attempt = |_| {
        let (before, time, after) = (now(), read(), now());
        (after - before, [time, before.midpoint(after)])
    };
    if let Some((_, times)) = (0..3).map(attempt).min() {
        sync_clocks(domain_id(domain), [id, clock::TOOL], times, slope);
    }
}

pub(crate) extern "C" fn sync_point(domain: Handle, from: u64, to: u64, on_from: i64, on_to: i64) {
    conversion_factor(domain, from, to, 0.0, on_from, on_to);
}

pub(crate) extern "C" fn conversion_factor(
    domain: Handle,
    from: u64,
    to: u64,
    slope: f64,
    on_from: i64,
    on_to: i64,
) {
    sync_clocks(domain_id(domain), [from, to], [on_from, on_to], slope);
}

type Timer = unsafe extern "C" fn() -> i64;
type TimerWithData = unsafe extern "C" fn(*mut c_void) -> i64;

callbacks! {
    fn register(domain: Handle, given: *const DomainAttributes) -> u64 {
        let Some(given) = array(given, 1).first() else { return 0 };
        let content = [given.clock, given.ticks_per_second.cast_unsigned()];
        definitions::extension(Kind::DefineClock, domain_id(domain), given.id, &content)
    }

    fn sync_table(domain: Handle, from: u64, to: u64, points: *const [i64; 2], count: usize) {
        for &[on_from, on_to] in array(points, count) {
            sync_point(domain, from, to, on_from, on_to);
        }
    }

    fn timer(domain: Handle, id: u64, _flags: u64, read: Option<Timer>) {
        if let Some(read) = read {
            sync_with_tool(domain, id, || read(), 0.0);
        }
    }

    fn timer_with_data(domain: Handle, id: u64, _flags: u64, read: Option<TimerWithData>, data: *mut c_void) {
        if let Some(read) = read {
            sync_with_tool(domain, id, || read(data), 0.0);
        }
    }
}
