//! Typed places in tables.

/// The most rows that a table holds.
pub(crate) const LIMIT: usize = u32::MAX as usize - 1;

/// A place in a table. An `Option` of one takes four bytes too.
pub(crate) trait Id: Copy + Ord {
    type Row;

    fn new(position: usize) -> Self;

    fn get(self) -> usize;

    fn all(len: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..len).map(Self::new)
    }

    /// Appends `row` to `table`, and says where.
    #[inline]
    fn push(table: &mut Vec<Self::Row>, row: Self::Row) -> Self {
        table.push(row);
        Self::new(table.len() - 1)
    }
}

/// The place itself, for tables that no other refers to by a typed id.
impl Id for usize {
    type Row = ();

    fn new(position: usize) -> Self {
        position
    }

    fn get(self) -> usize {
        self
    }
}

/// Declares ids, each of which indexes only a vector of its own rows.
macro_rules! ids {
    ($($id:ident => $row:ty),+ $(,)?) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $id(std::num::NonZeroU32);

        impl Id for $id {
            type Row = $row;

            #[inline]
            fn new(position: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(position as u32))
            }

            #[inline]
            fn get(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::ops::Index<$id> for Vec<$row> {
            type Output = $row;

            #[inline]
            fn index(&self, id: $id) -> &$row {
                &self[id.get()]
            }
        }

        impl std::ops::IndexMut<$id> for Vec<$row> {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $row {
                &mut self[id.get()]
            }
        }
    )+};
}
pub(crate) use ids;

/// The value for `key` in pairs that are sorted by key.
#[inline]
pub(crate) fn look_up<K: Id, V: Copy>(pairs: &[(K, V)], key: K) -> Option<V> {
    let found = pairs.binary_search_by_key(&key, |&(key, _)| key).ok()?;
    Some(pairs[found].1)
}

/// For each row of one table, the rows of another that point to it.
#[derive(Clone, Debug)]
pub(crate) struct Groups<Owner, Member> {
    starts: Vec<u32>,
    members: Vec<Member>,
    owner: std::marker::PhantomData<Owner>,
}

impl<Owner: Id, Member: Id> Groups<Owner, Member> {
    pub(crate) fn new(
        groups: usize,
        owners: impl DoubleEndedIterator<Item = Option<Owner>> + ExactSizeIterator + Clone,
    ) -> Self {
        let mut starts = vec![0u32; groups + 1];
        owners.clone().flatten().for_each(|owner| starts[owner.get()] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Filling each group from its end leaves `starts` at the beginnings.
        let mut members = vec![Member::new(0); total as usize];
        for (member, owner) in owners.enumerate().rev() {
            if let Some(start) = owner.map(|owner| &mut starts[owner.get()]) {
                *start -= 1;
                members[*start as usize] = Member::new(member);
            }
        }
        Self { starts, members, owner: std::marker::PhantomData }
    }

    /// Every group's members, one group after another.
    pub(crate) fn into_members(self) -> Vec<Member> {
        self.members
    }

    pub(crate) fn of(&self, owner: Owner) -> &[Member] {
        &self.members[self.starts[owner.get()] as usize..self.starts[owner.get() + 1] as usize]
    }
}
