//! The original's `check` prints its state in Haskell's syntax, and scripts match on that.

use std::fmt::{self, Display, Formatter, Write};

use wiretap_history::original::{Event, Object, Operation, Place, Thread, Value};

/// A value of one of the types below, as Haskell shows it where it needs no parentheses.
pub struct Shown<T>(pub T);

/// An event with its index in the history.
#[derive(Clone, Copy)]
pub struct Numbered {
    pub index: u64,
    pub event: Event,
}

pub fn thread(thread: Thread) -> impl Display {
    fmt::from_fn(move |f| write!(f, "Thread {{threadId = {thread}}}"))
}

pub fn reference(object: Object) -> impl Display {
    fmt::from_fn(move |f| write!(f, "Ref {{pointer = {object}}}"))
}

/// A number that follows a constructor.
fn argument(number: i32) -> impl Display {
    fmt::from_fn(move |f| if number < 0 { write!(f, "({number})") } else { write!(f, "{number}") })
}

/// A map whose `entries` are in ascending order.
pub fn map(entries: impl Iterator<Item = (impl Display, impl Display)> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str("fromList [")?;
        for (at, (key, value)) in entries.clone().enumerate() {
            write!(f, "{}({key},{value})", if at > 0 { "," } else { "" })?;
        }
        f.write_char(']')
    })
}

impl Display for Numbered {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (index, order) = (self.index, self.event.order);
        let (thread, operation) = (thread(self.event.thread), Shown(self.event.operation));
        write!(
            f,
            "Unique {{idx = {index}, normal = Event {{thread = {thread}, order = {order}, operation = {operation}}}}}"
        )
    }
}

impl Display for Shown<Operation> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Operation::Acquire(monitor) => write!(f, "Acquire ({})", reference(monitor)),
            Operation::Write(place, value) => write!(f, "Write ({}) ({})", Shown(place), Shown(value)),
            _ => unreachable!("the state holds only acquires and writes"),
        }
    }
}

impl Display for Shown<Place> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Place::Field(owner, field) => {
                write!(f, "Dynamic ({}) (Field {{fieldId = {field}}})", reference(owner))
            }
            Place::Static(field) => write!(f, "Static (Field {{fieldId = {field}}})"),
            Place::Element(array, index) => write!(f, "Array ({}) {}", reference(array), argument(index)),
        }
    }
}

impl Display for Shown<Value> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Value::Byte(bits) => write!(f, "Byte {bits}"),
            Value::Char(bits) => write!(f, "Char {bits}"),
            Value::Short(bits) => write!(f, "Short {bits}"),
            Value::Int(bits) => write!(f, "Integer {bits}"),
            Value::Long(bits) => write!(f, "Long {bits}"),
            Value::Float(bits) => write!(f, "Float {bits}"),
            Value::Double(bits) => write!(f, "Double {bits}"),
            Value::Object(bits) => write!(f, "Object {bits}"),
        }
    }
}

/// A string literal. Names have no control characters by now, so none needs Haskell's word for it.
impl Display for Shown<&str> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        let mut characters = self.0.chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                ' '..='~' => f.write_char(character)?,
                _ => {
                    let separator =
                        if characters.peek().is_some_and(char::is_ascii_digit) { "\\&" } else { "" };
                    write!(f, "\\{}{separator}", u32::from(character))?;
                }
            }
        }
        f.write_char('"')
    }
}
