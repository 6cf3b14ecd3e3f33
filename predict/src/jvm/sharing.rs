//! Which objects more than one thread uses. What happens to the others can order nothing.

use anyhow::{Result, ensure};
use wiretap_history::Kind::*;
use wiretap_history::{Event, History, Kinds, ObjectId, Role, ThreadId};

const WRITES: Kinds = Kinds::of(&[
    WriteField,
    WriteElement,
    InnerWriteField,
    InnerWriteElement,
    WriteRange,
    RawWrite,
    Synchronise,
]);
const USES: Kinds = WRITES.union(Kinds::of(&[
    ReadField,
    ReadElement,
    InnerReadField,
    InnerReadElement,
    ReadRange,
    RawRead,
    Acquire,
    InnerAcquire,
    Contend,
]));

/// While the survey runs, an object's state is these flags above one more than the number of its first user.
const SHARED: u32 = 1 << 29;
const CHANGING: u32 = 1 << 30;
const CLONED: u32 = 1 << 31;
const FIRST_FLAG: u32 = SHARED.trailing_zeros();

/// How an object is used.
#[derive(Clone, Copy)]
pub struct Use(u8);

impl Use {
    fn has(self, flag: u32) -> bool {
        self.0 & (flag >> FIRST_FLAG) as u8 != 0
    }

    #[inline]
    pub fn is_shared(self) -> bool {
        self.has(SHARED)
    }

    /// Whether it is written after a second thread has come to it.
    #[inline]
    pub fn is_changing(self) -> bool {
        self.has(CHANGING)
    }

    pub fn is_cloned(self) -> bool {
        self.has(CLONED)
    }
}

/// Each object's [`Use`]. Ids count up, so a table is smaller than a map.
pub struct Sharing(Vec<Use>);

impl Sharing {
    pub fn of(events: &History, progress: &dyn Fn(usize)) -> Result<Sharing> {
        // The holder of static fields.
        let mut survey =
            Survey { states: vec![SHARED | CHANGING], most: 2 * events.event_count() + (1 << 20) };
        let mut reader = events.events();
        while let Some(batch) = reader.next()? {
            ensure!(batch.thread < SHARED >> 5, "the history is damaged: it has a thread {}", batch.thread);
            for event in batch.events.iter().filter(|event| USES.contains(event.kind())) {
                survey.note(batch.thread, event)?;
            }
            progress(batch.events.len());
        }
        Ok(Sharing(survey.states.iter().map(|state| Use((state >> FIRST_FLAG) as u8)).collect()))
    }

    #[inline]
    pub fn use_of(&self, object: ObjectId) -> Use {
        self.0.get(object as usize).copied().unwrap_or(Use(0))
    }
}

struct Survey {
    states: Vec<u32>,
    /// More than any id of a sound history.
    most: u64,
}

impl Survey {
    #[inline]
    fn note(&mut self, thread: ThreadId, event: &Event) -> Result<()> {
        let mut flags = if WRITES.contains(event.kind()) { CHANGING } else { 0 };
        if event.kind() == Synchronise {
            self.touch(thread, event.value, 0)?;
            if Role::from_code(event.index) == Some(Role::Clone) {
                *self.state(event.object)? |= CLONED;
                flags = 0;
            }
        }
        self.touch(thread, event.object, flags)
    }

    /// `flags` are set if the object is shared.
    #[inline]
    fn touch(&mut self, thread: ThreadId, object: ObjectId, flags: u32) -> Result<()> {
        let (state, me) = (self.state(object)?, thread + 1);
        match *state & !CLONED {
            0 => *state |= me,
            user if user == me => {}
            _ => *state |= SHARED | flags,
        }
        Ok(())
    }

    #[inline]
    fn state(&mut self, object: ObjectId) -> Result<&mut u32> {
        if object >= self.states.len() as u64 {
            ensure!(object < self.most, "the history is damaged: it has an object {object}");
            self.states.resize(object as usize + 4096, 0);
        }
        Ok(&mut self.states[object as usize])
    }
}
