//! Writing the new `Code` attribute of one method.

use super::Splice;
use super::catch_all::CatchAll;
use super::constants::NewConstants;
use super::frames::FrameWriter;
use super::latch;
use super::layout::{Layout, Placement, check_length};
use super::relocation::{Relocation, Shift};
use super::source_tables::{tie_breaking_lines, write_lines, write_variables};
use super::type_annotations::write_type_annotations;
use crate::bytes::{Put, table_size};
use crate::code::{AttributeKind, FIRST_VERSION_WITH_FRAMES};
use crate::flow::construction::This;
use crate::op::*;
use crate::stack_map::{Items, Locals, item};
use crate::{ClassFile, Code, Handler, Instruction, Member, Result};

/// Follows the shortcut code: returns its result unless that is null. The `pop` needs a frame.
const RETURN_UNLESS_NULL: [u8; 6] = [DUP, IFNULL, 0, 4, ARETURN, POP];

/// A method about to be rewritten.
pub(super) struct Method<'m, 'a> {
    pub class: &'m ClassFile<'a>,
    pub member: &'m Member<'a>,
    pub code: &'m Code<'m>,
}

impl Method<'_, '_> {
    /// Writes the method with `entry` in front. Jumps are relative, so the code is copied as it is.
    ///
    /// `landing` is the place in `entry`, if any, that it jumps to.
    pub fn write_prepended(
        &self,
        entry: &[u8],
        entry_stack: u16,
        landing: Option<u16>,
        constants: &mut NewConstants,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let code = self.code;
        let must_pad = !entry.len().is_multiple_of(4) && self.has_switch()?;
        let shift = if must_pad { entry.len().next_multiple_of(4) } else { entry.len() };
        self.write_header(code.max_stack.max(entry_stack), 0, shift + code.bytes.len(), out)?;
        out.extend_from_slice(entry);
        out.resize(out.len() + shift - entry.len(), NOP);
        out.extend_from_slice(code.bytes);
        let shift = Shift(shift as u16);
        self.write_handlers(&shift, &[], out)?;
        // A method that branches without a table fails the check by frames with this one as it did before.
        let starts_stack_map = landing.is_some()
            && self.class.major_version >= FIRST_VERSION_WITH_FRAMES
            && code.stack_map().is_none();
        let new_stack_map = starts_stack_map.then(|| constants.utf8(b"StackMapTable")).transpose()?;
        let write_frames = |frames: &mut FrameWriter<Shift>| {
            landing.map_or(Ok(()), |position| frames.write_unchanged(position))?;
            frames.copy(code)
        };
        self.write_attributes(&shift, new_stack_map, write_frames, out)
    }

    /// Writes the method with all of `splice` in place.
    pub fn write_spliced(
        &self,
        instructions: &[Instruction],
        splice: &Splice,
        constants: &mut NewConstants,
        placements: &mut Vec<Placement>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let &Self { class, member, code } = self;
        let has_shortcut = !splice.shortcut.is_empty();
        let shortcut_end = if has_shortcut { splice.shortcut.len() + RETURN_UNLESS_NULL.len() } else { 0 };
        let has_latch = !splice.latched.is_empty();
        let latched = if has_latch { latch::around(&splice.latched) } else { Vec::new() };
        let latch_end = shortcut_end + latched.len();
        let layout = Layout::new(code, instructions, splice, latch_end + splice.entry.len(), placements)?;
        let catch_all = CatchAll::plan(class, member, code, &layout, &splice.on_throw)?;
        let has_catch_all = !catch_all.entries.is_empty();

        // A handler starts with its exception on the stack, a latch pushes its state, and the shortcut duplicates its result.
        let max_stack =
            code.max_stack.max((has_catch_all || has_latch).into()).saturating_add(splice.extra_stack);
        let max_stack = if has_shortcut { max_stack.max(2) } else { max_stack };
        self.write_header(
            max_stack,
            splice.added_locals,
            layout.end as usize + catch_all.length(&splice.on_throw),
            out,
        )?;
        if has_shortcut {
            out.extend_from_slice(&splice.shortcut);
            out.extend_from_slice(&RETURN_UNLESS_NULL);
        }
        out.extend_from_slice(&latched);
        out.extend_from_slice(&splice.entry);
        layout.write(out)?;
        catch_all.write(&splice.on_throw, out);
        self.write_handlers(&layout, &catch_all.rows, out)?;

        let starts_stack_map =
            (has_shortcut || has_latch || has_catch_all) && self.lacks_only_trivial_stack_map(instructions);
        let new_stack_map = starts_stack_map.then(|| constants.utf8(b"StackMapTable")).transpose()?;
        let write_frames = |frames: &mut FrameWriter<Layout>| {
            if has_shortcut {
                frames.write_holding(
                    shortcut_end as u16 - 1,
                    Locals::Same,
                    constants.class(b"java/lang/Class")?,
                )?;
            }
            if has_latch {
                frames.write_unchanged(latch_end as u16 - 1)?;
            }
            if splice.added_locals > 0 || splice.on_throw_reads_this {
                frames.add_locals(class, member, code.max_locals, splice, constants)?;
            }
            if (0..instructions.len()).any(|index| layout.is_inverted(index)) {
                frames.copy_and_infer(class, member, code, constants)?;
            } else {
                frames.copy(code)?;
            }
            for &(position, this) in &catch_all.entries {
                let object;
                let locals = match this {
                    This::Unborn => Items { count: 1, bytes: &[item::UNINITIALIZED_THIS] },
                    _ if splice.on_throw_reads_this => {
                        let [high, low] = constants.class(b"java/lang/Object")?.to_be_bytes();
                        object = [item::OBJECT, high, low];
                        Items { count: 1, bytes: &object }
                    }
                    _ => Items::default(),
                };
                frames.write_holding(
                    position,
                    Locals::Full(locals),
                    constants.class(b"java/lang/Throwable")?,
                )?;
            }
            Ok(())
        };
        self.write_attributes(&layout, new_stack_map, write_frames, out)
    }

