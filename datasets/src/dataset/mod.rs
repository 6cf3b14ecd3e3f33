//! Datasets: a Parquet file for each table, with the rows of many programs. `docs/datasets.md` has the format.

mod parquet;
mod provenance;
mod table;
mod writer;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

pub use self::provenance::{Provenance, Status};
use self::table::Cells;
pub use self::table::Table;
pub use self::writer::Writer;
use crate::Run;
use crate::text::cannot_read;

/// How many rows each table has.
#[derive(Debug, Default, Serialize)]
pub struct RowCounts(BTreeMap<&'static str, u64>);

impl RowCounts {
    /// Those of a run.
    pub fn of(run: &Run) -> RowCounts {
        let count = |table: Table| Some((table.name(), table.rows(run)?.count() as u64));
        RowCounts(Table::ALL.into_iter().filter_map(count).collect())
    }
}

impl fmt::Display for RowCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts: Vec<_> = self.0.iter().map(|(table, rows)| format!("{rows} {table}")).collect();
        f.write_str(&counts.join(", "))
    }
}

/// A dataset to read.
pub struct Dataset {
    folder: PathBuf,
}

impl Dataset {
    /// The dataset in `folder`, if there is one.
    pub fn at(folder: &Path) -> Option<Dataset> {
        folder.join(Table::Runs.file()).exists().then(|| Dataset { folder: folder.to_owned() })
    }

    /// The tables of the program of this name, or else of the only one.
    pub fn run(&self, program: Option<&str>) -> Result<Run> {
        let mut found = Vec::new();
        self.read(Table::Runs, |name, _| {
            found.extend(program.is_none_or(|program| program == name).then(|| name.to_owned()));
            Ok(())
        })?;
        let folder = self.folder.display();
        let program = match (&found[..], program) {
            ([only], _) => only,
            ([], Some(program)) => bail!("{folder} has no program named '{program}'"),
            _ => bail!("{folder} holds {} programs; choose one with --program", found.len()),
        };
        let mut run = Run::default();
        for table in self.tables() {
            let mut rows = Vec::new();
            self.read(table, |name, cells| {
                rows.extend((name == program).then_some(cells));
                Ok(())
            })?;
            table.set_rows(&mut run, rows).with_context(|| cannot_read(&self.folder.join(table.file())))?;
        }
        Ok(run)
    }

    /// Writes the programs of all `parts` as one dataset. A run that several hold is taken once.
    pub fn merge(parts: &[Dataset], folder: &Path) -> Result<RowCounts> {
        let mut owners = BTreeMap::new();
        for (place, part) in parts.iter().enumerate() {
            part.read(Table::Runs, |program, cells| {
                match owners.entry(program.to_owned()) {
                    Entry::Vacant(entry) => _ = entry.insert((place, cells)),
                    Entry::Occupied(entry) => ensure!(
                        entry.get().1 == cells,
                        "{} and {} hold different runs of '{program}', and a dataset has one for each program",
                        parts[entry.get().0].folder.display(),
                        part.folder.display()
                    ),
                }
                Ok(())
            })?;
        }
        let mut writer = Writer::create(folder)?;
        for (place, part) in parts.iter().enumerate() {
            for table in part.tables() {
                let out = writer.table(table)?;
                part.read(table, |program, cells| match owners.get(program) {
                    Some((owner, _)) if *owner == place => out.add(program, &cells),
                    _ => Ok(()),
                })?;
            }
        }
        writer.finish()
    }

    fn tables(&self) -> impl Iterator<Item = Table> {
        Table::ALL.into_iter().filter(|table| self.folder.join(table.file()).exists())
    }

    fn read(&self, table: Table, visit: impl FnMut(&str, Cells) -> Result<()>) -> Result<()> {
        parquet::read(&self.folder.join(table.file()), table, visit)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use wiretap_recorders::rows::Edge;

    use super::*;

    fn write(folder: &Path, program: &str, started: u64, run: &Run) -> Dataset {
        let mut writer = Writer::create(folder).unwrap();
        writer.add(program, &Provenance { started: Some(started), ..Provenance::default() }, run).unwrap();
        writer.finish().unwrap();
        Dataset::at(folder).unwrap()
    }

    #[test]
    fn a_run_of_several_row_groups_reads_back() {
        let edge = |number: u32| Edge {
            callee: format!("é{number:0900}"),
            line: number.is_multiple_of(3).then_some(number),
            count: Some(1 << 40),
            ..Edge::default()
        };
        let calls = Some((0..5000).map(edge).collect());
        let run = Run { methods: Some(["A.f:()V".into()].into()), calls, ..Run::default() };
        let top = tempfile::tempdir().unwrap();
        assert!(write(top.path(), "p", 1, &run).run(None).unwrap() == run);
    }

    #[test]
    fn merging_takes_a_run_once_and_refuses_two_of_a_program() {
        let top = tempfile::tempdir().unwrap();
        let run = Run { methods: Some(["A.f:()V".into()].into()), ..Run::default() };
        let part = |folder, program, started| write(&top.path().join(folder), program, started, &run);
        let out = top.path().join("all");
        let counts = Dataset::merge(&[part("a", "p", 1), part("b", "p", 1), part("c", "q", 1)], &out);
        assert_eq!(counts.unwrap().to_string(), "2 methods, 2 runs");
        let error = Dataset::merge(&[part("a", "p", 1), part("b", "p", 2)], &out).unwrap_err();
        assert!(error.to_string().contains("different runs of 'p'"), "{error}");
    }

    #[test]
    fn a_file_of_the_users_is_not_replaced() {
        let top = tempfile::tempdir().unwrap();
        fs::write(top.path().join("calls.parquet"), "mine").unwrap();
        assert!(Writer::create(top.path()).is_err());
        assert_eq!(fs::read(top.path().join("calls.parquet")).unwrap(), b"mine");
    }
}
