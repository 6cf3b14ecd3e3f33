//! Blocks: a head of fixed size, then a payload that is compressed if that makes it smaller.

use std::io;

use super::wire::Cursor;
use crate::Position;
use crate::error::Flaw;

/// The largest payload, before compression.
pub const MAX_PAYLOAD: usize = 32 << 20;
/// No lz4 data grows by more than this factor.
const MAX_EXPANSION: u64 = 255;

/// What a block holds. Codes from 32 to 63 are optional: a reader that does not know one skips the block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BlockType(pub u8);

impl BlockType {
    pub const HEADER: BlockType = BlockType(1);
    pub const JOURNAL: BlockType = BlockType(2);
    pub const SCHEDULE: BlockType = BlockType(3);
    pub const INPUTS: BlockType = BlockType(4);
    pub const NOTES: BlockType = BlockType(5);
    pub const CLASSES: BlockType = BlockType(6);
    pub const EVENTS: BlockType = BlockType(7);
    pub const INDEX: BlockType = BlockType(8);
    pub const TRAILER: BlockType = BlockType(9);
    pub const CHECKPOINT: BlockType = BlockType(32);
    pub const KEPT: BlockType = BlockType(33);
    pub const EVENTS_STOP: BlockType = BlockType(34);

    /// How many codes there are.
    pub const COUNT: usize = 64;
    /// The types that this release knows or may skip, as a set of [`bit`](Self::bit)s.
    pub const READABLE: u64 = (2 * Self::TRAILER.bit() - Self::HEADER.bit()) | u64::MAX << 32;

    /// This type in a set of types.
    pub const fn bit(self) -> u64 {
        1 << self.0
    }
}

/// What a head says about its block, which is all that the index needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Label {
    pub block_type: BlockType,
    /// For a journal, the type of the blocks that it fills.
    pub stream: BlockType,
    /// For a journal, whether its state holds a checksum.
    pub is_checked: bool,
    /// How many events the block holds.
    pub events: u32,
    /// For events and checkpoints, how many events came before.
    pub events_before: u64,
    /// For events and checkpoints, the position at the block's start.
    pub position: Position,
}

impl From<BlockType> for Label {
    fn from(block_type: BlockType) -> Label {
        Label { block_type, ..Label::default() }
    }
}

/// The start of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Head {
    pub label: Label,
    /// The payload's size in the file.
    pub stored_len: u32,
    /// The payload's size. It is compressed if this is not `stored_len`.
    pub len: u32,
    /// The checksum of the payload as it is stored.
    pub checksum: u32,
}

impl Head {
    pub const SIZE: usize = 48;

    /// The size of the whole block in the file.
    pub fn block_size(&self) -> u64 {
        Self::SIZE as u64 + u64::from(self.stored_len)
    }

    fn encode(&self, offset: u64) -> Vec<u8> {
        let Label { block_type, stream, is_checked, events, events_before, position } = self.label;
        let mut bytes = Vec::with_capacity(Self::SIZE);
        bytes.extend([block_type.0, stream.0, is_checked.into(), 0]);
        bytes.extend([self.stored_len, self.len, events].map(u32::to_le_bytes).as_flattened());
        bytes.extend([events_before, position.point, position.ordinal].map(u64::to_le_bytes).as_flattened());
        bytes.extend(self.checksum.to_le_bytes());
        bytes.extend(Self::seal(offset, &bytes));
        bytes
    }

