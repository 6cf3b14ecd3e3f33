//! The last known bits of every field and array element, in about the space that the JVM needed for them.
//!
//! A history tells neither an object's class nor, always, an array's length, so room is made as places are
//! touched. Everything lives in one arena of 32-bit words. An object is a chain of *segments*, each of which
//! starts with its key and the next segment:
//!
//! - a group of fields, `[key, next, known, values...]`, with a bit in `known` for each field that has a value;
//! - an array, `[key, next, height, root]`. The root is a radix tree that grows as tall as the indices need,
//!   with leaves `[known, values...]`. So one access allocates a few hundred bytes at most, whatever its index.

use wiretap_history::ObjectId;

use super::heads::Heads;

/// An index into the arena; 0 means none.
type Address = usize;

const KEY: usize = 0;
const NEXT: usize = 1;
const FIELDS: usize = 2;
const HEIGHT: usize = 2;
const ROOT: usize = 3;

const FAN_OUT_LOG: u32 = 4;
const FAN_OUT: usize = 1 << FAN_OUT_LOG;
/// A leaf has 32 bytes of values, so that one word has a `known` bit for each of the narrowest.
const LEAF_BYTES_LOG: u32 = 5;
const LEAF_WORDS: usize = 1 + (1 << LEAF_BYTES_LOG) / 4;

/// The most words in the arena, since links have 32 bits: 16 GiB.
const MOST_WORDS: usize = u32::MAX as usize;
/// More than one access can allocate, even if it makes a tree as tall as can be.
const WORDS_PER_ACCESS: usize = 512;

/// The most fields in a [`Group`]: one for each bit of `known`.
pub const GROUP_FIELDS: usize = u32::BITS as usize;

/// The size of a value, as the logarithm of its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Byte,
    Half,
    Word,
    Double,
}

impl Width {
    pub fn bytes(self) -> usize {
        1 << self as u32
    }

    /// The bits of a value that are stored.
    #[inline]
    pub fn mask(self) -> u64 {
        static MASKS: [u64; 4] = [0xff, 0xffff, 0xffff_ffff, u64::MAX];
        MASKS[self as usize]
    }
}

/// Where a value is among those that share a `known` word.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// Its bit in `known`.
    pub rank: u8,
    /// In bytes, and a multiple of the width.
    pub offset: u8,
    pub width: Width,
}

/// Fields that are stored together.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    /// Groups are numbered from 0 without gaps.
    pub number: u32,
    /// The room that their values take.
    pub words: u8,
}

/// The arena, and the ways into it.
pub struct Heap {
    words: Vec<u32>,
    /// The first segment of each object.
    heads: Heads,
    /// By group, the segment of static fields. They all belong to object 0, whose chain would be far too long.
    statics: Vec<u32>,
}

impl Heap {
    pub fn new() -> Heap {
        Heap { words: vec![0], heads: Heads::default(), statics: Vec::new() }
    }

    /// Makes sure that this many accesses will fit, and says whether they will.
    pub fn make_room(&mut self, accesses: usize) -> bool {
        let words = accesses * WORDS_PER_ACCESS;
        self.words.len() + words <= MOST_WORDS && self.words.try_reserve(words).is_ok()
    }

    /// Stores a field's bits, which must fit its width, and returns those that it had.
    #[inline]
    pub fn replace_field(&mut self, object: ObjectId, group: Group, slot: Slot, bits: u64) -> Option<u64> {
        let size = FIELDS + 1 + usize::from(group.words);
        let segment = match object {
            0 => self.static_segment(group.number as usize, size),
            _ => self.segment(object, group.number, size),
        };
        self.replace(segment + FIELDS, slot, bits)
    }

    /// Stores an element's bits, which must fit its width, and returns those that it had.
    #[inline]
    pub fn replace_element(&mut self, array: ObjectId, index: u32, width: Width, bits: u64) -> Option<u64> {
        // These keys count down from the top, away from the groups' numbers.
        let segment = self.segment(array, u32::MAX - width as u32, ROOT + 1);
        let per_leaf_log = LEAF_BYTES_LOG - width as u32;
        let leaf = self.leaf(segment, (index >> per_leaf_log).into());
        let rank = (index % (1 << per_leaf_log)) as u8;
        self.replace(leaf, Slot { rank, offset: rank << width as u32, width }, bits)
    }

