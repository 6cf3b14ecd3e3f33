//! The one pass over a run's events that the page and the trace are made from.

mod calls;
mod clock;
mod monitors;

use rustc_hash::FxHashMap;
use wiretap_history::{
    Batch, CallFollower, CallStack, Error, Event, Frame, History, Kind, Kinds, Names, Note, Position, SiteId,
    ThreadId, Turns,
};

pub use calls::{CallTree, Label, NodeId};
pub use clock::Clock;
pub use monitors::{Monitors, Passage};

use crate::timeline::Span;
use crate::{State, ThreadNames, frames};

/// About how often stacks are looked at. A run with fewer events is looked at after each.
const SAMPLES: u64 = 100_000;
/// How many events are sorted by kind at a time.
const PIECE: usize = 1024;
const RARE: Kinds =
    Kinds::of(&[Kind::Request, Kind::Acquire, Kind::Release, Kind::Wait, Kind::Wake, Kind::Fork, Kind::End]);
/// Past this many, a timeline has merged its spans anyway.
const MOST_STOPS: usize = 1 << 20;

/// A thread's stack from one event on.
#[derive(Clone, Copy)]
pub struct Sample {
    pub index: u64,
    pub thread: ThreadId,
    pub node: NodeId,
}

/// One thread, as of its latest event.
#[derive(Default)]
pub struct Strand {
    pub stack: CallStack,
    /// The position after that event.
    pub position: Position,
    /// The way to its stack at the latest sample.
    path: Vec<NodeId>,
}

/// What a run's events add up to. An event's *index* is how many came before it, points included.
pub struct Survey {
    pub(crate) names: Names,
    pub(crate) notes: Vec<Note>,
    pub(crate) events: u64,
    /// Whether stacks were looked at only now and then.
    pub(crate) is_sampled: bool,
    /// How often each method was entered.
    pub(crate) entries: Vec<u64>,
    pub(crate) tree: CallTree,
    pub(crate) samples: Vec<Sample>,
    pub(crate) monitors: Monitors,
    pub(crate) clock: Clock,
    /// Where threads were at hand-overs, by the number of the hand-over.
    stops: FxHashMap<u64, SiteId>,
    /// The threads that had not ended.
    pub(crate) strands: FxHashMap<ThreadId, Strand>,
}

impl Survey {
    /// The kinds without which there is nothing to survey.
    pub const NEEDS: Kinds = Kinds::of(&[Kind::Enter, Kind::Exit]);

    /// Reads all of `events`, and shows `on_read` each batch.
    pub fn of(events: &History, mut on_read: impl FnMut(&[Event])) -> Result<Survey, Error> {
        let (names, notes) = (events.names()?, events.notes()?);
        let methods = names.classes().iter().map(|class| class.methods.len()).sum();
        let stride = (events.event_count() / SAMPLES).max(1);
        let mut surveyor = Surveyor {
            survey: Survey {
                names,
                notes: notes.clone(),
                events: 0,
                is_sampled: stride > 1,
                entries: vec![0; methods],
                tree: CallTree::default(),
                samples: Vec::new(),
                monitors: Monitors::default(),
                clock: Clock::default(),
                stops: FxHashMap::default(),
                strands: FxHashMap::default(),
            },
            thread_names: ThreadNames::among(&notes),
            turns: events.turns(),
            hand_overs: 0,
            follower: CallFollower::default(),
            picked: Box::new([[0; PIECE]; 2]),
            thread: 0,
            is_asleep: false,
            index: 0,
            position: Position::default(),
            stride,
            next_sample: 1,
            events_sampled: 0,
        };
        let mut batches = events.events();
        while let Some(batch) = batches.next()? {
            surveyor.follow(batch)?;
            on_read(batch.events);
        }
        surveyor.finish()
    }
}

struct Surveyor<'a> {
    survey: Survey,
    thread_names: ThreadNames<'a>,
    turns: Turns,
    hand_overs: u64,
    follower: CallFollower,
    /// Room for the places of a piece's entries, and of its rare events.
    picked: Box<[[u16; PIECE]; 2]>,
    thread: ThreadId,
    /// Whether its latest event called `sleep`. If no other thread runs meanwhile, nothing else shows the hand-over.
    is_asleep: bool,
    index: u64,
    position: Position,
    stride: u64,
    next_sample: u64,
    events_sampled: u64,
}

