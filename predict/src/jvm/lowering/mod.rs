//! Turns each event into the steps that it stands for.

mod picks;
mod roles;

use anyhow::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use wiretap_history::{Batch, Class, Event, FieldId, Kind, Names, ObjectId, Role, SiteId, ThreadId};

use self::picks::{CHUNK, Pick, pick};
use super::accesses::{Access, Accesses, Slot};
use super::locks::{Lock, Locks};
use super::sharing::Sharing;
use super::sites::{ClassKey, Manner, Sites};
use super::steps::Steps;
use super::tape::{Moment, Tape};
use crate::{Action, Location};

/// Stands for memory outside the heap, as an array of pages.
const OFF_HEAP: ObjectId = ObjectId::MAX;

/// What became of a `Role::Hush` that has not ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Hush {
    Kept,
    /// The JDK has called the program, which may rely on what the JDK does for it. The JVM publishes the outcome
    /// unseen, so the program's accesses are not reported meanwhile.
    Broken,
}

#[derive(Default)]
struct Context {
    hushes: Vec<Hush>,
    /// How many of those there were when it asked for an explicit lock.
    hushes_at_request: usize,
    /// The program's latest call of the library.
    caller: SiteId,
}

pub struct Lowering<'a> {
    sharing: &'a Sharing,
    sites: Sites<'a>,
    steps: Steps,
    accesses: Accesses,
    locks: Locks,
    point: u64,
    /// The running thread's.
    context: Context,
    /// Those of the others that have been started or seen.
    contexts: FxHashMap<ThreadId, Context>,
    ended: FxHashSet<ThreadId>,
    /// The variable that each initialiser wrote as it ended.
    initialised: FxHashMap<ClassKey, u32>,
    by_mirror: FxHashMap<ObjectId, &'a Class>,
    used: FxHashSet<(ThreadId, ClassKey)>,
    allocations: FxHashMap<ObjectId, SiteId>,
    forks: Vec<(ThreadId, ThreadId)>,
}

type Outcome = (Tape, FxHashMap<ObjectId, SiteId>, Vec<(ThreadId, ThreadId)>);

