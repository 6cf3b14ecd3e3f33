//! Numbers objects from 1 as they first appear, so that 64-bit ids fit the original's 32 bits.

use std::io;

use rustc_hash::FxHashMap;

use super::Object;
use crate::ObjectId;

/// Ids are mostly consecutive, so pages cost about four bytes an object.
const PAGE: usize = 256;

#[derive(Default)]
pub struct ObjectNumbers {
    pages: FxHashMap<u64, Box<[Object; PAGE]>>,
    last: Object,
}

impl ObjectNumbers {
    #[inline]
    pub fn of(&mut self, id: ObjectId) -> io::Result<Object> {
        if id == 0 {
            return Ok(0);
        }
        let page = self.pages.entry(id / PAGE as u64).or_insert_with(|| Box::new([0; PAGE]));
        let number = &mut page[id as usize % PAGE];
        if *number == 0 {
            let too_many =
                || io::Error::other("the run has more objects than the original's format can number");
            self.last = self.last.checked_add(1).ok_or_else(too_many)?;
            *number = self.last;
        }
        Ok(*number)
    }
}