impl Surveyor<'_> {
    fn follow(&mut self, Batch { thread, mut events }: Batch) -> Result<(), Error> {
        if thread != self.thread {
            // A trace should show a thread that stands still with the stack in which it stopped.
            if self.index > 0 && self.survey.samples.len() < 2 * SAMPLES as usize {
                self.charge(0);
            }
            self.is_asleep = false;
            self.hand_to(thread)?;
        }
        while !events.is_empty() {
            if std::mem::take(&mut self.is_asleep) {
                self.turns.expect_sleep();
                self.hand_to(thread)?;
            }
            let length = events.len().min(PIECE).min((self.next_sample - self.index) as usize);
            let (piece, rest) = events.split_at(length);
            self.take(piece);
            if self.index == self.next_sample {
                self.sample()?;
            }
            events = rest;
        }
        Ok(())
    }

    fn take(&mut self, piece: &[Event]) {
        let Survey { names, events, entries, monitors, strands, .. } = &mut self.survey;
        let strand = strands.entry(self.thread).or_default();
        self.follower.apply_all(&mut strand.stack, piece, names, |_, _| {});

        // Kinds come in no order that a processor can predict, so this loop has no branch.
        let [enters, rare] = &mut *self.picked;
        let (mut enter_count, mut rare_count, mut counted) = (0, 0, 0);
        for (place, event) in piece.iter().enumerate() {
            (enters[enter_count % PIECE], rare[rare_count % PIECE]) = (place as u16, place as u16);
            let kind = event.kind();
            enter_count += usize::from(kind == Kind::Enter);
            rare_count += usize::from(RARE.contains(kind));
            counted += u64::from(Kinds::HISTORY.contains(kind));
        }
        for &place in &enters[..enter_count] {
            if let Some(count) = entries.get_mut(piece[usize::from(place)].subject() as usize) {
                *count += 1;
            }
        }
        let (first_point, mut passed) = (self.position.point, 0);
        for place in rare[..rare_count].iter().map(|&place| usize::from(place)) {
            self.position.advance_over(&piece[passed..place]);
            passed = place;
            monitors.apply(self.thread, &piece[place], self.index + place as u64, self.position);
        }
        self.position.advance_over(&piece[passed..]);
        *events += counted - (self.position.point - first_point);
        self.index += piece.len() as u64;
        strand.position = self.position;
        if piece.last().is_some_and(|last| last.kind() == Kind::End) {
            strands.remove(&self.thread);
        }
    }

    /// Charges the events since the last sample to the running thread's stack.
    fn sample(&mut self) -> Result<(), Error> {
        // An even stride could keep step with a loop.
        let jitter = (self.index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % (2 * self.stride - 1);
        self.next_sample = self.index + 1 + jitter;

        let weight = self.survey.events - std::mem::replace(&mut self.events_sampled, self.survey.events);
        self.charge(weight);
        let callee = |strand: &Strand| frames::callee(&strand.stack, &self.survey.names);
        let strand = self.survey.strands.get(&self.thread).filter(|_| self.stride == 1);
        self.is_asleep = strand.and_then(callee).is_some_and(|callee| callee.ends_with(".sleep"));
        self.hand_to(self.thread)
    }

    fn charge(&mut self, weight: u64) {
        let Survey { tree, samples, strands, .. } = &mut self.survey;
        let mut ended = Strand::default();
        let Strand { path, stack, .. } = strands.get_mut(&self.thread).unwrap_or(&mut ended);
        let node = tree.charge(path, || self.thread_names.get(self.thread), stack, weight);
        if samples.last().is_none_or(|last| (last.thread, last.node) != (self.thread, node)) {
            samples.push(Sample { index: self.index - 1, thread: self.thread, node });
        }
    }

    /// Follows the schedule to the turn in which `next` has the coming event.
    fn hand_to(&mut self, next: ThreadId) -> Result<(), Error> {
        let (previous, before) = (std::mem::replace(&mut self.thread, next), self.hand_overs);
        let (mut stopped, mut resumed) = (None, 0);
        self.turns.reach(next, self.position.point, |hand_over| {
            if hand_over.thread == Some(previous) {
                stopped = Some((self.hand_overs, hand_over.micros));
            }
            resumed = hand_over.micros;
            self.hand_overs += 1;
        })?;
        if self.hand_overs > before {
            self.survey.clock.jump(self.index, stopped.map_or(resumed, |(_, micros)| micros), resumed);
        }
        let is_just_now = next != previous || self.stride == 1;
        if let Some((number, _)) = stopped.filter(|_| is_just_now) {
            self.survey.note_stop(number, previous);
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Survey, Error> {
        let (mut number, mut stop) = (self.hand_overs, None);
        self.turns.finish(|hand_over| {
            if hand_over.thread == Some(self.thread) {
                stop.get_or_insert((number, hand_over.micros));
            }
            number += 1;
        })?;
        self.survey.clock.stop(self.index, stop.map(|(_, micros)| micros));
        if let Some((number, _)) = stop {
            self.survey.note_stop(number, self.thread);
        }
        Ok(self.survey)
    }
}

impl Survey {
    fn note_stop(&mut self, hand_over: u64, thread: ThreadId) {
        if let Some(site) = self.stuck_at(thread).filter(|_| self.stops.len() < MOST_STOPS) {
            self.stops.insert(hand_over, site);
        }
    }

    /// Where a thread spent `span`, if it stood still and that is known.
    pub(crate) fn place_of(&self, span: &Span) -> Option<SiteId> {
        self.stops.get(&span.hand_over).copied().filter(|_| span.state.is_some_and(|it| it != State::Running))
    }

    /// The call that `thread` is in, or the instruction at which it wants a monitor.
    pub(crate) fn stuck_at(&self, thread: ThreadId) -> Option<SiteId> {
        match self.strands.get(&thread)?.stack.frames.last()? {
            Frame::Call(site) => Some(*site),
            Frame::Method(_) => self.monitors.wanted_by(thread).map(|wanted| wanted.site),
        }
    }
}
