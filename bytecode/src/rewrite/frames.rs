//! Writing a `StackMapTable`: the old frames moved, and new ones where new jumps lead.

use std::iter::{once, repeat_n};

use super::Splice;
use super::constants::NewConstants;
use super::layout::Layout;
use super::relocation::Relocation;
use crate::bytes::{Put, table_size};
use crate::flow::machine::Budget;
use crate::flow::types::{Type, Types, to_entries};
use crate::stack_map::{Frame, Frames, Items, Locals, frame_type, item};
use crate::{ClassFile, Code, Error, Member, Result};

/// Encodes frames, which must come in order of position.
pub(super) struct FrameWriter<'w, R> {
    out: &'w mut Vec<u8>,
    relocation: &'w R,
    count_at: usize,
    count: u16,
    /// The position that a delta of 0 would give the next frame.
    base: u16,
    added: Option<AddedLocals>,
}

/// The locals that every frame gets: `int`s after the method's own, and perhaps the receiver.
struct AddedLocals {
    first: u16,
    count: u16,
    /// The constant for `Object`, if local 0 must stay usable where a frame has dropped it, as those of dead code do.
    receiver: Option<u16>,
    /// The method's own locals at the latest frame, as tags and operands.
    declared: Vec<(u8, Option<u16>)>,
    /// Whether a frame has listed the added ones. Those that follow can then say that nothing has changed.
    are_listed: bool,
}

impl AddedLocals {
    /// The encoded locals of the next frame, if they must be spelled out.
    fn after(&mut self, change: Locals) -> Result<Option<(u16, Vec<u8>)>> {
        match change {
            Locals::Same if self.are_listed => return Ok(None),
            Locals::Same => {}
            Locals::Chop(count) => self.declared.truncate(self.declared.len().saturating_sub(count.into())),
            Locals::Append(items) => self.declared.extend(items.iter()),
            Locals::Full(items) => self.declared = items.iter().collect(),
        }
        self.are_listed = true;
        let mut own = self.declared.clone();
        if self.receiver.is_some() && matches!(own.first(), None | Some((item::TOP, _))) {
            own.splice(..own.len().min(1), [(item::OBJECT, self.receiver)]);
        }
        let slots = own.iter().map(|(tag, _)| 1 + usize::from(matches!(*tag, item::LONG | item::DOUBLE)));
        let unused = repeat_n((item::TOP, None), usize::from(self.first).saturating_sub(slots.sum()));
        let all: Vec<_> =
            own.into_iter().chain(unused).chain(repeat_n((item::INTEGER, None), self.count.into())).collect();
        let bytes = all
            .iter()
            .flat_map(|&(tag, operand)| once(tag).chain(operand.into_iter().flat_map(u16::to_be_bytes)));
        Ok(Some((table_size(all.len(), "types in a frame")?, bytes.collect())))
    }
}

impl<'w, R: Relocation> FrameWriter<'w, R> {
    pub fn new(out: &'w mut Vec<u8>, relocation: &'w R) -> Self {
        let count_at = out.len();
        out.put_u16(0);
        Self { out, relocation, count_at, count: 0, base: 0, added: None }
    }

