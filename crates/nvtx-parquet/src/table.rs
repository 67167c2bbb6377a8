//! Writes one source's file of one table, a row group at a time.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use nvtx_model::{Process, Range, Thread};
use parquet::basic::{Compression, Encoding};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use crate::column::{self, Cell, Kind};
use crate::fields::Fields;

/// It grows when a column goes or changes its meaning, and not when one is added.
pub(crate) const SCHEMA_VERSION: u64 = 1;
const GROUP_ROWS: usize = 1 << 17;

struct Column<'a, T> {
    name: &'static str,
    kind: Kind,
    cell: Box<dyn Fn(T) -> Option<Cell<'a>> + 'a>,
}

/// A table whose rows are made from `T`s.
pub(crate) struct Table<'a, T> {
    columns: Vec<Column<'a, T>>,
    /// The range whose fields a row has.
    face: Option<fn(T) -> Option<Range<'a>>>,
    /// Whether it needs a file even with no rows.
    is_last: bool,
}

impl<'a, T: Copy + 'a> Table<'a, T> {
    /// Starts with the columns that say where a row is from.
    pub(crate) fn new(source: &'a str, is_last: bool, process: fn(T) -> Process<'a>) -> Self {
        Self { columns: Vec::new(), face: None, is_last }
            .text("source", move |_| Some(source))
            .text("host", move |row| process(row).host())
            .number("rank", move |row| process(row).rank().map(u64::from))
            .number("pid", move |row| Some(process(row).pid().into()))
    }

    pub(crate) fn column(
        mut self,
        name: &'static str,
        kind: Kind,
        cell: impl Fn(T) -> Option<Cell<'a>> + 'a,
    ) -> Self {
        self.columns.push(Column { name, kind, cell: Box::new(cell) });
        self
    }

    pub(crate) fn text(self, name: &'static str, text: impl Fn(T) -> Option<&'a str> + 'a) -> Self {
        self.column(name, Kind::Text, move |row| text(row).map(Cell::Text))
    }

    pub(crate) fn flag(self, name: &'static str, flag: impl Fn(T) -> bool + 'a) -> Self {
        self.column(name, Kind::Bool, move |row| Some(Cell::Bool(flag(row))))
    }

    /// One beyond what SQL's integers hold, as only a damaged file has, is null.
    pub(crate) fn number(self, name: &'static str, number: impl Fn(T) -> Option<u64> + 'a) -> Self {
        self.column(name, Kind::Int, move |row| number(row)?.try_into().ok().map(Cell::Int))
    }

    pub(crate) fn time(
        self,
        name: &'static str,
        time: impl Fn(T) -> Option<Duration> + 'a,
    ) -> Self {
        self.number(name, move |row| time(row)?.as_nanos().try_into().ok())
    }

    pub(crate) fn thread(self, thread: fn(T) -> Option<Thread<'a>>) -> Self {
        self.number("tid", move |row| Some(thread(row)?.id().tid.into()))
            .text("thread", move |row| thread(row)?.name())
    }

    /// Ends with a column for each field.
    pub(crate) fn fields(self, face: fn(T) -> Option<Range<'a>>) -> Self {
        Self { face: Some(face), ..self }
    }

    pub(crate) fn write(
        &self,
        path: &Path,
        mut rows: impl Iterator<Item = T> + Clone,
    ) -> io::Result<()> {
        if !self.is_last && rows.clone().next().is_none() {
            return Ok(());
        }
        let fields = self.face.map(|face| Fields::of(rows.clone().filter_map(face))).transpose()?;
        let own = self.columns.iter().map(|column| (column.name, column.kind));
        let of_fields =
            fields.iter().flat_map(|fields| &fields.columns).map(|(name, kind)| (&**name, *kind));
        let columns = own.chain(of_fields).map(|(name, kind)| kind.column(name));
        let schema = Type::group_type_builder("nvtx")
            .with_fields(columns.collect::<Result<_, _>>()?)
            .build()?;

        let (file, properties) = (BufWriter::new(File::create(path)?), Arc::new(self.properties()));
        let mut writer = SerializedFileWriter::new(file, Arc::new(schema), properties)?;
        loop {
            let group = Vec::from_iter(rows.by_ref().take(GROUP_ROWS));
            if group.is_empty() {
                return writer.into_inner()?.into_inner()?.sync_all();
            }
            self.write_group(&mut writer, &group, fields.as_ref())?;
        }
    }

    fn write_group(
        &self,
        writer: &mut SerializedFileWriter<impl io::Write + Send>,
        rows: &[T],
        fields: Option<&Fields<'a>>,
    ) -> Result<(), ParquetError> {
        let mut group = writer.next_row_group()?;
        let mut write = |cells: &mut dyn Iterator<Item = Option<Cell<'a>>>| {
            let mut column = group.next_column()?.expect("the schema has every column");
            column::write(column.untyped(), cells)?;
            column.close()
        };
        for column in &self.columns {
            write(&mut rows.iter().map(|&row| (column.cell)(row)))?;
        }
        if let Some((fields, face)) = fields.zip(self.face) {
            for cells in fields.gather(rows.iter().map(|&row| face(row))) {
                let mut cells = cells.into_iter().peekable();
                write(
                    &mut (0..rows.len()).map(|row| Some(cells.next_if(|cell| cell.0 == row)?.1)),
                )?;
            }
        }
        group.close().map(drop)
    }

    fn properties(&self) -> WriterProperties {
        let version = KeyValue::new("nvtx.schema_version".to_owned(), SCHEMA_VERSION.to_string());
        let mut properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_key_value_metadata(Some(vec![version]));
        // Times and ids seldom repeat, but lie close to their neighbours.
        for name in self.columns.iter().map(|column| column.name) {
            if name.ends_with("_ns") || name.ends_with("_id") {
                properties = properties
                    .set_column_dictionary_enabled(name.into(), false)
                    .set_column_encoding(name.into(), Encoding::DELTA_BINARY_PACKED);
            }
        }
        properties.build()
    }
}
