//! A number for each object, in four bytes an object while ids are dense.

use rustc_hash::FxHashMap;
use wiretap_history::ObjectId;

/// Ids below this always go in the dense table.
const ALWAYS_DENSE: u64 = 1 << 16;
/// The most slots that the dense table may have for each object in it, so that a stray id cannot inflate it.
const SLOTS_PER_OBJECT: u64 = 64;

/// Maps objects to numbers, which are 0 until they are set.
#[derive(Default)]
pub struct Heads {
    dense: Vec<u32>,
    /// The objects beyond `dense`.
    sparse: FxHashMap<ObjectId, u32>,
    objects: u64,
}

impl Heads {
    #[inline]
    pub fn get(&self, object: ObjectId) -> u32 {
        match self.dense.get(object as usize) {
            Some(&head) => head,
            None => self.get_sparse(object),
        }
    }

    #[cold]
    fn get_sparse(&self, object: ObjectId) -> u32 {
        self.sparse.get(&object).copied().unwrap_or(0)
    }

    /// Sets the object's number, and returns the one that it had.
    #[inline]
    pub fn replace(&mut self, object: ObjectId, head: u32) -> u32 {
        let slot = match self.dense.get_mut(object as usize) {
            Some(slot) => slot,
            None => self.make_slot(object),
        };
        let old = std::mem::replace(slot, head);
        self.objects += u64::from(old == 0);
        old
    }

    #[cold]
    fn make_slot(&mut self, object: ObjectId) -> &mut u32 {
        if object >= ALWAYS_DENSE + self.objects * SLOTS_PER_OBJECT {
            return self.sparse.entry(object).or_default();
        }
        // Growing by a fraction keeps both the unused slots and the scans of `sparse` few.
        let length = object + object / 8 + ALWAYS_DENSE;
        self.dense.resize(length as usize, 0);
        for (covered, head) in self.sparse.extract_if(|&object, _| object < length) {
            self.dense[covered as usize] = head;
        }
        &mut self.dense[object as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stray_ids_stay_out_of_the_dense_table() {
        let mut heads = Heads::default();
        for object in [1 << 31, 1 << 52, u64::MAX] {
            assert_eq!(heads.replace(object, 7), 0);
            assert_eq!(heads.get(object), 7);
        }
        assert!(heads.dense.is_empty());
    }

    #[test]
    fn an_early_id_moves_when_the_table_reaches_it() {
        let mut heads = Heads::default();
        heads.replace(200_000, 7);
        for object in (1..300_000).step_by(2) {
            heads.replace(object, 1);
        }
        assert_eq!(heads.get(200_000), 7);
        assert!(heads.sparse.is_empty());
    }
}
