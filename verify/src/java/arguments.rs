//! The arguments of a method that is verified by itself: how they are made, and what a counterexample gives them.

use wiretap_bytecode::access::{ABSTRACT, ENUM, PRIVATE};
use wiretap_bytecode::decode_utf8;
use wiretap_bytecode::descriptor::{Signature, java_type};
use wiretap_classpath::{Class, ClassPath, Method, Origin};

use super::harness::{FRESH, NULL};
use crate::engine::Datum;
use crate::term::Value;

/// How many constructors deep arguments are built.
const DEEPEST: u32 = 3;

pub enum Shape {
    Primitive(u8),
    Text,
    Array(u8),
    /// Whatever a constructor makes of its own arguments.
    Object {
        constructor: Method,
        parameters: Vec<Shape>,
        is_receiver: bool,
    },
    /// There is no way to make a value with this descriptor.
    Null(String),
}

impl Shape {
    /// The receiver, if the method has one, and the parameters.
    pub fn of_call(classes: &ClassPath, class: Class, method: Method) -> Option<Vec<Self>> {
        let receiver =
            if method.is_static() { None } else { Some(Self::object(classes, class, true, DEEPEST)?) };
        Some(receiver.into_iter().chain(Self::parameters(classes, method, DEEPEST)?).collect())
    }

    fn parameters(classes: &ClassPath, method: Method, depth: u32) -> Option<Vec<Self>> {
        let of = |descriptor: &[u8]| match descriptor {
            &[letter] => Some(Self::Primitive(letter)),
            &[b'[', letter] => Some(Self::Array(letter)),
            b"Ljava/lang/String;" => Some(Self::Text),
            [b'L', name @ .., b';'] => {
                Self::object(classes, classes.load(name).ok()?, false, depth.checked_sub(1)?)
            }
            _ => None,
        };
        let or_null =
            |descriptor| of(descriptor).unwrap_or_else(|| Self::Null(decode_utf8(descriptor).into()));
        Some(Signature::parse(method.descriptor).ok()?.parameters().map(or_null).collect())
    }

    fn object(classes: &ClassPath, class: Class, is_receiver: bool, depth: u32) -> Option<Self> {
        let is_buildable = !class.is(ABSTRACT | ENUM) && class.origin != Origin::Jdk;
        let constructors = class.methods().filter(|method| is_buildable && method.name == b"<init>");
        let constructor =
            constructors.max_by_key(|&method| (!method.is(PRIVATE), super::emitter::arity(method)))?;
        Some(Self::Object {
            constructor,
            parameters: Self::parameters(classes, constructor, depth)?,
            is_receiver,
        })
    }

    /// Whether an input first chooses among a new object, null and an earlier argument.
    pub fn has_choice(&self) -> bool {
        matches!(self, Self::Text | Self::Array(_) | Self::Object { is_receiver: false, .. })
    }

    pub fn can_share_with(&self, other: &Self) -> bool {
        self.descriptor() == other.descriptor()
    }

    fn descriptor(&self) -> String {
        match self {
            Self::Primitive(letter) => char::from(*letter).into(),
            Self::Text => "Ljava/lang/String;".into(),
            Self::Array(letter) => format!("[{}", char::from(*letter)),
            Self::Object { constructor, .. } => format!("L{};", decode_utf8(constructor.class.name())),
            Self::Null(descriptor) => descriptor.clone(),
        }
    }

    /// The type, unless every one of its values is covered.
    pub fn uncovered(&self) -> Option<String> {
        let is_covered = match self {
            Self::Object { constructor, is_receiver, .. } => {
                *is_receiver
                    && constructor.class.lineage().flat_map(Class::fields).all(|field| field.is_static())
            }
            other => !matches!(other, Self::Null(_)),
        };
        (!is_covered).then(|| type_name(&self.descriptor()))
    }
}

/// A descriptor as Java source spells it.
fn type_name(descriptor: &str) -> String {
    java_type(&descriptor.replace("java/lang/", "")).replace('$', ".")
}

/// A concrete argument.
#[derive(Debug)]
pub enum Argument {
    Primitive(u8, Value),
    Text(Vec<u16>),
    Array(u8, Vec<Argument>),
    Object(Method, Vec<Argument>),
    Null(String),
    /// The same object as this earlier argument of the same call.
    Shared(usize),
}

