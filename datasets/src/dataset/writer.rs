//! Writes a dataset beside the one that it replaces.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::parquet::{self, TableWriter};
use super::{Provenance, RowCounts, Table};
use crate::Run;
use crate::text::cannot_write;

const LOCK: &str = ".wiretap-lock";

/// A dataset that is being written. Nothing changes for readers before [`finish`](Self::finish).
pub struct Writer {
    folder: PathBuf,
    tables: BTreeMap<Table, TableWriter>,
    _lock: File,
}

impl Writer {
    /// Fails if writing a dataset in `folder` would replace a file that is not part of one.
    pub fn check(folder: &Path) -> Result<()> {
        let paths = Table::ALL.map(|table| folder.join(table.file()));
        for path in paths.iter().filter(|path| path.symlink_metadata().is_ok()) {
            parquet::open(path)
                .context("refusing to replace a file; move it, or give --out another folder")?;
        }
        Ok(())
    }

    /// Starts a dataset in `folder`, once no other process is writing one there.
    pub fn create(folder: &Path) -> Result<Writer> {
        let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join(LOCK)));
        let lock = lock.with_context(|| cannot_write(folder))?;
        // Some network file systems have no locks.
        _ = lock.lock();
        Writer::check(folder)?;
        let mut writer = Writer { folder: folder.to_owned(), tables: BTreeMap::new(), _lock: lock };
        writer.table(Table::Runs)?;
        writer.table(Table::Methods)?;
        Ok(writer)
    }

    /// Adds a program.
    pub fn add(&mut self, program: &str, provenance: &Provenance, run: &Run) -> Result<()> {
        let mut add = || {
            self.table(Table::Runs)?.add(program, &provenance.cells())?;
            for table in Table::ALL {
                if let Some(mut rows) = table.rows(run) {
                    let table = self.table(table)?;
                    rows.try_for_each(|cells| table.add(program, &cells))?;
                }
            }
            anyhow::Ok(())
        };
        add().with_context(|| cannot_write(&self.folder))
    }

    /// Puts the tables in place of the earlier ones.
    pub fn finish(mut self) -> Result<RowCounts> {
        let mut finish = || {
            let mut counts = RowCounts::default();
            while let Some((table, writer)) = self.tables.pop_first() {
                counts.0.insert(table.name(), writer.finish()?);
            }
            for table in Table::ALL {
                let path = self.folder.join(table.file());
                if counts.0.contains_key(table.name()) {
                    fs::rename(draft(&self.folder, table), path)?;
                } else if let Err(error) = fs::remove_file(path)
                    && error.kind() != ErrorKind::NotFound
                {
                    return Err(error.into());
                }
            }
            anyhow::Ok(counts)
        };
        finish().with_context(|| cannot_write(&self.folder))
    }

    /// Makes `table` part of the dataset, even if it gets no rows.
    pub fn include(&mut self, table: Table) -> Result<()> {
        self.table(table).map(drop)
    }

    pub(super) fn table(&mut self, table: Table) -> Result<&mut TableWriter> {
        Ok(match self.tables.entry(table) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let path = draft(&self.folder, table);
                entry.insert(TableWriter::create(&path, table).with_context(|| cannot_write(&path))?)
            }
        })
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        for table in Table::ALL {
            _ = fs::remove_file(draft(&self.folder, table));
        }
    }
}

fn draft(folder: &Path, table: Table) -> PathBuf {
    folder.join(format!(".{}.new", table.file()))
}
