//! What `why` prints.

use std::io;

use serde_json::json;
use wiretap_history::ObjectId;

use super::{Moment, Write};
use crate::printable::{self, Printable};
use crate::value::type_name;

/// Prints writes as they are found, since there can be millions and the next can be far back.
pub struct Answer<W> {
    out: W,
    json: bool,
    listed: u64,
}

impl<W: io::Write> Answer<W> {
    /// Has printed nothing yet.
    pub fn new(out: W, json: bool) -> Self {
        Answer { out, json, listed: 0 }
    }

    /// Prints the heading.
    pub fn open(&mut self, field: &str, object: Option<ObjectId>, at: Moment) -> io::Result<()> {
        if self.json {
            let (field, object, at) = (printable::json(&field), json!(object), json!(at));
            return write!(self.out, r#"{{"field":{field},"object":{object},"at":{at},"writes":["#);
        }
        let owner = object.map(|object| format!(" of #{object}")).unwrap_or_default();
        writeln!(self.out, "writes of {}{owner} up to {at}, latest first", Printable(field))
    }

    /// Lists the next write.
    pub fn add(&mut self, write: &Write, thread_name: &str) -> io::Result<()> {
        let Write { position, thread, object, value, stack } = write;
        self.listed += 1;
        if self.json {
            let write = json!({
                "position": position.to_string(), "thread": thread, "thread_name": thread_name,
                "object": (*object != 0).then_some(object), "type": type_name(value.of_type), "value": value,
                "stack": stack,
            });
            return write!(self.out, "{}{}", if self.listed > 1 { "," } else { "" }, printable::json(&write));
        }
        let owner = if *object == 0 { String::new() } else { format!(" to #{object}") };
        writeln!(self.out, "\n{position} t{thread} \"{}\" wrote {value}{owner}", Printable(thread_name))?;
        stack.iter().try_for_each(|frame| writeln!(self.out, "    at {}", Printable(frame)))?;
        // The first few are what a person waits for.
        if self.listed <= 100 { self.out.flush() } else { Ok(()) }
    }

    /// Ends the list.
    pub fn close(mut self, has_more: bool) -> io::Result<()> {
        match (self.json, has_more, self.listed) {
            (true, ..) => writeln!(self.out, r#"],"more":{has_more}}}"#),
            (_, true, _) => writeln!(self.out, "\nthere are earlier writes; --limit N or --all lists them"),
            (_, _, 0) => writeln!(self.out, "\nnone: traced code had not written it by then"),
            _ => Ok(()),
        }?;
        self.out.flush()
    }
}
