//! Decoding instructions (JVMS 6.5).

use std::iter;

use crate::bytes::Reader;
use crate::op::*;
use crate::{Error, Result};

/// One decoded instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// Where the instruction starts in its method's code.
    pub offset: u32,
    /// One of [`op`](crate::op). For `wide`, the opcode that it widens.
    pub opcode: u8,
    length: u16,
    /// The first operand: a constant's index, a local slot, an absolute target or an immediate.
    operand: u16,
}

/// The table of a `tableswitch` or `lookupswitch`.
#[derive(Clone, Copy)]
pub(crate) struct Switch<'a> {
    offset: u32,
    opcode: u8,
    /// Everything after the padding.
    pub words: &'a [[u8; 4]],
}

/// The length of each opcode's instructions; 0 if it varies or the opcode is unknown.
const LENGTHS: [u8; 256] = {
    let mut lengths = [0; 256];
    let mut opcode = 0;
    while opcode <= JSR_W {
        lengths[opcode as usize] = match opcode {
            TABLESWITCH | LOOKUPSWITCH | WIDE => 0,
            BIPUSH | LDC | ILOAD..=ALOAD | ISTORE..=ASTORE | RET | NEWARRAY => 2,
            SIPUSH | LDC_W | LDC2_W | IINC | IFEQ..=JSR | GETSTATIC..=INVOKESTATIC => 3,
            NEW | ANEWARRAY | CHECKCAST | INSTANCEOF | IFNULL | IFNONNULL => 3,
            MULTIANEWARRAY => 4,
            INVOKEINTERFACE | INVOKEDYNAMIC | GOTO_W | JSR_W => 5,
            _ => 1,
        };
        opcode += 1;
    }
    lengths
};

impl Instruction {
    #[inline]
    pub(crate) fn decode(code: &[u8], offset: u32) -> Result<Self> {
        let rest = code.get(offset as usize..).unwrap_or_default();
        let &opcode = rest.first().ok_or(Error::NotAnInstruction { offset })?;
        let length = LENGTHS[usize::from(opcode)];
        let operand = match *rest.get(..length.into()).ok_or(Error::BadOperands { offset })? {
            [] => return Self::decode_variable(code, offset, opcode),
            [_] => 0,
            [_, byte] | [IINC, byte, _] => byte.into(),
            [IFEQ..=JSR | IFNULL | IFNONNULL, a, b] => jump(code, offset, i16::from_be_bytes([a, b]).into())?,
            [GOTO_W | JSR_W, a, b, c, d] => jump(code, offset, i32::from_be_bytes([a, b, c, d]))?,
            [_, a, b, ..] => u16::from_be_bytes([a, b]),
        };
        Ok(Self { offset, opcode, length: length.into(), operand })
    }

    #[cold]
    fn decode_variable(code: &[u8], offset: u32, opcode: u8) -> Result<Self> {
        let malformed = Error::BadOperands { offset };
        match opcode {
            WIDE => {
                let (opcode, slot, length) = match code[offset as usize..] {
                    [_, IINC, a, b, _, _, ..] => (IINC, [a, b], 6),
                    [_, opcode @ (ILOAD..=ALOAD | ISTORE..=ASTORE | RET), a, b, ..] => (opcode, [a, b], 4),
                    _ => return Err(malformed),
                };
                Ok(Self { offset, opcode, length, operand: u16::from_be_bytes(slot) })
            }
            TABLESWITCH | LOOKUPSWITCH => {
                let switch = Switch::parse(code, offset, opcode).ok_or(malformed)?;
                if switch.targets().any(|target| target as usize >= code.len()) {
                    return Err(Error::JumpOutOfCode { offset });
                }
                Ok(Self { offset, opcode, length: switch.length_at(offset) as u16, operand: 0 })
            }
            _ => Err(Error::UnknownOpcode { opcode, offset }),
        }
    }

    /// The length in bytes, with any `wide` prefix or switch padding.
    #[expect(clippy::len_without_is_empty, reason = "no instruction is empty")]
    pub fn len(&self) -> u32 {
        self.length.into()
    }

    /// The offset of the next instruction.
    pub fn end(&self) -> u32 {
        self.offset + self.len()
    }

    /// The index of the constant that the instruction refers to, if it is of a kind that does.
    pub fn constant(&self) -> u16 {
        self.operand
    }

    /// The value that a `bipush` or `sipush` pushes, or the element type code of a `newarray`.
    pub fn immediate(&self) -> i16 {
        if self.opcode == BIPUSH { (self.operand as i8).into() } else { self.operand as i16 }
    }

    /// The slot that any form of load, store, `iinc` or `ret` uses.
    pub fn local(&self) -> Option<u16> {
        match self.opcode {
            ILOAD..=ALOAD | ISTORE..=ASTORE | IINC | RET => Some(self.operand),
            ILOAD_0..=ALOAD_3 => Some(u16::from(self.opcode - ILOAD_0) % 4),
            ISTORE_0..=ASTORE_3 => Some(u16::from(self.opcode - ISTORE_0) % 4),
            _ => None,
        }
    }

    /// Where a conditional jump, `goto` or `jsr` leads. For switches see [`Code::targets`](crate::Code::targets).
    pub fn target(&self) -> Option<u32> {
        matches!(self.opcode, IFEQ..=JSR | IFNULL..=JSR_W).then_some(self.operand.into())
    }

    /// Whether control can pass on to the next instruction, as it does when a `jsr` returns.
    pub fn falls_through(&self) -> bool {
        !matches!(self.opcode, GOTO | RET..=RETURN | ATHROW | GOTO_W)
    }

