//! Big-endian reading and writing.

use crate::{Error, Result};

/// A cursor over part of a class file, which knows its position in the whole.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    /// The position just past `rest`.
    end: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, end: bytes.len() }
    }

    pub fn position(&self) -> usize {
        self.end - self.rest.len()
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// What has been read since this cursor was a copy of `earlier`.
    pub fn since(&self, earlier: Self) -> Self {
        Self { rest: &earlier.rest[..self.position() - earlier.position()], end: self.position() }
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let (taken, rest) = self.rest.split_at_checked(length).ok_or_else(|| self.truncated())?;
        self.rest = rest;
        Ok(taken)
    }

    /// Splits off a cursor over the next `length` bytes.
    #[inline]
    pub fn section(&mut self, length: usize) -> Result<Self> {
        Ok(Self { rest: self.take(length)?, end: self.position() })
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (taken, rest) = self.rest.split_first_chunk().ok_or_else(|| self.truncated())?;
        self.rest = rest;
        Ok(*taken)
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_be_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_be_bytes)
    }

    #[inline]
    pub fn i32(&mut self) -> Result<i32> {
        self.array().map(i32::from_be_bytes)
    }

    /// Reads a count and that many rows of `N` bytes.
    #[inline]
    pub fn rows<const N: usize>(&mut self) -> Result<&'a [[u8; N]]> {
        let count = usize::from(self.u16()?);
        Ok(self.take(count * N)?.as_chunks().0)
    }

    /// Reads a count and that many items, reserving no more room than the input could fill.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = usize::from(self.u16()?);
        let mut items = Vec::with_capacity(count.min(self.rest.len() / 2));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads an attribute: the constant that names it, and its body.
    #[inline]
    pub fn attribute(&mut self) -> Result<(u16, Self)> {
        let name = self.u16()?;
        let length = self.u32()?;
        Ok((name, self.section(length as usize)?))
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.rest.is_empty() { Ok(()) } else { Err(Error::TrailingBytes { position: self.position() }) }
    }

    fn truncated(&self) -> Error {
        Error::Truncated { position: self.position() }
    }
}

/// The `index`th 16-bit column of a row.
#[inline]
pub(crate) fn column<const N: usize>(row: &[u8; N], index: usize) -> u16 {
    u16::from_be_bytes([row[2 * index], row[2 * index + 1]])
}

/// Appending to, and patching, the bytes of a class file.
pub(crate) trait Put {
    fn put_u16(&mut self, value: u16);
    fn put_u32(&mut self, value: u32);
    fn patch_u16(&mut self, at: usize, value: u16);
    /// Appends an attribute whose body `body` writes.
    fn put_attribute(&mut self, name: u16, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()>;
}

impl Put for Vec<u8> {
    #[inline]
    fn put_u16(&mut self, value: u16) {
        self.extend_from_slice(&value.to_be_bytes());
    }

    #[inline]
    fn put_u32(&mut self, value: u32) {
        self.extend_from_slice(&value.to_be_bytes());
    }

    #[inline]
    fn patch_u16(&mut self, at: usize, value: u16) {
        self[at..at + 2].copy_from_slice(&value.to_be_bytes());
    }

    fn put_attribute(&mut self, name: u16, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.put_u16(name);
        self.put_u32(0);
        let start = self.len();
        body(self)?;
        let length = (self.len() - start) as u32;
        self[start - 4..start].copy_from_slice(&length.to_be_bytes());
        Ok(())
    }
}

/// The size of a table, if it fits the 16 bits that class files have for it.
pub(crate) fn table_size(size: usize, entries: &'static str) -> Result<u16> {
    u16::try_from(size).map_err(|_| Error::TableFull { entries })
}
