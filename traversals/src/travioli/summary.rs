//! Merges the surveys of all activations: numbers the contexts, and builds each function's access graph.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::{Memory, Spot};
use super::naming;
use super::rows::Name;
use super::survey::{Link, Mention, Origin, Survey};
use super::tables::Strings;
use crate::contexts::{Context, Contexts};
use crate::graph::{AccessGraph, Node, Role};
use crate::{Analysis, Cost, Location, Place, Point};

/// Stands for the id of a group that has not been mentioned yet.
pub const UNNUMBERED: usize = usize::MAX;

#[derive(Default)]
struct Function {
    graph: AccessGraph<Name>,
    /// By the id of a relative context.
    tallies: FxHashMap<usize, Tally>,
}

#[derive(Default)]
pub struct Tally {
    pub role: Role,
    most_reads: u64,
    /// Of the outermost activations, which include the others' reads.
    outer_cost: Cost,
    /// Of the nested activation that wasted most.
    nested_cost: Cost,
}

/// What is known of a relative context, whichever function it was relative to.
#[derive(Default)]
struct Usage {
    /// The last such function.
    function: Location,
    reached_from: FxHashSet<usize>,
    last_written: FxHashSet<usize>,
    /// The latest additions to these sets and to the function's graph. The next ones are mostly the same.
    last_caller: Option<Context>,
    last_write: Option<Spot>,
    last_edge: Option<(Node<Name>, Option<Name>)>,
}

#[derive(Default)]
pub struct Summary {
    pub contexts: Contexts,
    functions: FxHashMap<Location, Function>,
    /// By id.
    usages: Vec<Usage>,
    activations: u64,
    pub abridged: u64,
    /// The id of each group of the survey in hand.
    ids: Vec<usize>,
}

impl Summary {
    pub fn add_abridged(&mut self, function: Location) {
        self.functions.entry(function).or_default();
        self.activations += 1;
        self.abridged += 1;
    }

    /// Adds an activation of `location` that has just ended, perhaps nested in another.
    pub fn add(
        &mut self,
        location: Location,
        is_nested: bool,
        survey: &mut Survey,
        memory: &Memory,
        strings: &Strings,
    ) {
        let mut ids = std::mem::take(&mut self.ids);
        ids.clear();
        ids.resize(survey.groups().len(), UNNUMBERED);
        let mentions = survey.mentions.iter().map(|&it| (survey.groups()[it.group as usize].spot, it));
        self.add_activation(location, mentions, &mut ids, memory, strings);
        for (index, &id) in ids.iter().enumerate() {
            if survey.groups()[index].reached > 0 {
                let (role, group) = (survey.role_of(index), &survey.groups()[index]);
                self.tally(location, id).add(role, group.reached, group.runs.cost(), is_nested);
            }
        }
        self.ids = ids;
    }

    /// Adds all of an activation but its tallies. Each mention comes with its group's spot, and `ids` is by group.
    pub fn add_activation(
        &mut self,
        location: Location,
        mentions: impl Iterator<Item = (Spot, Mention)>,
        ids: &mut [usize],
        memory: &Memory,
        strings: &Strings,
    ) {
        let Summary { contexts, usages, .. } = self;
        let function = self.functions.entry(location).or_default();
        self.activations += 1;
        for (spot, Mention { group, caller, cell, link }) in mentions {
            if ids[group as usize] == UNNUMBERED {
                let id = number(contexts, spot);
                ids[group as usize] = id;
                usages.resize_with(usages.len().max(id + 1), Usage::default);
            }
            let id = ids[group as usize];
            let usage = &mut usages[id];
            usage.claim(location);
            if usage.last_caller.replace(caller) != Some(caller) {
                usage.reached_from.insert(number(contexts, (caller, spot.1)));
            }
            let write = memory.writes[&cell].spot;
            if usage.last_write.replace(write) != Some(write) {
                usage.last_written.insert(number(contexts, write));
            }
            let (from, name) = match link {
                Link::None => continue,
                Link::Variable(root) => (Node::Variable(root, cell.name), None),
                Link::From(Origin::Variable(root, name)) => (Node::Variable(root, name), Some(cell.name)),
                Link::From(Origin::Group(group)) => (Node::Read(ids[group as usize]), Some(cell.name)),
            };
            usage.draw(&mut function.graph, from, name.map(|name| strings.label(name)), id);
        }
    }

    /// Notes that the activation which has just ended, of `function`, has reads in the relative context `id`.
    pub fn claim(&mut self, id: usize, function: Location) {
        self.usages[id].claim(function);
    }

    pub fn tally(&mut self, function: Location, id: usize) -> &mut Tally {
        self.functions.entry(function).or_default().tallies.entry(id).or_default()
    }

    pub fn finish(self, strings: &Strings, places: BTreeMap<Location, Place>) -> Analysis {
        let mut analysis = Analysis {
            contexts: self.contexts.sequences(),
            places,
            activations: self.activations,
            functions: self.functions.len(),
            abridged: self.abridged,
            ..Analysis::default()
        };
        for (location, Function { mut graph, tallies }) in self.functions {
            for (&id, tally) in &tallies {
                graph.add(Node::Read(id), tally.role);
            }
            for (name, ids) in naming::structures(&graph, strings, &analysis) {
                let points = analysis.structures.entry(name).or_default();
                for id in ids {
                    let (point, tally) =
                        (points.entry(id).or_insert_with(|| self.usages[id].point()), &tallies[&id]);
                    point.most_reads = point.most_reads.max(tally.most_reads);
                    point.is_redundant |= tally.role == Role::Redundant;
                    point.cost.add(tally.cost());
                }
            }
            analysis.graphs.insert(location, graph.dot(|&name| strings.spell(name)));
        }
        analysis
    }
}

fn number(contexts: &mut Contexts, (outer, location): Spot) -> usize {
    let context = contexts.extend(outer, location);
    contexts.number(context)
}

impl Usage {
    fn claim(&mut self, function: Location) {
        if self.function != function {
            (self.function, self.last_edge) = (function, None);
        }
    }

    /// Adds the node `from`, and if there is a `name`, its edge to this context.
    fn draw(&mut self, graph: &mut AccessGraph<Name>, from: Node<Name>, name: Option<Name>, id: usize) {
        let edge = Some((from.clone(), name));
        if self.last_edge != edge {
            self.last_edge = edge;
            match name {
                Some(_) => graph.connect(from, name, id),
                None => _ = graph.add(from, Role::Plain),
            }
        }
    }

    fn point(&self) -> Point {
        let sorted = |ids: &FxHashSet<usize>| BTreeSet::from_iter(ids.iter().copied());
        Point {
            function: self.function,
            reached_from: sorted(&self.reached_from),
            last_written: sorted(&self.last_written),
            ..Point::default()
        }
    }
}

impl Tally {
    pub fn add(&mut self, role: Role, reads: u64, cost: Cost, is_nested: bool) {
        self.role = self.role.max(role);
        self.most_reads = self.most_reads.max(reads);
        if !is_nested {
            self.outer_cost.add(cost);
        } else if cost.wasted > self.nested_cost.wasted {
            self.nested_cost = cost;
        }
    }

    /// What a nested activation must exceed to count.
    pub fn most_wasted(&self) -> u64 {
        self.cost().wasted
    }

    fn cost(&self) -> Cost {
        if self.nested_cost.wasted > self.outer_cost.wasted { self.nested_cost } else { self.outer_cost }
    }
}
