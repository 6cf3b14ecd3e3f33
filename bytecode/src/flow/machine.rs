//! A stack and locals that hold abstract values, one to a slot.

use super::effect::effect;
use crate::descriptor::slots;
use crate::op::*;
use crate::{ClassFile, Code, Error, Instruction, Result};

/// What an analysis knows about the contents of a slot.
pub(crate) trait Value<'a>: Copy + PartialEq {
    /// Nothing is known. Also fills the second slot of a long or a double.
    const UNKNOWN: Self;

    /// What `instruction` makes of `operands`. The instruction set alone says that it is a `descriptor`.
    fn result(
        class: &ClassFile<'a>,
        instruction: &Instruction,
        operands: &[Self],
        descriptor: &'a [u8],
    ) -> Result<Self>;

    /// What this object becomes when its constructor returns, or `None` if it awaits no constructor.
    fn initialised(self, class: &ClassFile<'a>, code: &Code) -> Result<Option<Self>>;

    /// Whether the value lasts only while the next slot is left alone.
    fn is_wide(self) -> bool;
}

/// The state of a method between two instructions.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Machine<V> {
    /// Slots past the end are unknown, so an analysis pays only for those that interest it.
    pub locals: Vec<V>,
    pub stack: Vec<V>,
}

impl<'a, V: Value<'a>> Machine<V> {
    pub fn local(&self, slot: usize) -> V {
        self.locals.get(slot).copied().unwrap_or(V::UNKNOWN)
    }

    pub fn set_local(&mut self, slot: usize, value: V) {
        if slot > 0 && self.local(slot - 1).is_wide() {
            self.locals[slot - 1] = V::UNKNOWN;
        }
        if let Some(local) = self.locals.get_mut(slot) {
            *local = value;
        } else if value != V::UNKNOWN {
            self.locals.resize(slot, V::UNKNOWN);
            self.locals.push(value);
        }
    }

    /// Executes an instruction. Returns the deepest operand that it consumed: the receiver, if it has one.
    pub fn step(
        &mut self,
        class: &ClassFile<'a>,
        code: &Code,
        instruction: &Instruction,
    ) -> Result<Option<V>> {
        let unverifiable = Error::Unverifiable { offset: instruction.offset };
        let depth = self.stack.len();
        let top = |count: usize| depth.checked_sub(count).ok_or(unverifiable);
        let slot = instruction.local().map_or(0, usize::from);
        match instruction.opcode {
            LLOAD | DLOAD | LLOAD_0..=LLOAD_3 | DLOAD_0..=DLOAD_3 => {
                self.stack.extend([self.local(slot), V::UNKNOWN]);
            }
            ILOAD..=ALOAD_3 => self.stack.push(self.local(slot)),
            LSTORE | DSTORE | LSTORE_0..=LSTORE_3 | DSTORE_0..=DSTORE_3 => {
                self.set_local(slot + 1, V::UNKNOWN);
                self.store(slot, top(2)?);
            }
            ISTORE..=ASTORE_3 => self.store(slot, top(1)?),
            opcode @ DUP..=DUP2_X2 => {
                let variant = usize::from(opcode - DUP);
                let (copied, skipped) = (1 + variant / 3, variant % 3);
                let destination = top(copied + skipped)?;
                self.stack.extend_from_within(depth - copied..);
                self.stack[destination..].rotate_right(copied);
            }
            SWAP => self.stack.swap(top(2)?, top(1)?),
            opcode => {
                let (popped, descriptor) = effect(instruction, code.bytes, &class.pool)?;
                let operands = &self.stack[top(popped)?..];
                let receiver = operands.first().copied();
                let result = [V::result(class, instruction, operands, descriptor)?, V::UNKNOWN];
                self.stack.truncate(depth - popped);
                if opcode == NEW {
                    // An object left over from an earlier round of a loop is not the one made now.
                    self.replace(result[0], V::UNKNOWN);
                } else if let (INVOKESPECIAL, Some(receiver)) = (opcode, receiver)
                    && let Some(initialised) = receiver.initialised(class, code)?
                {
                    self.replace(receiver, initialised);
                }
                self.stack.extend_from_slice(&result[..slots(descriptor)]);
                return Ok(receiver);
            }
        }
        Ok(None)
    }

    /// Moves the value at `depth` in the stack, which is the top one, into a local.
    fn store(&mut self, slot: usize, depth: usize) {
        self.set_local(slot, self.stack[depth]);
        self.stack.truncate(depth);
    }

    pub fn replace(&mut self, old: V, new: V) {
        for value in self.locals.iter_mut().chain(&mut self.stack).filter(|value| **value == old) {
            *value = new;
        }
    }

    /// How many slots are stored.
    pub fn size(&self) -> usize {
        self.locals.len() + self.stack.len()
    }
}

/// A bound on the time and memory that one method may cost. No compiler's output comes near it.
pub(crate) struct Budget(usize);

impl Budget {
    pub fn new() -> Self {
        Self(1 << 25)
    }

    pub fn spend(&mut self, slots: usize) -> Result<()> {
        self.0 = self.0.checked_sub(slots).ok_or(Error::TooComplex)?;
        Ok(())
    }
}
