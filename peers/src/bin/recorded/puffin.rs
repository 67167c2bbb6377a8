//! puffin's scopes, inside an outer one, so that it hands them over once and not one by one.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use peers::functions;
use puffin::GlobalProfiler;

static KEPT: AtomicU64 = AtomicU64::new(0);

pub fn subject() -> impl FnMut(u64) -> Duration {
    puffin::set_scopes_on(true);
    GlobalProfiler::lock().add_sink(Box::new(|frame| {
        KEPT.fetch_add(frame.meta().num_scopes as u64, Relaxed);
    }));
    |calls| {
        let took = {
            puffin::profile_scope!("outer");
            peers::time(calls, functions::puffin)
        };
        GlobalProfiler::lock().new_frame();
        assert_eq!(KEPT.swap(0, Relaxed), calls + 1);
        took
    }
}
