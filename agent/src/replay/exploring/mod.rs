//! The schedules of `wiretap-tools explore`, which names a file with a [`Guide`] in the option `explore`.

mod following;
mod priorities;
mod sites;
mod stops;
mod stride;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use wiretap_explore::{Guide, Remark, Strategy, Switch};
use wiretap_history::{HandOver, ThreadId};

use self::following::Following;
use self::priorities::Priorities;
pub use self::sites::{frames, is_in_test_runner};
use super::policy::{Cause, Policy};
use crate::agent;
use crate::jvm::{Env, Object};

/// Later preemptions are only counted. A schedule that has so many is not worth reading.
const STACKS_NOTED: u64 = 200;

pub fn read_guide(path: &Path) -> Result<Guide> {
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
    read().with_context(|| format!("cannot read {}, which wiretap-tools explore writes", path.display()))
}

pub fn policy(guide: Guide, seed: u64) -> Box<dyn Policy> {
    match guide.strategy {
        Strategy::Follow(segments) => Box::new(Following::new(segments)),
        _ => Box::new(Priorities::new(guide, seed)),
    }
}

fn remark(remark: Remark) {
    agent().output.note(&remark.to_note());
}

/// What a guided run tells the search about itself.
pub struct Reporter {
    notes_preemptions: bool,
    hand_overs: u64,
    preemptions: u64,
}

impl Reporter {
    pub fn new(guide: &Guide) -> Reporter {
        let notes_preemptions = matches!(guide.strategy, Strategy::Follow(_));
        Reporter { notes_preemptions, hand_overs: 0, preemptions: 0 }
    }

    /// `woken` is the thread whose sleep this hand-over ends early.
    pub fn note_hand_over(
        &mut self,
        env: Env,
        entry: &HandOver,
        cause: Cause,
        woken: Option<(ThreadId, Object)>,
    ) {
        let (hand_over, point) = (self.hand_overs, entry.point);
        self.hand_overs += 1;
        let is_preemption = matches!(cause, Cause::SliceEnded | Cause::Signalled);
        if let Some(thread) = entry.thread.filter(|_| self.notes_preemptions && is_preemption) {
            self.preemptions += 1;
            let stack = if self.preemptions <= STACKS_NOTED { sites::stack(env, None) } else { Vec::new() };
            remark(Remark::Preempted(Switch { hand_over, point, thread, stack }));
        }
        if let Some((thread, object)) = woken {
            remark(Remark::WokeEarly(Switch {
                hand_over,
                point,
                thread,
                stack: sites::stack(env, Some(object)),
            }));
        }
    }
}
