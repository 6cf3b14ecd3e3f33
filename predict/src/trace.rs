//! A run as the provers see it, whatever it was read from.

/// A thread's number. Numbers count up from 0, with few gaps.
pub type Thread = u32;
/// A place in the program. Findings are grouped by these.
pub type Location = u32;

/// What a [`Step`] does to its operand. Variables and locks are numbered apart, each from 0 with few gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Action {
    /// Reads a variable, and sees its latest write of any kind.
    Read,
    /// Writes a variable.
    Write,
    /// As `Read`, but is never one side of a race.
    QuietRead,
    /// As `Write`, but is never one side of a race.
    QuietWrite,
    /// A `QuietRead` and a `QuietWrite` with nothing between them.
    Update,
    /// Takes a lock, and would block for it. A thread never takes a lock that it holds.
    Acquire,
    /// As `Acquire`, by an attempt that would give up, and so cannot be the blocked step of a deadlock.
    TryAcquire,
    /// Gives up a lock, not always the latest.
    Release,
    /// Takes a lock that other sharers may hold too, and would block for it.
    AcquireShared,
    /// As `AcquireShared`, by an attempt that would give up.
    TryAcquireShared,
    /// Gives up a share of a lock.
    ReleaseShared,
    /// Was still blocked on a lock when the run ended. It is the thread's last step.
    Block,
    /// Starts a thread.
    Fork,
    /// Finds that a thread has ended.
    Join,
}

/// One event of a [`Trace`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// Who acts.
    pub thread: Thread,
    /// What it does.
    pub action: Action,
    /// The variable, lock or thread.
    pub operand: u32,
    /// Where it does so.
    pub location: Location,
}

/// The steps of a run, in the order in which they happened. A step is known by its index in that order.
///
/// A trace may be too long for memory, so a prover reads it a few times over and keeps little.
pub trait Trace {
    /// Gives `take` every step, some at a time. Each call gives the same steps.
    fn scan(&self, take: &mut dyn FnMut(&[Step])) -> anyhow::Result<()>;
}
