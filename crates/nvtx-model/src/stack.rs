//! A stack whose entries may close out of order.
//!
//! Such an entry stays in place, closed, until all above it have gone, which keeps each step O(1).

use std::hash::Hash;

use foldhash::HashMap;

#[derive(Clone, Copy, Debug)]
struct Entry<C, T> {
    value: T,
    closer: C,
    /// The entry below that has the same closer, once this one is listed.
    previous: Option<u32>,
    open: bool,
}

/// A closer `C` closes the newest entry that has it.
#[derive(Debug)]
pub struct Stack<C, T> {
    entries: Vec<Entry<C, T>>,
    /// Covers the first `listed` entries. The rest are listed only when something closes out of order.
    newest: HashMap<C, u32>,
    listed: usize,
}

impl<C, T> Default for Stack<C, T> {
    fn default() -> Self {
        Self { entries: Vec::new(), newest: HashMap::default(), listed: 0 }
    }
}

impl<C: Copy + Eq + Hash, T: Copy> Stack<C, T> {
    /// The newest value.
    pub fn top(&self) -> Option<T> {
        self.entries.last().map(|entry| entry.value)
    }

    /// What closes the newest value.
    pub fn top_closer(&self) -> Option<C> {
        self.entries.last().map(|entry| entry.closer)
    }

    /// The newest value.
    pub(crate) fn top_mut(&mut self) -> Option<&mut T> {
        self.entries.last_mut().map(|entry| &mut entry.value)
    }

    /// What is still open, oldest first.
    pub(crate) fn values_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> {
        self.entries.iter_mut().filter(|entry| entry.open).map(|entry| &mut entry.value)
    }

    /// What is still open and what closes it, oldest first.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (C, T)> {
        self.entries.iter().filter(|entry| entry.open).map(|entry| (entry.closer, entry.value))
    }

    /// Adds a value that `closer` will close.
    #[inline]
    pub fn open(&mut self, closer: C, value: T) {
        self.entries.push(Entry { value, closer, previous: None, open: true });
    }

    /// Removes the newest value that `closer` closes.
    #[inline]
    pub fn close(&mut self, closer: C) -> Option<T> {
        // With nothing listed, nothing has closed out of order.
        if self.listed == 0
            && let Some(top) = self.entries.pop_if(|top| top.closer == closer)
        {
            return Some(top.value);
        }
        self.close_among_listed(closer)
    }

    #[inline(never)]
    fn close_among_listed(&mut self, closer: C) -> Option<T> {
        let value = match self.entries[self.listed..].last() {
            Some(top) if top.closer == closer => self.entries.pop()?.value,
            _ => self.close_listed(closer)?,
        };
        while self.entries.pop_if(|entry| !entry.open).is_some() {}
        self.listed = self.listed.min(self.entries.len());
        Some(value)
    }

    /// What is still open, oldest first.
    pub fn into_open(self) -> impl Iterator<Item = T> {
        self.entries.into_iter().filter(|entry| entry.open).map(|entry| entry.value)
    }

    /// Has `new`, which closes nothing yet, close the newest value that `old` would.
    pub(crate) fn change_closer(&mut self, old: C, new: C) -> Option<T> {
        let place = self.unlist(old)?;
        let entry = &mut self.entries[place];
        (entry.closer, entry.previous) = (new, self.newest.insert(new, place as u32));
        Some(entry.value)
    }

    #[cold]
    fn close_listed(&mut self, closer: C) -> Option<T> {
        let place = self.unlist(closer)?;
        self.entries[place].open = false;
        Some(self.entries[place].value)
    }

    /// Finds the newest entry of `closer`, which is then no longer listed under it.
    fn unlist(&mut self, closer: C) -> Option<usize> {
        for (place, entry) in self.entries.iter_mut().enumerate().skip(self.listed) {
            entry.previous = self.newest.insert(entry.closer, place as u32);
        }
        self.listed = self.entries.len();

        let place = self.newest.remove(&closer)? as usize;
        self.newest.extend(self.entries[place].previous.map(|previous| (closer, previous)));
        Some(place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_acts_as_a_list_that_is_searched_from_its_end() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut stack, mut list) = (Stack::default(), Vec::new());
        for step in 0..20_000 {
            let closer = random.usize(..3);
            if random.u8(..9) < 4 {
                stack.open(closer, step);
                list.push((closer, step));
            } else {
                let place = list.iter().rposition(|&(open, _)| open == closer);
                assert_eq!(stack.close(closer), place.map(|place| list.remove(place).1));
            }
            assert_eq!(stack.top_closer().zip(stack.top()), list.last().copied());
        }
    }
}
