//! Reads JCG's JSON a method at a time, as such a file can have gigabytes.

use std::fmt;
use std::io::BufRead;

use anyhow::{Context, Result};
use serde::de::{Deserialize, Deserializer, SeqAccess, Visitor};

use super::Graph;
use crate::export::jcg::{Document, ReachableMethod};

pub fn read(text: impl BufRead) -> Result<Graph> {
    let document: Document<Methods> = serde_json::from_reader(text).context("it is not JCG's JSON")?;
    Ok(document.reachable_methods.0)
}

struct Methods(Graph);

impl<'de> Deserialize<'de> for Methods {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Methods, D::Error> {
        deserializer.deserialize_seq(Methods(Graph::default()))
    }
}

impl<'de> Visitor<'de> for Methods {
    type Value = Methods;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of reachable methods")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Methods, A::Error> {
        let graph = &mut self.0;
        while let Some(ReachableMethod { method, call_sites }) = list.next_element()? {
            let caller = graph.add_method(method.for_jvm());
            for site in call_sites {
                for target in site.targets {
                    let callee = graph.add_method(target.for_jvm());
                    graph.add_call(caller, site.pc, callee);
                }
            }
        }
        Ok(self)
    }
}
