//! Surveys the nested activations of one function, its *levels*, all at once.
//!
//! A read is an input of many levels, and a survey of each would take quadratic time. But it means the same to
//! nearly all: it has the same relative context, and comes from the same node of the graph. So it is noted once
//! for each range of levels that agree, and told to the summary when the highest of them ends.

mod contexts;
mod counts;
mod layers;
mod notes;
mod reads;
mod roles;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::contexts::RelativeContexts;
use self::counts::{Count, Counts};
use self::layers::{Layered, Layers};
use self::notes::{Change, List, Notes};
use self::reads::Share;
use self::roles::Record;
use super::memory::{Memory, Spot};
use super::nearby::NearbyMap;
use super::rows::{Cell, Object};
use super::summary::{Summary, UNNUMBERED};
use super::survey::{Link, Mention, Origin, Read, clear};
use super::tables::Strings;
use crate::Location;
use crate::contexts::{Context, Contexts};

/// How many ranges a read or a call may take on average, and how many more in all, before a nest is tangled.
const RANGES_PER_EVENT: isize = 4;
const SPARE_RANGES: isize = 1 << 14;

/// A read, as the levels from `lowest` to `highest` see it.
#[derive(Clone, Copy)]
struct Sighting {
    cell: Cell,
    value: Object,
    caller: Context,
    group: u32,
    lowest: u32,
    highest: u32,
    is_of_variable: bool,
}

impl Sighting {
    fn is_seen_by(&self, level: u32) -> bool {
        (self.lowest..=self.highest).contains(&level)
    }
}

struct Level {
    serial: u64,
    first_sighting: u32,
    counts: u32,
    notes: List,
}

struct Group {
    spot: Spot,
    most_reached: u32,
}

/// Where an object is in the graph, for the levels that began no later than `serial`.
#[derive(Clone, Copy)]
struct Origins {
    layered: Layered,
    serial: u64,
}

#[derive(Default)]
pub struct Nest {
    levels: Vec<Level>,
    notes: Notes,
    counts: Counts,
    contexts: RelativeContexts,
    groups: Vec<Group>,
    group_ids: FxHashMap<Spot, u32>,
    /// The id of each group's context.
    ids: Vec<usize>,
    origins: NearbyMap<Object, Origins>,
    origin_layers: Layers<Option<Origin>>,
    /// For the read in hand, from the highest level down: where it leads, and then where its result is.
    targets: Vec<(Range<u32>, Option<Origin>)>,
    moves: Vec<(u32, Option<Origin>)>,
    sightings: Vec<Sighting>,
    /// The sightings that have been told and have levels left. They are sorted by cell only once one is written.
    told: Vec<u32>,
    told_by_cell: NearbyMap<Cell, List>,
    /// For the level that is ending.
    due: Vec<(u32, Link)>,
    stale: Vec<u32>,
    shares: Vec<Share>,
    excess_ranges: isize,
}

impl Nest {
    pub fn height(&self) -> usize {
        self.levels.len()
    }

    pub fn size(&self) -> usize {
        self.sightings.len()
    }

    /// Whether the levels disagree so much that nothing is gained by taking them together.
    pub fn is_tangled(&self) -> bool {
        self.excess_ranges > SPARE_RANGES
    }

    pub fn enter_level(&mut self, serial: u64) {
        let (first_sighting, counts) = (self.sightings.len() as u32, self.counts.mark());
        self.levels.push(Level { serial, first_sighting, counts, notes: List::default() });
        self.contexts.enter_level();
    }

    /// See [`RelativeContexts::enter_other`].
    pub fn enter_other(&mut self, site: Location, distance: Option<usize>, contexts: &mut Contexts) {
        self.excess_ranges += self.contexts.enter_other(site, distance, contexts) as isize - RANGES_PER_EVENT;
    }

    pub fn leave_other(&mut self) {
        self.contexts.leave();
    }

