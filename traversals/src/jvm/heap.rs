//! How each object in use was last reached, made and changed.

use wiretap_history::{FieldId, SiteId};

use super::cache::Cache;
use super::{Object, Time};

const OBJECTS_KEPT: usize = 1 << 18;

/// A read that gave an object.
#[derive(Clone, Copy)]
pub struct Edge {
    /// 0 for a static field.
    pub holder: Object,
    pub site: SiteId,
}

/// A read of a field that links a structure's nodes, as `next` and `children` do.
#[derive(Clone, Copy, Default)]
pub struct Link {
    pub time: Time,
    pub holder: Object,
    pub field: FieldId,
    /// Tells the instruction and context of the read from others.
    pub reader: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Record {
    /// From a field that the program declares.
    pub named: Option<Edge>,
    /// From an array, or a library's field.
    pub inner: Option<Edge>,
    /// The latest link on any way to the object.
    pub link: Link,
    /// The program's instruction that made it.
    pub allocation: Option<SiteId>,
    /// The program's instruction that last wrote an element or a link.
    pub last_write: Option<SiteId>,
    /// How many elements were written. It wraps.
    pub writes: u32,
}

pub struct Heap(Cache<Record>);

impl Heap {
    pub fn new() -> Heap {
        Heap(Cache::new(OBJECTS_KEPT))
    }

    /// An empty record if the object is new or forgotten.
    #[inline]
    pub fn get(&self, object: Object) -> Record {
        self.0.get(object.into()).copied().unwrap_or_default()
    }

    #[inline]
    pub fn touch(&mut self, object: Object, now: Time) -> &mut Record {
        self.0.entry(object.into(), now, drop)
    }
}
