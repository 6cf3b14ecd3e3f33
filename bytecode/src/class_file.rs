//! The outline of a class: its names and members (JVMS 4.1, 4.5 and 4.6).

use crate::bytes::Reader;
use crate::{Code, ConstantPool, Error, Result, access};

pub(crate) const MAGIC: u32 = 0xCAFE_BABE;

/// A parsed class file. Names are in modified UTF-8: see [`decode_utf8`](crate::decode_utf8).
#[derive(Clone, Debug)]
pub struct ClassFile<'a> {
    /// 45 for Java 1.1, 52 for Java 8, 69 for Java 25.
    pub major_version: u16,
    /// 65535 in a class that uses preview features.
    pub minor_version: u16,
    /// The class's [`access`] flags.
    pub access: u16,
    /// The class's name, such as `java/lang/String`.
    pub name: &'a [u8],
    /// The index of the constant that stands for the class itself.
    pub this_class: u16,
    /// Absent only for `java/lang/Object` and for modules.
    pub superclass: Option<&'a [u8]>,
    /// The direct superinterfaces.
    pub interfaces: Vec<&'a [u8]>,
    /// The name of the source file, without its folder.
    pub source_file: Option<&'a [u8]>,
    /// The declared fields, in file order.
    pub fields: Vec<Member<'a>>,
    /// The declared methods, in file order.
    pub methods: Vec<Member<'a>>,
    /// The constants that instructions refer to.
    pub pool: ConstantPool<'a>,
    /// Everything that follows the constant pool.
    pub(crate) body: Reader<'a>,
    /// Starts at the count of the class's own attributes.
    pub(crate) attributes: Reader<'a>,
}

/// A declared field or method.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    /// The member's [`access`] flags.
    pub access: u16,
    /// The member's name.
    pub name: &'a [u8],
    /// The member's descriptor.
    pub descriptor: &'a [u8],
    /// The body of the `Code` attribute.
    pub(crate) code: Option<Reader<'a>>,
    /// Starts at the count of its attributes.
    pub(crate) attributes: Reader<'a>,
}

impl<'a> ClassFile<'a> {
    /// Parses a whole class file, without looking inside its methods.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        if reader.u32() != Ok(MAGIC) {
            return Err(Error::BadMagic);
        }
        let minor_version = reader.u16()?;
        let major_version = reader.u16()?;
        let pool = ConstantPool::parse(&mut reader)?;
        let body = reader;
        let access = reader.u16()?;
        let this_class = reader.u16()?;
        let name = pool.class_name(this_class)?;
        let superclass = match reader.u16()? {
            0 => None,
            index => Some(pool.class_name(index)?),
        };
        let interfaces = reader.list(|reader| pool.class_name(reader.u16()?))?;
        let fields = reader.list(|reader| Member::parse(reader, &pool))?;
        let methods = reader.list(|reader| Member::parse(reader, &pool))?;
        let attributes = reader;
        let source_file = match find_attribute(&mut reader, &pool, b"SourceFile")? {
            Some(mut attribute) => Some(pool.utf8(attribute.u16()?)?),
            None => None,
        };
        reader.expect_end()?;
        Ok(Self {
            major_version,
            minor_version,
            access,
            name,
            this_class,
            superclass,
            interfaces,
            source_file,
            fields,
            methods,
            pool,
            body,
            attributes,
        })
    }

    /// The code of one of this class's methods. Abstract and native methods have none.
    pub fn code(&self, method: &Member<'a>) -> Result<Option<Code<'a>>> {
        method.code.map(|body| Code::parse(body, self)).transpose()
    }

    /// A member's generic signature, if it has one.
    pub fn signature(&self, member: &Member<'a>) -> Result<Option<&'a [u8]>> {
        let attribute = find_attribute(&mut { member.attributes }, &self.pool, b"Signature")?;
        attribute.map(|mut attribute| self.pool.utf8(attribute.u16()?)).transpose()
    }

    /// Whether `method` starts with an uninitialised `this`, as all constructors but `Object`'s do.
    pub(crate) fn starts_unborn(&self, method: &Member) -> bool {
        method.name == b"<init>" && self.superclass.is_some()
    }
}

impl<'a> Member<'a> {
    fn parse(reader: &mut Reader<'a>, pool: &ConstantPool<'a>) -> Result<Self> {
        Ok(Self {
            access: reader.u16()?,
            name: pool.utf8(reader.u16()?)?,
            descriptor: pool.utf8(reader.u16()?)?,
            attributes: *reader,
            code: find_attribute(reader, pool, b"Code")?,
        })
    }

    /// Whether the member is static. Before version 51 a class initialiser is so without the flag.
    pub fn is_static(&self) -> bool {
        self.access & access::STATIC != 0 || self.name == b"<clinit>"
    }
}

/// Reads a table of attributes, and returns the body of the one called `wanted`.
#[inline]
pub(crate) fn find_attribute<'a>(
    reader: &mut Reader<'a>,
    pool: &ConstantPool<'a>,
    wanted: &[u8],
) -> Result<Option<Reader<'a>>> {
    let mut found = None;
    for _ in 0..reader.u16()? {
        let (name, body) = reader.attribute()?;
        if pool.utf8(name)? == wanted {
            found = Some(body);
        }
    }
    Ok(found)
}
