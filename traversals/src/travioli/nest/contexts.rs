//! The context of the running activation, relative to each level.

use super::layers::{Layered, Layers};
use crate::Location;
use crate::contexts::{Context, Contexts};

#[derive(Clone, Copy)]
struct Frame {
    context: Layered,
    /// How many levels are open, up to and including this activation.
    levels: u32,
    nodes_before: usize,
}

/// A frame for each activation from the lowest level up.
#[derive(Default)]
pub struct RelativeContexts {
    frames: Vec<Frame>,
    pub layers: Layers<Context>,
    callers: Vec<(Context, u32)>,
}

impl RelativeContexts {
    pub fn current(&self) -> Layered {
        self.frames.last().map(|frame| frame.context).unwrap_or_default()
    }

    pub fn enter_level(&mut self) {
        let levels = self.frames.last().map_or(0, |frame| frame.levels) + 1;
        self.frames.push(Frame { context: Layered::default(), levels, nodes_before: self.layers.count() });
    }

    /// Notes a call of another function, whose previous activation is `distance` below, if it has one.
    /// Returns how many contexts that took.
    pub fn enter_other(&mut self, site: Location, distance: Option<usize>, contexts: &mut Contexts) -> usize {
        let mut caller = self.frames[self.frames.len() - 1];
        // For the levels below that activation, this one closes a cycle.
        let previous = distance.and_then(|distance| self.frames.len().checked_sub(distance));
        let (mut context, settled) =
            previous.map(|at| (self.frames[at].context, self.frames[at].levels)).unwrap_or_default();
        let (mut end, nodes_before) = (caller.levels, self.layers.count());
        while end > settled {
            let (outer, lowest) = self.layers.descend(&mut caller.context, end - 1);
            end = lowest.max(settled);
            self.callers.push((outer, end));
        }
        let work = self.callers.len();
        for (outer, lowest) in self.callers.drain(..).rev() {
            context = self.layers.cover(context, lowest, contexts.extend(outer, site));
        }
        self.frames.push(Frame { context, levels: caller.levels, nodes_before });
        work
    }

    pub fn leave(&mut self) {
        if let Some(frame) = self.frames.pop() {
            self.layers.truncate(frame.nodes_before);
        }
    }

    pub fn clear(&mut self) {
        self.frames.clear();
        self.layers.truncate(0);
    }
}
