//! Any number of durations, kept exactly in little memory.

/// Durations below this many nanoseconds are only counted, once there are many.
const BRIEF: usize = 1 << 16;
/// As many as take the memory of those counts.
const MANY: usize = 2 * BRIEF;

/// At most 4 bytes for one under 4 seconds, and 8 for a longer one.
#[derive(Debug, Default)]
pub(crate) struct Durations {
    short: Vec<u32>,
    /// Most rows have neither, and there may be millions of rows.
    rare: Option<Box<Rare>>,
}

#[derive(Debug, Default)]
struct Rare {
    /// By duration. If there are any, no brief one is in `short`.
    counts: Vec<u64>,
    long: Vec<u64>,
}

impl Durations {
    #[inline]
    pub(crate) fn push(&mut self, nanos: u64) {
        let count =
            self.rare.as_mut().and_then(|rare| rare.counts.get_mut(usize::try_from(nanos).ok()?));
        match (count, u32::try_from(nanos)) {
            (Some(count), _) => *count += 1,
            (None, Ok(short)) => self.short.push(short),
            (None, Err(_)) => self.rare.get_or_insert_default().long.push(nanos),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.short.is_empty() && self.rare.is_none()
    }

    pub(crate) fn append(&mut self, other: Self) {
        let Rare { counts, long } = other.rare.map_or_else(Rare::default, |rare| *rare);
        if !counts.is_empty() || self.short.len() + other.short.len() > MANY {
            self.start_counting().iter_mut().zip(counts).for_each(|(own, other)| *own += other);
        }
        other.short.into_iter().map(u64::from).chain(long).for_each(|nanos| self.push(nanos));
    }

    fn start_counting(&mut self) -> &mut [u64] {
        let counts = &mut self.rare.get_or_insert_default().counts;
        if counts.is_empty() {
            counts.resize(BRIEF, 0);
            self.short
                .retain(|&nanos| counts.get_mut(nanos as usize).map(|count| *count += 1).is_none());
            self.short.shrink_to_fit();
        }
        counts
    }

    /// Shows `visit` durations, each with how often it stands there.
    #[inline]
    pub(super) fn for_each(&self, mut visit: impl FnMut(u64, u64)) {
        self.short.iter().for_each(|&nanos| visit(nanos.into(), 1));
        if let Some(Rare { counts, long }) = self.rare.as_deref() {
            (0..)
                .zip(counts)
                .filter(|&(_, &count)| count > 0)
                .for_each(|(nanos, &count)| visit(nanos, count));
            long.iter().for_each(|&nanos| visit(nanos, 1));
        }
    }

    /// The one that `rank` others would come before. It takes linear time.
    pub(super) fn nth(&mut self, mut rank: u64) -> u64 {
        let mut none = Rare::default();
        let Rare { counts, long } = self.rare.as_deref_mut().unwrap_or(&mut none);
        for (nanos, &count) in (0..).zip(&*counts) {
            let Some(rest) = rank.checked_sub(count) else { return nanos };
            rank = rest;
        }
        match (rank as usize).checked_sub(self.short.len()) {
            None => (*self.short.select_nth_unstable(rank as usize).1).into(),
            Some(rank) => *long.select_nth_unstable(rank).1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rank_is_that_of_a_sorted_list_however_they_were_pooled() {
        let (mut random, mut pooled, mut list) =
            (fastrand::Rng::with_seed(1), Durations::default(), Vec::new());
        for size in [0, 3, MANY, 3, MANY + 1] {
            let (mut batch, mut counted) = (Durations::default(), Durations::default());
            for _ in 0..size {
                let nanos = random.u64(..) >> random.u32(28..64);
                batch.push(nanos);
                list.push(nanos);
            }
            counted.append(batch);
            pooled.append(counted);
            list.sort_unstable();
            for rank in (0..list.len()).rev().step_by(list.len() / 7 + 1) {
                assert_eq!(pooled.nth(rank as u64), list[rank]);
            }
            let mut sum = 0;
            pooled.for_each(|nanos, count| sum += nanos * count);
            assert_eq!(sum, list.iter().sum());
        }
        assert!(pooled.short.len() < list.len() / 2);
    }
}
