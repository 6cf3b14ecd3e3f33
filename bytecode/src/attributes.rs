//! The attributes that only analyses read: annotations, bootstrap methods, constant values and declared
//! exceptions (JVMS 4.7).

use crate::bytes::Reader;
use crate::class_file::find_attribute;
use crate::{ClassFile, Constant, ConstantPool, Error, Member, MemberRef, Result};

/// How deep annotations and arrays may lie inside one another.
const MAX_NESTING: usize = 64;

/// An annotation of a class or a member, whether or not it is visible at run time.
#[derive(Clone, Debug, PartialEq)]
pub struct Annotation<'a> {
    /// The annotation's type, such as `Ljava/lang/Deprecated;`.
    pub descriptor: &'a [u8],
    /// The elements that are given, by name. Defaults are not among them.
    pub elements: Vec<(&'a [u8], Element<'a>)>,
}

/// The value of an annotation's element.
#[derive(Clone, Debug, PartialEq)]
pub enum Element<'a> {
    /// A primitive or a string.
    Constant(Constant<'a>),
    /// An enum's descriptor, and the name of one of its constants.
    Enum(&'a [u8], &'a [u8]),
    /// A class, by descriptor.
    Class(&'a [u8]),
    /// Another annotation.
    Annotation(Annotation<'a>),
    /// Several values.
    Array(Vec<Element<'a>>),
}

/// How a dynamic call site or constant is linked.
#[derive(Clone, Debug, PartialEq)]
pub struct Bootstrap<'a> {
    /// The method that links it.
    pub method: MemberRef<'a>,
    /// That method's static arguments.
    pub arguments: Vec<Constant<'a>>,
}

impl<'a> ClassFile<'a> {
    /// The class's own annotations.
    pub fn annotations(&self) -> Result<Vec<Annotation<'a>>> {
        annotations(self.attributes, &self.pool)
    }

    /// The text of the class's `SourceDebugExtension`, which usually maps its lines to other sources.
    pub fn debug_extension(&self) -> Result<Option<&'a [u8]>> {
        let attribute = find_attribute(&mut { self.attributes }, &self.pool, b"SourceDebugExtension")?;
        Ok(attribute.map(|body| body.rest()))
    }

    /// The annotations of one of this class's members.
    pub fn annotations_of(&self, member: &Member<'a>) -> Result<Vec<Annotation<'a>>> {
        annotations(member.attributes, &self.pool)
    }

    /// The value that a static field has before the class's initialiser runs, if not zero.
    pub fn constant_value(&self, field: &Member<'a>) -> Result<Option<Constant<'a>>> {
        let attribute = find_attribute(&mut { field.attributes }, &self.pool, b"ConstantValue")?;
        attribute.map(|mut body| self.pool.constant(body.u16()?)).transpose()
    }

    /// The classes in a method's `throws` clause.
    pub fn exceptions(&self, method: &Member<'a>) -> Result<Vec<&'a [u8]>> {
        match find_attribute(&mut { method.attributes }, &self.pool, b"Exceptions")? {
            Some(mut body) => body.list(|body| self.pool.class_name(body.u16()?)),
            None => Ok(Vec::new()),
        }
    }

    /// How the dynamic call site or dynamic constant at `index` in the pool is linked.
    pub fn bootstrap(&self, index: u16) -> Result<Bootstrap<'a>> {
        let unlinked = Error::WrongConstant { index, expected: "linked by a bootstrap method" };
        let row = self.pool.bootstrap_row(index).ok_or(unlinked)?;
        let mut table =
            find_attribute(&mut { self.attributes }, &self.pool, b"BootstrapMethods")?.ok_or(unlinked)?;
        if row >= table.u16()? {
            return Err(unlinked);
        }
        for _ in 0..row {
            table.u16()?;
            table.rows::<2>()?;
        }
        let Constant::MethodHandle(_, method) = self.pool.constant(table.u16()?)? else {
            return Err(unlinked);
        };
        Ok(Bootstrap { method, arguments: table.list(|table| self.pool.constant(table.u16()?))? })
    }
}

impl<'a> Annotation<'a> {
    /// The name of the annotation's type, without its package or any enclosing class.
    pub fn simple_name(&self) -> &'a [u8] {
        let name = self.descriptor.strip_prefix(b"L").and_then(|rest| rest.strip_suffix(b";"));
        name.and_then(|name| name.rsplit(|byte| b"/$".contains(byte)).next()).unwrap_or_default()
    }

    /// The value given to the element called `name`.
    pub fn element(&self, name: &[u8]) -> Option<&Element<'a>> {
        self.elements.iter().find(|(given, _)| *given == name).map(|(_, value)| value)
    }

    fn parse(reader: &mut Reader<'a>, pool: &ConstantPool<'a>, depth: usize) -> Result<Self> {
        let descriptor = pool.utf8(reader.u16()?)?;
        let elements =
            reader.list(|reader| Ok((pool.utf8(reader.u16()?)?, Element::parse(reader, pool, depth)?)))?;
        Ok(Self { descriptor, elements })
    }
}

impl<'a> Element<'a> {
    fn parse(reader: &mut Reader<'a>, pool: &ConstantPool<'a>, depth: usize) -> Result<Self> {
        let malformed = Error::BadAnnotation { position: reader.position() };
        Ok(match reader.u8()? {
            _ if depth > MAX_NESTING => return Err(malformed),
            b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' => {
                Self::Constant(pool.constant(reader.u16()?)?)
            }
            b's' => Self::Constant(Constant::String(pool.utf8(reader.u16()?)?)),
            b'e' => Self::Enum(pool.utf8(reader.u16()?)?, pool.utf8(reader.u16()?)?),
            b'c' => Self::Class(pool.utf8(reader.u16()?)?),
            b'@' => Self::Annotation(Annotation::parse(reader, pool, depth + 1)?),
            b'[' => Self::Array(reader.list(|reader| Self::parse(reader, pool, depth + 1))?),
            _ => return Err(malformed),
        })
    }
}

fn annotations<'a>(attributes: Reader<'a>, pool: &ConstantPool<'a>) -> Result<Vec<Annotation<'a>>> {
    let mut all = Vec::new();
    for name in [&b"RuntimeVisibleAnnotations"[..], b"RuntimeInvisibleAnnotations"] {
        if let Some(mut body) = find_attribute(&mut { attributes }, pool, name)? {
            all.extend(body.list(|body| Annotation::parse(body, pool, 0))?);
        }
    }
    Ok(all)
}
