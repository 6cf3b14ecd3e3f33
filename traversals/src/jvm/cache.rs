//! A table of fixed size. A history does not say when an object dies, so what is long out of use makes room.

use std::mem;

use super::Time;

#[derive(Clone, Copy, Default)]
struct Tag {
    key: u64,
    used: Time,
}

/// Each key has two places, and takes the one that was used longer ago. The key 0 is never stored.
pub struct Cache<T> {
    tags: Vec<[Tag; 2]>,
    values: Vec<[T; 2]>,
}

impl<T: Copy + Default> Cache<T> {
    /// `capacity` is a power of two.
    pub fn new(capacity: usize) -> Self {
        Cache { tags: vec![Default::default(); capacity / 2], values: vec![Default::default(); capacity / 2] }
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<&T> {
        let set = self.set_of(key);
        let way = self.tags[set].iter().position(|tag| tag.key == key && key != 0)?;
        Some(&self.values[set][way])
    }

    /// The value of `key`. If it is new, `evict` gets the one whose place it takes.
    #[inline]
    pub fn entry(&mut self, key: u64, now: Time, evict: impl FnOnce(T)) -> &mut T {
        let set = self.set_of(key);
        let (tags, values) = (&mut self.tags[set], &mut self.values[set]);
        let mut way = usize::from(tags[1].key == key);
        if tags[way].key != key {
            way = usize::from(tags[1].used < tags[0].used);
            evict(mem::take(&mut values[way]));
        }
        tags[way] = Tag { key, used: now };
        &mut values[way]
    }

    pub fn into_values(self) -> impl Iterator<Item = T> {
        self.values.into_iter().flatten()
    }

    #[inline]
    fn set_of(&self, key: u64) -> usize {
        key as usize & (self.tags.len() - 1)
    }
}
