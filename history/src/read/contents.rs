//! What opening a history finds out: from its index if it was finished, and otherwise from its blocks' heads.

use super::file::{Block, HistoryFile};
use crate::error::Flaw;
use crate::format::block::BlockType;
use crate::format::index::{Index, IndexBuilder, TRAILER_SIZE};
use crate::format::wire::Cursor;
use crate::format::{header, journal, preamble};
use crate::{Ending, Error, Header, Problem};

/// What all readers of a history share.
#[derive(Debug)]
pub struct Contents {
    pub file: HistoryFile,
    pub header: Header,
    pub index: Index,
    pub ending: Option<Ending>,
    /// Empty unless the history is cut.
    pub tails: Vec<Tail>,
}

/// The records that follow the last block of a stream.
#[derive(Clone, Debug)]
pub struct Tail {
    pub journal: Block,
    pub records: Vec<u8>,
}

impl Contents {
    pub fn read(file: HistoryFile) -> Result<Contents, Error> {
        let first = file.block(preamble::SIZE as u64)?.ok_or_else(|| file.error(Problem::CutInHeader))?;
        if first.head.label.block_type != BlockType::HEADER {
            return file.locate(&first, Err(Flaw::Damaged("the first block is not a header")));
        }
        let header = file.decode(&first, header::decode)?;
        let (index, ending, tails) = match trailer(&file) {
            Some(trailer) => {
                read_index(&file, &trailer).map(|(index, ending)| (index, Some(ending), vec![]))?
            }
            None => scan(&file).map(|(index, tails)| (index, None, tails))?,
        };
        if index.types() & !BlockType::READABLE != 0 {
            return Err(file.error(Problem::NewerFeature("type of block")));
        }
        Ok(Contents { file, header, index, ending, tails })
    }
}

/// A trailer that cannot be read looks like a cut here. [`scan`] tells the two apart.
fn trailer(file: &HistoryFile) -> Option<Block> {
    let block = file.block(file.size.checked_sub(TRAILER_SIZE)?).ok()??;
    (block.head.label.block_type == BlockType::TRAILER && block.end() == file.size).then_some(block)
}

fn read_index(file: &HistoryFile, trailer: &Block) -> Result<(Index, Ending), Error> {
    let offset = file.decode(trailer, |payload| Cursor(payload).array().map(u64::from_le_bytes))?;
    let is_index =
        |block: &Block| block.head.label.block_type == BlockType::INDEX && block.end() == trailer.offset;
    match file.block(offset)?.filter(is_index) {
        Some(block) => file.decode(&block, |payload| Index::decode(payload, offset)),
        None => file.locate(trailer, Err(Flaw::Damaged("the trailer does not lead to the index"))),
    }
}

/// Rebuilds the index of a cut history, and recovers what its journals hold.
fn scan(file: &HistoryFile) -> Result<(Index, Vec<Tail>), Error> {
    let mut blocks = IndexBuilder::new();
    let mut counts = [0u32; BlockType::COUNT];
    let mut journals = [None; BlockType::COUNT];
    while let Some(block) = file.block(blocks.index.end)? {
        let label = block.head.label;
        match label.block_type {
            BlockType::TRAILER => {
                return Err(file.error(Flaw::Damaged("bytes follow the end").at(block.end())));
            }
            BlockType::JOURNAL => journals[usize::from(label.stream.0)] = Some(block),
            BlockType(code) => counts[usize::from(code)] = counts[usize::from(code)].wrapping_add(1),
        }
        blocks.push(&block.head);
    }
    let tail = |(journal, count): (Block, u32)| {
        let payload = file.stored(&journal)?;
        let records = journal::tail(&journal.head.label, &payload, count);
        Ok(Tail { journal, records: file.locate(&journal, records)?.to_vec() })
    };
    let journals = journals.into_iter().zip(counts).filter_map(|(journal, count)| Some((journal?, count)));
    Ok((blocks.index, journals.map(tail).collect::<Result<_, Error>>()?))
}
