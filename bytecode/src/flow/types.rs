//! The verifier's types (JVMS 4.10.1.2), followed from one stack map frame to the next.
//!
//! Paths meet only at frames, so between frames there is nothing to merge, and no class needs loading.

use super::machine::{Machine, Value};
use crate::descriptor::Signature;
use crate::op::*;
use crate::stack_map::{Frame, Items, Locals, item};
use crate::{ClassFile, Code, Error, Instruction, Member, Result};

/// A verification type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type<'a> {
    /// A type as a frame spells it: an [`item`] tag, with its constant or offset if it has one.
    Item(u8, Option<u16>),
    /// A class or array type, for which the pool may have no constant.
    Named(&'a [u8]),
    /// An array of the named class or array type.
    ArrayOf(&'a [u8]),
}

const NULL: Type = Type::Item(item::NULL, None);
const UNINITIALIZED_THIS: Type = Type::Item(item::UNINITIALIZED_THIS, None);

impl<'a> Type<'a> {
    fn described_by(descriptor: &'a [u8]) -> Self {
        match descriptor {
            [b'L', name @ .., b';'] => Self::Named(name),
            [b'[', ..] => Self::Named(descriptor),
            b"F" => Self::Item(item::FLOAT, None),
            b"D" => Self::Item(item::DOUBLE, None),
            b"J" => Self::Item(item::LONG, None),
            _ => Self::Item(item::INTEGER, None),
        }
    }

    /// What `aaload` gets from an array of this type.
    fn element(self, class: &ClassFile<'a>) -> Option<Self> {
        let name = match self {
            NULL => return Some(NULL),
            Self::ArrayOf(name) => return Some(Self::Named(name)),
            Self::Named(name) => name,
            Self::Item(item::OBJECT, Some(index)) => class.pool.class_name(index).ok()?,
            Self::Item(..) => return None,
        };
        name.strip_prefix(b"[").map(Self::described_by)
    }
}

impl<'a> Value<'a> for Type<'a> {
    const UNKNOWN: Self = Self::Item(item::TOP, None);

    fn result(
        class: &ClassFile<'a>,
        instruction: &Instruction,
        operands: &[Self],
        descriptor: &'a [u8],
    ) -> Result<Self> {
        let Instruction { opcode, offset, .. } = *instruction;
        Ok(match opcode {
            ACONST_NULL => NULL,
            NEW => Self::Item(item::UNINITIALIZED, Some(offset as u16)),
            CHECKCAST | MULTIANEWARRAY => Self::Item(item::OBJECT, Some(instruction.constant())),
            ANEWARRAY => Self::ArrayOf(class.pool.class_name(instruction.constant())?),
            AALOAD => operands[0].element(class).ok_or(Error::Unverifiable { offset })?,
            _ => Self::described_by(descriptor),
        })
    }

    fn initialised(self, class: &ClassFile<'a>, code: &Code) -> Result<Option<Self>> {
        Ok(match self {
            UNINITIALIZED_THIS => Some(Self::Named(class.name)),
            Self::Item(item::UNINITIALIZED, Some(offset)) => {
                let new = Instruction::decode(code.bytes, offset.into())?;
                Some(Self::Item(item::OBJECT, Some(new.constant())))
            }
            _ => None,
        })
    }

    fn is_wide(self) -> bool {
        matches!(self, Self::Item(item::LONG | item::DOUBLE, _))
    }
}

/// The types at some point of a method, which is walked in order of offset.
pub(crate) struct Types<'a> {
    /// The locals of the latest frame, as frames count them: one entry for a long or a double.
    pub declared: Vec<Type<'a>>,
    pub machine: Machine<Type<'a>>,
}

impl<'a> Types<'a> {
    pub fn at_entry(class: &ClassFile<'a>, method: &Member<'a>) -> Result<Self> {
        let this = if class.starts_unborn(method) { UNINITIALIZED_THIS } else { Type::Named(class.name) };
        let parameters = Signature::parse(method.descriptor)?.parameters().map(Type::described_by);
        let declared: Vec<_> = (!method.is_static()).then_some(this).into_iter().chain(parameters).collect();
        let machine = Machine { locals: to_slots(declared.iter().copied()), stack: Vec::new() };
        Ok(Self { declared, machine })
    }

    /// Takes on the types that the next frame declares.
    pub fn enter(&mut self, frame: &Frame) {
        match frame.locals {
            Locals::Same => {}
            Locals::Chop(count) => self.declared.truncate(self.declared.len().saturating_sub(count.into())),
            Locals::Append(items) => self.declared.extend(decode(items)),
            Locals::Full(items) => self.declared = decode(items).collect(),
        }
        self.machine.locals = to_slots(self.declared.iter().copied());
        self.machine.stack = to_slots(decode(frame.stack));
    }
}

fn decode<'a>(items: Items) -> impl Iterator<Item = Type<'a>> {
    items.iter().map(|(tag, operand)| Type::Item(tag, operand))
}

fn to_slots<'a>(entries: impl Iterator<Item = Type<'a>>) -> Vec<Type<'a>> {
    entries.flat_map(|entry| [Some(entry), entry.is_wide().then_some(Type::UNKNOWN)]).flatten().collect()
}

/// The types in `slots` as a frame lists them, without the second halves of longs and doubles.
pub(crate) fn to_entries<'a>(slots: &[Type<'a>]) -> Vec<Type<'a>> {
    let is_second_half = |slot: usize| slot > 0 && slots[slot - 1].is_wide();
    (0..slots.len()).filter(|&slot| !is_second_half(slot)).map(|slot| slots[slot]).collect()
}