    /// Gives every frame from here on the locals that the spliced code uses. New ones start at the slot `first`.
    pub fn add_locals<'a>(
        &mut self,
        class: &ClassFile<'a>,
        method: &Member<'a>,
        first: u16,
        splice: &Splice,
        constants: &mut NewConstants,
    ) -> Result<()> {
        let receiver =
            splice.on_throw_reads_this.then(|| constants.class(b"java/lang/Object")).transpose()?;
        let mut bytes = Vec::new();
        let declared =
            encode(&Types::at_entry(class, method)?.declared, constants, &mut bytes)?.iter().collect();
        self.added =
            Some(AddedLocals { first, count: splice.added_locals, receiver, declared, are_listed: false });
        Ok(())
    }

    pub fn finish(self) {
        self.out.patch_u16(self.count_at, self.count);
    }

    /// Writes all of a method's own frames at their new positions.
    pub fn copy(&mut self, code: &Code) -> Result<()> {
        let mut frames = Frames::new(code.stack_map())?;
        while let Some(Frame { offset, locals, stack }) = frames.read()? {
            self.write(self.relocation.label(offset as u16)?, locals, stack)?;
        }
        Ok(())
    }

    /// Writes a frame with the locals of the one before, and an empty stack.
    pub fn write_unchanged(&mut self, position: u16) -> Result<()> {
        self.write(position, Locals::Same, Items::default())
    }

    /// Writes a frame with one object on the stack, of the class that the constant `class` names.
    pub fn write_holding(&mut self, position: u16, locals: Locals, class: u16) -> Result<()> {
        let [high, low] = class.to_be_bytes();
        self.write(position, locals, Items { count: 1, bytes: &[item::OBJECT, high, low] })
    }

    fn write(&mut self, position: u16, locals: Locals, stack: Items) -> Result<()> {
        use frame_type::*;
        let spelled = self.added.as_mut().map(|added| added.after(locals)).transpose()?.flatten();
        let locals =
            spelled.as_ref().map_or(locals, |(count, bytes)| Locals::Full(Items { count: *count, bytes }));
        let misplaced = Error::NotAnInstruction { offset: position.into() };
        let delta = position.checked_sub(self.base).ok_or(misplaced)?;
        self.base = position.checked_add(1).ok_or(misplaced)?;
        self.count += 1;
        let is_short = delta <= MAX_SHORT_DELTA.into();
        let kind = match (locals, stack.count) {
            (Locals::Same, 0) if is_short => SAME + delta as u8,
            (Locals::Same, 0) => SAME_EXTENDED,
            (Locals::Same, _) if is_short => ONE_ITEM + delta as u8,
            (Locals::Same, _) => ONE_ITEM_EXTENDED,
            (Locals::Chop(count), _) => SAME_EXTENDED - count,
            (Locals::Append(items), _) => SAME_EXTENDED + items.count as u8,
            (Locals::Full(_), _) => FULL,
        };
        self.out.push(kind);
        if kind >= ONE_ITEM_EXTENDED {
            self.out.put_u16(delta);
        }
        match locals {
            Locals::Same | Locals::Chop(_) => {}
            Locals::Append(items) => self.write_items(items)?,
            Locals::Full(items) => {
                self.out.put_u16(items.count);
                self.write_items(items)?;
                self.out.put_u16(stack.count);
            }
        }
        self.write_items(stack)
    }

    fn write_items(&mut self, items: Items) -> Result<()> {
        for (tag, operand) in items.iter() {
            self.out.push(tag);
            match (tag, operand) {
                (item::UNINITIALIZED, Some(new)) => self.out.put_u16(self.relocation.instruction(new)?),
                (_, Some(class)) => self.out.put_u16(class),
                (_, None) => {}
            }
        }
        Ok(())
    }

    fn write_full(
        &mut self,
        position: u16,
        locals: &[Type],
        stack: &[Type],
        constants: &mut NewConstants,
    ) -> Result<()> {
        let (mut local_bytes, mut stack_bytes) = (Vec::new(), Vec::new());
        let locals = encode(locals, constants, &mut local_bytes)?;
        self.write(position, Locals::Full(locals), encode(stack, constants, &mut stack_bytes)?)
    }
}

impl FrameWriter<'_, Layout<'_>> {
    /// Like [`copy`](Self::copy), but adds a frame where each inverted jump lands.
    ///
    /// A trampoline could borrow the frame of the jump's target instead. But there may be no room for one
    /// between the two, and HotSpot refuses a backward jump that carries an uninitialised object.
    pub fn copy_and_infer<'a>(
        &mut self,
        class: &ClassFile<'a>,
        method: &Member<'a>,
        code: &Code,
        constants: &mut NewConstants,
    ) -> Result<()> {
        let layout = self.relocation;
        let mut frames = Frames::new(code.stack_map())?;
        let mut next = frames.read()?;
        let mut types = Types::at_entry(class, method)?;
        let mut budget = Budget::new();
        // A frame is written as a change to the one before, so one that follows ours must be spelled out.
        let mut follows_inferred = false;
        for (index, instruction) in layout.instructions.iter().enumerate() {
            let placement = layout.placements[index];
            budget.spend(1 + types.machine.size() / 8)?;
            if let Some(frame) = next.filter(|frame| frame.offset == instruction.offset) {
                types.enter(&frame);
                if std::mem::take(&mut follows_inferred) {
                    let stack = to_entries(&types.machine.stack);
                    self.write_full(placement.label as u16, &types.declared, &stack, constants)?;
                } else {
                    self.write(placement.label as u16, frame.locals, frame.stack)?;
                }
                next = frames.read()?;
            }
            types.machine.step(class, code, instruction)?;

            let lands_on_frame = next.is_some_and(|frame| {
                frame.offset == instruction.end()
                    && layout.label(frame.offset as u16) == Ok(placement.end as u16)
            });
            if layout.is_inverted(index) && !lands_on_frame {
                budget.spend(8 * types.machine.size())?;
                let (locals, stack) = (to_entries(&types.machine.locals), to_entries(&types.machine.stack));
                self.write_full(placement.end as u16, &locals, &stack, constants)?;
                follows_inferred = true;
            }
        }
        next.map_or(Ok(()), |stray| Err(Error::NotAnInstruction { offset: stray.offset }))
    }
}

fn encode<'b>(types: &[Type], constants: &mut NewConstants, bytes: &'b mut Vec<u8>) -> Result<Items<'b>> {
    for entry in types {
        let (tag, operand) = match *entry {
            Type::Item(tag, operand) => (tag, operand),
            Type::Named(name) => (item::OBJECT, Some(constants.class(name)?)),
            Type::ArrayOf(element) => (item::OBJECT, Some(constants.class(&array_of(element))?)),
        };
        bytes.push(tag);
        bytes.extend(operand.into_iter().flat_map(u16::to_be_bytes));
    }
    Ok(Items { count: table_size(types.len(), "types in a frame")?, bytes })
}

fn array_of(element: &[u8]) -> Vec<u8> {
    if element.starts_with(b"[") { [b"[", element].concat() } else { [b"[L", element, b";"].concat() }
}
