//! Hash tables that keep objects with neighbouring ids in neighbouring places.
//!
//! Ids are given out in order, and mostly used in order. In a large table, that saves most cache misses.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

use rustc_hash::FxHasher;

const NEIGHBOURS: u32 = 16;
/// The table tells the keys in one place apart by the bits from here up.
const TAG_SHIFT: u32 = 57;

/// A key must start with an id.
pub type NearbyMap<K, V> = HashMap<K, V, BuildHasherDefault<NearbyHasher>>;
pub type NearbySet<K> = HashSet<K, BuildHasherDefault<NearbyHasher>>;

#[derive(Default)]
pub struct NearbyHasher {
    rest: FxHasher,
    offset: Option<u32>,
}

impl Hasher for NearbyHasher {
    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.rest.write_u32(if self.offset.is_none() { word / NEIGHBOURS } else { word });
        self.offset.get_or_insert(word % NEIGHBOURS);
    }

    fn write(&mut self, bytes: &[u8]) {
        self.rest.write(bytes);
    }

    #[inline]
    fn finish(&self) -> u64 {
        let offset = u64::from(self.offset.unwrap_or_default());
        self.rest.finish().wrapping_add(offset / 2) ^ offset << TAG_SHIFT
    }
}
