//! Changing a class: new constants at the end of its pool, and new code in its methods.

mod catch_all;
mod constants;
mod frames;
pub mod latch;
mod layout;
mod method;
mod relocation;
mod source_tables;
mod splice;
mod type_annotations;

use std::ops::Range;

use self::constants::NewConstants;
use self::layout::Placement;
use self::method::Method;
pub use self::splice::Splice;
use crate::bytes::Put;
use crate::class_file::MAGIC;
use crate::constant_pool::tag;
use crate::{ClassFile, Code, Error, Instruction, Result};

/// Collects changes to a class, and writes the class with them.
///
/// A call that fails changes nothing, so the caller can try again with less. Each [`splice`](Self::splice) or
/// [`prepend`](Self::prepend) starts from the method's original code, and replaces any earlier one.
pub struct Rewriter<'c, 'a> {
    class: &'c ClassFile<'a>,
    major_version: u16,
    constants: NewConstants,
    /// One for each method.
    edits: Vec<Edit>,
    /// The bodies of the new `Code` attributes, end to end.
    bodies: Vec<u8>,
    placements: Vec<Placement>,
}

#[derive(Clone, Default)]
struct Edit {
    /// A range of [`Rewriter::bodies`].
    body: Option<Range<usize>>,
    max_locals: Option<u16>,
}

impl<'c, 'a> Rewriter<'c, 'a> {
    /// Starts with no changes.
    pub fn new(class: &'c ClassFile<'a>) -> Self {
        Self {
            class,
            major_version: class.major_version,
            constants: NewConstants::after(&class.pool),
            edits: vec![Edit::default(); class.methods.len()],
            bodies: Vec::with_capacity(class.body.rest().len() * 3 / 2),
            placements: Vec::new(),
        }
    }

    /// Adds a reference to a method of a class, sharing entries with earlier additions.
    pub fn method_ref(&mut self, owner: &[u8], name: &[u8], descriptor: &[u8]) -> Result<u16> {
        self.constants.atomically(|constants| constants.member_ref(tag::METHOD_REF, owner, name, descriptor))
    }

    /// Adds a reference to a field, sharing entries with earlier additions.
    pub fn field_ref(&mut self, owner: &[u8], name: &[u8], descriptor: &[u8]) -> Result<u16> {
        self.constants.atomically(|constants| constants.member_ref(tag::FIELD_REF, owner, name, descriptor))
    }

    /// Adds a reference to a class, sharing entries with earlier additions.
    pub fn class_ref(&mut self, name: &[u8]) -> Result<u16> {
        self.constants.atomically(|constants| constants.class(name))
    }

    /// Adds an integer, without looking for an equal one.
    pub fn integer(&mut self, value: i32) -> Result<u16> {
        self.constants.integer(value)
    }

    /// How many more entries the pool has room for. New stack map frames take a few too.
    pub fn free_constants(&self) -> usize {
        (u16::MAX - self.constants.count()).into()
    }

    /// Inserts code throughout the method at `method_index`, whose `code` and `instructions` these are.
    ///
    /// Switches are realigned, jumps widened where they must be, and every table is moved along.
    pub fn splice(
        &mut self,
        method_index: usize,
        code: &Code,
        instructions: &[Instruction],
        splice: &Splice,
    ) -> Result<()> {
        let method = self.method(method_index, code)?;
        if instructions.last().map(|last| last.end() as usize) != Some(code.bytes.len()) {
            return Err(Error::WrongMethod { index: method_index });
        }
        let start = self.bodies.len();
        let written = self.constants.atomically(|constants| {
            method.write_spliced(instructions, splice, constants, &mut self.placements, &mut self.bodies)
        });
        self.keep_body(method_index, start, written)
    }

