//! Runs along the links of a list, a tree or a graph.

use super::heap::{Heap, Link};
use super::program::FieldFacts;
use super::watch::{Inquiry, Moment, Relation, Run, Watch};
use super::{Object, Time};

/// Runs are compared by this many of their first nodes.
const OPENING: usize = 8;
/// A look-up in a balanced tree passes fewer nodes than this.
const LONGEST_SEARCH: u32 = 32;

/// How a run has moved, from the simplest way to the least.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gait {
    /// Always to the node that the last read gave, as along a list.
    #[default]
    Chain,
    /// Always to a descendant of the last node, as a search does.
    Descent,
    /// Also back up and down another branch, as a walk over a whole tree does.
    Sweep,
}

#[derive(Clone, Copy, Default)]
pub struct LinkRun {
    opening: [Object; OPENING],
    /// What the first read gave.
    second: Object,
    last: Object,
    /// What the last read gave.
    next: Object,
    length: u32,
    gait: Gait,
    /// The depth of the activation whose recursion makes the steps, if one does.
    recursion: Option<usize>,
    /// For a series: the start and the gait of its longest run.
    longest: (Object, u32, Gait),
}

/// A read of a link.
pub struct LinkRead {
    pub node: Object,
    pub value: Object,
    /// This read.
    pub link: Link,
    /// The link that led to the node.
    pub way_in: Link,
}

impl Watch<LinkRun> {
    #[inline]
    pub fn read(
        &mut self,
        read: &LinkRead,
        heap: &Heap,
        fields: &[FieldFacts],
        moment: Moment,
    ) -> Option<Inquiry> {
        let &LinkRead { node, value, .. } = read;
        if node == self.run.last {
            self.last_read = moment.now;
            return None;
        }
        let Some(gait) = self.gait_of(read, heap, fields, moment) else {
            let mut opening = [0; OPENING];
            opening[0] = node;
            let (gait, longest) = (Gait::Chain, (node, 1, Gait::Chain));
            let run = LinkRun {
                opening,
                second: value,
                last: node,
                next: value,
                length: 1,
                gait,
                recursion: None,
                longest,
            };
            return self.restart(run, moment);
        };
        let run = &mut self.run;
        if let Some(place) = run.opening.get_mut(run.length as usize) {
            *place = node;
        }
        (run.last, run.next, run.length, run.gait) =
            (node, value, run.length.saturating_add(1), run.gait.max(gait));
        run.longest = (run.opening[0], run.length, run.gait);
        if run.length == 2 {
            run.recursion = moment.stack.recursion_since(self.began);
        }
        self.step(moment)
    }

    /// How the read continues the run, if it does.
    #[inline]
    fn gait_of(&self, read: &LinkRead, heap: &Heap, fields: &[FieldFacts], moment: Moment) -> Option<Gait> {
        let (run, &LinkRead { node, link, way_in, .. }) = (&self.run, read);
        if run.length == 0 {
            return None;
        }
        if node == run.opening[0] {
            // A recursive walk may look at its root again between two children.
            let is_midway =
                run.gait != Gait::Chain && run.recursion == Some(moment.stack.depth_at(self.began));
            return is_midway.then_some(Gait::Sweep);
        }
        if node == run.next {
            return Some(Gait::Chain);
        }
        let is_kin = match way_in.field == link.field {
            // Another instruction that follows the same field is an outer loop's.
            true => way_in.reader == link.reader,
            false => fields[way_in.field as usize].class == fields[link.field as usize].class,
        };
        (way_in.time >= self.began && is_kin).then(|| gait_between(run.last, self.last_read, way_in, heap))
    }
}

/// Whether the links that were read since a visit to `from` lead from there to `way_in`.
fn gait_between(from: Object, visited: Time, mut way_in: Link, heap: &Heap) -> Gait {
    for _ in 0..LONGEST_SEARCH {
        if way_in.holder == from {
            break;
        }
        if way_in.time < visited {
            return Gait::Sweep;
        }
        way_in = heap.get(way_in.holder).link;
    }
    Gait::Descent
}

impl LinkRun {
    /// Whether `next` starts one node further on, or at a node that was put in front.
    fn is_shifted_to(&self, next: &LinkRun) -> bool {
        self.gait == Gait::Chain && (next.opening[0] == self.second || next.second == self.opening[0])
    }
}

impl Run for LinkRun {
    fn length(&self) -> u32 {
        self.longest.1
    }

    fn start(&self) -> Object {
        self.longest.0
    }

    fn may_repeat(&self, next: &LinkRun) -> bool {
        self.opening[0] == next.opening[0] || self.is_shifted_to(next)
    }

    #[inline]
    fn absorb(&mut self, next: &LinkRun) -> Relation {
        let are_chains = self.gait == Gait::Chain && next.gait == Gait::Chain;
        let compared = if are_chains { 1 } else { OPENING.min(self.length.min(next.length) as usize) };
        let is_same_walk = self.opening[..compared] == next.opening[..compared];
        // A window that slides along a list moves its end too.
        let is_window = next.opening[0] == self.second && next.last != self.last && next.next != self.next;
        let is_same_list = are_chains && self.is_shifted_to(next) && !is_window;
        if !is_same_walk && !is_same_list {
            return Relation::Unrelated;
        }
        let repeated = self.length().min(next.length);
        let (start, length, gait) = if next.length > self.length() { next.longest } else { self.longest };
        let has_descended = gait == Gait::Chain && !are_chains;
        *self =
            LinkRun { longest: (start, length, if has_descended { Gait::Descent } else { gait }), ..*next };
        Relation::Repeats(repeated)
    }

    fn is_search(&self) -> bool {
        let (_, length, gait) = self.longest;
        gait == Gait::Descent && length < LONGEST_SEARCH
    }
}
