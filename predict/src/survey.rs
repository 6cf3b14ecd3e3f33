//! The first pass, which checks a trace and learns what the later ones may skip or forget.

use std::hint::select_unpredictable;

use anyhow::{Result, ensure};

use crate::locks::{CheckedLocksets, Lockset, Locksets};
use crate::walk::{Event, Filter, entry, walk_while};
use crate::{Action, Step, Thread, Trace};

/// What is known of a trace as a whole.
pub(crate) struct Survey {
    pub threads: usize,
    /// How many steps each thread makes.
    pub lengths: Vec<u32>,
    pub variables: Vec<Variable>,
    pub locks: Vec<Lock>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Variable {
    /// The time of the last read of any kind.
    pub last_read: u32,
    /// The time of the last write that can race.
    pub last_write: u32,
    /// The locks that kept every access so far apart from all writes.
    guards: Lockset,
    users: Users,
    has_guards: bool,
    pub is_ever_quiet: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Lock {
    pub last_use: u32,
    users: Users,
}

/// No thread, one thread's number plus one, or `MANY`.
#[derive(Clone, Copy, Default, PartialEq)]
struct Users(u16);

impl Users {
    const MANY: Users = Users(u16::MAX);

    #[inline]
    fn add(&mut self, thread: Thread) {
        let only = Users(thread as u16 + 1);
        *self = select_unpredictable((self.0 == 0) | (*self == only), only, Users::MANY);
    }
}

impl Variable {
    pub fn can_race(&self) -> bool {
        self.last_write > 0 && self.guards == Lockset::EMPTY
    }

    pub fn last_use(&self) -> u32 {
        self.last_read.max(self.last_write)
    }

    #[inline]
    fn note(&mut self, Event { step, time, .. }: Event, locksets: &mut Locksets) {
        self.users.add(step.thread);
        let is_write = step.action == Action::Write;
        self.last_read = select_unpredictable(step.action.reads(), time, self.last_read);
        self.last_write = select_unpredictable(is_write, time, self.last_write);
        self.is_ever_quiet |= !step.action.can_race();
        let held = locksets.held_by(step.thread);
        if !self.has_guards && step.action.can_race() {
            (self.guards, self.has_guards) = (held, true);
        }
        let is_known = (self.guards == Lockset::EMPTY) | (self.guards == held) & !locksets.has_shares();
        if !is_known && step.action.can_race() {
            self.guards = locksets.filter(self.guards, |locksets, guard| {
                locksets.claims(held).any(|claim| claim.lock == guard.lock && !(is_write && claim.is_shared))
            });
        }
    }
}

/// Checks that each thread acts only between its fork and its end.
#[derive(Default)]
struct Lives(Vec<Life>);

#[derive(Clone, Copy, Default, PartialEq)]
enum Life {
    #[default]
    Unborn,
    Running,
    Ended,
}

impl Lives {
    #[inline]
    fn follow(
        &mut self,
        Event { step: Step { thread, action, operand, .. }, time, .. }: Event,
    ) -> Result<()> {
        let (life, index) = (entry(&mut self.0, thread), time - 1);
        ensure!(*life != Life::Ended, "at step {index}, thread {thread} acts after its end");
        *life = if action == Action::Block { Life::Ended } else { Life::Running };
        if matches!(action, Action::Fork | Action::Join) {
            let other = entry(&mut self.0, operand);
            ensure!(operand != thread, "at step {index}, thread {thread} starts or joins itself");
            let is_late = action == Action::Fork && *other != Life::Unborn;
            ensure!(!is_late, "at step {index}, thread {operand} is started after it began");
            *other = if action == Action::Fork { Life::Running } else { Life::Ended };
        }
        Ok(())
    }
}

impl Survey {
    pub fn of(trace: &dyn Trace) -> Result<Survey> {
        let (mut variables, mut locks) = (Vec::<Variable>::new(), Vec::<Lock>::new());
        let mut locksets = CheckedLocksets::default();
        let mut lives = Lives::default();
        let lengths = walk_while(trace, |event| {
            let Step { thread, action, operand, .. } = event.step;
            lives.follow(event)?;
            if action.accesses() {
                entry(&mut variables, operand).note(event, &mut locksets.sets);
            } else if !matches!(action, Action::Fork | Action::Join) {
                let lock = entry(&mut locks, operand);
                lock.users.add(thread);
                lock.last_use = event.time;
                if action != Action::Block {
                    locksets.follow(event)?;
                }
            }
            Ok(true)
        })?;
        variables.shrink_to_fit();
        Ok(Survey { threads: lengths.len(), lengths, variables, locks })
    }

    /// Passes the variables and locks that two threads use, of the variables only those that are written.
    pub fn shared(&self) -> Filter {
        self.filter(|_| true, |lock| lock.users == Users::MANY)
    }

    /// The same, less the variables whose locks already order all that their accesses would.
    pub fn unguarded(&self) -> Filter {
        self.filter(
            |variable| variable.guards == Lockset::EMPTY || variable.is_ever_quiet,
            |lock| lock.users == Users::MANY,
        )
    }

    /// As `shared`, with every lock.
    pub fn shared_and_locks(&self) -> Filter {
        self.filter(|_| true, |_| true)
    }

    fn filter(&self, variable: impl Fn(&Variable) -> bool, lock: impl Fn(&Lock) -> bool) -> Filter {
        let passes = |it: &Variable| {
            it.users == Users::MANY && (it.last_write > 0 || it.is_ever_quiet) && variable(it)
        };
        Filter::new(self.threads, self.variables.iter().map(passes), self.locks.iter().map(lock))
    }
}
