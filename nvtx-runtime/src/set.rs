//! A set that only grows, and is read without a lock.

use once_cell::race::OnceBox;

use crate::cold::Exclusive;

/// A tree, in which the bits of an item's hash choose its path. Items of one hash form a list.
#[derive(Debug)]
pub(crate) struct Set<T>(OnceBox<Node<T>>);

struct Node<T> {
    item: T,
    below: [Set<T>; 2],
}

impl<T> Node<T> {
    #[inline]
    fn step(&self, hash: &mut u32) -> &Set<T> {
        let bit = *hash as usize & 1;
        *hash >>= 1;
        &self.below[bit]
    }
}

impl<T> Set<T> {
    pub(crate) const fn new() -> Self {
        Self(OnceBox::new())
    }

    #[inline]
    pub(crate) fn find(&self, mut hash: u32, wanted: impl Fn(&T) -> bool) -> Option<&T> {
        let mut node = self.0.get()?;
        while !wanted(&node.item) {
            node = node.step(&mut hash).0.get()?;
        }
        Some(&node.item)
    }

    pub(crate) fn insert(&self, _: &Exclusive, mut hash: u32, item: T) -> &T {
        let mut place = self;
        while let Some(node) = place.0.get() {
            place = node.step(&mut hash);
        }
        &place.0.get_or_init(|| Box::new(Node { item, below: [Self::new(), Self::new()] })).item
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::cold;
    use crate::text::stable_hash;

    #[test]
    fn each_of_many_items_is_found_in_a_few_steps() {
        let set = Set::new();
        let hash = |item: u32| stable_hash(item.to_string().as_bytes());
        cold::once(
            || None,
            |only| (0..20_000).for_each(|item| _ = set.insert(only, hash(item), item)),
        );
        for item in 0..=20_000 {
            let steps = Cell::new(0);
            let found = set.find(hash(item), |&other| {
                steps.set(steps.get() + 1);
                other == item
            });
            assert_eq!(found, (item < 20_000).then_some(&item));
            assert!(steps.get() <= 32, "{item} took {steps:?}");
        }
    }
}
