//! Where scheduling decisions come from: a policy in a recording, the history in a replay.

use std::iter::Peekable;

use wiretap_history::{HandOver, Reason, ScheduleReader};

use super::policy::Policy;
use super::{cut, divergence, steering};
use crate::jvm::Env;

pub enum Script {
    Record(Box<dyn Policy>),
    Replay(Box<Follower>),
}

impl Script {
    pub fn following(recorded: ScheduleReader) -> Script {
        Script::Replay(Box::new(Follower(recorded.peekable())))
    }

    /// Whether this replays a cut history, and has followed its last hand-over.
    pub fn is_cut_here(&mut self) -> bool {
        match self {
            Script::Record(_) => false,
            Script::Replay(follower) => follower.upcoming().is_none() && cut::last_progress().is_some(),
        }
    }
}

pub struct Follower(Peekable<ScheduleReader>);

impl Follower {
    pub fn upcoming(&mut self) -> Option<HandOver> {
        match self.0.next_if(Result::is_err) {
            Some(Err(error)) => divergence::unreadable(error),
            _ => self.0.peek().and_then(|entry| entry.as_ref().ok()).copied(),
        }
    }

    /// Whether the recording handed over at the moment of `here`, and for its reason.
    pub fn expects(&mut self, here: &HandOver) -> bool {
        if let Some(helm) = steering::helm() {
            return helm.expects(here);
        }
        let moment = |entry: &HandOver| (entry.thread, entry.point, entry.ordinal, entry.reason, entry.check);
        self.upcoming().is_some_and(|recorded| moment(&recorded) == moment(here))
    }

    /// The recorded hand-over that `here` must match.
    pub fn follow(&mut self, env: Env, here: &HandOver) -> HandOver {
        let Some(recorded) = self.upcoming() else {
            divergence::diverged(env, "the end of the run", &describe(here))
        };
        if !self.expects(here) {
            let (expected, found) = (describe(&recorded), describe(here));
            let found = if expected == found { "that it has asked for other inputs by then" } else { &found };
            divergence::diverged(env, &expected, found);
        }
        self.0.next();
        recorded
    }

    /// The count of points at which the scheduler must look again: to preempt, or to notice an overrun.
    pub fn limit(&mut self, point: u64) -> u64 {
        if let Some(helm) = steering::helm() {
            return helm.limit(point);
        }
        let next = self.upcoming().map(|next| next.point + u64::from(next.reason != Reason::Preempted));
        next.or(cut::last_progress().map(|point| point + 1)).unwrap_or(u64::MAX)
    }
}

fn describe(entry: &HandOver) -> String {
    let action = match entry.reason {
        Reason::Preempted => "running on",
        Reason::Yielded => "yielding",
        Reason::Contended => "blocking on a monitor",
        Reason::Waiting => "waiting on a monitor",
        Reason::Parked => "parking",
        Reason::Sleeping => "sleeping",
        Reason::InSystemCall => "calling the operating system",
        Reason::Stalled => "stalling",
        Reason::Ended => "ending",
        Reason::Resumed => "waking up",
        Reason::Exited => "exiting the JVM",
    };
    let who = entry.thread.map_or("a thread".into(), |thread| format!("thread {thread}"));
    format!("{who} {action} at point {} (step {})", entry.point, entry.ordinal)
}
