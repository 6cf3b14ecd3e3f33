//! Plans the runs that make a finding happen.

use anyhow::Result;
use wiretap_history::steering::{Course, Hold, Leash};

use super::Lowered;
use crate::walk::entry;
use crate::{Deadlock, Race, Witness};

impl Lowered {
    /// The courses that may lead to a race, the likeliest first.
    pub fn courses_to_race(&self, race: &Race) -> Result<Vec<Course>> {
        let anchors =
            self.anchors(&race.accesses.each_ref().map(|access| (access.index, access.step.thread)))?;
        self.courses(
            true,
            anchors.into_iter().map(|anchor| Hold::AtTrap(anchor.trap)).collect(),
            &race.witness,
        )
    }

    /// Likewise for a deadlock. Each thread is held with its one lock, and before it asks for the other.
    pub fn courses_to_deadlock(&self, deadlock: &Deadlock) -> Result<Vec<Course>> {
        let steps = deadlock.waiters.iter().flat_map(|waiter| {
            [waiter.holds.index, waiter.blocked.index].map(|index| (index, waiter.blocked.step.thread))
        });
        let anchors = self.anchors(&steps.collect::<Vec<_>>())?;
        let holds = anchors.as_chunks().0.iter().map(|[holds, blocked]| match blocked.trap.points {
            points if blocked.is_wait() => Hold::InWait(blocked.trap.thread, points),
            points if points > holds.trap.points => Hold::AtPoint(blocked.trap.thread, points),
            _ => Hold::AtTrap(holds.trap.clone()),
        });
        self.courses(false, holds.collect(), &deadlock.witness)
    }

    /// The longer a run keeps to its recording, the more of its identity hashes are the same.
    fn courses(&self, is_race: bool, holds: Vec<Hold>, witness: &Option<Witness>) -> Result<Vec<Course>> {
        let (leashes, limits): (&[Leash], _) = match witness {
            Some(witness) => (&[Leash::AfterFirstHold, Leash::Always, Leash::Never], self.limits(witness)?),
            None => (&[Leash::Never], Vec::new()),
        };
        let course = |&leash| Course {
            is_race,
            holds: holds.clone(),
            leash,
            limits: limits.clone(),
            forks: self.forks.clone(),
        };
        Ok(leashes.iter().map(course).collect())
    }

    /// The own points of each thread's last step in a witness.
    fn limits(&self, witness: &Witness) -> Result<Vec<Option<u64>>> {
        let (mut left, mut lasts, mut index) = (witness.counts.clone(), Vec::<Option<u64>>::new(), 0);
        self.tape.scan(&mut |steps| {
            for step in steps {
                if let Some(left @ 1..) = left.get_mut(step.thread as usize) {
                    *left -= 1;
                    *entry(&mut lasts, step.thread) = Some(index);
                }
                index += 1;
            }
        })?;
        lasts
            .into_iter()
            .map(|last| last.map(|index| Ok(self.tape.moment(index)?.own_points)).transpose())
            .collect()
    }
}
