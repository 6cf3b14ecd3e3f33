//! Finds each group's highest role in any level of a nest, and its greatest waste.
//!
//! Only those two count, so most levels need no look. All the reads together rule them out, or their first few
//! do, or a level around them has done as well as they could.

use std::ops::Range;

use super::Sighting;
use super::reads::{Glance, Reads, Share};
use crate::Cost;
use crate::graph::Role;
use crate::travioli::ancestry::Ancestry;
use crate::travioli::runs::Runs;
use crate::travioli::survey::READS_COMPARED;

/// How many reads are compared for the price of surveying one.
const COMPARISONS_PER_CREDIT: usize = 8;

/// The best that is known of a group.
#[derive(Clone, Copy, Default)]
pub struct Record {
    pub role: Role,
    /// The most that an activation outside the nest has wasted.
    pub wasted_elsewhere: u64,
    /// That of the first level that wasted most, if it wasted more.
    pub cost: Cost,
}

struct Judge<'a> {
    sightings: &'a [Sighting],
    credit: &'a mut usize,
    /// Of all the sightings, so that it includes each level's.
    overall: Option<Ancestry>,
    /// That of the level in hand.
    own: Option<Ancestry>,
    runs: Runs,
    is_abridged: bool,
}

/// Improves `records`, which is by group. `shares` is in the order in which the levels ended.
/// Returns for how many levels the credit did not suffice.
pub fn judge(sightings: &[Sighting], shares: &[Share], records: &mut [Record], credit: &mut usize) -> u64 {
    let mut indexes = vec![None; records.len()];
    shares.iter().for_each(|share| indexes[share.group as usize] = Some(Vec::new()));
    for (index, sighting) in (0..).zip(sightings).filter(|(_, sighting)| !sighting.is_of_variable) {
        indexes[sighting.group as usize].iter_mut().for_each(|indexes| indexes.push(index));
    }
    let mut reads =
        Vec::from_iter(indexes.into_iter().map(|it| Reads::new(sightings, &it.unwrap_or_default())));
    let glances =
        Vec::from_iter(shares.iter().filter_map(|it| Some((it, reads[it.group as usize].glance(it)?))));

    let mut judge =
        Judge { sightings, credit, overall: None, own: None, runs: Runs::default(), is_abridged: false };
    let (mut may_connect, mut abridged) = (vec![None; records.len()], 0);
    for level in glances
        .chunk_by(|(one, _), (next, _)| (one.level, &one.sightings) == (next.level, &next.sightings))
        .rev()
    {
        (judge.own, judge.is_abridged) = (None, false);
        for &(share, glance) in level {
            let group = share.group as usize;
            judge.examine(&reads[group], share, glance, &mut records[group], &mut may_connect[group]);
        }
        abridged += u64::from(judge.is_abridged);
    }
    abridged
}

impl Judge<'_> {
    fn examine(
        &mut self,
        reads: &Reads,
        share: &Share,
        glance: Glance,
        record: &mut Record,
        may_connect: &mut Option<bool>,
    ) {
        // The longest run, which is no waste, has at least two reads.
        let may_waste = u64::from(share.reads - 2) >= record.cost.wasted.max(record.wasted_elsewhere + 1);
        let may_rise = record.role < if glance.may_repeat { Role::Redundant } else { Role::Traversed }
            && *may_connect.get_or_insert_with(|| {
                self.overall
                    .get_or_insert_with(|| ancestry_of(self.sightings.iter()))
                    .connects(&reads.cells())
            });
        let mut role = Role::Traversed;
        if glance.may_repeat && (may_waste || may_rise) && self.repeats(reads, share, glance.start) {
            role = Role::Redundant;
            record.cost = std::cmp::max_by_key(record.cost, self.runs.cost(), |cost| cost.wasted);
        }
        if may_rise && role > record.role && self.connects(reads, share, glance.start) {
            record.role = role;
        }
    }

    fn connects(&mut self, reads: &Reads, share: &Share, start: usize) -> bool {
        let Range { start: first, end } = share.sightings;
        let sightings = &self.sightings[first as usize..end as usize];
        if self.own.is_none() && self.can_afford(share, sightings.len()) {
            *self.credit = self.credit.saturating_sub(sightings.len());
            self.own =
                Some(ancestry_of(sightings.iter().filter(|sighting| sighting.is_seen_by(share.level))));
        }
        let cells = || Vec::from_iter(reads.of(share, start).take(READS_COMPARED).map(|(_, cell)| cell));
        self.own.as_ref().is_some_and(|own| own.connects(&cells()))
    }

    fn repeats(&mut self, reads: &Reads, share: &Share, start: usize) -> bool {
        if !self.can_afford(share, share.reads as usize / COMPARISONS_PER_CREDIT) {
            return false;
        }
        self.runs.clear();
        let mut last = start;
        for (at, cell) in reads.of(share, start) {
            self.runs.push(cell);
            last = at;
            if self.runs.differ() {
                break;
            }
        }
        *self.credit = self.credit.saturating_sub((last - start) / COMPARISONS_PER_CREDIT);
        self.runs.are_redundant()
    }

    /// The lowest level is always looked at.
    fn can_afford(&mut self, share: &Share, price: usize) -> bool {
        let is_affordable = share.level == 0 || price <= *self.credit;
        self.is_abridged |= !is_affordable;
        is_affordable
    }
}

fn ancestry_of<'a>(sightings: impl Iterator<Item = &'a Sighting>) -> Ancestry {
    let mut ancestry = Ancestry::default();
    sightings.filter(|sighting| sighting.value != 0).for_each(|it| ancestry.link(it.cell.object, it.value));
    ancestry
}
