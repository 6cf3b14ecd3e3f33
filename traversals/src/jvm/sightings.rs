//! The traversals that the watches have seen, and the [`Analysis`] that they make.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use wiretap_findings::Frame;
use wiretap_history::{FieldId, Launch, MethodId, Names, Operation, SiteId};

use super::debug_info::DebugInfo;
use super::heap::Heap;
use super::naming::{AccessPath, Root, Step, access_path};
use super::program::Program;
use super::watch::{Inquiry, Moment};
use crate::contexts::{Context, Contexts};
use crate::graph::{ANY_NAME, AccessGraph, Node, Role, root_name};
use crate::{Analysis, Cost, Location, Place, Point};

/// One more than `traversals.out` shows.
const CONTEXTS_KEPT: usize = 6;

pub type SightingId = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    /// The method of the innermost activation that holds all the reads.
    owner: MethodId,
    /// From there to the program's reading instruction, innermost first.
    sites: Vec<SiteId>,
    path: AccessPath,
}

#[derive(Default)]
struct Tally {
    cost: Cost,
    most_reads: u64,
    reached_from: BTreeSet<Vec<SiteId>>,
    last_written: BTreeSet<SiteId>,
}

pub struct Sightings<'a> {
    names: &'a Names,
    debug_info: DebugInfo<'a>,
    ids: FxHashMap<Identity, SightingId>,
    tallies: Vec<Tally>,
    activations: u64,
    has_run: Vec<bool>,
}

impl<'a> Sightings<'a> {
    pub fn new(names: &'a Names, launch: &Launch) -> Self {
        Sightings {
            names,
            debug_info: DebugInfo::new(names, launch),
            ids: FxHashMap::default(),
            tallies: Vec::new(),
            activations: 0,
            has_run: vec![false; names.classes().iter().map(|class| class.methods.len()).sum()],
        }
    }

    #[inline]
    pub fn count_activation(&mut self, method: MethodId) {
        self.activations += 1;
        self.has_run[method as usize] = true;
    }

    /// `None` if the structure is a library's own, or if none of the program's activations holds the reads.
    #[cold]
    pub fn describe(
        &mut self,
        inquiry: Inquiry,
        moment: Moment,
        heap: &Heap,
        program: &mut Program,
    ) -> Option<SightingId> {
        let Moment { stack, site, is_in_jdk, .. } = moment;
        let (blamed, owner) =
            (stack.blame(site, is_in_jdk)?, stack.program_at(stack.depth_at(inquiry.since))?);
        let path = access_path(inquiry.start, (stack, owner), heap, program, &mut self.debug_info);
        if blamed != site && path.root == Root::Unknown && path.steps.is_empty() {
            return None;
        }
        let sites_from = |base| [blamed].into_iter().chain(stack.calls_from(base)).collect();
        let identity = Identity { owner: stack.at(owner).method, sites: sites_from(owner), path };
        let id = *self.ids.entry(identity).or_insert_with(|| {
            self.tallies.push(Tally::default());
            self.tallies.len() as SightingId - 1
        });
        let (tally, record) = (&mut self.tallies[id as usize], heap.get(inquiry.start));
        if tally.reached_from.len() < CONTEXTS_KEPT {
            tally.reached_from.insert(sites_from(0));
        }
        tally.last_written.extend(record.last_write.or(record.allocation));
        Some(id)
    }

    pub fn count(&mut self, id: SightingId, cost: Cost, most_reads: u64) {
        let tally = &mut self.tallies[id as usize];
        tally.cost.add(cost);
        tally.most_reads = tally.most_reads.max(most_reads);
    }

    pub fn finish(self) -> Analysis {
        let functions = self.has_run.iter().filter(|&&has_run| has_run).count();
        let mut writer = Writer {
            names: self.names,
            debug_info: self.debug_info,
            contexts: Contexts::default(),
            graphs: BTreeMap::new(),
            analysis: Analysis { activations: self.activations, functions, ..Analysis::default() },
        };
        let mut sightings = Vec::from_iter(self.ids);
        sightings.sort_unstable_by_key(|&(_, id)| id);
        for ((identity, _), tally) in
            sightings.iter().zip(&self.tallies).filter(|(_, tally)| tally.cost.reads > 0)
        {
            writer.add(identity, tally);
        }
        let graphs =
            writer.graphs.iter().map(|(&function, graph)| (function, graph.dot(String::clone))).collect();
        Analysis { contexts: writer.contexts.sequences(), graphs, ..writer.analysis }
    }
}

/// Turns the ids of a history into locations, contexts and names.
struct Writer<'a> {
    names: &'a Names,
    debug_info: DebugInfo<'a>,
    contexts: Contexts,
    graphs: BTreeMap<Location, AccessGraph<String>>,
    analysis: Analysis,
}

