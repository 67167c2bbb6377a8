//! A thread's time on a CPU, and its time waiting for one.
//!
//! A reading is a system call, which costs as much as twenty ranges. So it is taken only at an event
//! that comes an [`INTERVAL`] after the last one, which still catches every longer wait.

use std::time::Duration;

use crate::sys::process::{self, KeepErrno, SystemClock};

pub(crate) const INTERVAL: Duration = Duration::from_micros(100);
/// Less time off the CPU than this, in nanoseconds, is left to add up.
const NOTICEABLE: u64 = 10_000;
/// After so much of it in which the thread has blocked, it is worth reading a file to learn how much
/// was a wait for a CPU after waking.
const WORTH_A_FILE: u64 = 200_000;

/// Both in nanoseconds, from any origin.
pub(crate) struct Reading {
    pub(crate) cpu: u64,
    pub(crate) preempted: u64,
}

/// What is kept from one reading to the next. Zeros are a thread that has had none.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Meter {
    /// The monotonic clock less the CPU time.
    off_cpu: u64,
    preempted: u64,
    /// What the scheduler's count of waiting would be, if `preempted` is right.
    run_delay: u64,
    /// The time off the CPU since that was read, in spells in which the thread blocked.
    unexplained: u32,
    /// How often the thread has blocked.
    switches: u32,
}

impl Meter {
    pub(crate) fn read(&mut self) -> Reading {
        let _errno = KeepErrno::new();
        // Being preempted as the system call returns must not count before it has happened.
        let (now, cpu) = (SystemClock::Monotonic.nanos(), SystemClock::ThreadCpu.nanos());
        let off_cpu = now.wrapping_sub(cpu);
        let spell = u64::try_from(off_cpu.wrapping_sub(self.off_cpu).cast_signed()).unwrap_or(0);
        if self.off_cpu == 0 {
            let (switches, run_delay) = (process::voluntary_switches(), process::run_delay());
            *self = Self { off_cpu, switches, run_delay: run_delay.unwrap_or(0), ..*self };
        } else if spell >= NOTICEABLE {
            self.off_cpu = off_cpu;
            self.explain(spell, process::voluntary_switches(), process::run_delay);
        }
        Reading { cpu, preempted: self.preempted }
    }

    /// Adds what of a `spell` off the CPU was spent waiting for one.
    fn explain(&mut self, spell: u64, switches: u32, run_delay: impl FnOnce() -> Option<u64>) {
        if std::mem::replace(&mut self.switches, switches) == switches {
            self.preempted += spell;
            self.run_delay += spell;
        } else if spell + u64::from(self.unexplained) < WORTH_A_FILE {
            self.unexplained += spell as u32;
        } else {
            let actual = run_delay().unwrap_or(self.run_delay);
            self.preempted += actual.saturating_sub(self.run_delay).min(spell);
            (self.run_delay, self.unexplained) = (actual, 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_wait_for_a_cpu_counts_as_preempted_and_only_once() {
        let (mut meter, unread) = (Meter::default(), || panic!("the file is not needed"));
        meter.explain(3_000_000, 0, unread);
        assert_eq!(meter.preempted, 3_000_000, "it never blocked");
        meter.explain(50_000, 1, unread);
        meter.explain(9_000_000, 2, || Some(4_000_000));
        assert_eq!(meter.preempted, 4_000_000, "it slept, and then waited a millisecond");
        meter.explain(9_000_000, 3, || None);
        assert_eq!(meter.preempted, 4_000_000, "without /proc it counts as blocked");
    }
}