    /// Reads the head that was found at `offset`.
    pub fn decode(bytes: &[u8; Self::SIZE], offset: u64) -> Result<Head, Flaw> {
        let (fields, seal) = bytes.split_at(Self::SIZE - 4);
        if seal != Self::seal(offset, fields) {
            return Err(Flaw::Damaged("the checksum of a block's head is wrong"));
        }
        let mut fields = Cursor(fields);
        let [block_type, stream] = fields.array()?.map(BlockType);
        let is_checked = u16::from_le_bytes(fields.array()?) & 1 == 1;
        let mut word = || fields.array().map(u32::from_le_bytes);
        let (stored_len, len, events) = (word()?, word()?, word()?);
        let mut long = || fields.array().map(u64::from_le_bytes);
        let (events_before, position) = (long()?, Position { point: long()?, ordinal: long()? });
        let checksum = u32::from_le_bytes(fields.array()?);

        let largest = (MAX_PAYLOAD as u64).min(u64::from(stored_len) * MAX_EXPANSION);
        if len < stored_len || u64::from(len) > largest {
            return Err(Flaw::Damaged("a block's size is impossible"));
        }
        if usize::from(block_type.0.max(stream.0)) >= BlockType::COUNT {
            return Err(Flaw::Damaged("a block's type is impossible"));
        }
        // Whoever counts on from here must not overflow.
        if events_before.max(position.point).max(position.ordinal) > u64::MAX / 2 {
            return Err(Flaw::Damaged("a block's position is impossible"));
        }
        let label = Label { block_type, stream, is_checked, events, events_before, position };
        Ok(Head { label, stored_len, len, checksum })
    }

    /// A head's checksum covers its offset, so that a block is valid only where it was written: not moved,
    /// and not inside an input that happens to be another history.
    fn seal(offset: u64, fields: &[u8]) -> [u8; 4] {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&offset.to_le_bytes());
        hasher.update(fields);
        hasher.finalize().to_le_bytes()
    }

    /// Checks the payload as it is stored.
    pub fn verify(&self, stored: &[u8]) -> Result<(), Flaw> {
        if crc32fast::hash(stored) != self.checksum {
            return Err(Flaw::Damaged("a block's checksum is wrong"));
        }
        Ok(())
    }

    /// Checks and decompresses the payload.
    pub fn unpack(&self, stored: Vec<u8>) -> Result<Vec<u8>, Flaw> {
        self.verify(&stored)?;
        if self.len == self.stored_len {
            return Ok(stored);
        }
        let mut payload = vec![0; self.len as usize];
        match lz4_flex::block::decompress_into(&stored, &mut payload) {
            Ok(len) if len == payload.len() => Ok(payload),
            _ => Err(Flaw::Damaged("a block does not decompress")),
        }
    }
}

/// A block that lacks only its place in a file.
pub struct Packed {
    pub head: Head,
    /// Room for the head, then the stored payload.
    bytes: Vec<u8>,
}

impl Packed {
    /// Stores `payload` as it is.
    pub fn plain(label: impl Into<Label>, payload: &[u8]) -> io::Result<Packed> {
        let len = checked_len(payload)?;
        Ok(Packed::new(label.into(), len, [&[0; Head::SIZE], payload].concat()))
    }

    /// Compresses `payload` if that makes it smaller.
    pub fn compressed(label: impl Into<Label>, payload: &[u8]) -> io::Result<Packed> {
        let len = checked_len(payload)?;
        let mut bytes = vec![0; Head::SIZE + lz4_flex::block::get_maximum_output_size(payload.len())];
        match lz4_flex::block::compress_into(payload, &mut bytes[Head::SIZE..]) {
            Ok(stored_len) if stored_len < payload.len() => {
                bytes.truncate(Head::SIZE + stored_len);
                Ok(Packed::new(label.into(), len, bytes))
            }
            _ => Packed::plain(label, payload),
        }
    }

    fn new(label: Label, len: u32, bytes: Vec<u8>) -> Packed {
        let stored = &bytes[Head::SIZE..];
        let head = Head { label, stored_len: stored.len() as u32, len, checksum: crc32fast::hash(stored) };
        Packed { head, bytes }
    }

    /// The bytes to write at `offset`.
    pub fn place(&mut self, offset: u64) -> &[u8] {
        self.bytes[..Head::SIZE].copy_from_slice(&self.head.encode(offset));
        &self.bytes
    }
}

fn checked_len(payload: &[u8]) -> io::Result<u32> {
    if payload.len() > MAX_PAYLOAD {
        let message = format!("a history's records are limited to {} MiB", MAX_PAYLOAD >> 20);
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    Ok(payload.len() as u32)
}
