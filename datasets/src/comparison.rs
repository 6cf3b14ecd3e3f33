//! Measures a static call graph, or another run, against what a run found.
//!
//! A run has only traced methods, and joins the steps through other code into one edge. A static graph may have
//! those steps, so it holds such an edge if it has a path whose inner methods are all untraced. It is not asked
//! for an edge where the JVM starts a call, only for the method.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use serde::Serialize;
use wiretap_recorders::rows::{Edge, Via};

use crate::Run;
use crate::export::has_call_site;
use crate::graph::{Graph, Node};
use crate::member::class_of;

/// A static graph does not say which classes are the JDK's. The last two are WALA's models of it.
const UNTRACED_PACKAGES: [&str; 12] = [
    "java/",
    "javax/",
    "jdk/",
    "sun/",
    "com/sun/",
    "org/ietf/",
    "org/jcp/",
    "org/omg/",
    "org/w3c/",
    "org/xml/",
    "com/ibm/wala/",
    "wala/lambda$",
];
/// Parts of the names that analyses give to the classes behind lambdas.
const LAMBDA_MARKS: [&str; 2] = ["$Lambda", "$lambda_"];

/// What is compared.
#[derive(Clone, Copy, Default)]
pub struct Rules<'a> {
    /// Whether edges from different instructions of a method are different.
    pub by_site: bool,
    /// The packages and classes that the run traced, if not all but the JDK's.
    pub include: &'a [String],
}

/// How much of the truth the other side has, and how much of the other side is true.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Score {
    /// How many the run has.
    pub expected: usize,
    /// How many of those the other side has.
    pub found: usize,
    /// Their share; `None` if there are none to find.
    pub recall: Option<f64>,
    /// How many the other side has in traced code.
    pub claimed: usize,
    /// How many of those the run has.
    pub confirmed: usize,
    /// Their share.
    pub precision: Option<f64>,
}

impl Score {
    fn new(expected: usize, found: usize, claimed: usize, confirmed: usize) -> Score {
        let share = |part: usize, whole: usize| (whole > 0).then(|| part as f64 / whole as f64);
        let (recall, precision) = (share(found, expected), share(confirmed, claimed));
        Score { expected, found, recall, claimed, confirmed, precision }
    }

    fn of_sets<T: Ord>(truth: &BTreeSet<T>, other: &BTreeSet<T>) -> Score {
        let common = truth.intersection(other).count();
        Score::new(truth.len(), common, other.len(), common)
    }
}

/// An edge, in as much detail as is compared.
#[derive(Clone, Debug, Serialize)]
pub struct Call {
    /// The calling method; empty if there is none.
    pub caller: String,
    /// The offset of the call, or of the first such call.
    pub offset: Option<u32>,
    /// Its source line.
    pub line: Option<u32>,
    /// The method that ran.
    pub callee: String,
    /// `callback` for a plain call out of untraced code, and otherwise the edge's `via`.
    pub kind: &'static str,
}

/// How many edges of one kind there are to find, and are found.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    /// How many the run has.
    pub expected: usize,
    /// How many of those the other side has.
    pub found: usize,
}

/// The outcome. A score is `None` unless both sides have its table.
#[derive(Debug, Default, Serialize)]
pub struct Comparison {
    /// The score for edges.
    pub edges: Option<Score>,
    /// The score for methods.
    pub methods: Option<Score>,
    /// The score for points-to facts.
    pub facts: Option<Score>,
    /// The edges by their kind.
    pub kinds: BTreeMap<&'static str, Tally>,
    /// The run's edges that the other side lacks.
    pub missed_edges: Vec<Call>,
    /// The run's methods that the other side lacks.
    pub missed_methods: Vec<String>,
    /// The edges that only the other run has.
    pub extra_edges: Vec<Call>,
    /// The methods that only the other run has.
    pub extra_methods: Vec<String>,
}

type Key<'a> = (&'a str, Option<u32>, &'a str);

impl Comparison {
    /// Compares two runs, which must have the same edges, those of the JVM included.
    pub fn of_runs(truth: &Run, other: &Run, rules: Rules) -> Comparison {
        let mut comparison = Comparison::default();
        if let Some((truth, other)) = truth.methods.as_ref().zip(other.methods.as_ref()) {
            comparison.methods = Some(Score::of_sets(truth, other));
            comparison.missed_methods = truth.difference(other).cloned().collect();
            comparison.extra_methods = other.difference(truth).cloned().collect();
        }
        comparison.facts = truth.facts.as_ref().zip(other.facts.as_ref()).map(|(a, b)| Score::of_sets(a, b));
        if truth.calls.is_some() && other.calls.is_some() {
            let [truth, other] = [truth, other].map(|run| distinct(run.edges(), rules));
            let found = comparison.look_for(&truth, |key, _| other.contains_key(&key));
            comparison.edges = Some(Score::new(truth.len(), found, other.len(), found));
            let extra = other.iter().filter(|(key, _)| !truth.contains_key(key));
            comparison.extra_edges = extra.map(|(_, edge)| Call::of(edge)).collect();
        }
        comparison
    }

