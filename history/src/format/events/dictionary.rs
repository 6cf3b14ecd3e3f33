//! A block's dictionary, which gives a code to each pair of tag and shape that occurs in it.

use rustc_hash::FxHashMap;

use crate::error::Flaw;
use crate::format::wire::{Cursor, Put, narrow, step, take_step};
use crate::{Event, Kind};

/// The shape of a wide event. That of a bare event is its value, 0 or 1.
pub const WIDE: u32 = 2;
/// How many codes there are.
pub const CODES: usize = 1 << 16;

const RECENT: usize = 1 << 15;

/// What a code stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Entry {
    pub tag: u32,
    pub shape: u32,
}

impl Entry {
    #[inline]
    pub fn of(event: &Event) -> Entry {
        let is_wide = u64::from(event.index) | event.object | event.value >> 1 != 0;
        Entry { tag: event.tag, shape: std::hint::select_unpredictable(is_wide, WIDE, event.value as u32) }
    }

    /// Never 0, and leaves room for a code below it.
    #[inline]
    fn key(self) -> u64 {
        u64::from(self.tag) << 32 | u64::from(self.shape + 1) << 16
    }
}

/// Hands out codes in order of first use.
pub struct Dictionary {
    codes: FxHashMap<Entry, u16>,
    /// A cache in front of `codes`, each a key and its code, that keeps neighbouring sites on the same cache lines.
    recent: Box<[u64; RECENT]>,
    /// The entries as they are stored.
    column: Vec<u8>,
    last_subject: u32,
}

impl Dictionary {
    pub fn new() -> Dictionary {
        let recent = vec![0; RECENT].try_into().expect("the length is right");
        Dictionary { codes: FxHashMap::default(), recent, column: Vec::new(), last_subject: 0 }
    }

    pub fn len(&self) -> usize {
        self.codes.len()
    }

    pub fn column(&self) -> &[u8] {
        &self.column
    }

    /// The code of `entry`. The caller sees to it that there are no more than [`CODES`].
    #[inline]
    pub fn code(&mut self, entry: Entry) -> u16 {
        let slot = (entry.tag ^ entry.tag >> 16 ^ entry.shape << 9) as usize % RECENT;
        if self.recent[slot] ^ entry.key() >= CODES as u64 {
            self.recent[slot] = entry.key() | u64::from(self.find_or_add(entry));
        }
        self.recent[slot] as u16
    }

    #[cold]
    fn find_or_add(&mut self, entry: Entry) -> u16 {
        let next = self.len();
        *self.codes.entry(entry).or_insert_with(|| {
            let event = Event { tag: entry.tag, ..Event::default() };
            self.column.push(event.code() << 2 | entry.shape as u8);
            self.column.put_number(step(self.last_subject.into(), event.subject().into()));
            self.last_subject = event.subject();
            next.try_into().expect("a block ends before its codes run out")
        })
    }
}

/// The entries in a dictionary's column, in order of code.
pub fn decode(column: &[u8]) -> Result<Vec<Entry>, Flaw> {
    let (mut from, mut entries, mut subject) = (Cursor(column), Vec::new(), 0u32);
    while !from.0.is_empty() {
        let [lead] = from.array()?;
        let kind = Kind::from_code(lead >> 2).ok_or(Flaw::Unknown("kind of event"))?;
        let shape = u32::from(lead & 3);
        subject = narrow(take_step(subject.into(), from.number()?))?;
        if shape > WIDE || subject >> Event::SUBJECT_BITS != 0 || entries.len() == CODES {
            return Err(Flaw::Damaged("a block's dictionary is impossible"));
        }
        entries.push(Entry { tag: Event::tag(kind, subject), shape });
    }
    Ok(entries)
}
