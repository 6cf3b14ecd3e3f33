//! The constant pool (JVMS 4.4). Entries are located once, and decoded when asked for.

use crate::bytes::Reader;
use crate::{Error, Result};

pub(crate) mod tag {
    pub const UTF8: u8 = 1;
    pub const INTEGER: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const LONG: u8 = 5;
    pub const DOUBLE: u8 = 6;
    pub const CLASS: u8 = 7;
    pub const STRING: u8 = 8;
    pub const FIELD_REF: u8 = 9;
    pub const METHOD_REF: u8 = 10;
    pub const INTERFACE_METHOD_REF: u8 = 11;
    pub const NAME_AND_TYPE: u8 = 12;
    pub const METHOD_HANDLE: u8 = 15;
    pub const METHOD_TYPE: u8 = 16;
    pub const DYNAMIC: u8 = 17;
    pub const INVOKE_DYNAMIC: u8 = 18;
    pub const MODULE: u8 = 19;
    pub const PACKAGE: u8 = 20;
}

/// The constants of a class. Names are in modified UTF-8: see [`decode_utf8`](crate::decode_utf8).
#[derive(Clone, Debug)]
pub struct ConstantPool<'a> {
    bytes: &'a [u8],
    /// Where each entry starts in `bytes`, or [`UNUSABLE`].
    starts: Vec<u32>,
}

/// Stands for index 0, and for the index after a long or a double.
const UNUSABLE: u32 = u32::MAX;

/// A field, method or dynamic call site, as an instruction names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberRef<'a> {
    /// The class in which the search for the member starts. Empty for a dynamic call site.
    pub owner: &'a [u8],
    /// The member's name.
    pub name: &'a [u8],
    /// The member's descriptor.
    pub descriptor: &'a [u8],
}

/// A constant that `ldc` and its wider forms can load.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant<'a> {
    /// An `int`.
    Integer(i32),
    /// A `float`.
    Float(f32),
    /// A `long`.
    Long(i64),
    /// A `double`.
    Double(f64),
    /// A class, by name.
    Class(&'a [u8]),
    /// A string.
    String(&'a [u8]),
    /// A method handle: its kind (JVMS 5.4.3.5) and its member.
    MethodHandle(u8, MemberRef<'a>),
    /// A method type, by descriptor.
    MethodType(&'a [u8]),
    /// A value computed by a bootstrap method, of which this is the descriptor.
    Dynamic(&'a [u8]),
}

impl<'a> ConstantPool<'a> {
    pub(crate) fn parse(reader: &mut Reader<'a>) -> Result<Self> {
        use tag::*;
        let count = usize::from(reader.u16()?);
        let first = *reader;
        let mut starts = Vec::with_capacity(count.min(reader.rest().len()));
        starts.push(UNUSABLE);
        while starts.len() < count {
            let position = reader.position();
            starts.push((position - first.position()) as u32);
            let length = match reader.u8()? {
                UTF8 => reader.u16()?.into(),
                CLASS | STRING | METHOD_TYPE | MODULE | PACKAGE => 2,
                METHOD_HANDLE => 3,
                INTEGER | FLOAT | FIELD_REF..=NAME_AND_TYPE | DYNAMIC | INVOKE_DYNAMIC => 4,
                LONG | DOUBLE if starts.len() == count => return Err(Error::Truncated { position }),
                LONG | DOUBLE => {
                    starts.push(UNUSABLE);
                    8
                }
                tag => return Err(Error::UnknownConstantTag { tag, position }),
            };
            reader.take(length)?;
        }
        Ok(Self { bytes: reader.since(first).rest(), starts })
    }

    /// One more than the highest index: the file's `constant_pool_count`.
    #[expect(clippy::len_without_is_empty, reason = "index 0 always counts")]
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// The bytes of a `Utf8` entry.
    #[inline]
    pub fn utf8(&self, index: u16) -> Result<&'a [u8]> {
        match self.entry(index) {
            Some((tag::UTF8, mut body)) => {
                let length = body.u16()?;
                body.take(length.into())
            }
            _ => Err(Error::WrongConstant { index, expected: "text" }),
        }
    }

    /// The name in a `Class` entry, such as `java/lang/Object` or `[I`.
    pub fn class_name(&self, index: u16) -> Result<&'a [u8]> {
        match self.entry(index) {
            Some((tag::CLASS, mut body)) => self.utf8(body.u16()?),
            _ => Err(Error::WrongConstant { index, expected: "a class" }),
        }
    }

    /// The field, method, interface method or dynamic call site at `index`.
    pub fn member_ref(&self, index: u16) -> Result<MemberRef<'a>> {
        let (owner, mut body) = match self.entry(index) {
            Some((tag::FIELD_REF..=tag::INTERFACE_METHOD_REF, mut body)) => {
                (self.class_name(body.u16()?)?, body)
            }
            Some((tag::INVOKE_DYNAMIC, mut body)) => {
                let _bootstrap_method = body.u16()?;
                (&[][..], body)
            }
            _ => return Err(Error::WrongConstant { index, expected: "a field or method" }),
        };
        let (name, descriptor) = self.name_and_type(body.u16()?)?;
        Ok(MemberRef { owner, name, descriptor })
    }

    /// The loadable constant at `index`.
    pub fn constant(&self, index: u16) -> Result<Constant<'a>> {
        let wrong = Error::WrongConstant { index, expected: "loadable" };
        let (tag, mut body) = self.entry(index).ok_or(wrong)?;
        Ok(match tag {
            tag::INTEGER => Constant::Integer(body.i32()?),
            tag::FLOAT => Constant::Float(f32::from_be_bytes(body.array()?)),
            tag::LONG => Constant::Long(i64::from_be_bytes(body.array()?)),
            tag::DOUBLE => Constant::Double(f64::from_be_bytes(body.array()?)),
            tag::CLASS => Constant::Class(self.utf8(body.u16()?)?),
            tag::STRING => Constant::String(self.utf8(body.u16()?)?),
            tag::METHOD_HANDLE => Constant::MethodHandle(body.u8()?, self.member_ref(body.u16()?)?),
            tag::METHOD_TYPE => Constant::MethodType(self.utf8(body.u16()?)?),
            tag::DYNAMIC => {
                let _bootstrap_method = body.u16()?;
                Constant::Dynamic(self.name_and_type(body.u16()?)?.1)
            }
            _ => return Err(wrong),
        })
    }

    /// Whether any `Class` entry has this name.
    pub fn names_class(&self, name: &[u8]) -> bool {
        (1..self.len()).any(|index| self.class_name(index as u16) == Ok(name))
    }

    /// The row of the class's bootstrap methods that links the dynamic call site or constant at `index`.
    pub(crate) fn bootstrap_row(&self, index: u16) -> Option<u16> {
        match self.entry(index)? {
            (tag::DYNAMIC | tag::INVOKE_DYNAMIC, mut body) => body.u16().ok(),
            _ => None,
        }
    }

    /// The entries as they are in the file.
    pub(crate) fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    fn name_and_type(&self, index: u16) -> Result<(&'a [u8], &'a [u8])> {
        match self.entry(index) {
            Some((tag::NAME_AND_TYPE, mut body)) => Ok((self.utf8(body.u16()?)?, self.utf8(body.u16()?)?)),
            _ => Err(Error::WrongConstant { index, expected: "a name and type" }),
        }
    }

    #[inline]
    fn entry(&self, index: u16) -> Option<(u8, Reader<'a>)> {
        let start = *self.starts.get(usize::from(index))?;
        let (&tag, body) = self.bytes.get(start as usize..)?.split_first()?;
        Some((tag, Reader::new(body)))
    }
}

