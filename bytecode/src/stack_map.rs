//! Reading the `StackMapTable` attribute (JVMS 4.7.4).

use std::iter;

use crate::bytes::Reader;
use crate::{Error, Result};

/// The first byte of a frame.
pub(crate) mod frame_type {
    /// The greatest offset delta that the first byte can hold itself.
    pub const MAX_SHORT_DELTA: u8 = 63;
    pub const SAME: u8 = 0;
    pub const ONE_ITEM: u8 = 64;
    pub const RESERVED: u8 = 128;
    pub const ONE_ITEM_EXTENDED: u8 = 247;
    /// Frames that chop locals count down from here, and those that append them count up.
    pub const SAME_EXTENDED: u8 = 251;
    pub const FULL: u8 = 255;
}

/// The first byte of a verification type.
pub(crate) mod item {
    pub const TOP: u8 = 0;
    pub const INTEGER: u8 = 1;
    pub const FLOAT: u8 = 2;
    pub const DOUBLE: u8 = 3;
    pub const LONG: u8 = 4;
    pub const NULL: u8 = 5;
    pub const UNINITIALIZED_THIS: u8 = 6;
    pub const OBJECT: u8 = 7;
    pub const UNINITIALIZED: u8 = 8;
}

/// The types of the locals and the stack at one offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Frame<'a> {
    pub offset: u32,
    pub locals: Locals<'a>,
    pub stack: Items<'a>,
}

/// A frame's locals, given those of the frame before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Locals<'a> {
    Same,
    Chop(u8),
    Append(Items<'a>),
    Full(Items<'a>),
}

/// Well-formed verification types, still encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Items<'a> {
    pub count: u16,
    pub bytes: &'a [u8],
}

/// A cursor over the frames of a method.
pub(crate) struct Frames<'a> {
    reader: Reader<'a>,
    remaining: u16,
    /// The offset that a delta of 0 would give the next frame.
    base: u32,
}

impl<'a> Frames<'a> {
    /// A method without a table has no frames.
    pub fn new(table: Option<Reader<'a>>) -> Result<Self> {
        let mut reader = table.unwrap_or(Reader::new(&[0, 0]));
        Ok(Self { remaining: reader.u16()?, reader, base: 0 })
    }

    #[inline]
    pub fn read(&mut self) -> Result<Option<Frame<'a>>> {
        use frame_type::*;
        let reader = &mut self.reader;
        let Some(remaining) = self.remaining.checked_sub(1) else {
            return reader.expect_end().map(|()| None);
        };
        let malformed = Error::BadFrame { position: reader.position() };
        let kind = reader.u8()?;
        let delta = match kind {
            SAME..RESERVED => (kind & MAX_SHORT_DELTA).into(),
            RESERVED..ONE_ITEM_EXTENDED => return Err(malformed),
            ONE_ITEM_EXTENDED.. => reader.u16()?,
        };
        let none = Items::default();
        let (locals, stack) = match kind {
            SAME..ONE_ITEM | SAME_EXTENDED => (Locals::Same, none),
            ONE_ITEM..=ONE_ITEM_EXTENDED => (Locals::Same, Items::parse(reader, 1)?),
            FULL => (Locals::Full(Items::parse_counted(reader)?), Items::parse_counted(reader)?),
            _ if kind < SAME_EXTENDED => (Locals::Chop(SAME_EXTENDED - kind), none),
            _ => (Locals::Append(Items::parse(reader, (kind - SAME_EXTENDED).into())?), none),
        };
        let offset = self.base + u32::from(delta);
        if offset >= u16::MAX.into() {
            return Err(malformed);
        }
        (self.remaining, self.base) = (remaining, offset + 1);
        Ok(Some(Frame { offset, locals, stack }))
    }
}

impl<'a> Items<'a> {
    fn parse_counted(reader: &mut Reader<'a>) -> Result<Self> {
        let count = reader.u16()?;
        Self::parse(reader, count)
    }

    fn parse(reader: &mut Reader<'a>, count: u16) -> Result<Self> {
        let start = *reader;
        for _ in 0..count {
            read_item(reader)?;
        }
        Ok(Self { count, bytes: reader.since(start).rest() })
    }

    /// Each type's [`item`] tag, with its constant or offset if it has one.
    pub fn iter(self) -> impl Iterator<Item = (u8, Option<u16>)> {
        let mut reader = Reader::new(self.bytes);
        iter::from_fn(move || read_item(&mut reader).ok())
    }
}

#[inline]
fn read_item(reader: &mut Reader) -> Result<(u8, Option<u16>)> {
    let position = reader.position();
    match reader.u8()? {
        tag @ item::TOP..=item::UNINITIALIZED_THIS => Ok((tag, None)),
        tag @ (item::OBJECT | item::UNINITIALIZED) => Ok((tag, Some(reader.u16()?))),
        _ => Err(Error::BadFrame { position }),
    }
}

#[cfg(test)]
mod tests {
    use super::item::*;
    use super::*;

    fn parse(table: &[u8]) -> Result<Vec<Frame<'_>>> {
        let mut frames = Frames::new(Some(Reader::new(table)))?;
        iter::from_fn(|| frames.read().transpose()).collect()
    }

    #[test]
    fn every_kind_of_frame_is_read() {
        #[rustfmt::skip]
        let frames = parse(&[
            0, 7,
            3,
            64, NULL,
            247, 0, 100, OBJECT, 0, 9,
            249, 0, 0,
            251, 0, 0,
            253, 0, 0, LONG, TOP,
            255, 0, 0, 0, 1, FLOAT, 0, 1, UNINITIALIZED, 0, 2,
        ]).unwrap();
        let items = |count, bytes| Items { count, bytes };
        let none = Items::default();
        let expected = [
            (3, Locals::Same, none),
            (4, Locals::Same, items(1, &[NULL])),
            (105, Locals::Same, items(1, &[OBJECT, 0, 9])),
            (106, Locals::Chop(2), none),
            (107, Locals::Same, none),
            (108, Locals::Append(items(2, &[LONG, TOP])), none),
            (109, Locals::Full(items(1, &[FLOAT])), items(1, &[UNINITIALIZED, 0, 2])),
        ];
        assert_eq!(frames, expected.map(|(offset, locals, stack)| Frame { offset, locals, stack }));
    }

    #[test]
    fn malformed_frames_are_located() {
        assert_eq!(parse(&[0, 1, 128]), Err(Error::BadFrame { position: 2 }));
        assert_eq!(parse(&[0, 1, 64, 9]), Err(Error::BadFrame { position: 3 }));
        assert_eq!(parse(&[0, 2, 1, 251, 255, 255]), Err(Error::BadFrame { position: 3 }));
        assert_eq!(parse(&[0, 2, 0]), Err(Error::Truncated { position: 3 }));
        assert_eq!(parse(&[0, 1, 0, 0]), Err(Error::TrailingBytes { position: 3 }));
    }
}