impl Argument {
    /// Reads inputs in the order in which the harness takes them.
    pub fn read_all<'a>(shapes: &[Shape], data: &mut impl Iterator<Item = &'a Datum>) -> Option<Vec<Self>> {
        shapes.iter().map(|shape| Self::read(shape, data)).collect()
    }

    fn read<'a>(shape: &Shape, data: &mut impl Iterator<Item = &'a Datum>) -> Option<Self> {
        if shape.has_choice() {
            let Datum::Scalar(choice) = data.next()? else { return None };
            match choice.number()? as i32 {
                FRESH => {}
                NULL => return Some(Self::Null(shape.descriptor())),
                earlier => return Some(Self::Shared(earlier as usize)),
            }
        }
        match shape {
            Shape::Primitive(letter) | Shape::Array(letter) => Some(Self::of(*letter, data.next()?)),
            Shape::Text => Some(Self::of(0, data.next()?)),
            Shape::Object { constructor, parameters, .. } => {
                Some(Self::Object(*constructor, Self::read_all(parameters, data)?))
            }
            Shape::Null(descriptor) => Some(Self::Null(descriptor.clone())),
        }
    }

    /// An input whose primitives have this letter.
    pub fn of(letter: u8, datum: &Datum) -> Self {
        match datum {
            Datum::Scalar(Value::Bits(_, bit)) if letter == b'Z' => {
                Self::Primitive(letter, Value::Bool(*bit != 0))
            }
            Datum::Scalar(Value::Bits(_, code)) if letter == b'C' => {
                Self::Primitive(letter, Value::bits(32, code & 0xffff))
            }
            Datum::Scalar(value) => Self::Primitive(letter, value.clone()),
            Datum::Text(chars) => Self::Text(chars.clone()),
            Datum::Array(elements) => {
                Self::Array(letter, elements.iter().map(|element| Self::of(letter, element)).collect())
            }
            Datum::Object(..) => Self::Null("Ljava/lang/Object;".into()),
        }
    }

    /// Adds the words that `Replay.java` reads.
    pub fn serialise(&self, words: &mut Vec<String>) {
        let (head, parts) = match self {
            Self::Primitive(letter, value) => (format!("{} {value}", char::from(*letter)), &[][..]),
            Self::Text(chars) => (
                chars.iter().fold(format!("text {}", chars.len()), |text, char| text + &format!(" {char}")),
                &[][..],
            ),
            Self::Array(letter, elements) => {
                (format!("array {} {}", char::from(*letter), elements.len()), &elements[..])
            }
            Self::Object(constructor, arguments) => {
                (format!("new {} {}", constructor.class, decode_utf8(constructor.descriptor)), &arguments[..])
            }
            Self::Null(_) => ("null".into(), &[][..]),
            Self::Shared(index) => (format!("shared {index}"), &[][..]),
        };
        words.push(head);
        parts.iter().for_each(|part| part.serialise(words));
    }

    /// As the `nondet` property spells it.
    pub fn plain(&self) -> String {
        match self {
            Self::Primitive(_, value) => value.to_string(),
            Self::Text(chars) => String::from_utf16_lossy(chars),
            _ => String::new(),
        }
    }

    /// A Java expression. Each object is first declared by a statement that is added to `statements`.
    pub fn source(&self, statements: &mut Vec<String>) -> String {
        let (type_, value) = match self {
            Self::Primitive(letter, value) => return literal(*letter, value),
            Self::Null(descriptor) => return format!("({}) null", type_name(descriptor)),
            Self::Shared(_) => return String::new(),
            Self::Text(chars) => ("String".into(), format!("new String({})", quoted(chars))),
            Self::Array(letter, elements) => (
                type_name(&format!("[{}", char::from(*letter))),
                format!("{{{}}}", Self::sources(elements, statements).join(", ")),
            ),
            Self::Object(constructor, arguments) => {
                let class = source_name(constructor.class);
                (class.clone(), format!("new {class}({})", Self::sources(arguments, statements).join(", ")))
            }
        };
        let name = format!("input{}", statements.len() + 1);
        statements.push(format!("{type_} {name} = {value};"));
        name
    }

    pub fn sources(arguments: &[Self], statements: &mut Vec<String>) -> Vec<String> {
        let mut sources: Vec<String> = Vec::new();
        for argument in arguments {
            sources.push(if let Self::Shared(index) = argument {
                sources[*index].clone()
            } else {
                argument.source(statements)
            });
        }
        sources
    }

    /// The value as a literal, for a primitive or a string.
    pub fn literal(&self) -> String {
        if let Self::Text(chars) = self { quoted(chars) } else { self.source(&mut Vec::new()) }
    }
}

pub fn source_name(class: Class) -> String {
    class.to_string().replace('$', ".")
}

fn literal(letter: u8, value: &Value) -> String {
    let class = if letter == b'F' { "Float" } else { "Double" };
    match (letter, value.real()) {
        (_, Some(real)) if real.is_nan() => format!("{class}.NaN"),
        (_, Some(f64::INFINITY)) => format!("{class}.POSITIVE_INFINITY"),
        (_, Some(f64::NEG_INFINITY)) => format!("{class}.NEGATIVE_INFINITY"),
        (b'J', _) => format!("{value}L"),
        (b'F', _) => format!("{value}f"),
        (b'B' | b'C' | b'S', _) => format!("({}) {value}", type_name(&char::from(letter).to_string())),
        _ => value.to_string(),
    }
}

/// A string literal in ASCII. Java reads `\u` escapes before it reads tokens, so control characters are octal.
pub fn quoted(chars: &[u16]) -> String {
    let spell = |&code: &u16| match u8::try_from(code).map(char::from) {
        Ok(char @ ('"' | '\\')) => format!("\\{char}"),
        Ok(char @ ' '..='~') => char.into(),
        Ok(_) => format!("\\{code:03o}"),
        Err(_) => format!("\\u{code:04x}"),
    };
    format!("\"{}\"", chars.iter().map(spell).collect::<String>())
}
