//! Every thread's stack and monitors at one moment, so that reading can start there.

use std::collections::BTreeMap;

use crate::bulk::{Columns, Marks, Places, STRETCH, Stretch, kernels};
use crate::pending_frames::PendingFrames;
use crate::{Batch, CallStack, Event, Kind, Kinds, Names, ObjectId, Position, SiteId, ThreadId};

/// The state of a run between two events.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checkpoint {
    /// The position of the next event.
    pub position: Position,
    /// How many events came before, `Point`s not counted.
    pub events_before: u64,
    /// The threads that have had an event and have not ended.
    pub threads: BTreeMap<ThreadId, ThreadState>,
}

/// Where one thread is, and what it holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ThreadState {
    /// Its traced methods and calls.
    pub stack: CallStack,
    /// The monitors that it has entered and not left, oldest first, once for each level.
    pub entered: Vec<MonitorEntry>,
    /// The monitor that it has given up in `Object.wait`.
    pub waiting_on: Option<ObjectId>,
}

/// One level of a monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MonitorEntry {
    /// Whose monitor it is.
    pub object: ObjectId,
    /// Where it was entered.
    pub site: SiteId,
}

impl Checkpoint {
    /// Moves past the events of `batch`.
    pub fn advance(&mut self, batch: Batch, names: &Names) {
        let (mut follower, mut columns) = (Follower::new(), Columns::default());
        for events in batch.events.chunks(STRETCH) {
            follower.advance(self, batch.thread, Stretch::new(events, &mut columns), names);
        }
        follower.settle(self, names);
    }
}

/// The kinds that [`ThreadState::apply`] follows and its stack does not.
const RARE: Kinds = Kinds::of(&[Kind::Acquire, Kind::Release, Kind::Wait, Kind::Wake, Kind::End]);

/// Advances a [`Checkpoint`] in bulk. The latest thread's stack lags behind until [`settle`](Self::settle) is called.
pub(crate) struct Follower {
    thread: ThreadId,
    pending: PendingFrames,
    marks: Marks,
    places: Places,
}

impl Follower {
    pub fn new() -> Follower {
        Follower {
            thread: 0,
            pending: PendingFrames::new(),
            marks: Marks::default(),
            places: Places::default(),
        }
    }

    pub fn advance(&mut self, now: &mut Checkpoint, thread: ThreadId, stretch: Stretch, names: &Names) {
        if thread != self.thread || self.pending.is_full() {
            self.settle(now, names);
            self.thread = thread;
        }
        let events = stretch.events;
        stretch.mark(Kinds::of(&[Kind::Point]), &mut self.marks);
        let points = kernels::accelerated(|| self.marks.count());
        now.events_before += (events.len() - points) as u64;
        if let Some(last) = self.marks.last() {
            now.position = Position { point: now.position.point + points as u64, ordinal: 0 };
            now.position.advance_between_points(&events[last + 1..]);
        } else {
            now.position.advance_between_points(events);
        }

        stretch.mark(RARE, &mut self.marks);
        let rare = if self.marks.last().is_some() { self.places.list(&self.marks) } else { &[] };
        let rare = rare.iter().map(|&place| &events[usize::from(place)]);
        let state = now.threads.entry(thread).or_default();
        if rare.clone().all(|event| event.kind() != Kind::End) {
            rare.for_each(|event| state.apply(event, names));
            return self.pending.push(stretch);
        }
        // An end touches both the stack and the monitors, so here the order matters.
        self.pending.settle(&mut state.stack, names);
        events.iter().for_each(|event| state.apply(event, names));
        if events.last().is_some_and(|last| last.kind() == Kind::End) {
            now.threads.remove(&thread);
        }
    }

    pub fn settle(&mut self, now: &mut Checkpoint, names: &Names) {
        if let Some(state) = now.threads.get_mut(&self.thread) {
            self.pending.settle(&mut state.stack, names);
        }
    }
}

impl ThreadState {
    /// The levels of the monitors that the thread holds now.
    pub fn held(&self) -> impl Iterator<Item = &MonitorEntry> {
        self.entered.iter().filter(|entry| Some(entry.object) != self.waiting_on)
    }

    /// Moves past one of the thread's events.
    pub fn apply(&mut self, event: &Event, names: &Names) {
        match event.kind() {
            Kind::Acquire => self.entered.push(MonitorEntry { object: event.object, site: event.subject() }),
            Kind::Release => {
                if let Some(level) = self.entered.iter().rposition(|entry| entry.object == event.object) {
                    self.entered.remove(level);
                }
            }
            Kind::Wait => self.waiting_on = Some(event.object),
            Kind::Wake => self.waiting_on = None,
            Kind::End => *self = ThreadState::default(),
            _ => self.stack.apply(event, names, |_| {}),
        }
    }
}

impl Position {
    /// Moves past `events`, several times faster than [`advance`](Self::advance) would.
    pub fn advance_over(&mut self, events: &[Event]) {
        let is_point = |event: &Event| event.code() == Kind::Point as u8;
        let Some(last) = events.iter().rposition(is_point) else {
            return self.advance_between_points(events);
        };
        let points = events[..=last].iter().filter(|event| is_point(event)).count();
        *self = Position { point: self.point + points as u64, ordinal: 0 };
        self.advance_between_points(&events[last + 1..]);
    }

    /// Moves past `events`, none of which is a `Point`.
    fn advance_between_points(&mut self, events: &[Event]) {
        self.ordinal += events.iter().filter(|event| Kinds::HISTORY.contains(event.kind())).count() as u64;
    }
}
