//! The relations that Doop imports from a dynamic analysis.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use wiretap_bytecode::descriptor::java_class;
use wiretap_recorders::rows::{Fact, Holder};

use super::has_call_site;
use crate::Run;
use crate::member::Method;
use crate::output::Output;

pub(crate) const EDGES: &str = "DynamicCallGraphEdge.facts";
const METHODS: &str = "DynamicReachableMethod.facts";
const ALLOCATIONS: &str = "DynamicNormalHeapAllocation.facts";
const OBJECTS: &str = "DynamicNormalHeapObject.facts";
const VARIABLES: &str = "DynamicVarPointsTo.facts";
const FIELDS: &str = "DynamicInstanceFieldPointsTo.facts";
const STATICS: &str = "DynamicStaticFieldPointsTo.facts";
const ELEMENTS: &str = "DynamicArrayIndexPointsTo.facts";
const CONTEXTS: &str = "DynamicContext.facts";
/// Doop needs each of them, if only empty.
const FILES: [&str; 9] =
    [EDGES, METHODS, ALLOCATIONS, OBJECTS, VARIABLES, FIELDS, STATICS, ELEMENTS, CONTEXTS];

pub(crate) const NO_CONTEXT: &str = "<Immutable dctx>";

#[derive(Default)]
struct Relations<'a> {
    rows: BTreeMap<&'static str, BTreeSet<String>>,
    /// A fact has the line of the site that it points to, but not that of its base.
    lines: BTreeMap<&'a str, u32>,
}

/// Writes a file for each relation.
pub fn write_folder(run: &Run, path: &Path) -> Result<()> {
    let facts = || run.facts.iter().flatten();
    let lines = facts().filter_map(|fact| Some((fact.site.as_str(), fact.line?))).collect();
    let mut relations = Relations { lines, ..Relations::default() };
    for method in run.methods.iter().flatten().filter_map(|method| signature(method)) {
        relations.add(METHODS, &[&method]);
    }
    for edge in run.edges().filter(|edge| has_call_site(edge)) {
        if let Some((caller, callee)) = signature(&edge.caller).zip(signature(&edge.callee)) {
            relations.add(EDGES, &[&caller, &line_cell(edge.line), &callee, NO_CONTEXT, NO_CONTEXT]);
        }
    }
    facts().for_each(|fact| _ = relations.add_fact(fact));

    let output = Output::claim(path, &FILES)?;
    FILES.into_iter().try_for_each(|file| {
        let mut rows = relations.rows.get(file).into_iter().flatten();
        output.write(file, |out| rows.try_for_each(|row| writeln!(out, "{row}")))
    })
}

impl Relations<'_> {
    fn add(&mut self, file: &'static str, cells: &[&str]) {
        self.rows.entry(file).or_default().insert(cells.join("\t"));
    }

    fn add_fact(&mut self, fact: &Fact) -> Option<()> {
        let object = self.add_object(&fact.site, &fact.class);
        let field = || {
            let (class, rest) = fact.member.split_once('.')?;
            Some((rest.rsplit_once(':')?.0, java_class(class)))
        };
        let variable = match fact.kind {
            Holder::Receiver => "@this".into(),
            Holder::Parameter => format!("@parameter{}", fact.index?),
            Holder::Return => "@return".into(),
            Holder::Static => {
                return field().map(|(name, class)| self.add(STATICS, &[name, &class, &object]));
            }
            Holder::Field => {
                let base = self.add_object(&fact.base_site, &fact.base_class);
                return field().map(|(name, class)| self.add(FIELDS, &[&base, name, &class, &object]));
            }
            Holder::Element => {
                let base = self.add_object(&fact.base_site, &fact.base_class);
                self.add(ELEMENTS, &[&base, &object]);
                return Some(());
            }
        };
        let variable = format!("{}/{variable}", signature(&fact.member)?);
        self.add(VARIABLES, &[NO_CONTEXT, &object, NO_CONTEXT, &variable]);
        Some(())
    }

    /// Declares an allocation, which Doop finds by its method, line and type, and returns its name.
    fn add_object(&mut self, site: &str, class: &str) -> String {
        let class = java_class(class);
        let place = site.rsplit_once('!').and_then(|(method, offset)| Some((signature(method)?, offset)));
        let (name, method) = match place {
            Some((method, offset)) => (format!("{method}/new {class}@{offset}"), method),
            None => (format!("Unknown:{class}"), "Unknown".into()),
        };
        self.add(ALLOCATIONS, &[&line_cell(self.lines.get(site).copied()), &method, &class, &name]);
        self.add(OBJECTS, &[&name, NO_CONTEXT, &name]);
        name
    }
}

fn signature(method: &str) -> Option<String> {
    Some(Method::parse(method)?.for_soot())
}

/// Soufflé refuses an empty cell in a column of numbers.
fn line_cell(line: Option<u32>) -> String {
    line.map_or(-1, i64::from).to_string()
}
