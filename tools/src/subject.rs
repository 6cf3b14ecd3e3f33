//! The method or site that an event is about, told by name.
//!
//! Ids follow the order in which classes load, which can differ between two replays, so no command shows one.

use std::fmt;

use serde::Serialize;
use wiretap_history::{Class, Event, Kind, Member, MemberRef, Names, Operation, SiteId, ValueType};

/// What [`Event::subject`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// Nothing; it is 0.
    Absent,
    /// A method.
    Method,
    /// A site.
    Site,
}

impl Subject {
    /// What events of `kind` are about.
    pub fn of(kind: Kind) -> Subject {
        use Kind::*;
        match kind {
            Point | Wait | Wake | Notify | NotifyAll | Fork | Begin | End | Join | Sighting | Contend => {
                Subject::Absent
            }
            Enter | Exit | Unwind | FirstEntry | Argument => Subject::Method,
            _ => Subject::Site,
        }
    }
}

/// An event whose method or site is missing from the history's classes, or does not fit its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownSubject(pub Kind);

impl fmt::Display for UnknownSubject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the history is damaged: a {} event matches no code in its classes", self.0.name())
    }
}

impl std::error::Error for UnknownSubject {}

/// A place in the program's code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Location {
    /// `owner.name:descriptor`.
    pub method: String,
    /// A site's offset in the original bytecode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<i32>,
    /// The source file, if the class names it.
    pub file: Option<String>,
    /// The source line, if the class has line numbers.
    pub line: Option<u16>,
}

impl Location {
    /// Where `event` happened; `None` for the kinds that do not say.
    pub fn of(event: &Event, names: &Names) -> Result<Option<Location>, UnknownSubject> {
        let (kind, id) = (event.kind(), event.subject());
        let location = match Subject::of(kind) {
            Subject::Absent => return Ok(None),
            Subject::Method => {
                names.method(id).map(|(class, method)| Self::new(class, method, None, method.line))
            }
            Subject::Site => names.site(id).and_then(|(class, site)| {
                let method = class.methods.get(usize::from(site.method))?;
                Some(Self::new(class, method, Some(site.offset), site.line))
            }),
        };
        location.map(Some).ok_or(UnknownSubject(kind))
    }

    fn new(class: &Class, method: &Member, offset: Option<i32>, line: u16) -> Location {
        let file = class.text(class.source_file);
        Location {
            method: spell(class, method),
            offset,
            file: (!file.is_empty()).then(|| file.to_owned()),
            line: (line != 0).then_some(line),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.method)?;
        if let Some(offset) = self.offset {
            write!(f, "!{offset}")?;
        }
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, " ({file}:{line})"),
            (Some(file), None) => write!(f, " ({file})"),
            (None, Some(line)) => write!(f, " (line {line})"),
            (None, None) => Ok(()),
        }
    }
}

/// The field that a site reads or writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// `owner.name:descriptor` with the declaring class as owner, or as the site spells it if that is unknown.
    pub name: String,
    /// Whether it is known to be volatile.
    pub volatile: bool,
    /// The type of its values.
    pub of_type: ValueType,
}

impl Field {
    /// The field accessed at `site`, if one is.
    pub fn at(site: SiteId, names: &Names) -> Option<Field> {
        let (class, instruction) = names.site(site)?;
        let Operation::Field(reference) = instruction.operation else { return None };
        let of_type = field_type(class.text(reference.descriptor))?;
        Some(match names.field_of(site).and_then(|field| names.field(field)) {
            Some((owner, field)) => {
                Field { name: spell(owner, field), volatile: field.is_volatile(), of_type }
            }
            None => Field { name: spell_reference(class, reference), volatile: false, of_type },
        })
    }
}

/// The type of a field with this descriptor.
pub fn field_type(descriptor: &str) -> Option<ValueType> {
    ValueType::from_descriptor(descriptor.bytes().next()?)
}

/// `owner.name:descriptor` of a member that `class` declares.
pub fn spell(class: &Class, member: &Member) -> String {
    let mut name = String::new();
    class.spell(member, &mut name);
    name
}

/// `owner.name:descriptor` of a member that `class` refers to.
pub fn spell_reference(class: &Class, member: MemberRef) -> String {
    format!("{}.{}:{}", class.text(member.owner), class.text(member.name), class.text(member.descriptor))
}
