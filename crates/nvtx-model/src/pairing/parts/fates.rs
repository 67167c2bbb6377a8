//! What became of the rows that were open at each cut.

use foldhash::HashMap;

use crate::tables::Id;

#[derive(Debug)]
pub(super) struct Fates<I, T> {
    /// `None` while the row is open.
    fates: Vec<Option<T>>,
    /// For each cut, the fates of its open rows.
    at_cuts: Vec<Box<[usize]>>,
    /// The rows that were open at the last cut, by their ids since.
    open: HashMap<I, usize>,
}

impl<I, T> Default for Fates<I, T> {
    fn default() -> Self {
        Self { fates: Vec::new(), at_cuts: Vec::new(), open: HashMap::default() }
    }
}

impl<I: Id + std::hash::Hash, T> Fates<I, T> {
    /// Whether a row was open at the last cut.
    pub(super) fn was_open(&self, row: I) -> bool {
        self.open.contains_key(&row)
    }

    /// Notes a cut at which the rows `open`, among those `carried`, are still open. `fate` describes
    /// one that no longer is.
    pub(super) fn cut(&mut self, open: &[I], carried: &[I], mut fate: impl FnMut(I) -> T) {
        let mut earlier = std::mem::take(&mut self.open);
        let places = open.iter().map(|row| {
            let place = earlier.remove(row).unwrap_or_else(|| {
                self.fates.push(None);
                self.fates.len() - 1
            });
            self.open.insert(I::new(carried.partition_point(|other| other < row)), place);
            place
        });
        let places = places.collect();
        self.at_cuts.push(places);
        earlier.into_iter().for_each(|(row, place)| self.fates[place] = Some(fate(row)));
    }

    /// The fates of the rows that were open at a cut, in their order.
    pub(super) fn at(&self, cut: usize) -> impl ExactSizeIterator<Item = &T> {
        self.at_cuts[cut]
            .iter()
            .map(|&place| self.fates[place].as_ref().expect("the end closes every row"))
    }
}
