//! Lays out the GPU work so that all that counts for a range, or for a call, is side by side.

use std::ops::Range;

/// Sums are kept for every run of this many pieces of work.
const STRIDE: usize = 16;

/// Nanoseconds in kernels, kernels, nanoseconds in copies, and bytes copied. They may wrap, which
/// leaves their differences right.
pub(crate) type Sums = [u64; 4];

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    /// Places in the table of work.
    pub order: Vec<u32>,
    /// For each owner, where in the order its work begins, and where that of all below it ends.
    bounds: Vec<[u32; 2]>,
    /// Of all that comes before each stride.
    sums: Vec<Sums>,
}

impl Index {
    /// `owners` has the owner of each piece of work. Owners with no parent follow in their own order.
    pub(crate) fn new(
        count: usize,
        parent: impl Fn(usize) -> Option<usize>,
        owners: impl Iterator<Item = Option<usize>> + Clone,
        sums_of: impl Fn(u32) -> Sums,
    ) -> Self {
        // Until they are placed, the bounds are an owner's own count and that with all below it.
        let mut bounds = vec![[0u32; 2]; count];
        owners
            .clone()
            .flatten()
            .for_each(|owner| bounds[owner] = bounds[owner].map(|count| count + 1));
        let mut next = vec![0u32; count];
        (0..count).filter_map(&parent).for_each(|parent| next[parent] += 1);
        let mut children_first: Vec<u32> = Vec::new();
        for leaf in 0..count {
            let mut owner = leaf;
            while next[owner] == 0 {
                next[owner] = u32::MAX;
                let Some(outer) = parent(owner) else { break };
                children_first.push(owner as u32);
                bounds[outer][1] += bounds[owner][1];
                next[outer] -= 1;
                owner = outer;
            }
        }

        // From here on, `next` is where an owner's next child goes, and then its next work.
        let mut total = 0;
        let mut place = |owner: usize, start: u32, next: &mut [u32]| {
            let [own, all] = bounds[owner];
            (bounds[owner], next[owner]) = ([start, start + all], start + own);
            start + all
        };
        for root in (0..count).filter(|&owner| parent(owner).is_none()) {
            total = place(root, total, &mut next);
        }
        for owner in children_first.into_iter().rev().map(|owner| owner as usize) {
            if let Some(outer) = parent(owner) {
                next[outer] = place(owner, next[outer], &mut next);
            }
        }
        next.iter_mut().zip(&bounds).for_each(|(next, bounds)| *next = bounds[0]);
        let mut order = vec![0; total as usize];
        for (work, owner) in (0..).zip(owners).filter_map(|(work, owner)| Some((work, owner?))) {
            order[next[owner] as usize] = work;
            next[owner] += 1;
        }
        let strides = order.chunks_exact(STRIDE).scan(Sums::default(), |sums, stride| {
            *sums = stride.iter().map(|&work| sums_of(work)).fold(*sums, add);
            Some(*sums)
        });
        let sums = std::iter::once(Sums::default()).chain(strides).collect();
        Self { order, bounds, sums }
    }

    /// The part of the order that belongs to these owners, which are one, or have no parents.
    pub(crate) fn part(&self, owners: Range<usize>) -> Range<usize> {
        match self.bounds.get(owners).unwrap_or_default() {
            [] => 0..0,
            all @ [first, ..] => first[0] as usize..all[all.len() - 1][1] as usize,
        }
    }

    pub(crate) fn sums(&self, part: Range<usize>, sums_of: impl Fn(u32) -> Sums) -> Sums {
        let sum = |from: Sums, part: Range<usize>| {
            self.order[part].iter().map(|&work| sums_of(work)).fold(from, add)
        };
        if part.len() <= STRIDE {
            return sum(Sums::default(), part);
        }
        let [before, through] = [part.start, part.end]
            .map(|end| sum(self.sums[end / STRIDE], end / STRIDE * STRIDE..end));
        add(through, before.map(u64::wrapping_neg))
    }
}

pub(crate) fn add(a: Sums, b: Sums) -> Sums {
    std::array::from_fn(|which| a[which].wrapping_add(b[which]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_owner_has_its_own_work_and_all_below_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 1..40 {
            // A parent may come before or after its child.
            let mut ranks: Vec<usize> = (0..count).collect();
            random.shuffle(&mut ranks);
            let mut parents = vec![None; count];
            for rank in 1..count {
                parents[ranks[rank]] = (random.u8(..4) > 0).then(|| ranks[random.usize(..rank)]);
            }
            let owners: Vec<_> =
                (0..200).map(|_| random.bool().then(|| random.usize(..count))).collect();
            let sums_of = |work: u32| [work.into(), 1, 0, u64::MAX];
            let index = Index::new(count, |owner| parents[owner], owners.iter().copied(), sums_of);
            for owner in 0..count {
                let is_below = |&work: &u32| {
                    std::iter::successors(owners[work as usize], |&own| parents[own])
                        .any(|own| own == owner)
                };
                let expected: Vec<u32> = (0..200).filter(is_below).collect();
                let part = index.part(owner..owner + 1);
                let mut found = index.order[part.clone()].to_vec();
                found.sort_unstable();
                assert_eq!(found, expected);
                assert_eq!(
                    index.sums(part, sums_of),
                    expected.into_iter().map(sums_of).fold([0; 4], add)
                );
            }
        }
    }
}
