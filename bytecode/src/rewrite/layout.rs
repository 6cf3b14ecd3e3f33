//! Placing a method's instructions among the inserted code, and writing the result.

use super::Splice;
use super::relocation::Relocation;
use crate::bytes::Put;
use crate::code::MAX_CODE_LENGTH;
use crate::instruction::{Switch, index_at};
use crate::op::*;
use crate::{Code, Error, Instruction, Result};

const SHORT_JUMP_LENGTH: u32 = 3;
const WIDE_JUMP_LENGTH: u32 = 5;

/// Where one instruction goes. See [`relocation`](super::relocation) for a picture.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Placement {
    /// The start of the `before` code.
    pub label: u32,
    pub start: u32,
    /// The start of the `after` code.
    pub end: u32,
    /// Whether this is a jump that 16 bits no longer suffice for.
    pub widened: bool,
}

/// The new position of every instruction of a method.
pub(super) struct Layout<'m> {
    code: &'m [u8],
    splice: &'m Splice,
    pub instructions: &'m [Instruction],
    pub placements: &'m mut [Placement],
    /// Where the original instructions, with their `before` and `after` code, start.
    pub start: u32,
    /// Where they end.
    pub end: u32,
}

impl<'m> Layout<'m> {
    /// Lays the instructions out from `start` on, keeping the placements in `buffer`.
    pub fn new(
        code: &Code<'m>,
        instructions: &'m [Instruction],
        splice: &'m Splice,
        start: usize,
        buffer: &'m mut Vec<Placement>,
    ) -> Result<Self> {
        check_length(start + code.bytes.len())?;
        buffer.clear();
        buffer.resize(instructions.len(), Placement::default());
        let mut layout =
            Self { code: code.bytes, splice, instructions, placements: buffer, start: start as u32, end: 0 };
        // Widening one jump can push others out of range. None is ever narrowed, so this ends.
        layout.place()?;
        while layout.end > i16::MAX as u32 && layout.widen_jumps()? {
            layout.place()?;
        }
        Ok(layout)
    }

    fn place(&mut self) -> Result<()> {
        let mut insertions = self.splice.insertions.iter().peekable();
        let mut position = self.start as usize;
        for (instruction, placement) in self.instructions.iter().zip(&mut *self.placements) {
            let insertion = insertions.next_if(|insertion| insertion.offset == instruction.offset);
            placement.label = position as u32;
            position += insertion.map_or(0, |insertion| insertion.before.len());
            placement.start = position as u32;
            position += match instruction.switch(self.code) {
                Some(switch) => switch.length_at(placement.start),
                None if !placement.widened => instruction.len(),
                None if instruction.is_conditional() => SHORT_JUMP_LENGTH + WIDE_JUMP_LENGTH,
                None => WIDE_JUMP_LENGTH,
            } as usize;
            placement.end = position as u32;
            position += insertion.filter(|_| instruction.falls_through()).map_or(0, |it| it.after.len());
        }
        if let Some(insertion) = insertions.next() {
            return Err(Error::MisplacedInsertion { offset: insertion.offset });
        }
        self.end = check_length(position)?.into();
        Ok(())
    }

    /// Marks the jumps that are out of range, and says whether there were new ones.
    fn widen_jumps(&mut self) -> Result<bool> {
        let mut any = false;
        for (index, instruction) in self.instructions.iter().enumerate() {
            if let Some(target) = instruction.target()
                && instruction.len() == SHORT_JUMP_LENGTH
                && !self.placements[index].widened
                && i16::try_from(self.distance(self.placements[index].start, target)?).is_err()
            {
                self.placements[index].widened = true;
                any = true;
            }
        }
        Ok(any)
    }

    /// Whether the instruction at `index` became a jump around a `goto_w`, which needs a frame at its end.
    pub fn is_inverted(&self, index: usize) -> bool {
        self.placements[index].widened && self.instructions[index].is_conditional()
    }

    /// Where the handlers of the instruction at `index` start to apply.
    pub fn boundary_before(&self, index: usize) -> u32 {
        index.checked_sub(1).map_or(self.start, |previous| self.placements[previous].end)
    }

