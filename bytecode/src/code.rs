//! The `Code` attribute (JVMS 4.7.3).

use std::ops::Range;

use crate::bytes::{Reader, column};
use crate::{ClassFile, ConstantPool, Error, Instruction, Lines, Result, op};

/// The most bytes of code that a method may have.
pub(crate) const MAX_CODE_LENGTH: usize = 65535;

/// The first class file version whose methods carry stack map frames.
pub(crate) const FIRST_VERSION_WITH_FRAMES: u16 = 50;

/// The body of a method.
#[derive(Clone, Debug)]
pub struct Code<'a> {
    /// The greatest depth of the operand stack, in slots.
    pub max_stack: u16,
    /// The number of local slots, parameters included.
    pub max_locals: u16,
    /// The instructions, undecoded.
    pub bytes: &'a [u8],
    /// The exception handlers, highest priority first.
    pub handlers: Vec<Handler>,
    pub(crate) attributes: Vec<Attribute<'a>>,
    /// Where the attribute's body starts in the class file.
    pub(crate) position: usize,
}

/// A row of a method's exception table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    /// The first offset covered.
    pub start: u16,
    /// The offset just past those covered.
    pub end: u16,
    /// Where the handler's code starts.
    pub handler: u16,
    /// The constant that names the class caught, or 0 to catch everything.
    pub catch_type: u16,
}

/// A local variable as the source names it. Only `javac -g` and its like record these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable<'a> {
    /// The variable's name.
    pub name: &'a [u8],
    /// The variable's descriptor.
    pub descriptor: &'a [u8],
    /// The slot that holds it.
    pub slot: u16,
    /// The offsets at which it has a value.
    pub scope: Range<u32>,
}

/// An attribute of the code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attribute<'a> {
    pub kind: AttributeKind,
    pub name: u16,
    pub body: Reader<'a>,
}

/// Attributes, told apart by the way in which they refer to offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AttributeKind {
    StackMap,
    Lines,
    Variables,
    TypeAnnotations,
    Unknown,
}

impl<'a> Code<'a> {
    pub(crate) fn parse(mut reader: Reader<'a>, class: &ClassFile<'a>) -> Result<Self> {
        let position = reader.position();
        let max_stack = reader.u16()?;
        let max_locals = reader.u16()?;
        let length = reader.u32()?;
        if !(1..=MAX_CODE_LENGTH).contains(&(length as usize)) {
            return Err(Error::BadCodeLength { length, position });
        }
        let bytes = reader.take(length as usize)?;
        let handlers = reader.list(Handler::parse)?;
        let attributes = reader.list(|reader| Attribute::parse(reader, class))?;
        reader.expect_end()?;
        Ok(Self { max_stack, max_locals, bytes, handlers, attributes, position })
    }

    /// Decodes every instruction.
    pub fn instructions(&self) -> Result<Vec<Instruction>> {
        let mut instructions = Vec::with_capacity(self.bytes.len() * 2 / 3 + 1);
        self.instructions_into(&mut instructions)?;
        Ok(instructions)
    }

    /// Like [`instructions`](Self::instructions), but replaces the contents of a buffer.
    pub fn instructions_into(&self, instructions: &mut Vec<Instruction>) -> Result<()> {
        instructions.clear();
        let mut offset = 0;
        while (offset as usize) < self.bytes.len() {
            let instruction = Instruction::decode(self.bytes, offset)?;
            instructions.push(instruction);
            offset = instruction.end();
        }
        Ok(())
    }

    /// Where one of this method's instructions can jump to. A switch's default comes first.
    pub fn targets(&self, instruction: &Instruction) -> impl Iterator<Item = u32> + use<'a> {
        let cases = instruction.switch(self.bytes).into_iter().flat_map(|switch| switch.targets());
        instruction.target().into_iter().chain(cases)
    }

    /// Each key of one of this method's switches, and where it leads. The default is not among them.
    pub fn cases(&self, instruction: &Instruction) -> impl Iterator<Item = (i32, u32)> + use<'a> {
        instruction.switch(self.bytes).into_iter().flat_map(|switch| switch.cases())
    }

    /// What one of this method's `iinc`s adds, or how many dimensions a `multianewarray` makes.
    pub fn last_operand(&self, instruction: &Instruction) -> i32 {
        match *self.bytes.get(instruction.offset as usize..instruction.end() as usize).unwrap_or_default() {
            [op::IINC, _, amount] => (amount as i8).into(),
            [op::WIDE, op::IINC, _, _, high, low] => i16::from_be_bytes([high, low]).into(),
            [op::MULTIANEWARRAY, _, _, dimensions] => dimensions.into(),
            _ => 0,
        }
    }

    /// The named local variables, parameters included.
    pub fn variables(&self, pool: &ConstantPool<'a>) -> Result<Vec<Variable<'a>>> {
        let mut variables = Vec::new();
        for table in self.attributes.iter().filter(|it| pool.utf8(it.name) == Ok(b"LocalVariableTable")) {
            for row in { table.body }.rows::<10>()? {
                let start = u32::from(column(row, 0));
                variables.push(Variable {
                    name: pool.utf8(column(row, 2))?,
                    descriptor: pool.utf8(column(row, 3))?,
                    slot: column(row, 4),
                    scope: start..start + u32::from(column(row, 1)),
                });
            }
        }
        Ok(variables)
    }

    /// The map from offsets to source lines.
    pub fn lines(&self) -> Lines {
        Lines::new(self.line_rows())
    }

    /// The rows of all line number tables, in file order. A truncated table has none.
    pub(crate) fn line_rows(&self) -> impl Iterator<Item = &'a [u8; 4]> {
        self.bodies(AttributeKind::Lines).flat_map(|mut body| body.rows().unwrap_or_default())
    }

    /// The body of the `StackMapTable`.
    pub(crate) fn stack_map(&self) -> Option<Reader<'a>> {
        self.bodies(AttributeKind::StackMap).next()
    }

    fn bodies(&self, kind: AttributeKind) -> impl Iterator<Item = Reader<'a>> {
        self.attributes.iter().filter(move |attribute| attribute.kind == kind).map(|attribute| attribute.body)
    }
}

impl Handler {
    fn parse(reader: &mut Reader) -> Result<Self> {
        Ok(Self {
            start: reader.u16()?,
            end: reader.u16()?,
            handler: reader.u16()?,
            catch_type: reader.u16()?,
        })
    }

    /// Whether the instruction at `offset` is in this handler's range.
    pub fn covers(&self, offset: u32) -> bool {
        (self.start.into()..self.end.into()).contains(&offset)
    }
}

impl<'a> Attribute<'a> {
    fn parse(reader: &mut Reader<'a>, class: &ClassFile<'a>) -> Result<Self> {
        let (name, body) = reader.attribute()?;
        let kind = match class.pool.utf8(name)? {
            // The JVM ignores a stack map in an older class, so it may hold anything.
            b"StackMapTable" if class.major_version >= FIRST_VERSION_WITH_FRAMES => AttributeKind::StackMap,
            b"LineNumberTable" => AttributeKind::Lines,
            b"LocalVariableTable" | b"LocalVariableTypeTable" => AttributeKind::Variables,
            b"RuntimeVisibleTypeAnnotations" | b"RuntimeInvisibleTypeAnnotations" => {
                AttributeKind::TypeAnnotations
            }
            _ => AttributeKind::Unknown,
        };
        Ok(Self { kind, name, body })
    }
}
