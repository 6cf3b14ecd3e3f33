//! One group's reads of objects in a nest, and what can be said of a level's share of them at a glance.

use std::ops::Range;

use super::Sighting;
use crate::travioli::nearby::NearbyMap;
use crate::travioli::rows::Cell;

/// A level that has ended with at least two of a group's reads.
pub struct Share {
    pub group: u32,
    pub level: u32,
    /// Those that were made while it was open.
    pub sightings: Range<u32>,
    pub reads: u32,
}

/// What the start of a share shows.
#[derive(Clone, Copy)]
pub struct Glance {
    /// The place of its first read.
    pub start: usize,
    /// If not, its runs are not redundant.
    pub may_repeat: bool,
}

pub struct Reads<'a> {
    sightings: &'a [Sighting],
    members: Vec<Member>,
}

/// A sighting's index, and the places of some later members. A place past the end is none.
#[derive(Clone, Copy)]
struct Member {
    index: u32,
    same_cell: u32,
    other_cell: u32,
    /// Those from this one to there are inputs of no level that has yet to be glanced at.
    skip: u32,
}

impl<'a> Reads<'a> {
    pub fn new(sightings: &'a [Sighting], indexes: &[u32]) -> Reads<'a> {
        let member = |(skip, &index)| Member { index, same_cell: u32::MAX, other_cell: skip + 1, skip };
        let mut members = Vec::from_iter((0..).zip(indexes).map(member));
        let mut places = NearbyMap::with_capacity_and_hasher(members.len(), Default::default());
        for at in (0..members.len()).rev() {
            let Some(same) = places.insert(sightings[indexes[at] as usize].cell, at as u32) else { continue };
            members[at].same_cell = same;
            if same as usize == at + 1 {
                members[at].other_cell = members[at + 1].other_cell;
            }
        }
        Reads { sightings, members }
    }

    pub fn cells(&self) -> Vec<Cell> {
        (0..self.members.len()).map(|at| self.at(at).cell).collect()
    }

    /// A share's cells from the place `start` on, with their places.
    pub fn of(&self, share: &Share, start: usize) -> impl Iterator<Item = (usize, Cell)> {
        let places = (start..).take_while(|&at| self.is_within(share, at));
        let seen = places.filter(|&at| self.at(at).is_seen_by(share.level));
        seen.take(share.reads as usize).map(|at| (at, self.at(at).cell))
    }

    /// `None` if the share has one cell only. Shares must come in the order in which their levels ended.
    pub fn glance(&mut self, share: &Share) -> Option<Glance> {
        let first = self.members.partition_point(|member| member.index < share.sightings.start);
        let mut start = first;
        while self.members[start].skip as usize > start || self.at(start).lowest > share.level {
            start = (self.members[start].skip as usize).max(start + 1);
        }
        self.members[first].skip = start as u32;

        let (start, cell) = self.of(share, start).next()?;
        let [again, other] =
            [self.members[start].same_cell, self.members[start].other_cell].map(|at| at as usize);
        let second = |run| self.of(share, run).nth(1).map(|(_, next)| next).filter(|&next| next != cell);
        let may_repeat = share.reads > 2
            && self.is_within(share, again)
            && (!self.at(again).is_seen_by(share.level)
                || second(start).zip(second(again)).is_none_or(|(one, other)| one == other));
        self.is_within(share, other).then_some(Glance { start, may_repeat })
    }

    fn at(&self, at: usize) -> &Sighting {
        &self.sightings[self.members[at].index as usize]
    }

    fn is_within(&self, share: &Share, at: usize) -> bool {
        self.members.get(at).is_some_and(|member| member.index < share.sightings.end)
    }
}
