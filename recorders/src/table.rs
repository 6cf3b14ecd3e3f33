//! Writes one of the tables of [`rows`](crate::rows).

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::marker::PhantomData;

use rustc_hash::FxHashSet;

use crate::Folder;
use crate::rows::Row;

/// A table that has each row once. It is unbuffered, so that `kill -9` loses none.
pub struct Table<R> {
    file: File,
    listed: FxHashSet<Box<str>>,
    row: PhantomData<fn(R)>,
}

impl<R: Row> Table<R> {
    /// Creates the file, with its heading.
    pub fn create(folder: &Folder) -> io::Result<Table<R>> {
        let mut file = folder.create(R::FILE)?;
        file.write_all(R::heading().as_bytes())?;
        Ok(Table { file, listed: FxHashSet::default(), row: PhantomData })
    }

    /// Appends a row, unless it is there.
    pub fn add(&mut self, row: &R) -> io::Result<()> {
        let line = row.to_line();
        if !self.listed.contains(&*line) {
            self.file.write_all(line.as_bytes())?;
            self.listed.insert(line.into());
        }
        Ok(())
    }

    /// Puts other rows in the place of all, in one step. Rows that are added afterwards are lost.
    pub fn replace<'r>(folder: &Folder, rows: impl IntoIterator<Item = &'r R>) -> io::Result<()>
    where
        R: 'r,
    {
        let draft = format!("{}.new", R::FILE);
        let mut out = BufWriter::new(folder.create(&draft)?);
        out.write_all(R::heading().as_bytes())?;
        rows.into_iter().try_for_each(|row| out.write_all(row.to_line().as_bytes()))?;
        out.flush()?;
        fs::rename(folder.path().join(draft), folder.path().join(R::FILE))
    }
}
