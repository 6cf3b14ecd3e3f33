//! The numbers, strings and lists of which payloads are made.

use crate::error::Flaw;

const ENDS_EARLY: Flaw = Flaw::Damaged("a record ends early");
const OUT_OF_RANGE: Flaw = Flaw::Damaged("a number is out of range");

/// The step from `old` to `new`, folded so that short steps either way are small numbers.
#[inline]
pub fn step(old: u64, new: u64) -> u64 {
    let difference = new.wrapping_sub(old) as i64;
    ((difference << 1) ^ (difference >> 63)) as u64
}

/// Undoes [`step`].
#[inline]
pub fn take_step(old: u64, step: u64) -> u64 {
    old.wrapping_add((step >> 1) ^ (step & 1).wrapping_neg())
}

/// `number` as a smaller type.
#[inline]
pub fn narrow<T: TryFrom<u64>>(number: u64) -> Result<T, Flaw> {
    T::try_from(number).map_err(|_| OUT_OF_RANGE)
}

/// Appends what [`Cursor`] reads.
pub trait Put {
    /// The bytes alone.
    fn put_raw(&mut self, bytes: &[u8]);

    /// Seven bits a byte, lowest first.
    #[inline]
    fn put_number(&mut self, number: impl Into<u64>) {
        let mut rest = number.into();
        while rest >= 0x80 {
            self.put_raw(&[rest as u8 | 0x80]);
            rest >>= 7;
        }
        self.put_raw(&[rest as u8]);
    }

    /// A length, then the bytes.
    fn put_bytes(&mut self, bytes: impl AsRef<[u8]>) {
        self.put_number(bytes.as_ref().len() as u64);
        self.put_raw(bytes.as_ref());
    }

    /// A count, then the items.
    fn put_list<I: ExactSizeIterator>(&mut self, items: I, mut put: impl FnMut(&mut Self, I::Item)) {
        self.put_number(items.len() as u64);
        items.for_each(|item| put(self, item));
    }

    /// A list of at most one item.
    fn put_option<T>(&mut self, item: Option<T>, put: impl FnMut(&mut Self, T)) {
        self.put_list(item.into_iter(), put);
    }
}

impl Put for Vec<u8> {
    #[inline]
    fn put_raw(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

/// Fills a fixed room, and goes on counting if that overflows.
pub struct Filler<'a> {
    pub room: &'a mut [u8],
    pub len: usize,
}

impl Put for Filler<'_> {
    #[inline]
    fn put_raw(&mut self, bytes: &[u8]) {
        if let Some(place) = self.room.get_mut(self.len..self.len + bytes.len()) {
            place.copy_from_slice(bytes);
        }
        self.len += bytes.len();
    }
}

/// The unread part of a payload.
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Flaw> {
        let (array, rest) = self.0.split_first_chunk().ok_or(ENDS_EARLY)?;
        self.0 = rest;
        Ok(*array)
    }

    #[inline]
    pub fn number<T: TryFrom<u64>>(&mut self) -> Result<T, Flaw> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let [byte] = self.array()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return narrow(number);
            }
        }
        Err(OUT_OF_RANGE)
    }

    #[inline]
    pub fn take(&mut self, len: usize) -> Result<&'a [u8], Flaw> {
        self.0.split_off(..len).ok_or(ENDS_EARLY)
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], Flaw> {
        let len = self.number()?;
        self.take(len)
    }

    pub fn string(&mut self) -> Result<String, Flaw> {
        str::from_utf8(self.bytes()?).map(String::from).map_err(|_| Flaw::Damaged("a string is not UTF-8"))
    }

    /// Grows the collection item by item, since the stored count may be a lie.
    pub fn list<T, C: FromIterator<T>>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, Flaw>,
    ) -> Result<C, Flaw> {
        (0..self.number::<u64>()?).map(|_| item(self)).collect()
    }

    pub fn option<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T, Flaw>) -> Result<Option<T>, Flaw> {
        self.flag()?.then(|| item(self)).transpose()
    }

    pub fn flag(&mut self) -> Result<bool, Flaw> {
        match self.array()? {
            [0] => Ok(false),
            [1] => Ok(true),
            _ => Err(OUT_OF_RANGE),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_alternate_in_sign_and_wrap() {
        for (old, new, expected) in
            [(5, 5, 0), (5, 4, 1), (5, 6, 2), (0, u64::MAX, 1), (0, 1 << 63, u64::MAX)]
        {
            assert_eq!((step(old, new), take_step(old, expected)), (expected, new));
        }
    }

    #[test]
    fn malformed_numbers_are_refused() {
        assert_eq!(Cursor(&[0x80]).number::<u64>(), Err(ENDS_EARLY));
        assert_eq!(Cursor(&[0x80; 11]).number::<u64>(), Err(OUT_OF_RANGE));
        assert_eq!(Cursor(&[0x80, 2]).number::<u8>(), Err(OUT_OF_RANGE));
    }

    #[test]
    fn a_count_is_not_trusted() {
        let mut bytes = Vec::new();
        bytes.put_number(u64::MAX);
        assert_eq!(Cursor(&bytes).list::<u64, Vec<_>>(Cursor::number), Err(ENDS_EARLY));
        assert_eq!(Cursor(&bytes).bytes(), Err(ENDS_EARLY));
    }
}
