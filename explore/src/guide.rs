//! What the agent is told about one run.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use wiretap_findings::Frame;
use wiretap_history::ThreadId;

use crate::Segment;

/// How to schedule one run. The run's seed makes every choice that this leaves open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guide {
    /// How threads are chosen.
    pub strategy: Strategy,
    /// What an earlier run measured.
    pub extent: Extent,
    /// The sleep, counted from 0, that may end while other threads still have work to do.
    pub early_sleep: Option<u64>,
    /// Whether the program's clock leaves out the time by which a sleep ended early.
    pub hides_early_ends: bool,
}

/// A way of choosing the thread that runs next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Strategy {
    /// Is fair, and lists the run's stops.
    Survey,
    /// Runs threads in a random order and holds each one at a stop, for as long as another can run.
    Sweep {
        /// Where.
        stop: Stop,
        /// Whether the stop's thread goes first.
        favours: bool,
        /// Whether threads are preempted elsewhere too, as under `Steps`.
        mingles: bool,
    },
    /// Switches to any ready thread, once in this many steps on average.
    Random(u64),
    /// Each step of each thread has a random priority, so a thread may wait long anywhere.
    Steps,
    /// PCT: each thread has a random priority, which drops at this many random steps of the run.
    Pct(u32),
    /// Each instruction has a random priority, so threads that run the same code queue up at the same place.
    Sites,
    /// Holds threads back at these lines, or anywhere in the method of a frame that has none.
    Aimed(Vec<Frame>),
    /// Runs these in order, as far as their threads are ready, and preempts nowhere else.
    Follow(Vec<Segment>),
}

/// An instruction that a thread passed while another thread was alive.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    /// A hash of the instruction and its callers.
    pub site: u64,
    /// How many stops with the same instruction came before it.
    pub namesakes: u32,
    /// The thread that passed it first.
    pub thread: ThreadId,
    /// Which of a thread's visits is meant, from 1. A survey gives the last.
    pub visit: u32,
    /// How many of the extent's points came before it.
    pub moment: u64,
}

/// How much room a run has for other schedules.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    /// The points passed while another thread was alive.
    pub points: u64,
    /// The moments at which the strategy had a choice.
    pub steps: u64,
    /// The calls of `Thread.sleep`.
    pub sleeps: u64,
    /// Only a sleep shorter than this may end early. A longer one is meant to outlast something.
    pub leeway: Duration,
}

impl Extent {
    /// The extent of a run that has not begun.
    pub const NONE: Extent = Extent { points: 0, steps: 0, sleeps: 0, leeway: Duration::from_millis(2001) };

    /// An extent that serves both of two JVMs.
    pub fn covering(self, other: Extent) -> Extent {
        Extent {
            points: self.points.max(other.points),
            steps: self.steps.max(other.steps),
            sleeps: self.sleeps.max(other.sleeps),
            leeway: self.leeway.min(other.leeway),
        }
    }
}

impl Guide {
    /// A guide under which no sleep ends early, unless a segment says so.
    pub fn new(strategy: Strategy, extent: Extent) -> Guide {
        Guide { strategy, extent, early_sleep: None, hides_early_ends: false }
    }
}