    /// Whether the method is checked by frames, and has no table only because it needs none.
    ///
    /// One that branches without a table is left to the old verifier (version 50, perhaps with `jsr`) or to
    /// none, and must stay as it is.
    fn lacks_only_trivial_stack_map(&self, instructions: &[Instruction]) -> bool {
        self.class.major_version >= FIRST_VERSION_WITH_FRAMES
            && self.code.stack_map().is_none()
            && self.code.handlers.is_empty()
            && !instructions
                .iter()
                .any(|instruction| instruction.target().is_some() || instruction.is_switch())
    }

    fn has_switch(&self) -> Result<bool> {
        let bytes = self.code.bytes;
        // Most methods have no such byte, even as an operand. Without an early exit the scan vectorises.
        let suspect =
            bytes.iter().fold(false, |seen, &byte| seen | matches!(byte, TABLESWITCH | LOOKUPSWITCH));
        let mut offset = 0;
        while suspect && (offset as usize) < bytes.len() {
            let instruction = Instruction::decode(bytes, offset)?;
            if instruction.is_switch() {
                return Ok(true);
            }
            offset = instruction.end();
        }
        Ok(false)
    }

    fn write_header(
        &self,
        max_stack: u16,
        added_locals: u16,
        code_length: usize,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        out.put_u16(max_stack);
        out.put_u16(table_size(usize::from(self.code.max_locals) + usize::from(added_locals), "locals")?);
        out.put_u32(check_length(code_length)?.into());
        Ok(())
    }

    fn write_handlers(
        &self,
        relocation: &impl Relocation,
        added: &[Handler],
        out: &mut Vec<u8>,
    ) -> Result<()> {
        out.put_u16(table_size(self.code.handlers.len() + added.len(), "exception handlers")?);
        for row in &self.code.handlers {
            out.put_u16(relocation.boundary(row.start)?);
            out.put_u16(relocation.boundary(row.end)?);
            out.put_u16(relocation.label(row.handler)?);
            out.put_u16(row.catch_type);
        }
        for row in added {
            [row.start, row.end, row.handler, row.catch_type]
                .into_iter()
                .for_each(|value| out.put_u16(value));
        }
        Ok(())
    }

    /// Writes the attributes in their order, and then a stack map if `new_stack_map` names one.
    fn write_attributes<R: Relocation>(
        &self,
        relocation: &R,
        new_stack_map: Option<u16>,
        mut write_frames: impl FnMut(&mut FrameWriter<R>) -> Result<()>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let attributes = &self.code.attributes;
        let mut write_stack_map = |out: &mut Vec<u8>| {
            let mut frames = FrameWriter::new(out, relocation);
            write_frames(&mut frames).map(|()| frames.finish())
        };
        let last_lines = attributes.iter().rposition(|attribute| attribute.kind == AttributeKind::Lines);
        out.put_u16(table_size(attributes.len() + usize::from(new_stack_map.is_some()), "attributes")?);
        for (index, attribute) in attributes.iter().enumerate() {
            let body = attribute.body;
            out.put_attribute(attribute.name, |out| {
                match attribute.kind {
                    AttributeKind::StackMap => write_stack_map(out)?,
                    AttributeKind::Lines if Some(index) == last_lines => {
                        write_lines(body, &tie_breaking_lines(self.code, relocation), relocation, out)?;
                    }
                    AttributeKind::Lines => write_lines(body, &[], relocation, out)?,
                    AttributeKind::Variables => write_variables(body, relocation, out)?,
                    AttributeKind::TypeAnnotations => write_type_annotations(body, relocation, out),
                    AttributeKind::Unknown => out.extend_from_slice(body.rest()),
                }
                Ok(())
            })?;
        }
        new_stack_map.map_or(Ok(()), |name| out.put_attribute(name, write_stack_map))
    }
}
