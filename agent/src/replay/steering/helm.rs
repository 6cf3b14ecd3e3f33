//! Chooses the next thread of a steered run.

use std::collections::VecDeque;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use wiretap_explore::{Progress, Step};
use wiretap_history::steering::{Course, Hold, Leash};
use wiretap_history::{HandOver, History, Reason, ThreadId};

use super::{Queues, give_up};
use crate::jvm::Env;
use crate::replay::deadlock;
use crate::replay::strand::Block;
use crate::replay::token::Token;

/// How many turns a run may take that its recording did not, beyond one for each that it did.
const SPARE_TURNS: usize = 2000;
/// The longest of those turns, in points.
const LONGEST_SPARE_TURN: u64 = 1 << 16;

/// One turn of the recorded run.
#[derive(Clone, Copy)]
struct Leg {
    /// Its place in the schedule.
    index: usize,
    thread: ThreadId,
    until: Step,
    reason: Reason,
}

impl Leg {
    /// The own point at which a thread has gone too far. One that was to block may find no need to.
    fn limit(&self) -> u64 {
        self.until.points + u64::from(self.reason != Reason::Preempted)
    }
}

pub struct Helm {
    course: Course,
    /// The recorded turns that are still to come, up to the last hold.
    legs: VecDeque<Leg>,
    pub inputs: Queues,
    progress: Progress,
    holds: FxHashMap<ThreadId, Hold>,
    held: FxHashSet<ThreadId>,
    /// The running thread, the own point at which its turn ends, and whether that turn is the first of `legs`.
    turn: (ThreadId, u64, bool),
    spare_turns: usize,
    /// How long each thread's next spare turn is, and the count of spare turns left at its last.
    strides: FxHashMap<ThreadId, (u64, usize)>,
    /// Once all are held, those that have been let go.
    released: FxHashSet<ThreadId>,
}

impl Helm {
    pub fn new(course: Course, history: &History) -> Result<Helm> {
        let holds: FxHashMap<_, _> =
            course.holds.iter().map(|hold| (hold.moment().0, hold.clone())).collect();
        let schedule = history.schedule().collect::<Result<Vec<_>, _>>()?;
        let (mut progress, mut legs, mut needed) = (Progress::default(), VecDeque::new(), 0);
        for (index, entry) in schedule.iter().enumerate() {
            let began = entry.thread.map(|thread| progress.of(thread).points);
            progress.note(entry);
            let Some(thread) = entry.thread else { continue };
            legs.push_back(Leg { index, thread, until: progress.of(thread), reason: entry.reason });
            if holds.get(&thread).is_some_and(|hold| began <= Some(hold.moment().1)) {
                needed = legs.len();
            }
        }
        legs.truncate(needed);
        let turn = (0, legs.front().map_or(u64::MAX, Leg::limit), !legs.is_empty());
        Ok(Helm {
            inputs: Queues::read(history, &schedule)?,
            spare_turns: SPARE_TURNS + legs.len(),
            course,
            legs,
            progress: Progress::default(),
            holds,
            held: FxHashSet::default(),
            turn,
            strides: FxHashMap::default(),
            released: FxHashSet::default(),
        })
    }

    pub fn hold(&mut self, thread: ThreadId) {
        self.held.insert(thread);
    }

    fn leg(&self) -> Option<&Leg> {
        self.legs.front().filter(|_| self.turn.2)
    }

    fn are_all_held(&self) -> bool {
        self.held.len() == self.holds.len()
    }

    /// The own point at which a thread must stop for good.
    fn bound(&self, thread: ThreadId) -> u64 {
        let is_leashed = match self.course.leash {
            Leash::Never => false,
            Leash::AfterFirstHold => !self.held.is_empty(),
            Leash::Always => true,
        };
        match self.holds.get(&thread) {
            Some(_) if self.are_all_held() => u64::MAX,
            Some(&Hold::AtPoint(_, points)) => points,
            Some(hold) => hold.moment().1 + 1,
            None if is_leashed => {
                self.course.limits.get(thread as usize).copied().flatten().map_or(0, |last| last + 1)
            }
            None => u64::MAX,
        }
    }

    /// Whether the holder, which need not hand over here, is to.
    pub fn expects(&self, here: &HandOver) -> bool {
        let Some(me) = here.thread else { return false };
        if here.reason == Reason::Yielded && (self.held.contains(&me) || self.leg().is_none()) {
            return true;
        }
        let step = self.progress.of_holder(me, here.point, here.ordinal);
        self.leg().is_some_and(|leg| match here.reason {
            Reason::Yielded => step >= leg.until && (leg.reason == Reason::Yielded || step > leg.until),
            _ => leg.reason == here.reason && step >= leg.until && !self.inputs.has_one_due(me, leg.index),
        })
    }

    /// The run's count of points at which the holder's turn ends.
    pub fn limit(&self, point: u64) -> u64 {
        let (me, until, is_leg) = self.turn;
        let until = if is_leg { until.min(self.bound(me)) } else { until };
        point.saturating_add(until.saturating_sub(self.progress.of_holder(me, point, 0).points))
    }

    /// The thread that runs after the hand-over `here`; `None` if the deadlock has happened.
    pub fn next(&mut self, env: Env, token: &Token, here: &HandOver) -> Option<ThreadId> {
        self.progress.note(here);
        if let Some(giver) = here.thread {
            self.note_stop(giver, here.reason);
        }
        self.turn = match self.are_all_held() {
            true => self.next_into_deadlock(env, token)?,
            false => self.next_leg(env, token).unwrap_or_else(|| self.next_to_catch_up(env, token)),
        };
        Some(self.turn.0)
    }

