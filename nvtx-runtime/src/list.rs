//! A list that only grows, and is read without a lock.

use once_cell::race::OnceBox;

use crate::cold::Exclusive;

#[derive(Debug)]
pub(crate) struct List<T>(OnceBox<Node<T>>);

struct Node<T> {
    item: T,
    rest: List<T>,
}

impl<T> List<T> {
    pub(crate) const fn new() -> Self {
        Self(OnceBox::new())
    }

    #[inline]
    pub(crate) fn find(&self, wanted: impl Fn(&T) -> bool) -> Option<&T> {
        let mut node = self.0.get()?;
        while !wanted(&node.item) {
            node = node.rest.0.get()?;
        }
        Some(&node.item)
    }

    pub(crate) fn append(&self, _: &Exclusive, item: T) -> &T {
        let mut last = self;
        while let Some(node) = last.0.get() {
            last = &node.rest;
        }
        &last.0.get_or_init(|| Box::new(Node { item, rest: Self::new() })).item
    }
}
