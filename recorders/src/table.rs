//! Writes one of the tables of [`rows`](crate::rows).

use std::borrow::Borrow;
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
    line: String,
    row: PhantomData<fn(R)>,
}

impl<R: Row> Table<R> {
    /// Creates the file, with its heading.
    pub fn create(folder: &Folder) -> io::Result<Table<R>> {
        let mut file = folder.create(R::FILE)?;
        file.write_all(R::heading().as_bytes())?;
        Ok(Table { file, listed: FxHashSet::default(), line: String::new(), row: PhantomData })
    }

    /// Appends a row, unless it is there.
    pub fn add(&mut self, row: &R) -> io::Result<()> {
        self.line.clear();
        row.write_line(&mut self.line);
        if self.listed.insert(self.line.as_str().into()) {
            self.file.write_all(self.line.as_bytes())?;
        }
        Ok(())
    }

    /// Puts other rows in the place of all, in one step. Rows that are added afterwards are lost.
    pub fn replace(folder: &Folder, rows: impl IntoIterator<Item = impl Borrow<R>>) -> io::Result<()> {
        let draft = format!("{}.new", R::FILE);
        let mut out = BufWriter::with_capacity(1 << 18, folder.create(&draft)?);
        out.write_all(R::heading().as_bytes())?;
        let mut line = String::new();
        for row in rows {
            line.clear();
            row.borrow().write_line(&mut line);
            out.write_all(line.as_bytes())?;
        }
        out.flush()?;
        fs::rename(folder.path().join(draft), folder.path().join(R::FILE))
    }
}
