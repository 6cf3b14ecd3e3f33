//! Numbers things in the order in which they first occur.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// The numbers of keys, and the keys of numbers.
pub(super) struct Numbering<K> {
    numbers: FxHashMap<K, u32>,
    keys: Vec<K>,
}

impl<K> Default for Numbering<K> {
    fn default() -> Numbering<K> {
        Numbering { numbers: FxHashMap::default(), keys: Vec::new() }
    }
}

impl<K: Copy + Eq + Hash> Numbering<K> {
    #[inline]
    pub fn number(&mut self, key: K) -> u32 {
        self.find(key).unwrap_or_else(|| self.add(key))
    }

    #[inline]
    pub fn find(&self, key: K) -> Option<u32> {
        self.numbers.get(&key).copied()
    }

    pub fn key(&self, number: u32) -> K {
        self.keys[number as usize]
    }

    #[cold]
    fn add(&mut self, key: K) -> u32 {
        let number = self.keys.len() as u32;
        self.numbers.insert(key, number);
        self.keys.push(key);
        number
    }
}

/// A name in two words, which are quick to hash and compare: its bytes and its length, or else a number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Packed(u64, u64);

const LONGEST_PACKED: usize = 15;
const IS_LONG: u64 = u64::MAX;

/// A [`Numbering`] of names.
#[derive(Default)]
pub(super) struct Names {
    packed: Numbering<Packed>,
    long: FxHashMap<Box<[u8]>, u64>,
    long_names: Vec<Box<[u8]>>,
}

impl Names {
    /// The number of the name that is the first `length` bytes of `text`. More text makes it quicker.
    #[inline(always)]
    pub fn number(&mut self, text: &[u8], length: usize) -> u32 {
        let key = self.key(text, length).unwrap_or_else(|| self.add_long(&text[..length]));
        self.packed.number(key)
    }

    pub fn find(&self, name: &[u8]) -> Option<u32> {
        self.packed.find(self.key(name, name.len())?)
    }

    pub fn name(&self, number: u32) -> String {
        match self.packed.key(number) {
            Packed(number, IS_LONG) => String::from_utf8_lossy(&self.long_names[number as usize]).into(),
            Packed(low, high) => {
                let bytes = [low, high].map(u64::to_le_bytes).concat();
                String::from_utf8_lossy(&bytes[..bytes[LONGEST_PACKED].into()]).into()
            }
        }
    }

    #[inline(always)]
    fn key(&self, text: &[u8], length: usize) -> Option<Packed> {
        if length > LONGEST_PACKED {
            return Some(Packed(*self.long.get(&text[..length])?, IS_LONG));
        }
        let bytes = text.first_chunk().copied().unwrap_or_else(|| padded(text));
        let bits =
            u128::from_le_bytes(bytes) & ((1 << (8 * length)) - 1) | (length as u128) << (8 * LONGEST_PACKED);
        Some(Packed(bits as u64, (bits >> 64) as u64))
    }

    #[cold]
    fn add_long(&mut self, name: &[u8]) -> Packed {
        let number = self.long_names.len() as u64;
        self.long.insert(name.into(), number);
        self.long_names.push(name.into());
        Packed(number, IS_LONG)
    }
}

#[cold]
fn padded(text: &[u8]) -> [u8; 16] {
    std::array::from_fn(|at| text.get(at).copied().unwrap_or_default())
}
