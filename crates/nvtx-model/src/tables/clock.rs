//! A thread's time on a CPU, as a curve through the readings of its clock.
//!
//! The recorder reads the clock only at an event that comes long after the last reading. So a wait ends
//! at a reading, and no range needs a figure of its own.

/// A thread is taken to be on a CPU for this long before its first reading and after its last.
const REACH: u64 = 1_000_000;
/// The most CPU time that may be carried on, when a reading is a little ahead of its timestamp.
const SKEW: u64 = 50_000;

/// Where an interval's time went, in nanoseconds. The rest of it was blocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CpuTime {
    /// On a CPU.
    pub cpu: u64,
    /// Ready to run without one, if the system says.
    pub preempted: Option<u64>,
}

impl CpuTime {
    /// That of no time.
    pub const ZERO: Self = Self { cpu: 0, preempted: Some(0) };

    /// The sum of two, which is unknown if either is.
    #[inline]
    pub fn add(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let (a, b) = a.zip(b)?;
        let preempted = a.preempted.zip(b.preempted).map(|(a, b)| a.saturating_add(b));
        Some(Self { cpu: a.cpu.saturating_add(b.cpu), preempted })
    }
}

#[derive(Clone, Copy, Debug)]
struct Point {
    time: u64,
    cpu: u64,
    preempted: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Clock {
    points: Vec<Point>,
    /// The last reading as it was given, less what has yet to be used of it.
    last: (u64, u64),
    lacks_preempted: bool,
}

impl Clock {
    /// Takes a reading at `time`. The thread's event before it was at `previous`.
    pub(crate) fn read(&mut self, previous: u64, time: u64, cpu: u64, preempted: Option<u64>) {
        self.lacks_preempted |= preempted.is_none();
        let (old, preempted) = (self.last, preempted.unwrap_or(0));
        self.last = (cpu, preempted);
        let Some(&from) = self.points.last() else {
            return self.points.push(Point { time, cpu: 0, preempted: 0 });
        };
        let (wall, grown) = (time.saturating_sub(from.time), cpu.saturating_sub(old.0));
        let on = grown.min(wall);
        self.last.0 -= (grown - on).min(SKEW);
        let ready = preempted.saturating_sub(old.1).min(wall - on);
        let to =
            Point { time: from.time + wall, cpu: from.cpu + on, preempted: from.preempted + ready };
        // The time off a CPU goes into the last gap, as far as it fits.
        if from.time < previous && previous < time && on < wall {
            let off = (wall - on).min(time - previous);
            self.points.push(Point {
                time: previous,
                cpu: to.cpu - (time - previous - off),
                preempted: to.preempted - ready.min(off),
            });
        }
        self.points.extend((wall > 0).then_some(to));
    }

    /// A clock that has only its last reading.
    pub(crate) fn last_reading(&self) -> Self {
        Self { points: self.points.last().copied().into_iter().collect(), ..*self }
    }

    /// Takes from `other`, which is of the same thread, `count` points after its own last.
    pub(crate) fn go_on_as(&mut self, other: &Self, count: usize) {
        let end = self.points.last().map(|point| point.time);
        let first = other.points.partition_point(|point| Some(point.time) <= end);
        self.points.extend(other.points[first..].iter().take(count));
    }

    /// The time in an interval in which the thread is known to have been blocked.
    #[inline]
    pub(crate) fn blocked(&self, start: u64, end: u64, hint: &mut usize) -> u64 {
        let first = self.points.first().map_or(0, |point| point.time);
        let [start, end] = [start, end].map(|time| time.clamp(first, self.end()));
        let time = self.between(start, end, hint);
        time.map_or(0, |time| end - start - time.cpu - time.preempted.unwrap_or(0))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// The time of the last reading.
    pub(crate) fn end(&self) -> u64 {
        self.points.last().map_or(0, |point| point.time)
    }

    /// `hint` speeds up the next interval, if that is near this one.
    #[inline]
    pub(crate) fn between(&self, start: u64, end: u64, hint: &mut usize) -> Option<CpuTime> {
        let (first, last) = (self.points.first()?.time, self.end());
        if first.saturating_sub(start) > REACH || end.saturating_sub(last) > REACH {
            return None;
        }
        let (from, to) = (start.clamp(first, last), end.clamp(first, last));
        let (before, mut later) = (self.at(from, hint), *hint);
        let after = self.at(to, &mut later);
        let (outside, inside) =
            (end - start - (to - from), after.0.saturating_sub(before.0).min(to - from));
        let preempted = (!self.lacks_preempted)
            .then(|| after.1.saturating_sub(before.1).min(to - from - inside));
        Some(CpuTime { cpu: outside + inside, preempted })
    }

    #[inline(always)]
    fn at(&self, time: u64, hint: &mut usize) -> (u64, u64) {
        let pair = |place: usize| self.points.get(place..place + 2);
        if !pair(*hint).is_some_and(|pair| pair[0].time <= time && time <= pair[1].time) {
            *hint = self.points.partition_point(|point| point.time <= time) - 1;
        }
        let Some(&[from, to]) = pair(*hint) else {
            return (self.points[*hint].cpu, self.points[*hint].preempted);
        };
        // Signed numbers convert in one instruction.
        let float = |from: u64, to: u64| (to - from).cast_signed() as f64;
        let share = float(from.time, time) / float(from.time, to.time);
        let along = |from: u64, to: u64| match from == to {
            true => from,
            false => from + ((float(from, to) * share + 0.5) as i64).cast_unsigned().min(to - from),
        };
        (along(from.cpu, to.cpu), along(from.preempted, to.preempted))
    }
}
