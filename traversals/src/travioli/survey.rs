//! What one activation's input reads come to, gathered in a single pass over them.

use std::collections::HashMap;
use std::hash::BuildHasher;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ancestry::Ancestry;
use super::memory::Spot;
use super::nearby::NearbyMap;
use super::rows::{Cell, Name, Object};
use super::runs::Runs;
use crate::Location;
use crate::contexts::{Context, Contexts};
use crate::graph::Role;
use crate::recursion::Recursion;

/// How many of a context's reads are searched for two that are connected.
pub const READS_COMPARED: usize = 101;

#[derive(Clone, Copy)]
pub enum Entry {
    Enter { site: Location, function: u32 },
    Leave,
    Read(Read),
}

impl Entry {
    pub fn cell(&self) -> Option<Cell> {
        if let Entry::Read(read) = self { Some(read.cell) } else { None }
    }
}

#[derive(Clone, Copy)]
pub struct Read {
    pub spot: Spot,
    pub cell: Cell,
    pub value: Object,
    /// Set if the cell is a variable: to its function, if it has one.
    pub root: Option<Option<Location>>,
    /// The lowest depth at which the read is an input.
    pub floor: u32,
}

/// A node of the access graph.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    Variable(Option<Location>, Name),
    Group(u32),
}

/// What a read adds to the access graph.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Link {
    None,
    Variable(Option<Location>),
    From(Origin),
}

impl Link {
    /// What a read of `cell` in `group` adds if the cell's object is at `origin`, and where that puts its value.
    #[inline]
    pub fn of(
        origin: Option<Origin>,
        root: Option<Option<Location>>,
        cell: Cell,
        group: u32,
    ) -> (Link, Option<Origin>) {
        match (origin, root) {
            (Some(origin), _) => (Link::From(origin), Some(Origin::Group(group))),
            (None, Some(function)) => (Link::Variable(function), Some(Origin::Variable(function, cell.name))),
            (None, None) => (Link::None, None),
        }
    }

    pub fn is_edge(self) -> bool {
        matches!(self, Link::From(_))
    }
}

/// A read, as far as ids and the access graph depend on it. A repeated one adds nothing to either.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mention {
    pub group: u32,
    pub caller: Context,
    pub cell: Cell,
    pub link: Link,
}

/// The reads that share a relative context.
#[derive(Default)]
pub struct Group {
    pub spot: Spot,
    /// How many of them the access graph reaches.
    pub reached: u64,
    pub runs: Runs,
    first_cells: Vec<Cell>,
}

#[derive(Default)]
pub struct Survey {
    pub mentions: Vec<Mention>,
    /// Only those in `group_ids` are in use. The others keep their buffers for later.
    groups: Vec<Group>,
    group_ids: FxHashMap<Spot, u32>,
    /// The relative contexts of the activation and its open callees.
    stack: Vec<Context>,
    recursion: Recursion,
    origins: NearbyMap<Object, Origin>,
    ancestry: Ancestry,
    distinct: FxHashSet<Mention>,
}

impl Survey {
    /// What it costs to keep one, in entries.
    pub const PRICE: usize = 1 << 10;

    /// Forgets all, to survey an activation of `function`.
    pub fn restart(&mut self, function: u32) -> &mut Survey {
        self.mentions.clear();
        clear(&mut self.group_ids);
        clear(&mut self.origins);
        self.ancestry.clear();
        self.stack.clear();
        self.stack.push(Context::default());
        self.recursion.leave(0);
        self.recursion.enter(function, 0, 0);
        self
    }

    /// Takes the next entries of the activation, which is at `depth`.
    pub fn take(&mut self, entries: &[Entry], depth: usize, contexts: &mut Contexts) {
        for entry in entries {
            let top = self.stack.len() - 1;
            match *entry {
                Entry::Enter { site, function } => {
                    self.stack.push(match self.recursion.enter(function, top + 1, 0) {
                        Some(lowest) => self.stack[lowest],
                        None => contexts.extend(self.stack[top], site),
                    })
                }
                Entry::Leave => {
                    self.recursion.leave(top);
                    self.stack.pop();
                }
                Entry::Read(ref read) if read.floor as usize <= depth => self.read(read, self.stack[top]),
                Entry::Read(_) => {}
            }
        }
    }

    #[inline]
    fn read(&mut self, &Read { spot: (caller, location), cell, value, root, .. }: &Read, relative: Context) {
        let id = self.group_at((relative, location));
        let group = &mut self.groups[id as usize];
        if root.is_none() {
            group.runs.push(cell);
            if group.first_cells.len() < READS_COMPARED {
                group.first_cells.push(cell);
            }
        }
        let (link, target) = Link::of(self.origins.get(&cell.object).copied(), root, cell, id);
        group.reached += u64::from(link.is_edge());
        if value != 0 {
            self.ancestry.link(cell.object, value);
            self.origins.extend(target.map(|target| (value, target)));
        }
        self.mentions.push(Mention { group: id, caller, cell, link });
    }

    #[inline]
    fn group_at(&mut self, spot: Spot) -> u32 {
        let next = self.group_ids.len();
        *self.group_ids.entry(spot).or_insert_with(|| {
            if next == self.groups.len() {
                self.groups.push(Group::default());
            }
            let group = &mut self.groups[next];
            (group.spot, group.reached) = (spot, 0);
            group.runs.clear();
            group.first_cells.clear();
            next as u32
        })
    }

    /// Keeps a long activation's memory in proportion to the data that it reads.
    pub fn drop_repeats(&mut self) {
        let fresh = self.mentions.split_off(self.distinct.len());
        self.mentions.extend(fresh.into_iter().filter(|&mention| self.distinct.insert(mention)));
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.mentions.iter().map(|mention| mention.cell)
    }

    pub fn groups(&self) -> &[Group] {
        &self.groups[..self.group_ids.len()]
    }

    pub fn role_of(&mut self, group: usize) -> Role {
        let Group { first_cells, runs, .. } = &self.groups[group];
        match self.ancestry.connects(first_cells) {
            true if runs.are_redundant() => Role::Redundant,
            true => Role::Traversed,
            false => Role::Plain,
        }
    }
}

/// Clearing takes as long as the table is large, so one that an earlier activation blew up is dropped instead.
pub fn clear<K, V, S: BuildHasher + Default>(table: &mut HashMap<K, V, S>) {
    if table.capacity() > 256 + 8 * table.len() { *table = HashMap::default() } else { table.clear() }
}