impl Writer<'_> {
    fn add(&mut self, Identity { owner, sites, path }: &Identity, tally: &Tally) {
        // A sort or a search repeats itself now and then by chance.
        let is_redundant = 2 * tally.cost.wasted > tally.cost.reads;
        let (id, function) = (self.context(sites), self.location_of_method(*owner));
        let name = self.draw(
            function,
            path,
            (id, sites[0]),
            if is_redundant { Role::Redundant } else { Role::Traversed },
        );
        let reached_from: Vec<_> = tally.reached_from.iter().map(|sites| self.context(sites)).collect();
        let last_written: Vec<_> = tally.last_written.iter().map(|&site| self.context(&[site])).collect();

        let points = self.analysis.structures.entry(name).or_default();
        let point = points.entry(id).or_insert_with(|| Point { function, ..Point::default() });
        point.most_reads = point.most_reads.max(tally.most_reads);
        point.is_redundant |= is_redundant;
        point.cost.add(tally.cost);
        point.reached_from.extend(reached_from);
        point.last_written.extend(last_written);
    }

    /// Adds the way to a point to the graph of `function`, and returns the name of the structure.
    fn draw(
        &mut self,
        function: Location,
        path: &AccessPath,
        (id, site): (usize, SiteId),
        role: Role,
    ) -> String {
        let (root, variable) = self.variable(path.root, function);
        let mut labels = vec![variable];
        let mut reads = Vec::new();
        for &step in path.steps.iter().rev() {
            match step {
                Step::Field(field, site) => {
                    labels.push(self.field(field).1);
                    reads.push(self.context(&[site]));
                }
                Step::Element => labels.last_mut().expect("the variable is one").extend([".", ANY_NAME]),
            }
        }
        let name = format!("{}.{}", root_name(root.map(|root| self.analysis.place(root))), labels.join("."));
        let link = match self.names.site(site) {
            Some((class, site)) if let Operation::Field(field) = site.operation => {
                Some(class.text(field.name).to_owned())
            }
            _ => None,
        };

        let graph = self.graphs.entry(function).or_default();
        let mut from = Node::Variable(root, labels.remove(0));
        for (label, read) in labels.into_iter().zip(reads) {
            graph.connect(from, Some(label), read);
            from = Node::Read(read);
        }
        graph.connect(from, link.clone(), id);
        graph.add(Node::Read(id), role);
        if link.is_some() {
            graph.connect(Node::Read(id), link, id);
        }
        name
    }

    /// The root's name, after the location that declares it if it is not global.
    fn variable(&mut self, root: Root, function: Location) -> (Option<Location>, String) {
        match root {
            Root::Parameter(method, parameter) => {
                let name =
                    |number| self.debug_info.parameter(method, number).unwrap_or(format!("arg{number}"));
                let name = parameter.map_or("this".into(), name);
                (Some(self.location_of_method(method)), name)
            }
            Root::Static(field) => {
                let (class, field) = self.field(field);
                (None, format!("{class}.{field}"))
            }
            Root::Allocation(site) => {
                let name = self.debug_info.variable_after(site).unwrap_or("<new>").to_owned();
                (Some(self.location_of_site(site)), name)
            }
            Root::Unknown => (Some(function), "<unknown>".into()),
        }
    }

    /// Its class's name and its own.
    fn field(&self, field: FieldId) -> (String, String) {
        let field = self.names.field(field);
        field
            .map(|(class, field)| (class.name().replace('/', "."), class.text(field.name).into()))
            .unwrap_or_default()
    }

    /// The id of the context with these sites, innermost first.
    fn context(&mut self, sites: &[SiteId]) -> usize {
        let context = sites.iter().rev().fold(Context::default(), |outer, &site| {
            let location = self.location_of_site(site);
            self.contexts.extend(outer, location)
        });
        self.contexts.number(context)
    }

    fn location_of_site(&mut self, id: SiteId) -> Location {
        match (self.names.method_of(id), self.names.site(id)) {
            (Some(method), Some((_, site))) => self.location(method, site.offset, Some(site.line)),
            _ => Location(-1, -1),
        }
    }

    fn location_of_method(&mut self, method: MethodId) -> Location {
        self.location(method, 0, None)
    }

    fn location(&mut self, method: MethodId, offset: i32, line: Option<u16>) -> Location {
        let location = Location(method as i32, offset);
        self.analysis.places.entry(location).or_insert_with(|| {
            self.names.method(method).map_or(Place::Unknown, |(class, member)| {
                let (file, line) = (class.text(class.source_file), line.unwrap_or(member.line).into());
                Place::Method(Frame::new(class.name(), class.text(member.name), Some(file), Some(line)))
            })
        });
        location
    }
}
