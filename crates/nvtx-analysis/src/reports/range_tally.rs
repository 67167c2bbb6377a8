//! The sums of one row of ranges.

use std::sync::Arc;

use nvtx_model::{GpuTotals, Outcome, Range};

use super::range_stats::RangeStats;
use super::shares::Share;
use crate::figures::{CpuTally, Distribution, Durations, PayloadTally, duration};
use crate::select::RangeKey;

#[derive(Debug, Default)]
pub(super) struct Tally {
    durations: Durations,
    inclusive: u128,
    exclusive: u128,
    cpu: CpuTally,
    payloads: PayloadTally,
    /// The start of the first range that has a location, and that.
    location: Option<(u64, Arc<str>, u32)>,
    /// A trace may have millions of rows, and few have any of these.
    rare: Option<Box<Rare>>,
}

#[derive(Debug, Default)]
pub(super) struct Rare {
    stolen: u128,
    /// Forward and backward.
    pub gpu: Option<[GpuTotals; 2]>,
    pub unclosed: u64,
    cut_short: u64,
    further_polls: u64,
    errors: u64,
    panics: u64,
    cancelled: u64,
    pub own_preempted: i128,
}

impl Tally {
    pub(super) fn rare(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    /// Adds all of a closed range but its times.
    #[inline(always)]
    pub(super) fn count(&mut self, range: Range<'_>) {
        if let Some(line) = range.line()
            && self.location.as_ref().is_none_or(|&(first, ..)| range.nanos().0 < first)
        {
            self.location = range.file().map(|file| (range.nanos().0, file.into(), line));
        }
        if range.is_cut_short() {
            self.rare().cut_short += 1;
        }
        if range.is_further_poll() {
            self.rare().further_polls += 1;
            return;
        }
        if let Some(payload) = range.own_payload() {
            self.payloads.add(payload);
        }
        match range.outcome() {
            Some(Outcome::Panic) => self.rare().panics += 1,
            Some(Outcome::Cancelled) => self.rare().cancelled += 1,
            Some(_) => self.rare().errors += 1,
            None => {}
        }
    }

    /// Adds the times of a range that lasted `wall` nanoseconds.
    #[inline(always)]
    pub(super) fn time(&mut self, wall: u64, share: Share) {
        let [nanos, inclusive, exclusive] = share.times(wall);
        self.durations.push(nanos);
        self.inclusive += u128::from(inclusive);
        self.exclusive += u128::from(exclusive);
        self.cpu.merge(share.cpu());
        if share.stolen > 0 {
            self.rare().stolen += u128::from(share.stolen);
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.durations.append(other.durations);
        self.inclusive += other.inclusive;
        self.exclusive += other.exclusive;
        self.cpu.merge(other.cpu);
        self.payloads.merge(other.payloads);
        self.location = self.location.take().into_iter().chain(other.location).min();
        let Some(other) = other.rare else { return };
        let own = self.rare();
        own.stolen += other.stolen;
        for (side, gpu) in other.gpu.into_iter().flatten().enumerate() {
            own.gpu.get_or_insert_default()[side] += gpu;
        }
        own.unclosed += other.unclosed;
        own.cut_short += other.cut_short;
        own.further_polls += other.further_polls;
        own.errors += other.errors;
        own.panics += other.panics;
        own.cancelled += other.cancelled;
        own.own_preempted += other.own_preempted;
    }

    pub(super) fn finish(self, key: RangeKey) -> RangeStats {
        let (durations, exclusive) = (Distribution::of(self.durations), duration(self.exclusive));
        let rare = self.rare.map_or_else(Rare::default, |rare| *rare);
        let own_preempted = || duration(rare.own_preempted.max(0) as u128).min(exclusive);
        RangeStats {
            key,
            durations,
            inclusive: duration(self.inclusive),
            exclusive,
            exclusive_preempted: self.cpu.preempted().map(|_| own_preempted()),
            gpu: rare.gpu.map(|gpu| gpu[0]),
            backward_gpu: rare.gpu.map(|gpu| gpu[1].time).unwrap_or_default(),
            unclosed: rare.unclosed,
            cut_short: rare.cut_short,
            stolen: duration(rare.stolen),
            cpu: self.cpu.cpu(),
            preempted: self.cpu.preempted(),
            errors: rare.errors,
            panics: rare.panics,
            cancelled: rare.cancelled,
            location: self.location.map(|(_, file, line)| (file, line)),
            steady_count: durations.count() - rare.further_polls,
            payloads: self.payloads.finish(),
        }
    }
}