impl<'a> Constant<'a> {
    /// The descriptor of the value that loading this constant pushes.
    pub fn descriptor(&self) -> &'a [u8] {
        match self {
            Self::Integer(_) => b"I",
            Self::Float(_) => b"F",
            Self::Long(_) => b"J",
            Self::Double(_) => b"D",
            Self::Class(_) => b"Ljava/lang/Class;",
            Self::String(_) => b"Ljava/lang/String;",
            Self::MethodHandle(..) => b"Ljava/lang/invoke/MethodHandle;",
            Self::MethodType(_) => b"Ljava/lang/invoke/MethodType;",
            Self::Dynamic(descriptor) => descriptor,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::tag::*;
    use super::*;

    fn parse(bytes: &[u8]) -> Result<ConstantPool<'_>> {
        ConstantPool::parse(&mut Reader::new(bytes))
    }

    #[test]
    fn references_are_followed() {
        #[rustfmt::skip]
        let pool = parse(&[
            0, 7,
            UTF8, 0, 1, b'A',
            UTF8, 0, 1, b'I',
            CLASS, 0, 1,
            NAME_AND_TYPE, 0, 1, 0, 2,
            FIELD_REF, 0, 3, 0, 4,
            INVOKE_DYNAMIC, 0, 0, 0, 4,
        ]).unwrap();
        assert_eq!(pool.member_ref(5), Ok(MemberRef { owner: b"A", name: b"A", descriptor: b"I" }));
        assert_eq!(pool.member_ref(6), Ok(MemberRef { owner: b"", name: b"A", descriptor: b"I" }));
        assert!(pool.names_class(b"A") && !pool.names_class(b"I"));
        assert_eq!(pool.utf8(3), Err(Error::WrongConstant { index: 3, expected: "text" }));
    }

    #[test]
    fn a_long_takes_two_indices() {
        let pool = parse(&[0, 4, LONG, 0, 0, 0, 0, 0, 0, 0, 9, INTEGER, 0, 0, 0, 7]).unwrap();
        let constants: Vec<_> = (0..5).map(|index| pool.constant(index).ok()).collect();
        assert_eq!(constants, [None, Some(Constant::Long(9)), None, Some(Constant::Integer(7)), None]);
    }

    #[test]
    fn a_long_cannot_have_the_last_index() {
        let error = parse(&[0, 2, LONG, 0, 0, 0, 0, 0, 0, 0, 9]).unwrap_err();
        assert_eq!(error, Error::Truncated { position: 2 });
    }

    #[test]
    fn an_unknown_tag_is_located() {
        let error = parse(&[0, 3, CLASS, 0, 1, 13]).unwrap_err();
        assert_eq!(error, Error::UnknownConstantTag { tag: 13, position: 5 });
    }
}
