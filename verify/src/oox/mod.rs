//! OOX, the small object-oriented language that Jip verifies.

mod expressions;
mod interpreter;
mod lower;
mod parser;
mod program;
mod syntax;
mod tokens;

use std::path::Path;
use std::sync::Arc;

use crate::deadline::Deadline;
use crate::engine::{Datum, Input};
use crate::ir::{FieldId, Program};
use crate::{Assignment, Counterexample, Error, Position, SourceError, Subject, files, on_deep_stack};
use interpreter::Ending;
use program::Compiled;
use syntax::{Fault, Method, Unit};

/// How a program is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Operators group as in Java, contracts are checked, and types are strict.
    Standard,
    /// As Jip reads it: operators group to the right, `ensures` is assumed on entry, and types are lax.
    Jip,
}

impl Dialect {
    /// Whether a call in `caller` assumes its callee's precondition instead of asserting it.
    fn trusts(self, caller: &Method, main: &Method) -> bool {
        self == Self::Jip && std::ptr::eq(caller, main)
    }
}

#[derive(Clone, Copy)]
enum Failure {
    Assertion,
    Precondition,
    Postcondition,
    Null,
    Index,
    Length,
    Division,
}

impl Failure {
    fn description(self) -> &'static str {
        match self {
            Self::Assertion => "an assertion fails",
            Self::Precondition => "a precondition fails",
            Self::Postcondition => "a postcondition fails",
            Self::Null => "null is dereferenced",
            Self::Index => "an index is out of bounds",
            Self::Length => "an array's length is negative",
            Self::Division => "a divisor is zero",
        }
    }
}

/// A source file's name, and where its lines start.
pub struct Text {
    file: Arc<str>,
    starts: Vec<usize>,
}

impl Text {
    fn new(file: &str, source: &str) -> Self {
        let ends = source.match_indices(['\n', '\r']).filter(|&(at, _)| !source[at..].starts_with("\r\n"));
        Self { file: file.into(), starts: [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect() }
    }

    fn line(&self, at: usize) -> u32 {
        self.starts.partition_point(|&start| start <= at) as u32
    }

    fn explain(&self, source: &str, Fault { at, message }: Fault) -> Error {
        let line = self.line(at);
        let start = self.starts[line as usize - 1];
        let text = source[start..].split(['\n', '\r']).next().unwrap_or_default().into();
        let column = source[start..at].chars().count() + 1;
        Error::Source(SourceError { file: self.file.to_string(), line, column, text, message })
    }
}

/// An OOX program that has been parsed and checked.
pub struct Oox {
    unit: Unit,
    compiled: Compiled,
    text: Text,
    dialect: Dialect,
}

impl Oox {
    /// Reads the program in a file.
    pub fn open(path: &Path, dialect: Dialect) -> Result<Self, Error> {
        Self::parse(&path.to_string_lossy(), &files::read(path)?, dialect)
    }

    /// Reads `source`. Messages call it `file`.
    pub fn parse(file: &str, source: &str, dialect: Dialect) -> Result<Self, Error> {
        let text = Text::new(file, source);
        let compile = || {
            parser::parse(source, dialect).and_then(|unit| Ok((Compiled::new(&unit, &text, dialect)?, unit)))
        };
        let (compiled, unit) = on_deep_stack(compile).map_err(|fault| text.explain(source, fault))?;
        Ok(Self { unit, compiled, text, dialect })
    }

    fn field_name(&self, field: FieldId) -> &str {
        self.compiled.fields.get_index(field.0).map_or("", |((_, name), _)| name)
    }

    fn spell(&self, datum: &Datum) -> String {
        match datum {
            Datum::Scalar(value) => value.to_string(),
            Datum::Text(chars) => String::from_utf16_lossy(chars),
            Datum::Array(elements) => {
                format!(
                    "[{}]",
                    elements.iter().map(|element| self.spell(element)).collect::<Vec<_>>().join(", ")
                )
            }
            Datum::Object(class, fields) => {
                let fields = fields
                    .iter()
                    .map(|(field, value)| format!("{}: {}", self.field_name(*field), self.spell(value)));
                format!("{} {{{}}}", self.compiled.classes[class.0], fields.collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl Subject for Oox {
    fn program(&self) -> Box<dyn Program + '_> {
        Box::new(&self.compiled)
    }

    fn replay(&self, inputs: &[Input], _: Position, deadline: &Deadline) -> Result<Counterexample, String> {
        let data: Vec<_> = inputs.iter().map(|input| &input.datum).collect();
        let (failure, method, at) = match interpreter::run(self, &data, deadline) {
            Err(Ending::Failed(failure, method, at)) => (failure.description().into(), method, at),
            Err(Ending::Assumption) => return Err("it breaks an assumption".into()),
            Err(Ending::Exhausted) => return Err("it needs too much time or memory".into()),
            Ok(()) => return Err("the run does not fail".into()),
        };
        let method = format!("{}.{}", method.class, method.name.text).into();
        let position = Position {
            file: self.text.file.clone(),
            method,
            line: self.text.line(at),
            ..Position::default()
        };
        let parameters = self.unit.methods[self.compiled.main].parameters.iter();
        let assign = |((_, name), datum): (&(_, syntax::Name), _)| Assignment {
            name: name.text.clone(),
            value: self.spell(datum),
        };
        Ok(Counterexample {
            failure,
            position,
            inputs: parameters.zip(data).map(assign).collect(),
            java: None,
        })
    }
}
