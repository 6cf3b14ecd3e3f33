//! Turns sightings into an [`Analysis`]: locations, contexts, names and access graphs.

use std::collections::BTreeMap;

use wiretap_findings::Frame;
use wiretap_history::{FieldId, MethodId, Names, SiteId};

use super::debug_info::DebugInfo;
use super::naming::{Root, Step};
use super::sightings::{Identity, Tally};
use crate::contexts::{Context, Contexts};
use crate::graph::{ANY_NAME, AccessGraph, Node, Role, root_name};
use crate::{Analysis, Location, Place, Point};

pub struct Writer<'a> {
    names: &'a Names,
    debug_info: DebugInfo<'a>,
    contexts: Contexts,
    graphs: BTreeMap<Location, AccessGraph<String>>,
    analysis: Analysis,
}

impl<'a> Writer<'a> {
    pub fn new(names: &'a Names, debug_info: DebugInfo<'a>) -> Self {
        Writer {
            names,
            debug_info,
            contexts: Contexts::default(),
            graphs: BTreeMap::new(),
            analysis: Analysis::default(),
        }
    }

    pub fn finish(self) -> Analysis {
        let graphs =
            self.graphs.iter().map(|(&function, graph)| (function, graph.dot(String::clone))).collect();
        Analysis { contexts: self.contexts.sequences(), graphs, ..self.analysis }
    }

    pub fn add(&mut self, identity: &Identity, tally: &Tally) {
        // A sort or a search repeats itself now and then by chance.
        let is_redundant = 2 * tally.cost.wasted > tally.cost.reads;
        let (id, function) = (self.context(&identity.sites), self.location_of_method(identity.owner));
        let name = self.draw(identity, id, if is_redundant { Role::Redundant } else { Role::Traversed });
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

    /// Adds the way to the context `id` to its owner's graph, and returns the name of the structure.
    fn draw(&mut self, Identity { owner, path, link, .. }: &Identity, id: usize, role: Role) -> String {
        let function = self.location_of_method(*owner);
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
        let link = link.map(|field| self.field(field).1);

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
                let line = self.debug_info.source_line(class, line.unwrap_or(member.line).into());
                let file = class.text(class.source_file);
                Place::Method(Frame::new(class.name(), class.text(member.name), Some(file), Some(line)))
            })
        });
        location
    }
}
