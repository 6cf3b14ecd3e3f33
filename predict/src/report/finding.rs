//! One race or deadlock.

use std::path::{Path, PathBuf};

use serde::Serialize;
use wiretap_findings::Frame;

use super::{Description, Descriptions, Operand};
use crate::{Action, Deadlock, Race, Sighting, Witness};

/// How sure a finding is, from the surest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The program was made to do it.
    Confirmed,
    /// It has a witness that passed the checker.
    Predicted,
    /// It may be a false alarm.
    Unconfirmed,
}

/// A race or a deadlock.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// What the threads contend for.
    #[serde(flatten)]
    pub subject: Subject,
    /// How sure it is.
    pub status: Status,
    /// The history that shows it, if it is confirmed.
    pub history: Option<String>,
    /// A race's two accesses in the recorded order, or a deadlock's threads, each waiting for the next.
    pub sides: Vec<Side>,
    /// The schedule that leads to it.
    #[serde(skip)]
    pub witness: Option<Witness>,
}

/// What the threads of a [`Finding`] contend for.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Subject {
    /// The variable of a race.
    Variable {
        /// Such as `a.B.count` or `int[]`.
        field: String,
        /// Which object or element, unless it is static.
        object: Option<String>,
        /// Where that object was made.
        allocated: Option<Frame>,
    },
    /// The locks of a deadlock.
    Locks {
        /// The one that each side waits for.
        locks: Vec<Operand>,
    },
}

/// What one [`Side`] is about to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Deed {
    /// Reads the variable.
    Read,
    /// Writes it.
    Write,
    /// Waits for its lock.
    Acquire,
}

/// One thread's part in a [`Finding`].
#[derive(Clone, Debug, Serialize)]
pub struct Side {
    /// The thread's name.
    pub thread: String,
    /// What it is about to do.
    pub action: Deed,
    /// The instruction, or a trace's location.
    pub site: String,
    /// The innermost frame comes first.
    pub stack: Vec<Frame>,
    /// Where in the recorded run it does so.
    pub position: String,
    /// The locks that it holds, the oldest first.
    pub holds: Vec<HeldLock>,
}

/// A lock that a [`Side`] holds.
#[derive(Clone, Debug, Serialize)]
pub struct HeldLock {
    /// The lock.
    pub lock: Operand,
    /// Whether it has only a share, as of a read lock.
    pub shared: bool,
    /// Where it took the lock.
    pub site: String,
    /// Its stack then.
    pub stack: Vec<Frame>,
    /// When it took the lock.
    pub position: String,
}

impl Finding {
    pub(super) fn of_race(race: &Race, descriptions: &Descriptions) -> Finding {
        let Operand { name, object, allocated } = descriptions[&race.accesses[0].index].operand.clone();
        let sides = race.accesses.iter().map(|access| Side::of(access, descriptions)).collect();
        Finding::new(
            Subject::Variable { field: name, object, allocated },
            sides,
            &race.witness,
            &race.confirmation,
        )
    }

    pub(super) fn of_deadlock(deadlock: &Deadlock, descriptions: &Descriptions) -> Finding {
        let blocked = || deadlock.waiters.iter().map(|waiter| &waiter.blocked);
        let locks = blocked().map(|step| descriptions[&step.index].operand.clone()).collect();
        let sides = blocked().map(|step| Side::of(step, descriptions)).collect();
        Finding::new(Subject::Locks { locks }, sides, &deadlock.witness, &deadlock.confirmation)
    }

    fn new(
        subject: Subject,
        sides: Vec<Side>,
        witness: &Option<Witness>,
        history: &Option<PathBuf>,
    ) -> Finding {
        let status = match (history, witness) {
            (Some(_), _) => Status::Confirmed,
            (None, Some(_)) => Status::Predicted,
            (None, None) => Status::Unconfirmed,
        };
        let history = history.as_deref().map(Path::to_string_lossy).map(String::from);
        Finding { subject, status, history, sides, witness: witness.clone() }
    }

    /// Whether it is a race, and not a deadlock.
    pub fn is_race(&self) -> bool {
        matches!(self.subject, Subject::Variable { .. })
    }

    /// Such as `data race on a.B.count`.
    pub fn title(&self) -> String {
        match &self.subject {
            Subject::Variable { field, .. } => format!("data race on {field}"),
            Subject::Locks { locks } => {
                let names: Vec<&str> = locks.iter().map(|lock| lock.name.as_str()).collect();
                format!("deadlock on {}", names.join(", "))
            }
        }
    }

    /// What the side of this number does, such as `write by thread "main"`.
    pub fn caption(&self, side: usize) -> String {
        let Side { thread, action, .. } = &self.sides[side];
        match &self.subject {
            Subject::Locks { locks } => format!("thread \"{thread}\" waits for {}", locks[side].name),
            _ if *action == Deed::Write => format!("write by thread \"{thread}\""),
            _ => format!("read by thread \"{thread}\""),
        }
    }

    /// The original's one-line form: the sites, sorted.
    pub fn line(&self) -> String {
        let mut sites: Vec<&str> = self.sides.iter().map(|side| side.site.as_str()).collect();
        sites.sort_unstable();
        sites.join(" ")
    }

    /// The same as `bugs` prints it.
    pub fn prefixed_line(&self) -> String {
        format!("{}{}", if self.is_race() { "DR:" } else { "DL:" }, self.line())
    }
}

impl Status {
    /// As the JSON has it.
    pub fn word(self) -> &'static str {
        match self {
            Status::Confirmed => "confirmed",
            Status::Predicted => "predicted",
            Status::Unconfirmed => "unconfirmed",
        }
    }
}

impl Side {
    fn of(seen: &Sighting, descriptions: &Descriptions) -> Side {
        let Description { thread, site, stack, position, .. } = descriptions[&seen.index].clone();
        let action = match seen.step.action {
            Action::Read => Deed::Read,
            Action::Write => Deed::Write,
            _ => Deed::Acquire,
        };
        let holds = seen.held.iter().map(|held| {
            let Description { operand, site, stack, position, .. } = descriptions[&held.index].clone();
            HeldLock { lock: operand, shared: held.step.action.is_shared(), site, stack, position }
        });
        Side { thread, action, site, stack, position, holds: holds.collect() }
    }
}
