//! The line shared by all events of one kind and subject, with holes for what differs.

use std::io::{self, Write};
use std::mem;

use serde::Serialize;
use wiretap_history::{Event, Kind, Names, Operation, Position, Role, ThreadId, Threads, ValueType};

use super::Style;
use crate::printable::{Printable, json};
use crate::subject::{Field, Location, UnknownSubject, spell_reference};
use crate::value::{Value, type_name};

/// A part of a line that differs between events.
#[derive(Clone, Copy)]
enum Hole {
    Point,
    Ordinal,
    Thread,
    Index,
    /// The object, left out with this text before it if there is none.
    Object(&'static str),
    Number,
    Role,
    Value(ValueType),
}

/// A line, ready to be filled in.
pub struct Template {
    style: Style,
    /// Each hole, after the text that precedes it.
    holes: Vec<(String, Hole)>,
    tail: String,
}

impl Template {
    /// The template for events with the tag of `event`.
    pub fn new(event: &Event, names: &Names, threads: Threads, style: Style) -> Result<Self, UnknownSubject> {
        let mut line = Template { style, holes: Vec::new(), tail: String::new() };
        line.open(event.kind(), threads);
        line.describe(event, names, threads).ok_or(UnknownSubject(event.kind()))?;
        line.close(Location::of(event, names)?);
        Ok(line)
    }

    /// Writes the line for `event`.
    pub fn fill(
        &self,
        at: Position,
        thread: ThreadId,
        event: &Event,
        out: &mut impl Write,
    ) -> io::Result<()> {
        for (text, hole) in &self.holes {
            out.write_all(text.as_bytes())?;
            let number = match *hole {
                Hole::Point => at.point,
                Hole::Ordinal => at.ordinal,
                Hole::Thread => thread.into(),
                Hole::Index => event.index.into(),
                Hole::Number => event.value,
                Hole::Role => {
                    out.write_all(Role::from_code(event.index).map_or("unknown", Role::name).as_bytes())?;
                    continue;
                }
                Hole::Object(_) if event.object == 0 => continue,
                Hole::Object(label) => out.write_all(label.as_bytes()).map(|()| event.object)?,
                Hole::Value(of_type) => {
                    let value = Value { of_type, bits: event.value };
                    match self.style {
                        Style::Text => write!(out, "{value}")?,
                        Style::Json => serde_json::to_writer(&mut *out, &value)?,
                    }
                    continue;
                }
            };
            out.write_all(itoa::Buffer::new().format(number).as_bytes())?;
        }
        out.write_all(self.tail.as_bytes())
    }

    fn open(&mut self, kind: Kind, threads: Threads) {
        self.put("", "{");
        if threads == Threads::Serial {
            self.put("", r#""position":""#)
                .hole(Hole::Point)
                .put(".", ".")
                .hole(Hole::Ordinal)
                .put(" ", r#"","#);
        }
        self.put("t", r#""thread":"#).hole(Hole::Thread).name("kind", kind.name());
        self.hole(Hole::Object(self.pick(" #", r#","object":"#)));
    }

    /// Adds what is particular to the event's kind; `None` if its site does something else.
    fn describe(&mut self, event: &Event, names: &Names, threads: Threads) -> Option<()> {
        use Kind::*;
        let site = names.site(event.subject()).map(|(class, site)| (class, site.operation));
        match (event.kind(), site) {
            (
                Call | Return | Receiver | LibraryCall,
                Some((class, Operation::Call(callee) | Operation::SuperCall(callee))),
            ) => {
                self.name("callee", &spell_reference(class, callee));
            }
            (Allocate | InnerAllocate, Some((class, Operation::Allocate(created)))) => {
                self.name("class", class.text(created));
                if class.text(created).starts_with('[') {
                    self.put(" length ", r#","length":"#).hole(Hole::Index);
                }
            }
            (ReadField | WriteField | InnerReadField | InnerWriteField, _) => {
                let field = Field::at(event.subject(), names)?;
                if field.volatile {
                    self.put(" volatile", r#","volatile":true"#);
                }
                self.name("field", &field.name).value(field.of_type);
            }
            (
                ReadElement | WriteElement | InnerReadElement | InnerWriteElement,
                Some((_, Operation::Element(of_type))),
            ) => {
                self.put("[", r#","index":"#).hole(Hole::Index).put("]", "").value(of_type);
            }
            (ReadElement | WriteElement, _) => return None,
            (Argument, _) => {
                self.put(" parameter ", r#","index":"#).hole(Hole::Index);
            }
            (Result, Some((class, Operation::Call(callee)))) => {
                let is_boolean = class.text(callee.descriptor).ends_with(")Z");
                self.name("callee", &spell_reference(class, callee)).value(if is_boolean {
                    ValueType::Boolean
                } else {
                    ValueType::Reference
                });
            }
            (ReadRange | WriteRange, _) => {
                self.put(" from ", r#","index":"#).hole(Hole::Index);
                self.put(" length ", r#","length":"#).hole(Hole::Number);
            }
            (RawRead | RawWrite, _) => {
                self.put(" index ", r#","index":"#).hole(Hole::Index);
                self.put(" place ", r#","place":"#).hole(Hole::Number);
            }
            (Synchronise, _) => {
                self.put(" ", r#","role":""#).hole(Hole::Role).put("", "\"");
            }
            (Branch, _) => {
                self.put(" taken ", r#","taken":"#).hole(Hole::Value(ValueType::Boolean));
            }
            (Switch, _) => {
                self.put(" key ", r#","key":"#).hole(Hole::Value(ValueType::Int));
            }
            (Fork | Join | Sighting, _) => {
                self.put(" t", r#","other":"#).hole(Hole::Number);
            }
            (Acquire | Wake, _) if threads == Threads::Parallel => {
                self.put(" order ", r#","order":"#).hole(Hole::Number);
            }
            _ => {}
        }
        Some(())
    }

    fn close(&mut self, location: Option<Location>) {
        match location {
            Some(location) => self.put(&format!(" at {}\n", Printable(&location)), &last_members(&location)),
            None => self.put("\n", "}\n"),
        };
    }

    fn name(&mut self, key: &str, name: &str) -> &mut Self {
        self.put(&format!(" {}", Printable(name)), &format!(r#","{key}":{}"#, json(&name)))
    }

    fn value(&mut self, of_type: ValueType) {
        self.put(" = ", &format!(r#","type":"{}","value":"#, type_name(of_type))).hole(Hole::Value(of_type));
    }

    fn hole(&mut self, hole: Hole) -> &mut Self {
        self.holes.push((mem::take(&mut self.tail), hole));
        self
    }

    fn put(&mut self, text: &str, json: &str) -> &mut Self {
        self.tail.push_str(self.pick(text, json));
        self
    }

    fn pick<'a>(&self, text: &'a str, json: &'a str) -> &'a str {
        match self.style {
            Style::Text => text,
            Style::Json => json,
        }
    }
}

/// The members of `object`, as the end of a line that has opened another object.
fn last_members(object: &impl Serialize) -> String {
    json(object).replacen('{', ",", 1) + "\n"
}
