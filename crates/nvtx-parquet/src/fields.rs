//! Fields as columns.
//!
//! A column's name holds its type, as in `size_int`, so that files never disagree about a column.

use std::collections::BTreeSet;
use std::io;

use foldhash::{HashMap, HashSet};
use nvtx_model::{Payload, Range, Value};

use crate::column::{Cell, Kind};

/// Every row pays for every column.
const MOST_COLUMNS: usize = 2000;

/// The field columns of one file.
pub(crate) struct Fields<'a> {
    pub columns: Vec<(String, Kind)>,
    places: HashMap<(&'a str, Kind), usize>,
}

impl<'a> Fields<'a> {
    /// The columns that `ranges` need. The payload is a field, and always has its columns.
    pub(crate) fn of(ranges: impl Iterator<Item = Range<'a>>) -> io::Result<Self> {
        let mut found = HashSet::from_iter([("payload", Kind::Int), ("payload", Kind::Float)]);
        found.extend(ranges.flat_map(cells).map(|(name, kind, _)| (name, kind)));
        if found.len() > MOST_COLUMNS {
            let count = found.len();
            return Err(io::Error::other(format!(
                "its fields need {count} columns, and {MOST_COLUMNS} is the most"
            )));
        }
        // A name that needs no change comes first, and so keeps its column.
        let sorted = BTreeSet::from_iter(found.into_iter().map(|key| (plain(key.0) != key.0, key)));
        let (mut columns, mut places, mut taken) =
            (Vec::new(), HashMap::default(), HashSet::default());
        for (_, (name, kind)) in sorted {
            let (stem, suffix) = (plain(name), kind.word());
            let (mut column, mut number) = (format!("{stem}_{suffix}"), 1);
            while !taken.insert(column.clone()) {
                number += 1;
                column = format!("{stem}_{suffix}_{number}");
            }
            places.insert((name, kind), columns.len());
            columns.push((column, kind));
        }
        Ok(Self { columns, places })
    }

    /// For each column, the rows that have a value, in order.
    pub(crate) fn gather(
        &self,
        rows: impl Iterator<Item = Option<Range<'a>>>,
    ) -> Vec<Vec<(usize, Cell<'a>)>> {
        let mut columns = vec![Vec::new(); self.columns.len()];
        for (row, range) in rows.enumerate() {
            for (name, kind, cell) in range.into_iter().flat_map(cells) {
                let column = &mut columns[self.places[&(name, kind)]];
                if column.last().is_none_or(|&(last, _)| last < row) {
                    column.push((row, cell));
                }
            }
        }
        columns
    }
}

fn cells(range: Range<'_>) -> impl Iterator<Item = (&str, Kind, Cell<'_>)> {
    let payload = range.own_payload().map(|payload| ("payload", Value::Number(payload)));
    payload.into_iter().chain(range.fields()).map(|(name, value)| {
        let (kind, cell) = match value {
            Value::Number(number) => of_number(number),
            Value::Bool(flag) => (Kind::Bool, Cell::Bool(flag)),
            Value::Text(text) => (Kind::Text, Cell::Text(text)),
        };
        (name, kind, cell)
    })
}

fn of_number(number: Payload) -> (Kind, Cell<'static>) {
    match (number.as_i64(), number.as_u64()) {
        (Some(signed), _) => (Kind::Int, Cell::Int(signed)),
        (None, Some(unsigned)) => (Kind::Uint, Cell::Int(unsigned as i64)),
        (None, None) => (Kind::Float, Cell::Float(number.as_f64())),
    }
}

/// Engines ignore the case of a name, and need quotes of their own around other characters.
pub(crate) fn plain(name: &str) -> String {
    let plain = |next: char| if next.is_alphanumeric() { next } else { '_' };
    name.to_lowercase().chars().map(plain).collect()
}
