//! Lowers monitors, explicit locks and their waits to locks that are never entered twice.

use rustc_hash::FxHashMap;
use wiretap_history::{ObjectId, ThreadId};

use super::steps::Steps;
use super::tape::Moment;
use crate::{Action, Location, Step};

/// What a thread can lock. An explicit lock's object has a monitor too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lock {
    Monitor(ObjectId),
    Explicit(ObjectId),
}

/// A monitor's or a condition's set of waiting threads.
type Queue = (Lock, ObjectId);

#[derive(Default)]
struct State {
    owner: ThreadId,
    /// The owner's; 0 if there is none.
    levels: u32,
    /// Each thread that has the read lock, with its levels.
    sharers: Vec<(ThreadId, u32)>,
}

/// A thread that has given up a lock, and waits to be notified.
struct Waiter {
    queue: Queue,
    levels: u32,
    /// What its notifiers have written.
    notice: Option<u32>,
    moment: Moment,
}

#[derive(Default)]
pub struct Locks {
    numbers: FxHashMap<Lock, u32>,
    states: Vec<State>,
    waiters: FxHashMap<ThreadId, Waiter>,
    queues: FxHashMap<Queue, Vec<ThreadId>>,
    /// The lock for which each thread is blocked, or is about to be.
    requests: FxHashMap<ThreadId, (Lock, Moment)>,
}

impl Locks {
    fn state(&mut self, lock: Lock) -> (u32, &mut State) {
        let number = *self.numbers.entry(lock).or_insert(self.states.len() as u32);
        (number, crate::walk::entry(&mut self.states, number))
    }

    pub fn request(&mut self, steps: &Steps, lock: Lock) {
        self.requests.insert(steps.me, (lock, steps.now));
    }

    pub fn withdraw_request(&mut self, thread: ThreadId) {
        if !self.requests.is_empty() {
            self.requests.remove(&thread);
        }
    }

    /// `action` is `Acquire` or `TryAcquire`.
    pub fn acquire(&mut self, steps: &mut Steps, lock: Lock, action: Action, location: Location) {
        self.withdraw_request(steps.me);
        let (number, state) = self.state(lock);
        if state.levels > 0 && state.owner == steps.me {
            state.levels += 1;
            return;
        }
        state.evict_owner(steps, number);
        state
            .sharers
            .drain(..)
            .for_each(|(sharer, _)| steps.on_behalf(sharer, Action::ReleaseShared, number));
        (state.owner, state.levels) = (steps.me, 1);
        steps.follow(action, number, location);
    }

    pub fn release(&mut self, steps: &mut Steps, lock: Lock) {
        let (number, state) = self.state(lock);
        if state.levels > 0 && state.owner == steps.me {
            state.levels -= 1;
            if state.levels == 0 {
                steps.lead(Action::Release, number, 0);
            }
        }
    }

    /// `action` is `AcquireShared` or `TryAcquireShared`.
    pub fn share(&mut self, steps: &mut Steps, lock: Lock, action: Action, location: Location) {
        let (number, state) = self.state(lock);
        if let Some((_, levels)) = state.sharers.iter_mut().find(|(sharer, _)| *sharer == steps.me) {
            *levels += 1;
            return;
        }
        if state.owner != steps.me {
            state.evict_owner(steps, number);
        }
        state.sharers.push((steps.me, 1));
        steps.follow(action, number, location);
    }

    pub fn unshare(&mut self, steps: &mut Steps, lock: Lock) {
        let (number, state) = self.state(lock);
        let Some(at) = state.sharers.iter().position(|(sharer, _)| *sharer == steps.me) else { return };
        state.sharers[at].1 -= 1;
        if state.sharers[at].1 == 0 {
            state.sharers.swap_remove(at);
            steps.lead(Action::ReleaseShared, number, 0);
        }
    }

    /// Gives up every level of a lock, to wait on `condition`. Says whether the thread is known to have had it.
    pub fn wait(&mut self, steps: &mut Steps, lock: Lock, condition: ObjectId) -> bool {
        let (number, state) = self.state(lock);
        if state.levels == 0 || state.owner != steps.me {
            return false;
        }
        let (queue, levels) = ((lock, condition), std::mem::take(&mut state.levels));
        steps.lead(Action::Release, number, 0);
        self.waiters.insert(steps.me, Waiter { queue, levels, notice: None, moment: steps.now });
        self.queues.entry(queue).or_default().push(steps.me);
        true
    }

    /// Any of the waiters may be the one that is woken, so they all come to depend on this.
    pub fn notify(&mut self, steps: &mut Steps, lock: Lock, condition: ObjectId) {
        let mut notice = None;
        for thread in self.queues.get(&(lock, condition)).into_iter().flatten() {
            let Some(waiter) = self.waiters.get_mut(thread) else { continue };
            // Those who have waited longer were told before, and the same variable tells them of this too.
            waiter.notice =
                Some(*notice.get_or_insert_with(|| waiter.notice.unwrap_or_else(|| steps.variables.fresh())));
        }
        notice.inspect(|&notice| steps.lead(Action::Update, notice, 0));
    }

    /// Ends a wait. Says whether one had begun.
    pub fn wake(&mut self, steps: &mut Steps, location: Location) -> bool {
        let Some(Waiter { queue, levels, notice, .. }) = self.waiters.remove(&steps.me) else { return false };
        if self.queues.get_mut(&queue).is_some_and(|waiting| {
            waiting.retain(|&thread| thread != steps.me);
            waiting.is_empty()
        }) {
            self.queues.remove(&queue);
        }
        notice.inspect(|&notice| steps.follow(Action::QuietRead, notice, 0));
        self.acquire(steps, queue.0, Action::Acquire, location);
        self.state(queue.0).1.levels = levels;
        true
    }

    /// Gives each thread that still waits for a lock that is held its last step.
    pub fn finish(mut self, steps: &mut Steps) {
        let notified = self.waiters.iter().filter(|(_, waiter)| waiter.notice.is_some());
        let mut blocked: FxHashMap<_, _> =
            notified.map(|(&thread, it)| (thread, (it.queue.0, it.moment))).collect();
        blocked.extend(self.requests.drain());
        let mut blocked: Vec<_> = blocked.into_iter().collect();
        blocked.sort_unstable_by_key(|&(thread, _)| thread);
        for (thread, (lock, moment)) in blocked {
            let (operand, state) = self.state(lock);
            if if state.levels > 0 { state.owner != thread } else { !state.sharers.is_empty() } {
                steps.tape.push(Step { thread, action: Action::Block, operand, location: 0 }, moment);
            }
        }
    }
}

impl State {
    /// Makes up for a release that left no event.
    fn evict_owner(&mut self, steps: &mut Steps, number: u32) {
        if std::mem::take(&mut self.levels) > 0 {
            steps.on_behalf(self.owner, Action::Release, number);
        }
    }
}
