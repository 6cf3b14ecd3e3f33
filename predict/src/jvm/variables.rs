//! Numbers the places of shared objects.

use rustc_hash::FxHashMap;
use wiretap_history::{FieldId, ObjectId};

/// Elements are numbered this many at a time.
const CHUNK: u32 = 16;

/// Stand in for fields, of a `Thread` or of the holder of static ones.
pub const INTERRUPT: FieldId = FieldId::MAX;
pub const PERMIT: FieldId = FieldId::MAX - 1;
pub const CHANNELS: FieldId = FieldId::MAX - 2;

#[derive(Default)]
pub struct Variables {
    count: u32,
    fields: FxHashMap<(ObjectId, FieldId), u32>,
    chunks: FxHashMap<(ObjectId, u32), u32>,
    /// The fields of the objects that get cloned.
    by_object: FxHashMap<ObjectId, Vec<u32>>,
    /// The latest element's chunk, which a loop is likely to want again.
    latest: Option<((ObjectId, u32), u32)>,
    /// Whether there are more than can be numbered.
    pub has_overflowed: bool,
}

impl Variables {
    fn take(count: &mut u32, has_overflowed: &mut bool, how_many: u32) -> u32 {
        let first = *count;
        match first.checked_add(how_many) {
            Some(next) => *count = next,
            None => *has_overflowed = true,
        }
        first
    }

    /// One that is no place of the program's.
    pub fn fresh(&mut self) -> u32 {
        Self::take(&mut self.count, &mut self.has_overflowed, 1)
    }

    pub fn field(&mut self, object: ObjectId, field: FieldId, is_cloned: bool) -> u32 {
        *self.fields.entry((object, field)).or_insert_with(|| {
            let variable = Self::take(&mut self.count, &mut self.has_overflowed, 1);
            if is_cloned {
                self.by_object.entry(object).or_default().push(variable);
            }
            variable
        })
    }

    #[inline]
    pub fn element(&mut self, array: ObjectId, index: u32) -> u32 {
        let chunk = (array, index / CHUNK);
        let first = match self.latest {
            Some((latest, first)) if latest == chunk => first,
            _ => *(self.chunks.entry(chunk))
                .or_insert_with(|| Self::take(&mut self.count, &mut self.has_overflowed, CHUNK)),
        };
        self.latest = Some((chunk, first));
        first.wrapping_add(index % CHUNK)
    }

    /// The fields of a cloned object that have been accessed so far.
    pub fn fields_of(&self, object: ObjectId) -> Vec<u32> {
        self.by_object.get(&object).cloned().unwrap_or_default()
    }
}