    /// Writes the instructions with their `before` and `after` code.
    pub fn write(&self, out: &mut Vec<u8>) -> Result<()> {
        let mut insertions = self.splice.insertions.iter().peekable();
        // Runs of untouched instructions are copied together, from this old offset on.
        let mut run = 0;
        for (instruction, placement) in self.instructions.iter().zip(&*self.placements) {
            let insertion = insertions.next_if(|insertion| insertion.offset == instruction.offset);
            if insertion.is_none() && instruction.target().is_none() && !instruction.is_switch() {
                continue;
            }
            out.extend_from_slice(&self.code[run..instruction.offset as usize]);
            run = instruction.end() as usize;
            if let Some(insertion) = insertion {
                out.extend_from_slice(&self.splice.inserted[insertion.before.clone()]);
            }
            if let Some(target) = instruction.target() {
                write_jump(instruction, placement, self.distance(placement.start, target)?, out);
            } else if let Some(switch) = instruction.switch(self.code) {
                self.write_switch(instruction.opcode, switch, placement.start, out)?;
            } else {
                out.extend_from_slice(&self.code[instruction.offset as usize..run]);
            }
            if let Some(insertion) = insertion.filter(|_| instruction.falls_through()) {
                out.extend_from_slice(&self.splice.inserted[insertion.after.clone()]);
            }
        }
        out.extend_from_slice(&self.code[run..]);
        Ok(())
    }

    fn write_switch(&self, opcode: u8, switch: Switch, start: u32, out: &mut Vec<u8>) -> Result<()> {
        out.push(opcode);
        let table = out.len() + Switch::padding_at(start) as usize;
        out.resize(table, 0);
        out.extend_from_slice(switch.words.as_flattened());
        let (words, _) = out[table..].as_chunks_mut();
        for (word, target) in switch.jumps() {
            words[word] = self.distance(start, target)?.to_be_bytes();
        }
        Ok(())
    }

    /// How far a jump at the new position `from` must go to reach the old offset `target`.
    fn distance(&self, from: u32, target: u32) -> Result<i32> {
        Ok(self.placement(target)?.label as i32 - from as i32)
    }

    fn placement(&self, offset: u32) -> Result<&Placement> {
        index_at(self.instructions, offset).map(|index| &self.placements[index])
    }
}

fn write_jump(jump: &Instruction, placement: &Placement, distance: i32, out: &mut Vec<u8>) {
    match jump.opcode {
        opcode @ (IFEQ..=JSR | IFNULL | IFNONNULL) if !placement.widened => {
            out.push(opcode);
            out.put_u16(distance as u16);
        }
        opcode @ (GOTO | GOTO_W | JSR | JSR_W) => {
            out.push(if matches!(opcode, GOTO | GOTO_W) { GOTO_W } else { JSR_W });
            out.put_u32(distance as u32);
        }
        condition => {
            // Conditions come in pairs of opposites.
            let first = if condition >= IFNULL { IFNULL } else { IFEQ };
            out.push(first + ((condition - first) ^ 1));
            out.put_u16((SHORT_JUMP_LENGTH + WIDE_JUMP_LENGTH) as u16);
            out.push(GOTO_W);
            out.put_u32((distance - SHORT_JUMP_LENGTH as i32) as u32);
        }
    }
}

/// `length`, if a method may have that much code.
pub(super) fn check_length(length: usize) -> Result<u16> {
    if length <= MAX_CODE_LENGTH { Ok(length as u16) } else { Err(Error::CodeTooLarge { length }) }
}

impl Relocation for Layout<'_> {
    fn boundary(&self, offset: u16) -> Result<u16> {
        let at_end = usize::from(offset) == self.code.len();
        let index =
            if at_end { self.instructions.len() } else { index_at(self.instructions, offset.into())? };
        Ok(self.boundary_before(index) as u16)
    }

    fn label(&self, offset: u16) -> Result<u16> {
        Ok(self.placement(offset.into())?.label as u16)
    }

    fn instruction(&self, offset: u16) -> Result<u16> {
        Ok(self.placement(offset.into())?.start as u16)
    }

    fn source(&self, offset: u16) -> u16 {
        if offset == 0 {
            return 0;
        }
        let offset = u32::from(offset);
        let index = self.instructions.partition_point(|instruction| instruction.end() <= offset);
        let position = match self.instructions.get(index) {
            Some(instruction) if instruction.offset == offset => self.placements[index].label,
            Some(_) => self.placements[index].end - 1,
            None => self.end + offset - self.code.len() as u32,
        };
        u16::try_from(position).unwrap_or(u16::MAX)
    }
}
