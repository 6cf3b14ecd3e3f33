//! Walks the blocks of some types, in the order in which they were written.

use std::sync::Arc;

use super::contents::Contents;
use super::file::Block;
use crate::Error;
use crate::error::Flaw;
use crate::format::preamble;

/// Ends after its first error.
pub struct Blocks {
    pub contents: Arc<Contents>,
    /// The set of types to yield.
    types: u64,
    offset: u64,
    end: u64,
}

impl Blocks {
    pub fn new(contents: &Arc<Contents>, types: u64) -> Blocks {
        Blocks { contents: contents.clone(), types, offset: preamble::SIZE as u64, end: u64::MAX }
    }

    /// Leaves out the blocks before the one at `offset`.
    pub fn starting_at(self, offset: u64) -> Blocks {
        Blocks { offset, ..self }
    }

    /// Leaves out the blocks from the one at `end` on.
    pub fn ending_at(self, end: u64) -> Blocks {
        Blocks { end, ..self }
    }
}

impl Iterator for Blocks {
    type Item = Result<Block, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let Contents { file, index, .. } = &*self.contents;
        loop {
            let offset = index.skip_to(self.types, self.offset).filter(|&offset| offset < self.end)?;
            let block = file.block(offset).and_then(|block| {
                let listed = block.filter(|block| block.end() <= index.end);
                listed.ok_or_else(|| file.error(Flaw::Damaged("a block is missing").at(offset)))
            });
            self.offset = block.as_ref().map_or(index.end, Block::end);
            if !block.as_ref().is_ok_and(|block| block.head.label.block_type.bit() & self.types == 0) {
                return Some(block);
            }
        }
    }
}
