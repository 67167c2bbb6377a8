//! The tables behind a timeline. A report holds one [`Row`] per range, so it is kept to 48 bytes.

use std::num::NonZeroU32;
use std::ops;

use crate::event::{Color, ThreadId};
use crate::symbols::Symbol;

/// A place in a table. `Option<Index>` takes four bytes too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Index(NonZeroU32);

impl Index {
    /// The most rows that a table holds.
    pub(super) const LIMIT: usize = u32::MAX as usize - 1;

    pub(super) fn new(position: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(position as u32))
    }

    pub(super) fn get(self) -> usize {
        self.0.get() as usize - 1
    }

    pub(super) fn all(
        len: usize,
    ) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..len).map(Self::new)
    }

    /// Appends `item` to `table`, and says where.
    pub(super) fn push<T>(table: &mut Vec<T>, item: T) -> Self {
        table.push(item);
        Self::new(table.len() - 1)
    }
}

impl<T> ops::Index<Index> for [T] {
    type Output = T;

    fn index(&self, index: Index) -> &T {
        &self[index.get()]
    }
}

impl<T> ops::IndexMut<Index> for [T] {
    fn index_mut(&mut self, index: Index) -> &mut T {
        &mut self[index.get()]
    }
}

impl<T> ops::Index<Index> for Vec<T> {
    type Output = T;

    fn index(&self, index: Index) -> &T {
        &self[index.get()]
    }
}

impl<T> ops::IndexMut<Index> for Vec<T> {
    fn index_mut(&mut self, index: Index) -> &mut T {
        &mut self[index.get()]
    }
}

/// The value for `key` in pairs that are sorted by key.
pub(super) fn look_up(pairs: &[(Index, Index)], key: Index) -> Option<Index> {
    let found = pairs.binary_search_by_key(&key, |&(key, _)| key).ok()?;
    Some(pairs[found].1)
}

/// The end of something that never ended.
pub(super) const OPEN: u64 = u64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    PushPop,
    StartEnd,
    Mark,
}

/// What many rows have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Site {
    pub domain: Symbol,
    pub name: Symbol,
    pub category: u32,
    pub color: Option<Color>,
    pub payload_type: u8,
    pub shape: Shape,
}

/// A range or a mark.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub start: u64,
    pub end: u64,
    /// For a pushed range, the time in which it was its thread's innermost.
    pub innermost: u64,
    pub payload_bits: u64,
    pub site: Index,
    pub thread: Index,
    pub parent: Option<Index>,
    pub call: Option<Index>,
}

const _: () = assert!(size_of::<Row>() == 48);

#[derive(Clone, Copy, Debug)]
pub(super) struct ThreadRow {
    pub id: ThreadId,
    pub name: Option<Symbol>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct CallRow {
    /// The runtime's index.
    pub number: u32,
    pub row: Option<Index>,
    pub parent: Option<Index>,
    pub start: u64,
    /// The end of its range, tasks and child calls, whichever is last.
    pub end: u64,
}

/// One run of a closure, or one poll of a future.
#[derive(Clone, Copy, Debug)]
pub(super) struct RunRow {
    pub job: Index,
    pub thread: Index,
    pub row: Option<Index>,
    pub start: u64,
    pub end: u64,
}

#[derive(Clone, Debug)]
pub(super) struct TaskRow {
    pub call: Index,
    /// When, and on which thread.
    pub submit: Option<(u64, Index)>,
    pub runs: ops::Range<u32>,
    pub has_own_payload: bool,
    pub end: u64,
}

/// For each row of one table, the rows of another that point to it.
#[derive(Clone, Debug)]
pub(super) struct Groups {
    starts: Vec<u32>,
    members: Vec<Index>,
}

impl Groups {
    pub(super) fn new(
        groups: usize,
        owners: impl DoubleEndedIterator<Item = Option<Index>> + ExactSizeIterator + Clone,
    ) -> Self {
        let mut starts = vec![0u32; groups + 1];
        owners.clone().flatten().for_each(|owner| starts[owner] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Filling each group from its end leaves `starts` at the beginnings.
        let mut members = vec![Index::new(0); total as usize];
        for (member, owner) in owners.enumerate().rev() {
            if let Some(owner) = owner {
                starts[owner] -= 1;
                members[starts[owner] as usize] = Index::new(member);
            }
        }
        Self { starts, members }
    }

    /// Every group's members, one group after another.
    pub(super) fn into_members(self) -> Vec<Index> {
        self.members
    }

    pub(super) fn of(&self, owner: Index) -> &[Index] {
        &self.members[self.starts[owner] as usize..self.starts[owner.get() + 1] as usize]
    }
}
