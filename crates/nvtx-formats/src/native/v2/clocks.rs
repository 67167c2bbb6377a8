//! Puts the times that a client gives, on clocks of its own, on the recording's.

use std::collections::BTreeMap;

use foldhash::HashMap;
use nvtx_protocol::ext::time::clock;

use crate::native::scale::Scale;

/// One instant of a clock, on another.
#[derive(Clone, Copy, Debug)]
struct Point {
    other: u64,
    time: i64,
    /// The other's ticks in one of this clock, or 0.
    slope: f64,
}

#[derive(Debug, Default)]
struct Clock {
    /// The predefined clock that it was registered as.
    base: u64,
    ticks_per_second: i64,
    points: BTreeMap<i64, Point>,
}

/// The clocks of one domain.
#[derive(Debug, Default)]
pub(super) struct Clocks(HashMap<u64, Clock>);

/// How directly a clock can be read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Monotonic,
    Counter,
    /// The recorder says how it stands to the monotonic one.
    System(u64),
    Foreign,
}

impl Clocks {
    pub(super) fn define(&mut self, id: u64, base: u64, ticks_per_second: i64) {
        let clock = self.0.entry(id).or_default();
        (clock.base, clock.ticks_per_second) = (base, ticks_per_second);
    }

    fn standing(&self, id: u64) -> Standing {
        use clock::*;
        match self.0.get(&id).filter(|_| id >= nvtx_protocol::ext::STATIC_ID_START) {
            Some(Clock { base: NONE, .. }) => Standing::Foreign,
            registered => match registered.map_or(id, |registered| registered.base) {
                NONE | TOOL | MONOTONIC | MONOTONIC_COARSE | CPP_STEADY => Standing::Monotonic,
                CPU_COUNTER => Standing::Counter,
                REALTIME | REALTIME_COARSE | C_TIMESPEC | CPP_SYSTEM => Standing::System(REALTIME),
                system @ (MONOTONIC_RAW | BOOTTIME) => Standing::System(system),
                _ => Standing::Foreign,
            },
        }
    }

    /// Notes one instant on two clocks, for the one that is harder to read.
    pub(super) fn sync(&mut self, mut ids: [u64; 2], mut times: [i64; 2], mut slope: f64) {
        if self.standing(ids[0]) < self.standing(ids[1]) {
            (ids, times) = ([ids[1], ids[0]], [times[1], times[0]]);
            slope = if slope == 0.0 { 0.0 } else { slope.recip() };
        }
        let point = Point { other: ids[1], time: times[1], slope };
        self.0.entry(ids[0]).or_default().points.insert(times[0], point);
    }

    /// Nanoseconds since the start. `system` has the clocks of the default domain.
    pub(super) fn time(
        &self,
        system: &Self,
        scale: Scale,
        mut id: u64,
        mut ticks: i64,
    ) -> Option<u64> {
        // A longer chain of clocks runs in a circle.
        for _ in 0..8 {
            let clock = match self.standing(id) {
                Standing::Monotonic => {
                    return u64::try_from(ticks).ok()?.checked_sub(scale.monotonic);
                }
                Standing::Counter if scale.is_counter => {
                    return scale.since_start(ticks.try_into().ok()?);
                }
                Standing::System(id) => system.0.get(&id),
                Standing::Counter | Standing::Foreign => self.0.get(&id),
            };
            (id, ticks) = self.convert(clock?, ticks)?;
        }
        None
    }

    /// The same instant on the next clock, by the points on each side of it or the nearest two.
    fn convert(&self, clock: &Clock, ticks: i64) -> Option<(u64, i64)> {
        let (mut before, mut after) =
            (clock.points.range(..ticks).rev(), clock.points.range(ticks..));
        let (&at, near) = before.next().or_else(|| after.next())?;
        let far = after.chain(before).take(16).find(|(_, point)| point.other == near.other);
        let difference = |to: i64, from: i64| (i128::from(to) - i128::from(from)) as f64;
        let slope = match far {
            _ if near.slope != 0.0 => near.slope,
            Some((&far_at, far)) => difference(far.time, near.time) / difference(far_at, at),
            None => self.rate(near.other)? / positive(clock.ticks_per_second)?,
        };
        let elapsed = Some(difference(ticks, at) * slope).filter(|elapsed| elapsed.is_finite())?;
        Some((near.other, near.time.checked_add(elapsed.round() as i64)?))
    }

    /// A clock's ticks in a second.
    fn rate(&self, id: u64) -> Option<f64> {
        match self.standing(id) {
            Standing::Monotonic | Standing::System(_) => Some(1e9),
            Standing::Counter | Standing::Foreign => positive(self.0.get(&id)?.ticks_per_second),
        }
    }
}

fn positive(rate: i64) -> Option<f64> {
    (rate > 0).then_some(rate as f64)
}

#[cfg(test)]
mod tests {
    use nvtx_protocol::chunk::Anchor;

    use super::*;

    const GPU: u64 = 1 << 32;
    const NIC: u64 = GPU + 1;

    /// The recording begins at tick 2,000 and at 1,000 ns, with two ticks a nanosecond.
    fn time(clocks: &Clocks, id: u64, ticks: i64) -> Option<u64> {
        let [first, last] = [1000, 2000].map(|nanos| Anchor { ticks: 2 * nanos, nanos });
        clocks.time(clocks, Scale::new(first.ticks, first, last), id, ticks)
    }

    #[test]
    fn predefined_clocks_need_no_help() {
        let mut clocks = Clocks::default();
        clocks.sync([clock::REALTIME, clock::TOOL], [5_000_000, 1100], 1.0);
        clocks.define(GPU, clock::CPP_SYSTEM, 0);
        assert_eq!(time(&clocks, clock::NONE, 1500), Some(500));
        assert_eq!(time(&clocks, clock::CPU_COUNTER, 3000), Some(500));
        assert_eq!(time(&clocks, GPU, 5_000_400), Some(500));
        assert_eq!(time(&clocks, clock::MONOTONIC, 999), None, "before the start");
    }

    #[test]
    fn a_foreign_clock_needs_two_points_or_a_rate() {
        let mut clocks = Clocks::default();
        clocks.define(GPU, clock::NONE, 0);
        clocks.sync([clock::TOOL, GPU], [1100, 10], 0.0);
        assert_eq!(time(&clocks, GPU, 15), None);
        clocks.sync([GPU, clock::TOOL], [20, 1200], 0.0);
        assert_eq!([5, 15, 30].map(|ticks| time(&clocks, GPU, ticks)), [50, 150, 300].map(Some));

        clocks.define(NIC, clock::NONE, 1_000_000);
        clocks.sync([NIC, clock::TOOL], [7, 1100], 0.0);
        assert_eq!(time(&clocks, NIC, 9), Some(2100));
    }

    #[test]
    fn clocks_that_know_only_each_other_give_no_time() {
        let mut clocks = Clocks::default();
        clocks.sync([GPU, NIC], [1, 1], 1.0);
        clocks.sync([NIC, GPU], [1, 1], 1.0);
        assert_eq!(time(&clocks, GPU, 5), None);
    }
}
