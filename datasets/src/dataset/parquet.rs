//! One table as a Parquet file. Rows pass through a row group at a time.

use std::fs::File;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::record::Field;
use parquet::schema::parser::parse_message_type;

use super::table::{Cells, Table, Type};
use crate::text::cannot_read;

const VERSION_KEY: &str = "wiretap.dataset.version";
const VERSION: u32 = 1;
const PROGRAM: &str = "program";
/// How much is held before it is written as a row group.
const GROUP_BYTES: usize = 2 << 20;
/// How many values are handed to the encoder at once.
const BATCH: usize = 1024;

/// The cells of a column that are not yet written.
#[derive(Default)]
struct Pending {
    text: String,
    lengths: Vec<u32>,
}

pub struct TableWriter {
    file: SerializedFileWriter<File>,
    columns: Vec<(Type, Pending)>,
    pending_bytes: usize,
    rows: u64,
}

impl TableWriter {
    pub fn create(path: &Path, table: Table) -> Result<TableWriter> {
        let names = || [PROGRAM].into_iter().chain(table.columns().iter().copied());
        let fields = names().map(|name| match Type::of(name) {
            Type::Text => format!("optional binary {name} (STRING);"),
            Type::Integer => format!("optional int64 {name};"),
            Type::Real => format!("optional double {name};"),
            Type::Instant => format!("optional int64 {name} (TIMESTAMP(MILLIS,true));"),
        });
        let schema =
            parse_message_type(&format!("message {} {{{}}}", table.name(), String::from_iter(fields)))?;
        // Statistics and indexes stay in memory until the file ends.
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_statistics_enabled(EnabledStatistics::None)
            .set_column_statistics_enabled(PROGRAM.into(), EnabledStatistics::Chunk)
            .set_offset_index_disabled(true)
            .set_key_value_metadata(Some(vec![KeyValue::new(VERSION_KEY.into(), VERSION.to_string())]));
        Ok(TableWriter {
            file: SerializedFileWriter::new(
                File::create(path)?,
                Arc::new(schema),
                Arc::new(properties.build()),
            )?,
            columns: names().map(|name| (Type::of(name), Pending::default())).collect(),
            pending_bytes: 0,
            rows: 0,
        })
    }

    pub fn add(&mut self, program: &str, cells: &[String]) -> Result<()> {
        let cells = [program].into_iter().chain(cells.iter().map(String::as_str));
        for ((_, pending), cell) in self.columns.iter_mut().zip(cells) {
            pending.text.push_str(cell);
            pending.lengths.push(cell.len().try_into()?);
            self.pending_bytes += cell.len() + size_of::<u32>();
        }
        self.rows += 1;
        if self.pending_bytes >= GROUP_BYTES { self.write_group() } else { Ok(()) }
    }

    /// Ends the file, and returns its number of rows.
    pub fn finish(mut self) -> Result<u64> {
        if self.pending_bytes > 0 {
            self.write_group()?;
        }
        self.file.close()?;
        Ok(self.rows)
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        for (kind, pending) in &mut self.columns {
            let mut column = group.next_column()?.expect("the schema has these columns");
            match kind {
                Type::Text => pending.write::<ByteArrayType>(&mut column, |cell| Ok(ByteArray::from(cell))),
                Type::Integer | Type::Instant => pending.write::<Int64Type>(&mut column, number),
                Type::Real => pending.write::<DoubleType>(&mut column, number),
            }?;
            column.close()?;
        }
        group.close()?;
        self.pending_bytes = 0;
        Ok(())
    }
}

fn number<T: FromStr>(cell: &str) -> Result<T> {
    cell.parse().ok().with_context(|| format!("{cell:?} does not fit a column of numbers"))
}

impl Pending {
    fn write<T: DataType>(
        &mut self,
        column: &mut SerializedColumnWriter,
        value: impl Fn(&str) -> Result<T::T>,
    ) -> Result<()> {
        let mut rest = self.text.as_str();
        for lengths in self.lengths.chunks(BATCH) {
            let mut values = Vec::new();
            for &length in lengths.iter().filter(|&&length| length > 0) {
                let cell;
                (cell, rest) = rest.split_at(length as usize);
                values.push(value(cell)?);
            }
            let are_present: Vec<_> = lengths.iter().map(|&length| i16::from(length > 0)).collect();
            column.typed::<T>().write_batch(&values, Some(&are_present), None)?;
        }
        self.text.clear();
        self.lengths.clear();
        Ok(())
    }
}

/// Opens a table that this release or an earlier one wrote.
pub fn open(path: &Path) -> Result<SerializedFileReader<File>> {
    let file = File::open(path).with_context(|| cannot_read(path))?;
    let file = SerializedFileReader::new(file).with_context(|| cannot_read(path))?;
    let mut entries = file.metadata().file_metadata().key_value_metadata().into_iter().flatten();
    let version = entries.find(|entry| entry.key == VERSION_KEY).and_then(|entry| entry.value.as_ref());
    match version.and_then(|version| version.parse::<u32>().ok()) {
        Some(..=VERSION) => Ok(file),
        Some(later) => bail!("{} has version {later}, and needs a later Wiretap", path.display()),
        None => bail!("{} was not written by Wiretap", path.display()),
    }
}

/// Gives `visit` each row with its program. Columns are found by name, and one that the file lacks is empty.
pub fn read(path: &Path, table: Table, mut visit: impl FnMut(&str, Cells) -> Result<()>) -> Result<()> {
    let file = open(path)?;
    for row in file.get_row_iter(None).with_context(|| cannot_read(path))? {
        let (mut program, mut cells) = (String::new(), vec![String::new(); table.columns().len()]);
        for (name, field) in row.with_context(|| cannot_read(path))?.into_columns() {
            let cell = match field {
                Field::Str(text) => text,
                Field::Long(number) | Field::TimestampMillis(number) => number.to_string(),
                Field::Double(number) => number.to_string(),
                _ => continue,
            };
            if name == PROGRAM {
                program = cell;
            } else if let Some(place) = table.columns().iter().position(|column| *column == name) {
                cells[place] = cell;
            }
        }
        visit(&program, cells)?;
    }
    Ok(())
}