    #[inline(always)]
    fn replace(&mut self, known: Address, slot: Slot, bits: u64) -> Option<u64> {
        let was_known = self.words[known] >> slot.rank & 1 != 0;
        self.words[known] |= 1 << slot.rank;
        let at = known + 1 + usize::from(slot.offset / 4);
        let old = if slot.width == Width::Double {
            let low = std::mem::replace(&mut self.words[at], bits as u32);
            let high = std::mem::replace(&mut self.words[at + 1], (bits >> 32) as u32);
            u64::from(high) << 32 | u64::from(low)
        } else {
            let shift = slot.offset % 4 * 8;
            let old = u64::from(self.words[at] >> shift) & slot.width.mask();
            self.words[at] ^= ((old ^ bits) as u32) << shift;
            old
        };
        was_known.then_some(old)
    }

    #[inline(always)]
    fn segment(&mut self, object: ObjectId, key: u32, size: usize) -> Address {
        let mut segment = self.heads.get(object) as Address;
        while segment != 0 {
            if self.words[segment + KEY] == key {
                return segment;
            }
            segment = self.words[segment + NEXT] as Address;
        }
        self.add_segment(object, key, size)
    }

    #[inline(never)]
    fn add_segment(&mut self, object: ObjectId, key: u32, size: usize) -> Address {
        let segment = self.allocate(size);
        self.words[segment as Address + KEY] = key;
        self.words[segment as Address + NEXT] = self.heads.replace(object, segment);
        segment as Address
    }

    #[inline]
    fn static_segment(&mut self, group: usize, size: usize) -> Address {
        if self.statics.get(group).is_none_or(|&segment| segment == 0) {
            self.statics.resize(self.statics.len().max(group + 1), 0);
            self.statics[group] = self.allocate(size);
        }
        self.statics[group] as Address
    }

    /// The leaf with this number in the array's tree.
    #[inline]
    fn leaf(&mut self, array: Address, number: u64) -> Address {
        while number >> (self.words[array + HEIGHT] * FAN_OUT_LOG) != 0 {
            self.heighten(array);
        }
        let mut link = array + ROOT;
        for level in (0..self.words[array + HEIGHT]).rev() {
            link = self.follow(link, FAN_OUT) + (number >> (level * FAN_OUT_LOG)) as usize % FAN_OUT;
        }
        self.follow(link, LEAF_WORDS)
    }

    #[cold]
    fn heighten(&mut self, array: Address) {
        self.words[array + HEIGHT] += 1;
        if self.words[array + ROOT] != 0 {
            let root = self.allocate(FAN_OUT);
            self.words[root as Address] = std::mem::replace(&mut self.words[array + ROOT], root);
        }
    }

    /// The node that `link` points to, which is made if there is none.
    #[inline]
    fn follow(&mut self, link: Address, size: usize) -> Address {
        if self.words[link] == 0 {
            self.words[link] = self.allocate(size);
        }
        self.words[link] as Address
    }

    #[inline(never)]
    fn allocate(&mut self, size: usize) -> u32 {
        let start = self.words.len();
        self.words.resize(start + size, 0);
        u32::try_from(start).expect("room was made")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wild_index_costs_little() {
        let mut heap = Heap::new();
        assert_eq!(heap.replace_element(u64::MAX, u32::MAX, Width::Double, 7), None);
        assert_eq!(heap.replace_element(u64::MAX, u32::MAX, Width::Double, 8), Some(7));
        assert!(heap.words.len() < 200);
    }

    #[test]
    fn room_ends_where_links_do() {
        let mut heap = Heap::new();
        assert!(heap.make_room(1000));
        assert!(!heap.make_room(MOST_WORDS / WORDS_PER_ACCESS + 1));

        heap.replace_element(1, 0, Width::Double, 7);
        let before = heap.words.len();
        heap.replace_element(1, u32::MAX, Width::Double, 7);
        assert!(heap.words.len() - before <= WORDS_PER_ACCESS);
    }

    #[test]
    fn a_filled_array_takes_little_more_than_its_elements() {
        let mut heap = Heap::new();
        for index in 0..100_000 {
            heap.replace_element(1, index, Width::Byte, 1);
        }
        assert!(heap.words.len() * 4 < 130_000);
    }
}