    /// Compares a run with a static call graph.
    pub fn with_graph(truth: &Run, graph: &Graph, rules: Rules) -> Comparison {
        let mut comparison = Comparison::default();
        let names = graph.names();
        let is_traced = traced_among(&names, truth, rules.include);
        let traced = || (0..names.len()).filter(|&node| is_traced[node]);
        if let Some(methods) = &truth.methods {
            let claimed = traced().map(|node| names[node].to_owned()).collect();
            comparison.methods = Some(Score::of_sets(methods, &claimed));
            comparison.missed_methods = methods.difference(&claimed).cloned().collect();
        }
        if truth.calls.is_none() || !graph.has_calls() {
            return comparison;
        }

        let expected = distinct(truth.edges().filter(|edge| has_call_site(edge)), rules);
        // The keys are sorted, so the paths from a site are searched once.
        let mut searched = None;
        let found = comparison.look_for(&expected, |(caller, site, callee), edge| {
            let Some((caller, callee)) = graph.node(caller).zip(graph.node(callee)) else { return false };
            let first_steps = || {
                let calls = graph.calls_of(caller);
                calls.filter(move |(offset, _)| site.is_none() || *offset == site).map(|(_, node)| node)
            };
            if first_steps().any(|node| node == callee) {
                return true;
            }
            searched.take_if(|(start, _)| *start != (caller, site));
            let search = || ((caller, site), reached_through_untraced(graph, first_steps(), &is_traced));
            !is_direct(edge) && searched.get_or_insert_with(search).1.contains(&callee)
        });

        // A graph has an edge to an initialiser from wherever the class may be used first.
        let is_judged = |node: Node| is_traced[node] && !names[node].contains(".<clinit>:");
        let mut claimed = FxHashSet::default();
        for caller in traced() {
            let calls = graph.calls_of(caller).filter(|&(_, callee)| is_judged(callee));
            claimed.extend(
                calls.map(|(at, callee)| (names[caller], at.filter(|_| rules.by_site), names[callee])),
            );
        }
        let seen = distinct(truth.edges(), rules);
        let confirmed = claimed.iter().filter(|key| seen.contains_key(key)).count();
        comparison.edges = Some(Score::new(expected.len(), found, claimed.len(), confirmed));
        comparison
    }

    /// Whether anything was missed or, between runs, is extra.
    pub fn has_findings(&self) -> bool {
        let are_facts_alike = self.facts.is_none_or(|it| it.found == it.expected && it.found == it.claimed);
        let edges = self.missed_edges.len() + self.extra_edges.len();
        edges + self.missed_methods.len() + self.extra_methods.len() > 0 || !are_facts_alike
    }

    /// Notes which of the edges are held, and returns their number.
    fn look_for(
        &mut self,
        edges: &BTreeMap<Key, &Edge>,
        mut is_held: impl FnMut(Key, &Edge) -> bool,
    ) -> usize {
        for (&key, edge) in edges {
            let tally = self.kinds.entry(kind(edge)).or_default();
            tally.expected += 1;
            if is_held(key, edge) {
                tally.found += 1;
            } else {
                self.missed_edges.push(Call::of(edge));
            }
        }
        edges.len() - self.missed_edges.len()
    }
}

impl Call {
    fn of(edge: &Edge) -> Call {
        let Edge { caller, offset, line, callee, .. } = edge.clone();
        Call { caller, offset, line, callee, kind: kind(edge) }
    }
}

fn is_direct(edge: &Edge) -> bool {
    edge.via == Via::Direct && edge.through.is_empty()
}

pub(crate) fn kind(edge: &Edge) -> &'static str {
    if edge.via == Via::Direct && !is_direct(edge) { "callback" } else { edge.via.word() }
}

/// Of several edges with one key, a direct one stands for all, as it asks the most of a graph.
fn distinct<'a>(edges: impl Iterator<Item = &'a Edge>, rules: Rules) -> BTreeMap<Key<'a>, &'a Edge> {
    let mut distinct = BTreeMap::new();
    for edge in edges {
        let key = (&*edge.caller, edge.offset.filter(|_| rules.by_site), &*edge.callee);
        let known = distinct.entry(key).or_insert(edge);
        if is_direct(edge) && !is_direct(known) {
            *known = edge;
        }
    }
    distinct
}