    fn note_stop(&mut self, giver: ThreadId, reason: Reason) {
        let own = self.progress.of(giver).points;
        if reason == Reason::Exited {
            give_up("the program has exited");
        }
        if self.leg().is_some_and(|leg| own >= leg.until.points) {
            self.legs.pop_front();
        }
        let Some(hold) = self.holds.get(&giver).filter(|_| !self.held.contains(&giver)) else { return };
        let is_there = match *hold {
            Hold::AtTrap(_) => false,
            Hold::AtPoint(_, points) => own == points,
            Hold::InWait(_, points) => own == points && matches!(reason, Reason::Waiting | Reason::Parked),
        };
        if is_there {
            self.held.insert(giver);
        } else if own > hold.moment().1 || reason == Reason::Ended {
            give_up(format_args!("thread {giver} took another way"));
        }
    }

    fn next_leg(&mut self, env: Env, token: &Token) -> Option<(ThreadId, u64, bool)> {
        while let Some(&leg) = self.legs.front() {
            let (thread, own) = (leg.thread, self.progress.of(leg.thread).points);
            if !self.held.contains(&thread) && own < leg.limit().min(self.bound(thread)) {
                if can_run(token, thread, true) {
                    return Some((thread, leg.limit(), true));
                }
                if let Some(owner) = self.owner_in_the_way(env, token, thread) {
                    return Some(self.spare_turn(owner));
                }
            }
            self.legs.pop_front();
        }
        None
    }

    /// A thread that can run, and has a lock that `thread` waits for.
    fn owner_in_the_way(&self, env: Env, token: &Token, thread: ThreadId) -> Option<ThreadId> {
        let awaited = |&thread: &ThreadId| deadlock::awaited_by(env, token, thread);
        let mut chain = std::iter::successors(awaited(&thread), awaited).take(token.strands.len());
        chain.find(|&other| can_run(token, other, false)).filter(|other| !self.held.contains(other))
    }

    /// Once the recorded turns are used up, some thread has fallen behind. It runs if it can, and else the others do.
    fn next_to_catch_up(&mut self, env: Env, token: &Token) -> (ThreadId, u64, bool) {
        let late = || self.holds.keys().copied().filter(|thread| !self.held.contains(thread));
        let owner = late().find_map(|thread| self.owner_in_the_way(env, token, thread));
        let free =
            token.strands.keys().copied().filter(|&it| !self.held.contains(&it) && can_run(token, it, false));
        let rested = |thread: &ThreadId| {
            (self.strides.get(thread).map_or(usize::MAX, |stride| stride.1), self.holds.contains_key(thread))
        };
        match owner.or(free.max_by_key(rested)) {
            Some(thread) => self.spare_turn(thread),
            None => give_up("a thread waits for one that is held"),
        }
    }

    fn next_into_deadlock(&mut self, env: Env, token: &Token) -> Option<(ThreadId, u64, bool)> {
        let cycle = deadlock::cycle(env, token);
        if cycle.len() == self.holds.len() && cycle.iter().all(|need| self.holds.contains_key(&need.thread)) {
            return None;
        }
        // A signalled thread shows which lock it needs only once it has looked again.
        let may_look = |thread: &ThreadId| {
            !self.released.contains(thread)
                && token.strands.get(thread).is_some_and(|strand| matches!(strand.block, Block::Park))
        };
        let mut threads = self.course.holds.iter().map(|hold| hold.moment().0);
        let has_passed =
            |thread: &ThreadId| self.progress.of(*thread).points > self.holds[thread].moment().1 + 1;
        match threads.find(|thread| can_run(token, *thread, false) || may_look(thread)) {
            Some(thread) if !has_passed(&thread) => {
                self.released.insert(thread);
                Some(self.spare_turn(thread))
            }
            _ => give_up("the threads did not block each other"),
        }
    }

    /// A turn that the recording did not have. A thread's first is one point long, and each doubles.
    fn spare_turn(&mut self, thread: ThreadId) -> (ThreadId, u64, bool) {
        self.spare_turns =
            self.spare_turns.checked_sub(1).unwrap_or_else(|| give_up("it took too many turns"));
        let stride = self.strides.get(&thread).map_or(1, |stride| (2 * stride.0).min(LONGEST_SPARE_TURN));
        self.strides.insert(thread, (stride, self.spare_turns));
        let bound = if self.holds.contains_key(&thread) { self.bound(thread) } else { u64::MAX };
        (thread, bound.min(self.progress.of(thread).points + stride), false)
    }
}

/// Whether a thread can be given the token. What only the outside world wakes runs just `as_recorded`.
fn can_run(token: &Token, thread: ThreadId, as_recorded: bool) -> bool {
    let Some(strand) = token.strands.get(&thread) else {
        // The visitors get their number with their first turn.
        return as_recorded && super::Numbering::is_visitor(thread);
    };
    !strand.is_suspended
        && match strand.block {
            Block::Nothing | Block::Sleep => true,
            Block::Monitor { owner, .. } => owner.is_none(),
            Block::Wait { .. } | Block::Park => strand.is_ready || strand.deadline.is_some(),
            Block::Exit => {
                as_recorded && token.strands.iter().all(|(&id, other)| other.is_daemon || id == thread)
            }
            Block::SystemCall | Block::Stalled { .. } | Block::Collector | Block::Away => as_recorded,
        }
}
