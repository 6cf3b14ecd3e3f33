//! The call tree, cut down to its heaviest nodes.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{Budget, name};
use crate::Survey;
use crate::coverage::signature;
use crate::survey::{Label, NodeId};

const MOST_NODES: usize = 30_000;
const LABELS: usize = 1_000_000;

pub fn data(survey: &Survey) -> Value {
    let (tree, totals) = (&survey.tree, survey.tree.totals());
    let mut own: FxHashMap<Label, u64> = FxHashMap::default();
    tree.nodes
        .iter()
        .filter(|node| node.own > 0)
        .for_each(|node| *own.entry(node.label).or_default() += node.own);

    // A parent is as heavy as its child or more, and has a lower id, so it comes first.
    let weight_of = |&node: &NodeId| (Reverse(totals[node as usize]), node);
    let mut heaviest: Vec<NodeId> =
        (0..tree.nodes.len() as NodeId).filter(|&node| totals[node as usize] > 0).collect();
    if heaviest.len() > MOST_NODES {
        heaviest.select_nth_unstable_by_key(MOST_NODES, weight_of);
        heaviest.truncate(MOST_NODES);
    }
    heaviest.sort_unstable_by_key(weight_of);

    let (mut labels, mut label_numbers, mut budget) = (Vec::new(), FxHashMap::default(), Budget(LABELS));
    let (mut nodes, mut node_numbers) = (Vec::new(), FxHashMap::default());
    for id in heaviest {
        let node = tree.nodes[id as usize];
        if let Entry::Vacant(number) = label_numbers.entry(node.label) {
            let own = own.get(&node.label).copied().unwrap_or(0);
            let Some(label) = budget.admit(|| describe(node.label, own, survey)) else { break };
            number.insert(labels.len());
            labels.push(label);
        }
        node_numbers.insert(id, nodes.len());
        nodes.push((
            node.parent.map(|parent| node_numbers[&parent]),
            label_numbers[&node.label],
            totals[id as usize],
        ));
    }
    json!({ "labels": labels, "nodes": nodes, "isSampled": survey.is_sampled })
}

/// The package, the name, how often the method was entered, and the events in its own code.
fn describe(label: Label, own: u64, survey: &Survey) -> Value {
    match label {
        Label::Threads(group) => json!([null, name(&survey.tree.groups[group as usize]), 0, 0]),
        Label::Method(id) => {
            let Some((class, method)) = survey.names.method(id) else { return json!(["", "?", 0, own]) };
            let (package, simple) = class.name().rsplit_once('/').unwrap_or(("", class.name()));
            let member = signature(&format!("{}:{}", class.text(method.name), class.text(method.descriptor)));
            let entries = survey.entries.get(id as usize).unwrap_or(&0);
            json!([name(&package.replace('/', ".")), name(&format!("{simple}.{member}")), entries, own])
        }
    }
}