    /// Whether this is a jump that may or may not be taken.
    pub fn is_conditional(&self) -> bool {
        matches!(self.opcode, IFEQ..=IF_ACMPNE | IFNULL | IFNONNULL)
    }

    /// Whether this is a `tableswitch` or a `lookupswitch`.
    pub fn is_switch(&self) -> bool {
        matches!(self.opcode, TABLESWITCH | LOOKUPSWITCH)
    }

    #[inline]
    pub(crate) fn switch<'a>(&self, code: &'a [u8]) -> Option<Switch<'a>> {
        if self.is_switch() { Switch::parse(code, self.offset, self.opcode) } else { None }
    }
}

/// The index of the instruction that starts at `offset`.
pub fn index_at(instructions: &[Instruction], offset: u32) -> Result<usize> {
    instructions
        .binary_search_by_key(&offset, |instruction| instruction.offset)
        .map_err(|_| Error::NotAnInstruction { offset })
}

fn jump(code: &[u8], offset: u32, distance: i32) -> Result<u16> {
    let target = offset.wrapping_add_signed(distance);
    if (target as usize) < code.len() { Ok(target as u16) } else { Err(Error::JumpOutOfCode { offset }) }
}

impl<'a> Switch<'a> {
    fn parse(code: &'a [u8], offset: u32, opcode: u8) -> Option<Self> {
        let table = code.get((offset + 1 + Self::padding_at(offset)) as usize..)?;
        let mut header = Reader::new(table);
        let mut word = || header.i32().ok().map(i64::from);
        let _default = word()?;
        let count = if opcode == TABLESWITCH {
            let (low, high) = (word()?, word()?);
            (low <= high).then_some(3 + high - low + 1)?
        } else {
            2 + 2 * word().filter(|&pairs| pairs >= 0)?
        };
        let words = table.as_chunks().0.get(..usize::try_from(count).ok()?)?;
        Some(Self { offset, opcode, words })
    }

    /// How many bytes align the table of a switch at `offset`.
    pub fn padding_at(offset: u32) -> u32 {
        3 - offset % 4
    }

    /// How long this instruction would be at `offset`.
    pub fn length_at(&self, offset: u32) -> u32 {
        1 + Self::padding_at(offset) + 4 * self.words.len() as u32
    }

    /// Each word that holds a jump: its index, and where it leads.
    pub fn jumps(self) -> impl Iterator<Item = (usize, u32)> {
        let stride = if self.opcode == TABLESWITCH { 1 } else { 2 };
        iter::once(0)
            .chain((3..self.words.len()).step_by(stride))
            .map(move |word| (word, self.offset.wrapping_add_signed(i32::from_be_bytes(self.words[word]))))
    }

    pub fn cases(self) -> impl Iterator<Item = (i32, u32)> {
        let word = move |index: usize| i32::from_be_bytes(self.words[index]);
        self.jumps().skip(1).map(move |(index, target)| match self.opcode {
            TABLESWITCH => (word(1) + (index - 3) as i32, target),
            _ => (word(index - 1), target),
        })
    }

    pub fn targets(self) -> impl Iterator<Item = u32> {
        self.jumps().map(|(_, target)| target)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn switch(prefix: &[u8], words: &[i32]) -> Vec<u8> {
        prefix.iter().copied().chain(words.iter().flat_map(|word| word.to_be_bytes())).collect()
    }

    #[test]
    fn every_form_names_its_local() {
        for (code, opcode, slot) in [
            (&[DLOAD_3][..], DLOAD_3, 3),
            (&[ASTORE_1], ASTORE_1, 1),
            (&[RET, 200], RET, 200),
            (&[IINC, 7, 255], IINC, 7),
            (&[WIDE, LSTORE, 1, 2], LSTORE, 258),
            (&[WIDE, IINC, 1, 0, 0, 9], IINC, 256),
        ] {
            let decoded = Instruction::decode(code, 0).unwrap();
            assert_eq!(
                (decoded.opcode, decoded.local(), decoded.len()),
                (opcode, Some(slot), code.len() as u32)
            );
        }
    }

    #[test]
    fn switches_are_padded_and_list_their_targets() {
        for code in [
            switch(&[NOP, TABLESWITCH, 0, 0], &[-1, 5, 6, 0, 2]),
            switch(&[NOP, LOOKUPSWITCH, 0, 0], &[-1, 2, 10, 0, 20, 2]),
        ] {
            let decoded = Instruction::decode(&code, 1).unwrap();
            assert_eq!(decoded.end() as usize, code.len());
            assert_eq!(decoded.switch(&code).unwrap().targets().collect::<Vec<_>>(), [0, 1, 3]);
        }
    }

    #[test]
    fn malformed_instructions_are_refused() {
        let operands = Error::BadOperands { offset: 0 };
        for (code, error) in [
            (vec![0xca], Error::UnknownOpcode { opcode: 0xca, offset: 0 }),
            (vec![SIPUSH, 0], operands),
            (vec![WIDE, NOP, 0, 0], operands),
            (switch(&[TABLESWITCH, 0, 0, 0], &[0, i32::MIN, i32::MAX]), operands),
            (switch(&[TABLESWITCH, 0, 0, 0], &[0, 1, 0]), operands),
            (switch(&[LOOKUPSWITCH, 0, 0, 0], &[0, -1]), operands),
            (switch(&[LOOKUPSWITCH, 0, 0, 0], &[12, 0]), Error::JumpOutOfCode { offset: 0 }),
            (vec![GOTO, 0xff, 0xff], Error::JumpOutOfCode { offset: 0 }),
        ] {
            assert_eq!(Instruction::decode(&code, 0), Err(error), "{code:?}");
        }
    }
}
