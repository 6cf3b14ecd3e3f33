//! Which objects more than one thread uses. What happens to the others can order nothing.

use std::hint::select_unpredictable;

use anyhow::{Result, ensure};
use wiretap_history::Kind::*;
use wiretap_history::{Batch, History, Kinds, ObjectId, Role, ThreadId};

const WRITES: Kinds = Kinds::of(&[
    WriteField,
    WriteElement,
    InnerWriteField,
    InnerWriteElement,
    WriteRange,
    RawWrite,
    Synchronise,
]);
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
            survey.take(batch)?;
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
    /// Kinds and objects follow each other unpredictably, so the usual event takes no branch.
    fn take(&mut self, batch: Batch) -> Result<()> {
        let highest = batch.events.iter().map(|event| event.object).max().unwrap_or(0);
        self.make_room(highest)?;
        for event in batch.events {
            let kind = Kinds::of_code(event.code());
            if kind == Kinds::of(&[Synchronise]) {
                self.make_room(event.value)?;
                self.touch(batch.thread, event.value, 0);
                if Role::from_code(event.index) == Some(Role::Clone) {
                    self.states[event.object as usize] |= CLONED;
                    self.touch(batch.thread, event.object, 0);
                    continue;
                }
            }
            let object = select_unpredictable(kind == Kinds::of(&[Allocate]), 0, event.object);
            self.touch(batch.thread, object, select_unpredictable(WRITES.intersects(kind), CHANGING, 0));
        }
        Ok(())
    }

    /// `flags` are set if the object is shared.
    #[inline]
    fn touch(&mut self, thread: ThreadId, object: ObjectId, flags: u32) {
        let (state, me) = (&mut self.states[object as usize], thread + 1);
        let user = *state & !CLONED;
        *state |= select_unpredictable((user == 0) | (user == me), me, SHARED | flags);
    }

    fn make_room(&mut self, object: ObjectId) -> Result<()> {
        ensure!(object < self.most, "the history is damaged: it has an object {object}");
        self.states.resize(self.states.len().max(object as usize + 1), 0);
        Ok(())
    }
}
