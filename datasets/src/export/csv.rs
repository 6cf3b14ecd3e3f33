//! A CSV file for each table.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;

use crate::Run;
use crate::dataset::Table;
use crate::output::Output;

/// A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Writes the tables that the run has.
pub fn write_folder(run: &Run, path: &Path) -> Result<()> {
    let file = |table: Table| format!("{}.csv", table.name());
    let output = Output::claim(path, &Table::ALL.map(file))?;
    let mut tables = Table::ALL.into_iter().filter(|table| table.rows(run).is_some());
    tables.try_for_each(|table| output.write(&file(table), |out| write_table(run, table, out)))
}

/// Writes the call edges or, if there are none, the facts or the methods.
pub fn write(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let table = [Table::Calls, Table::Facts].into_iter().find(|table| table.rows(run).is_some());
    write_table(run, table.unwrap_or(Table::Methods), out)
}

fn write_table(run: &Run, table: Table, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    // The library's own conversion hides a closed pipe.
    let plain = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    csv.write_record(table.columns()).map_err(plain)?;
    for cells in table.rows(run).into_iter().flatten() {
        csv.write_record(cells.into_iter().map(as_text)).map_err(plain)?;
    }
    csv.flush()
}

fn as_text(cell: String) -> String {
    if cell.starts_with(FORMULA_STARTS) { format!("'{cell}") } else { cell }
}

/// The reverse of [`as_text`].
pub(crate) fn from_text(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS)).unwrap_or(cell)
}
