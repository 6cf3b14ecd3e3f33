//! Makes steps of events as other tools log them: with re-entry, requests, and forks and joins that are loose.

use anyhow::{Result, bail, ensure};

use super::spool::Spool;
use crate::walk::entry;
use crate::{Action, Location, MOST_STEPS, MOST_THREADS, Step, Thread, TooLarge};

/// What a logged event does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operation {
    Read,
    Write,
    Request,
    Acquire,
    Release,
    /// May have given up the lock until the thread's next event.
    Wait,
    Fork,
    Join,
}

/// A variable that nobody writes, and one that carries late forks. A source's own come after them.
const NOTHING: u32 = 0;
const LATE_FORK: u32 = 1;
pub(super) const FIRST_VARIABLE: u32 = 2;

#[derive(Default)]
struct ThreadState {
    has_acted: bool,
    is_forked: bool,
    /// The lock that it has asked for and not yet got, with the request's location and origin.
    request: Option<(u32, Location, u32)>,
    /// The lock that it may be waiting on.
    wait: Option<(u32, Location)>,
    /// How often it held that lock when another thread took it.
    lost_depth: u32,
    /// The joins that took it for ended, with their indexes.
    joins: Vec<(u64, Step)>,
}

#[derive(Clone, Copy, Default)]
struct Monitor {
    owner: Thread,
    depth: u32,
}

#[derive(Default)]
pub(super) struct Tidy {
    spool: Spool,
    threads: Vec<ThreadState>,
    monitors: Vec<Monitor>,
}

impl Tidy {
    #[inline]
    pub fn add(
        &mut self,
        thread: Thread,
        operation: Operation,
        operand: u32,
        location: Location,
        origin: u64,
    ) -> Result<()> {
        ensure!(thread < MOST_THREADS, TooLarge::THREADS);
        ensure!(origin < MOST_STEPS.into(), TooLarge::STEPS);
        let (state, origin) = (entry(&mut self.threads, thread), origin as u32);
        state.has_acted = true;
        let request = state.request.take();
        if state.wait.is_some() || !state.joins.is_empty() {
            self.wake(thread, origin)?;
        }
        let step = |action| Step { thread, action, operand, location };
        match operation {
            Operation::Read | Operation::Write => {
                let action = if operation == Operation::Read { Action::Read } else { Action::Write };
                return self.spool.push(Step { operand: FIRST_VARIABLE + operand, ..step(action) }, origin);
            }
            Operation::Request => self.threads[thread as usize].request = Some((operand, location, origin)),
            Operation::Wait => self.threads[thread as usize].wait = Some((operand, location)),
            Operation::Acquire => {
                let location =
                    request.filter(|request| request.0 == operand).map_or(location, |request| request.1);
                self.acquire(Step { location, ..step(Action::Acquire) }, 1, origin)?;
            }
            Operation::Release => {
                let monitor = entry(&mut self.monitors, operand);
                ensure!(
                    monitor.owner == thread && monitor.depth > 0,
                    "it releases a lock that its thread does not hold"
                );
                monitor.depth -= 1;
                if monitor.depth == 0 {
                    self.spool.push(step(Action::Release), origin)?;
                }
            }
            Operation::Fork | Operation::Join => {
                ensure!(operand < MOST_THREADS, TooLarge::THREADS);
                ensure!(operand != thread, "a thread cannot start or join itself");
                self.relate(
                    step(if operation == Operation::Fork { Action::Fork } else { Action::Join }),
                    origin,
                )?;
            }
        }
        Ok(())
    }

    /// A request that was never granted is a thread's last step.
    pub fn finish(mut self) -> Result<Spool> {
        for (thread, state) in (0..).zip(&self.threads) {
            if let Some((lock, location, origin)) = state.request.filter(|_| state.joins.is_empty())
                && self.monitors.get(lock as usize).is_none_or(|held| held.depth == 0 || held.owner != thread)
            {
                self.spool.push(Step { thread, action: Action::Block, operand: lock, location }, origin)?;
            }
        }
        Ok(self.spool)
    }

    fn acquire(&mut self, step: Step, depth: u32, origin: u32) -> Result<()> {
        let monitor = entry(&mut self.monitors, step.operand);
        if monitor.depth > 0 && monitor.owner == step.thread {
            monitor.depth += depth;
            return Ok(());
        }
        let held = std::mem::replace(monitor, Monitor { owner: step.thread, depth });
        if held.depth > 0 {
            let owner = &mut self.threads[held.owner as usize];
            let Some((_, location)) =
                owner.wait.filter(|&(lock, _)| lock == step.operand && owner.joins.is_empty())
            else {
                bail!("it acquires a lock that another thread holds");
            };
            owner.lost_depth = held.depth;
            self.spool
                .push(Step { thread: held.owner, action: Action::Release, location, ..step }, origin)?;
        }
        self.spool.push(step, origin)
    }

    fn relate(&mut self, step: Step, origin: u32) -> Result<()> {
        let other = entry(&mut self.threads, step.operand);
        if step.action == Action::Join {
            other.joins.push((self.spool.len(), step));
            return self.spool.push(step, origin);
        }
        if std::mem::replace(&mut other.is_forked, true) {
            return Ok(());
        }
        let has_acted = other.has_acted;
        self.withdraw_joins(step.operand)?;
        if !has_acted {
            return self.spool.push(step, origin);
        }
        self.spool.push(Step { action: Action::QuietWrite, operand: LATE_FORK, ..step }, origin)?;
        self.spool.push(
            Step { thread: step.operand, action: Action::QuietRead, operand: LATE_FORK, ..step },
            origin,
        )
    }

    /// Prepares for an event of a thread that seemed to be waiting or to have ended.
    #[cold]
    fn wake(&mut self, thread: Thread, origin: u32) -> Result<()> {
        self.withdraw_joins(thread)?;
        let state = &mut self.threads[thread as usize];
        match (state.wait.take(), std::mem::take(&mut state.lost_depth)) {
            (Some((lock, location)), depth @ 1..) => {
                self.acquire(Step { thread, action: Action::Acquire, operand: lock, location }, depth, origin)
            }
            _ => Ok(()),
        }
    }

    /// A join that returned before the thread ended had timed out, and orders nothing.
    fn withdraw_joins(&mut self, thread: Thread) -> Result<()> {
        self.threads[thread as usize].joins.drain(..).try_for_each(|(index, join)| {
            self.spool.replace(index, Step { action: Action::QuietRead, operand: NOTHING, ..join })
        })
    }
}