    /// Does what a splice with only [`Splice::entry`] does, without decoding the method.
    ///
    /// `bytes` may use this many `stack_slots`. If the method has a switch, they are padded with `nop` to a multiple
    /// of four.
    pub fn prepend(
        &mut self,
        method_index: usize,
        code: &Code,
        bytes: &[u8],
        stack_slots: u16,
    ) -> Result<()> {
        self.prepend_landing(method_index, code, bytes, stack_slots, None)
    }

    /// As [`prepend`](Self::prepend), for a splice with only [`Splice::latched`].
    pub fn prepend_latched(
        &mut self,
        method_index: usize,
        code: &Code,
        bytes: &[u8],
        stack_slots: u16,
    ) -> Result<()> {
        let entry = latch::around(bytes);
        self.prepend_landing(method_index, code, &entry, stack_slots.max(1), Some((entry.len() - 1) as u16))
    }

    fn prepend_landing(
        &mut self,
        method_index: usize,
        code: &Code,
        entry: &[u8],
        stack_slots: u16,
        landing: Option<u16>,
    ) -> Result<()> {
        let (method, start) = (self.method(method_index, code)?, self.bodies.len());
        let written = self.constants.atomically(|constants| {
            method.write_prepended(entry, stack_slots, landing, constants, &mut self.bodies)
        });
        self.keep_body(method_index, start, written)
    }

    /// Raises a method's `max_locals` to at least this, whether or not it is also spliced, before or after.
    pub fn reserve_locals(&mut self, method_index: usize, code: &Code, max_locals: u16) -> Result<()> {
        self.method(method_index, code)?;
        let reserved = &mut self.edits[method_index].max_locals;
        *reserved = Some(reserved.unwrap_or(code.max_locals).max(max_locals));
        Ok(())
    }

    /// Changes the class's version. No method gains the frames that versions after 50 insist on.
    pub fn set_major_version(&mut self, major: u16) {
        self.major_version = major;
    }

    /// Writes the class.
    pub fn finish(self) -> Vec<u8> {
        const HEADER_LENGTH: usize = 10;
        let (pool, added, mut rest) =
            (self.class.pool.bytes(), self.constants.bytes(), self.class.body.rest());
        let mut out =
            Vec::with_capacity(HEADER_LENGTH + pool.len() + added.len() + rest.len() + self.bodies.len());
        out.put_u32(MAGIC);
        out.put_u16(self.class.minor_version);
        out.put_u16(self.major_version);
        out.put_u16(self.constants.count());
        out.extend_from_slice(pool);
        out.extend_from_slice(added);

        let file_length = self.class.body.position() + rest.len();
        for (method, edit) in self.class.methods.iter().zip(self.edits) {
            let Some(old) = method.code else { continue };
            let body = edit.body.map_or(old.rest(), |range| &self.bodies[range]);
            // The attribute's length comes just before its body, and `max_locals` after `max_stack`.
            let (unchanged, attribute) = rest.split_at(old.position() - 4 - (file_length - rest.len()));
            rest = &attribute[4 + old.rest().len()..];
            out.extend_from_slice(unchanged);
            out.put_u32(body.len() as u32);
            out.extend_from_slice(body);
            if let Some(max_locals) = edit.max_locals {
                out.patch_u16(out.len() - body.len() + 2, max_locals);
            }
        }
        out.extend_from_slice(rest);
        out
    }

    fn method<'m>(&self, index: usize, code: &'m Code) -> Result<Method<'m, 'a>>
    where
        'c: 'm,
    {
        let class = self.class;
        match class.methods.get(index) {
            Some(member) if member.code.is_some_and(|body| body.position() == code.position) => {
                Ok(Method { class, member, code })
            }
            _ => Err(Error::WrongMethod { index }),
        }
    }

    /// Makes the bytes from `start` on the method's new body, or discards them if writing failed.
    fn keep_body(&mut self, index: usize, start: usize, written: Result<()>) -> Result<()> {
        match written {
            Ok(()) => self.edits[index].body = Some(start..self.bodies.len()),
            Err(_) => self.bodies.truncate(start),
        }
        written
    }
}