/// For each method, whether the run would have seen it.
fn traced_among(methods: &[&str], run: &Run, include: &[String]) -> Vec<bool> {
    let loaded = run.sources.iter().flatten().map(|source| &*source.class);
    let known: FxHashSet<_> = run.methods.iter().flatten().map(|it| class_of(it)).chain(loaded).collect();
    let include: Vec<_> =
        include.iter().map(|name| name.trim_end_matches(['*', '.', '/']).replace('.', "/")).collect();
    let is_traced = |class: &str| {
        let is_under = |name: &String| {
            class.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '$']))
        };
        let is_in_scope = match include.is_empty() {
            true => !class.starts_with('[') && !UNTRACED_PACKAGES.iter().any(|name| class.starts_with(name)),
            false => include.iter().any(is_under),
        };
        known.contains(class) || is_in_scope && !LAMBDA_MARKS.iter().any(|mark| class.contains(mark))
    };
    methods.iter().map(|method| is_traced(class_of(method))).collect()
}

fn reached_through_untraced(
    graph: &Graph,
    first_steps: impl Iterator<Item = Node>,
    is_traced: &[bool],
) -> FxHashSet<Node> {
    let (mut reached, mut pending) = (FxHashSet::default(), Vec::from_iter(first_steps));
    while let Some(node) = pending.pop() {
        if reached.insert(node) && !is_traced[node] {
            pending.extend(graph.calls_of(node).map(|(_, callee)| callee));
        }
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;

    fn method(name: &str) -> String {
        format!("{name}:()V")
    }

    /// `main` calls `f` twice, and `compare` through the JDK. The JVM starts `main` and an initialiser.
    fn run() -> Run {
        let edge = |offset, callee, via, through: &str| Edge {
            caller: method("A.main"),
            offset,
            callee: method(callee),
            via,
            through: through.into(),
            ..Edge::default()
        };
        let calls = BTreeSet::from([
            Edge { callee: method("A.main"), via: Via::Jvm, ..Edge::default() },
            edge(None, "B.<clinit>", Via::Jvm, ""),
            edge(Some(1), "A.f", Via::Direct, ""),
            edge(Some(4), "A.f", Via::Direct, ""),
            edge(Some(7), "A.compare", Via::Direct, "java/Sort.step:()V"),
        ]);
        let methods = Some(calls.iter().map(|edge| edge.callee.clone()).collect());
        Run { methods, calls: Some(calls), ..Run::default() }
    }

    /// The edges that are expected, found, claimed and confirmed.
    fn score(edges: &[(&str, u32, &str)], rules: Rules) -> [usize; 4] {
        let line =
            |(from, offset, to): &(&str, u32, &str)| format!("{},{offset},{}\n", method(from), method(to));
        let graph = Graph::parse(String::from_iter(edges.iter().map(line)).as_bytes()).unwrap();
        let score = Comparison::with_graph(&run(), &graph, rules).edges.unwrap();
        [score.expected, score.found, score.claimed, score.confirmed]
    }

    #[test]
    fn a_path_through_untraced_code_holds_only_an_indirect_edge() {
        let jdk = [
            ("A.main", 7, "java/Sort.sort"),
            ("java/Sort.sort", 0, "java/Sort.step"),
            ("java/Sort.step", 0, "A.compare"),
            ("java/Sort.step", 0, "A.f"),
        ];
        assert_eq!(score(&jdk, Rules::default()), [2, 1, 0, 0]);
        let library = [("A.main", 7, "lib/Sort.sort"), ("lib/Sort.sort", 0, "A.compare")];
        assert_eq!(score(&library, Rules::default()), [2, 0, 2, 0]);
        assert_eq!(score(&library, Rules { include: &["A".into()], ..Rules::default() }), [2, 1, 0, 0]);
    }

    #[test]
    fn precision_counts_code_that_never_loaded_but_not_initialisers() {
        let edges = [("A.main", 1, "A.f"), ("A.main", 1, "C.f"), ("A.f", 0, "B.<clinit>")];
        assert_eq!(score(&edges, Rules::default()), [2, 1, 2, 1]);
    }

    #[test]
    fn sites_are_told_apart_on_request() {
        let edges =
            [("A.main", 1, "A.f"), ("A.main", 9, "java/Sort.step"), ("java/Sort.step", 0, "A.compare")];
        assert_eq!(score(&edges, Rules::default()), [2, 2, 1, 1]);
        assert_eq!(score(&edges, Rules { by_site: true, ..Rules::default() }), [3, 1, 1, 1]);
    }
}