impl<'a> Lowering<'a> {
    pub fn new(names: &'a Names, sharing: &'a Sharing, tape: Tape) -> Lowering<'a> {
        let (locks, point, context, contexts, ended, initialised, by_mirror, used, allocations, forks) =
            Default::default();
        Lowering {
            sharing,
            sites: Sites::new(names),
            steps: Steps::new(tape),
            accesses: Accesses::new(),
            locks,
            point,
            context,
            contexts,
            ended,
            initialised,
            by_mirror,
            used,
            allocations,
            forks,
        }
    }

    pub fn take(&mut self, batch: Batch) -> Result<()> {
        if batch.thread != self.steps.me {
            self.switch_to(batch.thread);
        }
        for events in batch.events.chunks(CHUNK) {
            let (mut picks, start, first_point) = ([Pick::default(); CHUNK + 1], self.steps.now, self.point);
            let count = pick(events, self.sharing, &mut picks);
            for &Pick { place, points, after_point } in &picks[..=count] {
                let (points, events_since) = (u64::from(points), u64::from(place - after_point));
                self.point = first_point + points;
                self.steps.now = match points {
                    0 => Moment { events: start.events + events_since, ..start },
                    _ => Moment {
                        point: self.point,
                        own_points: start.own_points + points,
                        events: events_since,
                    },
                };
                if let Some(event) = events.get(usize::from(place)) {
                    self.lower(event.kind(), event);
                }
            }
        }
        ensure!(
            !self.steps.variables.has_overflowed,
            "the run's threads share too many places for prediction"
        );
        self.steps.tape.check()
    }

    pub fn finish(mut self) -> Result<Outcome> {
        self.steps.end_stretch();
        self.locks.finish(&mut self.steps);
        self.steps.tape.close()?;
        Ok((self.steps.tape, self.allocations, self.forks))
    }

    fn switch_to(&mut self, thread: ThreadId) {
        let known = self.contexts.remove(&thread);
        let is_unannounced = known.is_none();
        self.contexts.insert(self.steps.me, std::mem::replace(&mut self.context, known.unwrap_or_default()));
        self.steps.switch_to(thread, self.point);
        // The JVM starts such a thread for what others have done, as when the last of them has ended.
        if is_unannounced {
            self.steps.follow_all();
        }
    }

    fn is_hushed(&self) -> bool {
        self.context.hushes.last() == Some(&Hush::Kept)
    }

    #[inline(always)]
    fn lower(&mut self, kind: Kind, event: &Event) {
        use Kind::*;
        match kind {
            ReadField | WriteField => self.own_access(event, None, kind == WriteField),
            ReadElement | WriteElement => self.own_access(event, Some(event.index), kind == WriteElement),
            LibraryCall => self.context.caller = event.subject(),
            InnerReadField | InnerWriteField => self.inner_access(event, None, kind == InnerWriteField),
            InnerReadElement | InnerWriteElement => {
                self.inner_access(event, Some(event.index), kind == InnerWriteElement)
            }
            _ => self.lower_rare(kind, event),
        }
    }

    fn lower_rare(&mut self, kind: Kind, event: &Event) {
        use Kind::*;
        let (steps, monitor, other) = (&mut self.steps, Lock::Monitor(event.object), event.value as ThreadId);
        match kind {
            Allocate => _ = self.allocations.insert(event.object, event.subject()),
            Fork if !self.contexts.contains_key(&other) => {
                self.contexts.insert(other, Context::default());
                self.forks.push((steps.me, other));
                steps.lead(Action::Fork, other, 0);
            }
            Join | Sighting if self.ended.contains(&other) => steps.follow(Action::Join, other, 0),
            Join | Sighting => steps.follow_thread(other),
            End => {
                steps.end();
                self.ended.insert(steps.me);
            }
            Acquire => self.locks.acquire(steps, monitor, Action::Acquire, event.subject()),
            Release => self.locks.release(steps, monitor),
            Wait => _ = self.locks.wait(steps, monitor, 0),
            Wake => _ = self.locks.wake(steps, self.context.caller),
            Notify | NotifyAll => self.locks.notify(steps, monitor, 0),
            Contend => self.locks.request(steps, monitor),
            Synchronise => Role::from_code(event.index).into_iter().for_each(|role| self.play(role, event)),
            _ if self.is_hushed() => {}
            InnerAcquire => {
                let location = self.location_inside(event);
                self.locks.acquire(&mut self.steps, monitor, Action::Acquire, location);
            }
            InnerRelease => self.locks.release(&mut self.steps, monitor),
            ReadRange | WriteRange => self.range(event, kind == WriteRange),
            RawRead | RawWrite => self.raw_access(event, kind == RawWrite),
            _ => {}
        }
    }

    fn location_inside(&mut self, event: &Event) -> Location {
        self.sites.location_inside(self.context.caller, event.subject())
    }

    /// An access in the program's own code, of a field if there is no `index`.
    #[inline(always)]
    fn own_access(&mut self, event: &Event, index: Option<u32>, writes: bool) {
        let (facts, user) = (self.sites.facts(event.subject()), self.steps.me + 1);
        let (field, mut manner) = (facts.field, facts.manner);
        if event.object == 0 && std::mem::replace(&mut facts.last_user, user) != user {
            self.sites.holder_of(field).inspect(|class| self.use_class(class));
        }
        if let Some(hush) = self.context.hushes.last_mut() {
            *hush = Hush::Broken;
            manner = if manner == Manner::Plain { Manner::Quiet } else { manner };
        }
        if manner != Manner::Final {
            let (object, slot) = (event.object, index.map_or(Slot::Field(field), Slot::Element));
            let access = Access {
                object,
                slot,
                sharing: self.sharing.use_of(object),
                writes,
                manner,
                is_checked: true,
            };
            self.accesses.take(&mut self.steps, event, access, || event.subject());
        }
    }

    fn inner_access(&mut self, event: &Event, index: Option<u32>, writes: bool) {
        let facts = *self.sites.facts(event.subject());
        if facts.manner != Manner::Final && !self.is_hushed() {
            let manner = if facts.manner == Manner::Plain && !self.context.hushes.is_empty() {
                Manner::Quiet
            } else {
                facts.manner
            };
            self.unchecked_access(
                event,
                event.object,
                index.map_or(Slot::Field(facts.field), Slot::Element),
                writes,
                manner,
            );
        }
    }

    fn unchecked_access(
        &mut self,
        event: &Event,
        object: ObjectId,
        slot: Slot,
        writes: bool,
        manner: Manner,
    ) {
        let sharing = self.sharing.use_of(event.object);
        let access = Access { object, slot, sharing, writes, manner, is_checked: false };
        let location = || self.sites.location_inside(self.context.caller, event.subject());
        self.accesses.take(&mut self.steps, event, access, location);
    }

    fn range(&mut self, event: &Event, writes: bool) {
        for index in event.index..event.index.saturating_add(event.value as u32).min(i32::MAX as u32) {
            self.inner_access(event, Some(index), writes);
        }
    }

    fn raw_access(&mut self, event: &Event, writes: bool) {
        let (object, slot) = match (event.object, (event.value as FieldId).checked_sub(1)) {
            (0, None) => (OFF_HEAP, Slot::Element(event.index)),
            (object, None) => (object, Slot::Element(event.index)),
            (object, Some(field)) => {
                self.sites.holder_of(field).inspect(|class| self.use_class(class));
                (object, Slot::Field(field))
            }
        };
        self.unchecked_access(event, object, slot, writes, Manner::Volatile);
    }
}
