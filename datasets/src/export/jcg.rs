//! The JSON of the JCG benchmark.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::has_call_site;
use crate::Run;
use crate::member::{self, class_in, descriptor_of};

/// `Methods` is a list, or something that takes in a list as it is read.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Document<Methods> {
    pub reachable_methods: Methods,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ReachableMethod {
    pub method: Method,
    pub call_sites: Vec<CallSite>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CallSite {
    #[serde(skip_deserializing)]
    declared_target: Method,
    /// -1 if unknown.
    #[serde(skip_deserializing)]
    line: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pc: Option<i64>,
    pub targets: Vec<Method>,
}

/// Every type is a descriptor.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Method {
    name: String,
    declaring_class: String,
    return_type: String,
    parameter_types: Vec<String>,
}

impl Method {
    fn of(spelled: &str) -> Option<Method> {
        let method = member::Method::parse(spelled).filter(|method| !method.class.is_empty())?;
        Some(Method {
            name: method.name.into(),
            declaring_class: descriptor_of(method.class),
            return_type: method.result.into(),
            parameter_types: method.parameters.into_iter().map(Into::into).collect(),
        })
    }

    pub fn for_jvm(&self) -> String {
        let parameters = self.parameter_types.iter().map(String::as_str).collect();
        let class = class_in(&self.declaring_class);
        member::Method { class, name: &self.name, parameters, result: &self.return_type }.for_jvm()
    }
}

/// Writes each method that ran, with the methods that its call sites led to.
pub fn write(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let mut sites: BTreeMap<_, BTreeMap<_, BTreeSet<_>>> = BTreeMap::new();
    for edge in run.edges().filter(|edge| has_call_site(edge)) {
        let site = sites.entry(&edge.caller).or_default().entry((edge.offset, edge.line, &edge.target));
        site.or_default().insert(&edge.callee);
    }
    let reachable = run.methods.iter().flatten().filter_map(|method| {
        let call_sites =
            sites.get(method).into_iter().flatten().filter_map(|(&(offset, line, target), callees)| {
                Some(CallSite {
                    // An `invokedynamic` names no class, and a native method has no instruction.
                    declared_target: Method::of(target).or_else(|| Method::of(callees.first()?))?,
                    line: line.map_or(-1, i64::from),
                    pc: offset.map(i64::from),
                    targets: callees.iter().filter_map(|callee| Method::of(callee)).collect(),
                })
            });
        Some(ReachableMethod { method: Method::of(method)?, call_sites: call_sites.collect() })
    });
    serde_json::to_writer(&mut *out, &Document { reachable_methods: Vec::from_iter(reachable) })?;
    writeln!(out)
}