    /// Takes a read that is an input of the activations after the serial number `writer`.
    /// Returns whether several levels are among them, so that a later write to the cell matters.
    pub fn read(&mut self, read: &Read, writer: u64) -> bool {
        let &Read { spot: (caller, location), cell, value, root, .. } = read;
        let (floor, height) = (self.levels_up_to(writer), self.levels.len() as u32);
        if floor == height {
            return false;
        }
        let (mut context, mut source, mut end) =
            (self.contexts.current(), self.origins_of(cell.object), height);
        while end > floor {
            let (relative, same_context) = self.contexts.layers.descend(&mut context, end - 1);
            let (group, lowest) = (self.group_at((relative, location)), floor.max(same_context));
            let sighting = Sighting {
                cell,
                value,
                caller,
                group,
                lowest,
                highest: end - 1,
                is_of_variable: root.is_some(),
            };
            while end > lowest {
                let (origin, same_origin) = self.origin_layers.descend(&mut source, end - 1);
                let ((link, target), levels) =
                    (Link::of(origin, root, cell, group), lowest.max(same_origin)..end);
                end = levels.start;
                self.note(link, levels.clone());
                self.targets.push((levels, target));
            }
            self.sightings.push(sighting);
        }
        self.excess_ranges += self.targets.len() as isize - RANGES_PER_EVENT;
        if value != 0 {
            self.move_to_targets(value);
        }
        self.targets.clear();
        floor + 1 < height
    }

    /// Notes that `cell` has a new last write, which the levels that have yet to end will see.
    pub fn rewrite(&mut self, cell: Cell) {
        for index in self.told.drain(..) {
            let list = self.told_by_cell.entry(self.sightings[index as usize].cell).or_default();
            self.notes.push(list, index, Change::Stale);
        }
        let mut list = self.told_by_cell.remove(&cell).unwrap_or_default();
        while let Some((index, change)) = self.notes.pop(&mut list) {
            let around = self.levels.partition_point(|level| level.first_sighting <= index);
            if around > self.sightings[index as usize].lowest as usize {
                self.notes.push(&mut self.levels[around - 1].notes, index, change);
            }
        }
    }

    /// Ends the highest level of the function at `location`, and tells `summary` all but its roles.
    pub fn leave_level(
        &mut self,
        location: Location,
        summary: &mut Summary,
        memory: &Memory,
        strings: &Strings,
    ) {
        self.contexts.leave();
        let mut level = self.levels.pop().expect("a level is open");
        self.take_notes(&mut level.notes);
        let (number, sightings) = (self.levels.len() as u32, &self.sightings);
        let mentions = self.due.drain(..).map(|(index, link)| {
            let Sighting { group, caller, cell, lowest, .. } = sightings[index as usize];
            self.told.extend((lowest < number).then_some(index));
            (self.groups[group as usize].spot, Mention { group, caller, cell, link })
        });
        summary.add_activation(location, mentions, &mut self.ids, memory, strings);
        self.counts.end_level(level.counts, |group, Count { of_objects, reached, .. }| {
            summary.claim(self.ids[group as usize], location);
            let most_reached = &mut self.groups[group as usize].most_reached;
            *most_reached = reached.cast_unsigned().max(*most_reached);
            if reached > 0 && of_objects > 1 {
                let sightings = level.first_sighting..sightings.len() as u32;
                self.shares.push(Share {
                    group,
                    level: number,
                    sightings,
                    reads: of_objects.cast_unsigned(),
                });
            }
        });
    }

    /// Tells `summary` the roles in the levels that have ended, at the cost of `credit`, and forgets all.
    pub fn close(&mut self, location: Location, summary: &mut Summary, credit: &mut usize) {
        let reached =
            || self.groups.iter().zip(&self.ids).enumerate().filter(|(_, (group, _))| group.most_reached > 0);
        let mut records = vec![Record::default(); self.groups.len()];
        for (index, (_, &id)) in reached() {
            let tally = summary.tally(location, id);
            (records[index].role, records[index].wasted_elsewhere) = (tally.role, tally.most_wasted());
        }
        summary.abridged += roles::judge(&self.sightings, &self.shares, &mut records, credit);
        for (index, (group, &id)) in reached() {
            let Record { role, cost, .. } = records[index];
            summary.tally(location, id).add(role, group.most_reached.into(), cost, true);
        }
        self.excess_ranges = 0;
        self.levels.clear();
        self.notes.clear();
        self.counts.clear();
        self.contexts.clear();
        self.groups.clear();
        clear(&mut self.group_ids);
        self.ids.clear();
        clear(&mut self.origins);
        self.origin_layers.truncate(0);
        self.sightings.clear();
        self.shares.clear();
        self.told.clear();
        clear(&mut self.told_by_cell);
    }

