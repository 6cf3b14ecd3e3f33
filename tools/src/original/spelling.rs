//! Spells events as the original's `parse` does. `core::fmt` would take most of the time, so this appends bytes.

use wiretap_history::original::{Event, InstructionId, NameTable, Object, Operation, Place, Program, Value};

use super::counter::kind_name;
use crate::printable::Printable;

/// A program's names, ready to print.
pub struct Spelling {
    fields: Vec<String>,
    methods: Vec<String>,
    instructions: Vec<String>,
}

impl Spelling {
    /// Names are spelled as the tables have them, quotes and all.
    pub fn new(program: &Program) -> Spelling {
        let printable = |table: &NameTable, part: fn(&str) -> &str| {
            table.spellings().map(|line| Printable(part(line)).to_string()).collect()
        };
        Spelling {
            fields: printable(&program.fields, bare_field_name),
            methods: printable(&program.methods, |method| method),
            instructions: printable(&program.instructions, |instruction| instruction),
        }
    }

    /// Appends `t<thread>.<order> <operation>`.
    pub fn event(&self, event: &Event, out: &mut Vec<u8>) {
        decimal("t", event.thread, out);
        decimal(".", event.order, out);
        out.push(b' ');
        out.extend(kind_name(&event.operation).as_bytes());
        match event.operation {
            Operation::Begin | Operation::End | Operation::Branch => {}
            Operation::Synch(mark) => decimal(" ", mark, out),
            Operation::Fork(other) | Operation::Join(other) => decimal(" t", other, out),
            Operation::Request(monitor) | Operation::Acquire(monitor) | Operation::Release(monitor) => {
                out.push(b' ');
                object(monitor, out);
            }
            Operation::Enter(receiver, method) => {
                out.push(b' ');
                object(receiver, out);
                out.push(b' ');
                self.method(method, out);
            }
            Operation::Read(place, bits) | Operation::Write(place, bits) => {
                out.push(b' ');
                self.place(place, out);
                out.push(b' ');
                value(bits, out);
            }
        }
    }

    /// Appends an instruction's name.
    pub fn instruction(&self, instruction: InstructionId, out: &mut Vec<u8>) {
        name(&self.instructions, instruction, out);
    }

    pub(super) fn method(&self, method: i32, out: &mut Vec<u8>) {
        name(&self.methods, method, out);
    }

    pub(super) fn field(&self, field: i32, out: &mut Vec<u8>) {
        name(&self.fields, field, out);
    }

    pub(super) fn place(&self, place: Place, out: &mut Vec<u8>) {
        match place {
            Place::Static(field) => self.field(field, out),
            Place::Field(owner, field) => {
                object(owner, out);
                out.push(b'.');
                self.field(field, out);
            }
            Place::Element(array, index) => {
                object(array, out);
                decimal("[", index, out);
                out.push(b']');
            }
        }
    }

    /// `<index> | <event>`.
    pub(super) fn numbered(&self, index: u64, event: &Event) -> String {
        format!("{index:5} | {}", text(|out| self.event(event, out)))
    }
}

/// What `spell` appends.
pub(super) fn text(spell: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut bytes = Vec::new();
    spell(&mut bytes);
    String::from_utf8(bytes).expect("only strings and digits are appended")
}

pub(super) fn object(object: Object, out: &mut Vec<u8>) {
    hex("r!", object.into(), out);
}

pub(super) fn value(value: Value, out: &mut Vec<u8>) {
    match value {
        Value::Byte(bits) => hex("i8!", bits.into(), out),
        Value::Char(code) => decimal("", code.into(), out),
        Value::Short(bits) => hex("i16!", bits.into(), out),
        Value::Int(bits) => hex("i32!", bits.into(), out),
        Value::Long(bits) => hex("i64!", bits, out),
        Value::Float(bits) => hex("f32!", bits.into(), out),
        Value::Double(bits) => hex("f64!", bits, out),
        Value::Object(number) => object(number, out),
    }
}

/// The `name` of `owner.name:descriptor`.
fn bare_field_name(field: &str) -> &str {
    let rest = field.split_once('.').map_or(field, |(_, rest)| rest);
    rest.split_once(':').map_or(rest, |(name, _)| name)
}

fn name(table: &[String], id: i32, out: &mut Vec<u8>) {
    match usize::try_from(id).ok().and_then(|id| table.get(id)) {
        Some(name) => out.extend(name.as_bytes()),
        None => {
            decimal("<missing-", id, out);
            out.push(b'>');
        }
    }
}

#[inline]
fn decimal(prefix: &str, number: i32, out: &mut Vec<u8>) {
    out.extend(prefix.as_bytes());
    out.extend(itoa::Buffer::new().format(number).as_bytes());
}

#[inline]
fn hex(prefix: &str, bits: u64, out: &mut Vec<u8>) {
    out.extend(prefix.as_bytes());
    let digits = (bits | 1).ilog2() / 4 + 1;
    out.extend((0..digits).rev().map(|digit| b"0123456789abcdef"[(bits >> (4 * digit)) as usize & 15]));
}
