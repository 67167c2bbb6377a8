//! The clock that stamps records: the CPU's counter where it can be trusted, else the system's.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use nvtx_protocol::chunk::Anchor;
use nvtx_protocol::record::Kind;

use crate::cpu;
use crate::sys::process::SystemClock;

static CPU_INTERVAL: AtomicU64 = AtomicU64::new(0);
static USES_COUNTER: AtomicBool = AtomicBool::new(false);

/// Where ticks come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    /// The CPU's counter.
    Counter,
    /// `CLOCK_MONOTONIC`, whose ticks are nanoseconds.
    Monotonic,
}

impl Clock {
    /// The counter, if it is invariant and the kernel keeps its own time with it, which it stops
    /// doing when it sees CPUs disagree. `NVTX_CLOCK=monotonic` overrides that.
    pub fn choose() -> Self {
        let source = "/sys/devices/system/clocksource/clocksource0/current_clocksource";
        let trusted =
            std::fs::read_to_string(source).is_ok_and(|name| name.trim() == counter::NAME);
        let refused = std::env::var_os("NVTX_CLOCK").is_some_and(|name| name == "monotonic");
        if trusted && counter::is_invariant() && !refused { Self::Counter } else { Self::Monotonic }
    }

    /// The one that this process records with.
    #[inline]
    pub(crate) fn in_use() -> Self {
        if USES_COUNTER.load(Relaxed) { Self::Counter } else { Self::Monotonic }
    }

    pub(crate) fn put_to_use(self) {
        /// Over this many nanoseconds, two anchors give the rate to a few percent.
        const ENOUGH: u64 = 5_000;
        USES_COUNTER.store(self == Self::Counter, Relaxed);
        let first = self.anchor();
        // It is bounded, since a program may have stopped the system's clock.
        let last = (0..1000).map(|_| self.anchor()).find(|last| last.nanos > first.nanos + ENOUGH);
        let rate = last.map_or(1.0, |last| {
            last.ticks.saturating_sub(first.ticks) as f64 / (last.nanos - first.nanos) as f64
        });
        CPU_INTERVAL.store((cpu::INTERVAL.as_nanos() as f64 * rate) as u64, Relaxed);
    }

    /// The ticks from one reading of a thread's CPU time to the next.
    pub(crate) fn cpu_interval() -> u64 {
        CPU_INTERVAL.load(Relaxed)
    }

    /// The ticks at this instant.
    #[inline]
    pub fn now(self) -> u64 {
        match self {
            Self::Counter => counter::read(),
            Self::Monotonic => SystemClock::Monotonic.nanos(),
        }
    }

    /// Like [`Self::now`], but never earlier than what this thread has seen of other threads. The
    /// CPU may otherwise read the counter ahead of the load that fetched a job.
    #[inline]
    pub(crate) fn now_in_order(self) -> u64 {
        counter::wait_for_loads();
        self.now()
    }

    /// The time of an event, which [`needs_order`] or not.
    #[inline]
    pub(crate) fn stamp(self, in_order: bool) -> u64 {
        if in_order { self.now_in_order() } else { self.now() }
    }

    /// This instant on both clocks: the tightest of a few tries, in case the thread is preempted.
    pub fn anchor(self) -> Anchor {
        let attempt = |_| {
            let (before, nanos, after) =
                (self.now_in_order(), SystemClock::Monotonic.nanos(), self.now_in_order());
            let width = after.wrapping_sub(before);
            let ticks = if self == Self::Counter { before.wrapping_add(width / 2) } else { nanos };
            (width, Anchor { ticks, nanos })
        };
        (0..3).map(attempt).min_by_key(|&(width, _)| width).unwrap_or_default().1
    }
}

/// A task must begin after its submit, and a range may end on another thread than it started on, so
/// those times must not run ahead.
#[inline]
pub(crate) fn needs_order(kind: Kind) -> bool {
    matches!(kind, Kind::Mark | Kind::Run | Kind::End)
}

#[cfg(target_arch = "x86_64")]
mod counter {
    use std::arch::x86_64::{__cpuid, _mm_lfence, _rdtsc};

    pub(super) const NAME: &str = "tsc";

    #[allow(unused_unsafe, reason = "`__cpuid` is unsafe only in older Rust")]
    pub(super) fn is_invariant() -> bool {
        const POWER_MANAGEMENT: u32 = 0x8000_0007;
        // SAFETY: every x86-64 CPU has `cpuid`.
        unsafe {
            __cpuid(0x8000_0000).eax >= POWER_MANAGEMENT
                && __cpuid(POWER_MANAGEMENT).edx & 1 << 8 != 0
        }
    }

    #[inline]
    pub(super) fn read() -> u64 {
        // SAFETY: every x86-64 CPU has `rdtsc`.
        unsafe { _rdtsc() }
    }

    #[inline]
    pub(super) fn wait_for_loads() {
        // SAFETY: every x86-64 CPU has SSE2.
        unsafe { _mm_lfence() }
    }
}

#[cfg(target_arch = "aarch64")]
mod counter {
    use std::arch::asm;

    pub(super) const NAME: &str = "arch_sys_counter";

    /// The architecture requires it.
    pub(super) fn is_invariant() -> bool {
        true
    }

    #[inline]
    pub(super) fn read() -> u64 {
        let ticks;
        // SAFETY: Linux lets programs read this register, and reading changes nothing.
        unsafe {
            asm!("mrs {}, cntvct_el0", out(reg) ticks, options(nomem, nostack, preserves_flags))
        };
        ticks
    }

    #[inline]
    pub(super) fn wait_for_loads() {
        // SAFETY: a barrier changes no state.
        unsafe { asm!("isb", options(nostack, preserves_flags)) };
    }
}
