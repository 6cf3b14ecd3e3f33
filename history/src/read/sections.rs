//! Cuts a history's events at its checkpoints, into parts that can be read in any order.

use std::sync::Arc;

use super::EventReader;
use super::blocks::Blocks;
use super::contents::Contents;
use super::file::Block;
use crate::format::block::BlockType;
use crate::format::checkpoint;
use crate::{Checkpoint, Error, Position};

/// The events from one checkpoint up to the next.
#[derive(Clone, Debug)]
pub struct Section {
    contents: Arc<Contents>,
    /// `None` at the start of the run.
    checkpoint: Option<Block>,
    /// The offset at which the events end.
    end: u64,
}

impl Section {
    /// All the events after `checkpoint`.
    pub(super) fn to_the_end(contents: &Arc<Contents>, checkpoint: Option<Block>) -> Section {
        Section { contents: contents.clone(), checkpoint, end: contents.index.end }
    }

    pub(super) fn all(contents: &Arc<Contents>) -> Result<Vec<Section>, Error> {
        let mut sections = Vec::new();
        let mut open = Section::to_the_end(contents, None);
        for block in Blocks::new(contents, BlockType::CHECKPOINT.bit()) {
            let block = block?;
            sections.push(Section { end: block.offset, ..open });
            open = Section::to_the_end(contents, Some(block));
        }
        sections.push(open);
        Ok(sections)
    }

    /// The position at its start.
    pub fn position(&self) -> Position {
        self.checkpoint.map_or(Position::default(), |block| block.head.label.position)
    }

    /// The state at its start.
    pub fn checkpoint(&self) -> Result<Checkpoint, Error> {
        let Some(block) = &self.checkpoint else { return Ok(Checkpoint::default()) };
        let (label, threads) = (block.head.label, self.contents.file.decode(block, checkpoint::decode)?);
        Ok(Checkpoint { position: label.position, events_before: label.events_before, threads })
    }

    /// Starts reading its events.
    pub fn events(&self) -> EventReader {
        let blocks = Blocks::new(&self.contents, BlockType::EVENTS.bit()).ending_at(self.end);
        EventReader::new(match self.checkpoint {
            Some(block) => blocks.starting_at(block.end()),
            None => blocks,
        })
    }
}
