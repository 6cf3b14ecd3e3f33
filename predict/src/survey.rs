//! The first pass, which checks a trace and learns what the later ones may skip or forget.

use anyhow::{Result, ensure};

use crate::locks::{CheckedLocksets, Lockset, Locksets};
use crate::walk::{Event, entry, walk_while};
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
    pub is_read_quietly: bool,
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

    fn add(&mut self, thread: Thread) {
        let only = Users(thread as u16 + 1);
        *self = if self.0 == 0 || *self == only { only } else { Users::MANY };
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
        if step.action.reads() {
            self.last_read = time;
            self.is_read_quietly |= step.action != Action::Read;
        }
        let is_write = step.action == Action::Write;
        if is_write {
            self.last_write = time;
        }
        if step.action.can_race() && (self.guards != Lockset::EMPTY || !self.has_guards) {
            let held = locksets.held_by(step.thread);
            let candidates = if self.has_guards { self.guards } else { held };
            self.has_guards = true;
            self.guards = locksets.filter(candidates, |locksets, guard| {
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

    /// Whether a step can matter to another thread.
    #[inline]
    pub fn is_public(&self, step: Step) -> bool {
        match step.action {
            Action::Fork | Action::Join | Action::Block => true,
            action if action.accesses() => self.variables[step.operand as usize].users == Users::MANY,
            _ => self.locks[step.operand as usize].users == Users::MANY,
        }
    }
}
