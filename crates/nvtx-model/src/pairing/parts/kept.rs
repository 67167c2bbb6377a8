//! New ids for some rows of a table.

use crate::tables::Id;

/// The rows of one table that are carried.
pub(super) struct Kept<I> {
    /// By old id: itself until all are found, and then its new id.
    places: Vec<Option<I>>,
    rows: Vec<I>,
    translated: usize,
}

impl<I: Id> Kept<I> {
    pub(super) fn among(len: usize) -> Self {
        Self { places: vec![None; len], rows: Vec::new(), translated: 0 }
    }

    pub(super) fn keep(&mut self, id: I) -> I {
        *self.places[id.get()].get_or_insert_with(|| {
            self.rows.push(id);
            id
        })
    }

    pub(super) fn get(&self, id: I) -> Option<I> {
        self.places[id.get()]
    }

    /// A row that has not been translated yet.
    pub(super) fn next(&mut self) -> Option<I> {
        let row = *self.rows.get(self.translated)?;
        self.translated += 1;
        Some(row)
    }

    /// Gives the rows their new ids, in their old order.
    pub(super) fn number(&mut self) -> Vec<I> {
        self.rows.sort_unstable();
        for (place, row) in self.rows.iter().enumerate() {
            self.places[row.get()] = Some(I::new(place));
        }
        self.rows.clone()
    }
}
