//! Constants appended to a class's pool.

use std::ops::Range;

use crate::bytes::Put;
use crate::constant_pool::tag;
use crate::{ConstantPool, Error, Result};

/// The entries that follow the original ones.
pub(super) struct NewConstants {
    bytes: Vec<u8>,
    /// The `constant_pool_count`, old and new together.
    count: u16,
    /// The index and bytes of each entry that may be used again. Probes have few names, so a scan will do.
    shared: Vec<(u16, Range<usize>)>,
}

impl NewConstants {
    pub fn after(pool: &ConstantPool) -> Self {
        Self { bytes: Vec::with_capacity(256), count: pool.len() as u16, shared: Vec::new() }
    }

    pub fn count(&self) -> u16 {
        self.count
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Runs `change`, and takes back what it added if it fails.
    pub fn atomically<T>(&mut self, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (length, count, shared) = (self.bytes.len(), self.count, self.shared.len());
        change(self).inspect_err(|_| {
            self.bytes.truncate(length);
            self.count = count;
            self.shared.truncate(shared);
        })
    }

    pub fn utf8(&mut self, text: &[u8]) -> Result<u16> {
        let length = u16::try_from(text.len()).map_err(|_| Error::NameTooLong { length: text.len() })?;
        self.share(tag::UTF8, length, text)
    }

    pub fn class(&mut self, name: &[u8]) -> Result<u16> {
        let name = self.utf8(name)?;
        self.share(tag::CLASS, name, &[])
    }

    /// A field or method reference, according to `tag`.
    pub fn member_ref(&mut self, tag: u8, owner: &[u8], name: &[u8], descriptor: &[u8]) -> Result<u16> {
        let (owner, name, descriptor) = (self.class(owner)?, self.utf8(name)?, self.utf8(descriptor)?);
        let name_and_type = self.share(tag::NAME_AND_TYPE, name, &descriptor.to_be_bytes())?;
        self.share(tag, owner, &name_and_type.to_be_bytes())
    }

    pub fn integer(&mut self, value: i32) -> Result<u16> {
        let index = self.next_index()?;
        self.bytes.push(tag::INTEGER);
        self.bytes.put_u32(value as u32);
        Ok(index)
    }

    /// Finds or adds the entry that consists of a tag, a 16-bit field and `rest`.
    fn share(&mut self, tag: u8, field: u16, rest: &[u8]) -> Result<u16> {
        let [high, low] = field.to_be_bytes();
        let head = [tag, high, low];
        let is_same = |range: &Range<usize>| self.bytes[range.clone()].strip_prefix(&head) == Some(rest);
        if let Some((index, _)) = self.shared.iter().find(|(_, range)| is_same(range)) {
            return Ok(*index);
        }
        let (index, start) = (self.next_index()?, self.bytes.len());
        self.bytes.extend_from_slice(&head);
        self.bytes.extend_from_slice(rest);
        self.shared.push((index, start..self.bytes.len()));
        Ok(index)
    }

    fn next_index(&mut self) -> Result<u16> {
        let index = self.count;
        self.count = index.checked_add(1).ok_or(Error::PoolFull)?;
        Ok(index)
    }
}
