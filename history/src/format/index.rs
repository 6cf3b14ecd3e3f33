//! The index, which says roughly where each type of block is, and the trailer that leads to it.
//!
//! It lists spans of consecutive blocks, and a reader walks the heads within a span. Spans merge as the file
//! grows, so the index has a bounded size however long the run is.

use super::block::{BlockType, Head};
use super::preamble;
use super::wire::{Cursor, Put, narrow};
use crate::error::Flaw;
use crate::{Ending, Position};

/// The size of the last block, whose payload is the index's offset.
pub const TRAILER_SIZE: u64 = Head::SIZE as u64 + 8;

const MAX_SPANS: usize = 4096;

/// Consecutive blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Span {
    offset: u64,
    /// The set of their types.
    types: u64,
    first_checkpoint: Option<Position>,
}

impl Span {
    fn join(self, next: Span) -> Span {
        let first_checkpoint = self.first_checkpoint.or(next.first_checkpoint);
        Span { offset: self.offset, types: self.types | next.types, first_checkpoint }
    }
}

/// Covers the blocks from the header up to [`end`](Self::end).
#[derive(Debug, PartialEq, Eq)]
pub struct Index {
    spans: Vec<Span>,
    /// The offset after the last block.
    pub end: u64,
    /// How many events the blocks hold.
    pub events: u64,
}

impl Index {
    /// The set of all the blocks' types.
    pub fn types(&self) -> u64 {
        self.spans.iter().fold(0, |types, span| types | span.types)
    }

    /// The first offset from the block at `offset` on where a block of one of `types` may be.
    pub fn skip_to(&self, types: u64, offset: u64) -> Option<u64> {
        let current = self.spans.partition_point(|span| span.offset <= offset).checked_sub(1)?;
        let span = self.spans[current..].iter().find(|span| span.types & types != 0)?;
        Some(span.offset.max(offset)).filter(|&offset| offset < self.end)
    }

    /// The offset of the span that holds the last checkpoint at or before `position`.
    pub fn span_of_checkpoint(&self, position: Position) -> Option<u64> {
        let starts_in_time = |span: &&Span| span.first_checkpoint.is_some_and(|first| first <= position);
        self.spans.iter().rfind(starts_in_time).map(|span| span.offset)
    }

    pub fn encode(&self, ending: Ending) -> Vec<u8> {
        let mut out = Vec::new();
        out.put_option(ending.status, |out, status| out.put_number(status as u32));
        out.put_number(self.events);
        out.put_list(self.spans.iter(), |out, span| {
            out.put_number(span.offset);
            out.put_number(span.types);
            out.put_option(span.first_checkpoint, |out, position| {
                out.put_number(position.point);
                out.put_number(position.ordinal);
            });
        });
        out
    }

    /// Reads the index that was found at the offset `end`.
    pub fn decode(payload: &[u8], end: u64) -> Result<(Index, Ending), Flaw> {
        let mut from = Cursor(payload);
        let status = from.option(|from| Ok(narrow::<u32>(from.number()?)? as i32))?;
        let events = from.number()?;
        let mut previous = None;
        let spans: Vec<Span> = from.list(|from| {
            let (offset, types) = (from.number()?, from.number()?);
            if previous.replace(offset) >= Some(offset) || offset >= end {
                return Err(Flaw::Damaged("the index is out of order"));
            }
            let position =
                |from: &mut Cursor| Ok(Position { point: from.number()?, ordinal: from.number()? });
            Ok(Span { offset, types, first_checkpoint: from.option(position)? })
        })?;
        if spans.first().is_none_or(|span| span.offset != preamble::SIZE as u64) {
            return Err(Flaw::Damaged("the index does not start at the header"));
        }
        Ok((Index { spans, end, events }, Ending { status }))
    }
}

/// Builds an [`Index`] from heads, as they are written or as a cut file is scanned.
pub struct IndexBuilder {
    pub index: Index,
    blocks: u64,
    blocks_per_span: u64,
}

impl IndexBuilder {
    pub fn new() -> IndexBuilder {
        let index = Index { spans: Vec::new(), end: preamble::SIZE as u64, events: 0 };
        IndexBuilder { index, blocks: 0, blocks_per_span: 4 }
    }

    /// Adds the block at the index's end.
    pub fn push(&mut self, head: &Head) {
        let Index { spans, end, events } = &mut self.index;
        let label = head.label;
        let first_checkpoint = (label.block_type == BlockType::CHECKPOINT).then_some(label.position);
        let block = Span { offset: *end, types: label.block_type.bit(), first_checkpoint };
        match spans.last_mut() {
            Some(span) if !self.blocks.is_multiple_of(self.blocks_per_span) => *span = span.join(block),
            _ => {
                if spans.len() == MAX_SPANS {
                    *spans = spans.chunks_exact(2).map(|pair| pair[0].join(pair[1])).collect();
                    self.blocks_per_span *= 2;
                }
                spans.push(block);
            }
        }
        self.blocks += 1;
        *end += head.block_size();
        *events = events.saturating_add(label.events.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::block::Label;

    #[test]
    fn the_index_of_a_long_run_stays_small_and_finds_every_block() {
        let mut builder = IndexBuilder::new();
        let mut checkpoints = Vec::new();
        for point in 0..100_000 {
            let position = Position { point, ordinal: 0 };
            let mut label = Label { position, ..BlockType::EVENTS.into() };
            if point % 997 == 0 {
                label.block_type = BlockType::CHECKPOINT;
                checkpoints.push((builder.index.end, position));
            }
            builder.push(&Head { label, stored_len: 52, len: 52, checksum: 0 });
        }
        let index = builder.index;
        assert!(index.spans.len() <= MAX_SPANS);

        let mut after_previous = preamble::SIZE as u64;
        for (offset, position) in checkpoints {
            let span = index.span_of_checkpoint(position).unwrap();
            assert!(offset - span < 100 * builder.blocks_per_span);
            assert_eq!(index.skip_to(BlockType::CHECKPOINT.bit(), after_previous), Some(span));
            after_previous = span + 100 * builder.blocks_per_span;
        }
        assert_eq!(index.skip_to(BlockType::NOTES.bit(), preamble::SIZE as u64), None);

        let ending = Ending { status: None };
        assert_eq!(Index::decode(&index.encode(ending), index.end), Ok((index, ending)));
    }
}
