//! The sums over all traces. It grows with the rows, not with the files.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::Sides;
use super::catalog::RowKey;
use super::slice::{Sort, Timing};

type Hasher = foldhash::fast::RandomState;

/// Microseconds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Times {
    pub total: i64,
    pub max: i64,
}

impl Times {
    fn add(&mut self, time: i64) {
        *self = Self { total: self.total.saturating_add(time), max: self.max.max(time) };
    }
}

/// A set of root units by number, as the words of a bitmap that are not zero.
#[derive(Debug, Default)]
struct Units(Vec<(u32, u32)>);

impl Units {
    fn insert(&mut self, unit: u32) {
        let (word, bit) = (unit / 32, 1 << (unit % 32));
        // Most traces have a unit of their own, which is the newest.
        let found = match self.0.last() {
            Some(&(last, _)) if last == word => Ok(self.0.len() - 1),
            _ => self.0.binary_search_by_key(&word, |&(word, _)| word),
        };
        match found {
            Ok(index) => self.0[index].1 |= bit,
            Err(index) => self.0.insert(index, (word, bit)),
        }
    }
}

/// The trace that events come from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub trace: u32,
    pub unit: u32,
}

/// The events of one row.
#[derive(Debug, Default)]
pub(super) struct Sums {
    pub events: u64,
    pub traces: u32,
    pub inclusive: Times,
    pub exclusive: Times,
    last_trace: Option<u32>,
    units: Units,
}

impl Sums {
    /// All events of one trace must be added before any of another.
    pub(super) fn add(&mut self, origin: Origin, inclusive: i64, exclusive: i64) {
        self.events += 1;
        self.inclusive.add(inclusive);
        self.exclusive.add(exclusive);
        if self.last_trace.replace(origin.trace) != Some(origin.trace) {
            self.traces += 1;
            self.units.insert(origin.unit);
        }
    }

    pub(super) fn unit_count(&self) -> u32 {
        self.units.0.iter().map(|(_, bits)| bits.count_ones()).sum()
    }

    /// In microseconds.
    pub(super) fn figure(&self, timing: Timing, sort: Sort) -> f64 {
        let Times { total, max } = match timing {
            Timing::Inclusive => self.inclusive,
            Timing::Exclusive => self.exclusive,
        };
        match sort {
            Sort::Total => total as f64,
            Sort::Avg => total as f64 / self.events as f64,
            Sort::AvgRootUnit => total as f64 / f64::from(self.unit_count()),
            Sort::Max => max as f64,
        }
    }
}

/// By place in [`Ledger::rows`].
pub(super) type Table = HashMap<usize, Sums>;

/// The tables of one slice.
#[derive(Debug, Default)]
pub(super) struct Tables {
    /// Over all traces of a side.
    pub whole: Sides<Table>,
    /// Over what both traces of a pair have. The two have the same rows.
    pub paired: Sides<Table>,
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    pub rows: IndexSet<RowKey, Hasher>,
    pub units: IndexSet<String, Hasher>,
    /// By slice.
    pub tables: Vec<Tables>,
}
