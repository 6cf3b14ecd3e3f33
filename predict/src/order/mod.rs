//! Orders on steps, which are kept as vector clocks while a trace goes by.

mod clock;
mod clocks;
mod ideal;
mod timeline;
mod visits;
mod wcp;

pub(crate) use clock::Clock;
pub(crate) use clocks::{Clocks, Edges};
pub(crate) use ideal::Ideal;
pub(crate) use timeline::{Pin, Section, Timeline};
pub(crate) use wcp::WeakCausalOrder;

use crate::Thread;
use crate::walk::Event;

/// An order that follows a trace.
pub(crate) trait Order {
    /// Whether it orders all conflicting accesses that hold a common lock.
    fn respects_locks(&self) -> bool {
        true
    }

    /// Adds what must precede an access even if that is one side of a race.
    fn approach(&mut self, _access: Event) {}

    /// The steps of other threads that precede the next step of `thread`.
    fn clock(&self, thread: Thread) -> &Clock;

    /// Takes in the next step.
    fn pass(&mut self, event: Event);
}
