//! Reads a stream of records: those in its blocks, then those left in its journal.

use std::sync::Arc;

use super::blocks::Blocks;
use super::contents::{Contents, Tail};
use crate::error::Flaw;
use crate::format::block::BlockType;
use crate::format::input::InputCodec;
use crate::format::schedule::ScheduleCodec;
use crate::format::wire::Cursor;
use crate::{Error, HandOver, Input};

/// Reads a history's hand-overs, in order. Ends after its first error.
pub struct ScheduleReader(pub(super) Records<ScheduleCodec>);

impl Iterator for ScheduleReader {
    type Item = Result<HandOver, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next(ScheduleCodec::decode).transpose()
    }
}

/// Reads a history's inputs, in order. Ends after its first error.
pub struct InputReader(pub(super) Records<InputCodec>);

impl InputReader {
    /// The next input; `None` at the end.
    #[expect(clippy::should_implement_trait, reason = "the input borrows from the reader")]
    #[inline]
    pub fn next(&mut self) -> Result<Option<Input<'_>>, Error> {
        self.0.next(InputCodec::decode)
    }

    /// Whether no input is left.
    pub fn is_at_end(&mut self) -> Result<bool, Error> {
        self.0.is_at_end()
    }
}

/// `C` is the codec's state, which starts anew with each block.
pub struct Records<C> {
    blocks: Blocks,
    tail: Option<Tail>,
    codec: C,
    /// The offset of the block that `payload` is from.
    offset: u64,
    payload: Vec<u8>,
    unread: usize,
    has_failed: bool,
}

impl<C: Default> Records<C> {
    pub fn new(contents: &Arc<Contents>, stream: BlockType) -> Records<C> {
        Records {
            blocks: Blocks::new(contents, stream.bit()),
            tail: contents.tails.iter().find(|tail| tail.journal.head.label.stream == stream).cloned(),
            codec: C::default(),
            offset: 0,
            payload: Vec::new(),
            unread: 0,
            has_failed: false,
        }
    }

    /// What `decode` makes of the next record; `None` at the end.
    #[inline]
    pub fn next<'a, T>(
        &'a mut self,
        decode: impl FnOnce(&mut C, &mut Cursor<'a>) -> Result<T, Flaw>,
    ) -> Result<Option<T>, Error> {
        if self.is_at_end()? {
            return Ok(None);
        }
        let mut from = Cursor(&self.payload[self.payload.len() - self.unread..]);
        match decode(&mut self.codec, &mut from) {
            Ok(record) => {
                self.unread = from.0.len();
                Ok(Some(record))
            }
            Err(flaw) => {
                (self.unread, self.has_failed) = (0, true);
                Err(self.blocks.contents.file.error(flaw.at(self.offset)))
            }
        }
    }

    #[inline]
    fn is_at_end(&mut self) -> Result<bool, Error> {
        while self.unread == 0 {
            if self.has_failed || !self.load().inspect_err(|_| self.has_failed = true)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Moves to the next payload, if there is one.
    fn load(&mut self) -> Result<bool, Error> {
        (self.offset, self.payload) = match self.blocks.next().transpose()? {
            Some(block) => (block.offset, self.blocks.contents.file.payload(&block)?),
            None => match self.tail.take() {
                Some(tail) => (tail.journal.offset, tail.records),
                None => return Ok(false),
            },
        };
        (self.codec, self.unread) = (C::default(), self.payload.len());
        Ok(true)
    }
}
