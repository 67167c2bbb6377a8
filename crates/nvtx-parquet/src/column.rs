//! One column of a row group.

use std::sync::Arc;

use foldhash::HashMap;
use parquet::basic::{ConvertedType, Repetition, Type as Physical};
use parquet::column::writer::{ColumnWriter, ColumnWriterImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::Result;
use parquet::schema::types::{Type, TypePtr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Int,
    Uint,
    Float,
    Bool,
    Text,
}

impl Kind {
    pub(crate) fn word(self) -> &'static str {
        ["int", "uint", "float", "bool", "text"][self as usize]
    }

    /// Any column may be null.
    pub(crate) fn column(self, name: &str) -> Result<TypePtr> {
        let (physical, converted) = match self {
            Self::Int => (Physical::INT64, ConvertedType::NONE),
            Self::Uint => (Physical::INT64, ConvertedType::UINT_64),
            Self::Float => (Physical::DOUBLE, ConvertedType::NONE),
            Self::Bool => (Physical::BOOLEAN, ConvertedType::NONE),
            Self::Text => (Physical::BYTE_ARRAY, ConvertedType::UTF8),
        };
        let column = Type::primitive_type_builder(name, physical).with_converted_type(converted);
        column.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cell<'a> {
    /// An unsigned number has the same bits.
    Int(i64),
    Float(f64),
    Bool(bool),
    Text(&'a str),
}

/// Writes `cells`, which are of the column's kind or null.
pub(crate) fn write<'a>(
    column: &mut ColumnWriter<'_>,
    cells: impl Iterator<Item = Option<Cell<'a>>>,
) -> Result<()> {
    match column {
        ColumnWriter::Int64ColumnWriter(column) => {
            write_as(
                column,
                cells,
                |cell| if let Cell::Int(value) = cell { Some(value) } else { None },
            )
        }
        ColumnWriter::DoubleColumnWriter(column) => {
            write_as(
                column,
                cells,
                |cell| if let Cell::Float(value) = cell { Some(value) } else { None },
            )
        }
        ColumnWriter::BoolColumnWriter(column) => {
            write_as(
                column,
                cells,
                |cell| if let Cell::Bool(value) = cell { Some(value) } else { None },
            )
        }
        ColumnWriter::ByteArrayColumnWriter(column) => {
            // A timeline holds each text once, so its address finds the copy.
            let mut copies: HashMap<*const str, ByteArray> = HashMap::default();
            write_as(column, cells, |cell| {
                let Cell::Text(text) = cell else { return None };
                Some(copies.entry(text).or_insert_with(|| text.into()).clone())
            })
        }
        _ => unreachable!("no kind has another type"),
    }
}

fn write_as<'a, T: DataType>(
    column: &mut ColumnWriterImpl<'_, T>,
    cells: impl Iterator<Item = Option<Cell<'a>>>,
    mut convert: impl FnMut(Cell<'a>) -> Option<T::T>,
) -> Result<()> {
    /// Few enough to stay in the cache.
    const BATCH: usize = 4096;
    let (mut cells, mut values, mut is_given) = (cells.peekable(), Vec::new(), Vec::new());
    while cells.peek().is_some() {
        for cell in cells.by_ref().take(BATCH) {
            let value = cell.map(|cell| convert(cell).expect("a cell has its column's kind"));
            is_given.push(i16::from(value.is_some()));
            values.extend(value);
        }
        column.write_batch(&values, Some(&is_given), None)?;
        values.clear();
        is_given.clear();
    }
    Ok(())
}
