//! Every thread's stack and monitors at one moment, so that reading can start there.

use std::collections::BTreeMap;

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
        let Some(last) = batch.events.last() else { return };
        let thread = self.threads.entry(batch.thread).or_default();
        for events in batch.events.chunks(STRETCH) {
            let points = thread.apply_stretch(events, names);
            self.events_before += (events.len() - points) as u64;
            self.position.advance_over(events, points as u64);
        }
        if last.kind() == Kind::End {
            self.threads.remove(&batch.thread);
        }
    }
}

/// The most events that [`ThreadState::apply_stretch`] takes, so that a `u8` can count them.
const STRETCH: usize = u8::MAX as usize;

const OPENING: Kinds = Kinds::of(&[Kind::Enter, Kind::Call]);
const CLOSING: Kinds = Kinds::of(&[Kind::Exit, Kind::Return]);
/// The other kinds that [`ThreadState::apply`] follows.
const RARE: Kinds =
    Kinds::of(&[Kind::Unwind, Kind::Catch, Kind::Acquire, Kind::Release, Kind::Wait, Kind::Wake, Kind::End]);

/// What turns the tag of an opening event into that of the event that closes it.
const TO_CLOSING: u32 = Event::tag(Kind::Exit, 0) - Event::tag(Kind::Enter, 0);
const _: () = assert!(TO_CLOSING == Event::tag(Kind::Return, 0) - Event::tag(Kind::Call, 0));

/// How one kind of event moves the stack of [`ThreadState::apply_stretch`].
#[derive(Clone, Copy)]
struct Step {
    depth: i8,
    /// All ones if the event must close the top frame to be taken lightly; rare kinds never do.
    must_close: u32,
}

const STEPS: [Step; 64] = {
    let mut steps = [Step { depth: 0, must_close: 0 }; 64];
    let mut next = 0;
    while next < Kind::ALL.len() {
        let kind = Kind::ALL[next];
        steps[kind as usize] = Step {
            depth: OPENING.contains(kind) as i8 - CLOSING.contains(kind) as i8,
            must_close: if CLOSING.union(RARE).contains(kind) { u32::MAX } else { 0 },
        };
        next += 1;
    }
    steps
};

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

    /// Does what [`apply`](Self::apply) would for each event, and counts the `Point`s.
    ///
    /// A branch on each event's kind would be mispredicted too often for the writer's budget. Nearly every
    /// frame closes soon after it opens, so frames wait on a small stack that moves by arithmetic alone, and
    /// only those that stay open are applied.
    fn apply_stretch(&mut self, events: &[Event], names: &Names) -> usize {
        // The tag that would close each waiting frame. Nothing closes the bottom entry.
        let mut closers = [0; STRETCH + 1];
        let mut depth = 0u8;
        let mut points = 0;
        for event in events {
            let step = STEPS[event.code() as usize];
            points += usize::from(event.code() == Kind::Point as u8);
            if (event.tag ^ closers[usize::from(depth)]) & step.must_close == 0 {
                closers[usize::from(depth.wrapping_add(1))] = event.tag.wrapping_add(TO_CLOSING);
                depth = depth.wrapping_add_signed(step.depth);
            } else {
                self.open(&closers[1..=usize::from(depth)], names);
                depth = 0;
                self.apply(event, names);
            }
        }
        self.open(&closers[1..=usize::from(depth)], names);
        points
    }

    fn open(&mut self, closers: &[u32], names: &Names) {
        for closer in closers {
            self.stack.apply(&Event { tag: closer - TO_CLOSING, ..Event::default() }, names, |_| {});
        }
    }
}

impl Position {
    /// Moves past `events`, of which `points` are `Point`s, looking only at those after the last one.
    fn advance_over(&mut self, events: &[Event], points: u64) {
        let since_point = events.iter().rev().take_while(|event| event.code() != Kind::Point as u8);
        let ordinal = since_point.filter(|event| Kinds::HISTORY.contains(event.kind())).count() as u64;
        *self = match points {
            0 => Position { ordinal: self.ordinal + ordinal, ..*self },
            _ => Position { point: self.point + points, ordinal },
        };
    }
}