    fn top_serial(&self) -> u64 {
        self.levels.last().map_or(0, |level| level.serial)
    }

    /// How many of the open levels began no later than `serial`.
    #[inline]
    fn levels_up_to(&self, serial: u64) -> u32 {
        let (levels, is_early) = (&self.levels, |level: &Level| level.serial <= serial);
        // Most answers are at one end.
        let near_top = levels.len().saturating_sub(3);
        let unsure = match levels.first().is_some_and(is_early) {
            true if is_early(&levels[near_top]) => near_top..levels.len(),
            true => 0..near_top,
            false => return 0,
        };
        (unsure.start + levels[unsure].partition_point(is_early)) as u32
    }

    /// Where `object` is in the graph of each open level.
    #[inline]
    fn origins_of(&mut self, object: Object) -> Layered {
        let Some(&Origins { layered, serial }) = self.origins.get(&object) else { return Layered::default() };
        let (known, top) = (self.levels_up_to(serial), self.top_serial());
        if serial == top {
            return layered;
        }
        let layered = self.origin_layers.cover(layered, known, None);
        self.origins.insert(object, Origins { layered, serial: top });
        layered
    }

    #[inline]
    fn group_at(&mut self, spot: Spot) -> u32 {
        *self.group_ids.entry(spot).or_insert_with(|| {
            self.groups.push(Group { spot, most_reached: 0 });
            self.ids.push(UNNUMBERED);
            self.groups.len() as u32 - 1
        })
    }

    /// Puts the result of a read where `targets` say. For a level that has no target, it stays where it was.
    #[inline]
    fn move_to_targets(&mut self, object: Object) {
        let mut layered = self.origins_of(object);
        for (levels, target) in &self.targets {
            let mut end = levels.end;
            while end > levels.start {
                let (origin, lowest) = match target {
                    Some(_) => (*target, 0),
                    None => self.origin_layers.descend(&mut layered, end - 1),
                };
                end = lowest.max(levels.start);
                self.moves.push((end, origin));
            }
        }
        self.excess_ranges += (self.moves.len() - self.targets.len()) as isize;
        for (lowest, origin) in self.moves.drain(..).rev() {
            layered = self.origin_layers.cover(layered, lowest, origin);
        }
        self.origins.insert(object, Origins { layered, serial: self.top_serial() });
    }

    /// Notes what the next sighting adds to the graphs of `levels`.
    #[inline]
    fn note(&mut self, link: Link, levels: Range<u32>) {
        let (index, is_only_here) = (self.sightings.len() as u32, levels.len() == 1);
        self.notes.push(
            &mut self.levels[levels.end as usize - 1].notes,
            index,
            Change::Seen { link, is_only_here },
        );
        if let Some(below) = levels.start.checked_sub(1).filter(|_| !is_only_here) {
            let change = Change::Gone { was_reached: link.is_edge() };
            self.notes.push(&mut self.levels[below as usize].notes, index, change);
        }
    }

    /// Counts the notes of the level that is ending, and lists what is due to be told, in order.
    fn take_notes(&mut self, list: &mut List) {
        while let Some((index, change)) = self.notes.pop(list) {
            let sighting = &self.sightings[index as usize];
            match change {
                Change::Seen { link, is_only_here } => {
                    self.counts.add(sighting.group, Count::of(sighting, link.is_edge(), 1), is_only_here);
                    self.due.push((index, link));
                }
                Change::Gone { was_reached } => {
                    self.counts.add(sighting.group, Count::of(sighting, was_reached, -1), false)
                }
                Change::Stale => self.stale.push(index),
            }
        }
        let subject = |index: u32| {
            let Sighting { cell, group, .. } = self.sightings[index as usize];
            (cell.object, cell.name, group)
        };
        // An earlier read of the same subject stands in for a later one in all the levels that see both.
        self.stale.sort_unstable_by_key(|&index| (subject(index), index));
        self.stale.dedup_by(|&mut later, &mut earlier| {
            subject(later) == subject(earlier)
                && self.sightings[earlier as usize].lowest <= self.sightings[later as usize].lowest
        });
        self.due.extend(self.stale.drain(..).map(|index| (index, Link::None)));
        self.due.sort_unstable_by_key(|&(index, _)| index);
    }
}
