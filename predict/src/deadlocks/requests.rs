//! Sorts the steps that could wait for a lock while they hold another into kinds.

use std::rc::Rc;

use anyhow::Result;
use rustc_hash::FxHashMap;

use crate::locks::{CheckedLocksets, Claim, Lockset, Locksets};
use crate::walk::{Event, entry, walk_while};
use crate::{Action, Location, Thread, Trace};

/// What the steps of one [`Request`] have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Kind {
    pub thread: Thread,
    /// How many forks and joins the thread had made.
    pub phase: u32,
    pub wants: Claim,
    pub held: Lockset,
}

/// All the steps of one kind.
pub(super) struct Request {
    pub kind: Kind,
    /// How many phases of each thread precede it through forks and joins alone.
    past: Rc<Vec<u32>>,
    /// The thread's counts before the first and the last of the steps.
    pub first: u32,
    pub last: u32,
    /// Where the first is.
    pub location: Location,
}

impl Request {
    pub fn precedes(&self, other: &Request) -> bool {
        other.past.get(self.kind.thread as usize).is_some_and(|&phases| phases > self.kind.phase)
    }
}

#[derive(Clone, Default)]
struct Phase {
    number: u32,
    past: Rc<Vec<u32>>,
}

pub(super) struct Requests {
    pub all: Vec<Request>,
    pub locksets: Locksets,
}

/// Follows a trace, and tells the kind of each step that has one.
#[derive(Default)]
pub(super) struct Classifier {
    locksets: CheckedLocksets,
    phases: Vec<Phase>,
}

impl Classifier {
    /// Two classifiers of one trace give equal kinds.
    #[inline]
    pub fn follow(&mut self, event @ Event { step, .. }: Event) -> Result<Option<Kind>> {
        let (thread, mut kind) = (step.thread, None);
        match step.action {
            action if action.accesses() => {}
            Action::Fork => self.hand_over(thread, step.operand),
            Action::Join => {
                self.hand_over(step.operand, thread);
                self.phases[thread as usize].number += 1;
            }
            action => {
                let held = self.locksets.sets.held_by(thread);
                if action.can_block() && held != Lockset::EMPTY {
                    let phase = entry(&mut self.phases, thread).number;
                    kind = Some(Kind { thread, phase, wants: Claim::of(step), held });
                }
                if action != Action::Block {
                    self.locksets.follow(event)?;
                }
            }
        }
        Ok(kind)
    }

    /// Ends a phase of `from`, which then precedes what `to` does next.
    fn hand_over(&mut self, from: Thread, to: Thread) {
        entry(&mut self.phases, from).number += 1;
        let Phase { number, past: known } = self.phases[from as usize].clone();
        let past = Rc::make_mut(&mut entry(&mut self.phases, to).past);
        for (thread, phases) in (0..).zip(known.iter().copied()).chain([(from, number)]) {
            let own = entry(past, thread);
            *own = phases.max(*own);
        }
    }
}

impl Requests {
    pub fn of(trace: &dyn Trace) -> Result<Requests> {
        let (mut classifier, mut all) = (Classifier::default(), Vec::<Request>::new());
        let mut numbers = FxHashMap::<Kind, u32>::default();
        walk_while(trace, |event| {
            if let Some(kind) = classifier.follow(event)? {
                let number = *numbers.entry(kind).or_insert_with(|| {
                    let past = classifier.phases[kind.thread as usize].past.clone();
                    all.push(Request {
                        kind,
                        past,
                        first: event.count,
                        last: 0,
                        location: event.step.location,
                    });
                    all.len() as u32 - 1
                });
                all[number as usize].last = event.count;
            }
            Ok(true)
        })?;
        Ok(Requests { all, locksets: classifier.locksets.sets })
    }
}
