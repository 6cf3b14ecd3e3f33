//! One question for a solver, and the model in its answer.

use std::fmt::Write;

use super::{Failure, Process, Reply, Script};
use crate::deadline::Deadline;
use crate::term::{Model, Node, Op, Term};

pub struct Query<'a> {
    script: Script<'a>,
    parts: &'a [Term],
    /// The terms whose values make up a model: variables, and elements after their indices.
    observed: Vec<Term>,
}

impl<'a> Query<'a> {
    pub fn new(script: Script<'a>, parts: &'a [Term]) -> Self {
        let observe = |&part| match script.terms.node(part) {
            Node::Variable(_) => vec![part],
            Node::Apply(Op::Select, operands) => vec![operands[1], part],
            _ => vec![],
        };
        let mut observed: Vec<_> = parts.iter().flat_map(observe).collect();
        observed.sort_unstable();
        observed.dedup();
        Self { script, parts, observed }
    }

    pub fn assertion(&self, conditions: &[Term]) -> String {
        let (script, terms) = (&self.script, self.script.terms);
        let mut text = String::new();
        let mut facts: Vec<_> = conditions.iter().map(|&condition| script.name(condition)).collect();
        for &part in self.parts {
            let domain = match terms.node(part) {
                Node::Array(_) => script.sort(terms.index_sort),
                _ if script.is_declared(part) => String::new(),
                _ => continue,
            };
            _ = writeln!(
                text,
                "(declare-fun {} ({domain}) {})",
                script.name(part),
                script.sort(terms.sort(part))
            );
            facts.extend(script.axiom(part));
            facts.extend(script.limits(part).filter(|_| script.is_declared(part)));
        }
        for &term in self.observed.iter().filter(|&&term| !script.is_declared(term)) {
            _ = writeln!(text, "(declare-fun {} () {})", self.observer(term), script.sort(terms.sort(term)));
            facts.push(format!("(= {} {})", self.observer(term), script.name(term)));
        }
        let body = format!("(and true true {})", facts.join(" "));
        text + "(assert " + &script.bind(self.parts, |part| script.is_declared(part), &body) + ")"
    }

    /// A name for `term` that lasts beyond the assertion.
    fn observer(&self, term: Term) -> String {
        if self.script.is_declared(term) { self.script.name(term) } else { format!("o{}", term.index()) }
    }

    pub fn model(&self, process: &Process, deadline: &Deadline) -> Result<Model, Failure> {
        if self.observed.is_empty() {
            return Ok(Model::default());
        }
        let names: Vec<_> = self.observed.iter().map(|&term| self.observer(term)).collect();
        process.send(format!("(get-value ({}))\n", names.join(" ")));
        let reply = process.receive(deadline)?;
        self.read_model(&reply).ok_or_else(|| Failure::Broken(format!("answered {reply:.80}")))
    }

    fn read_model(&self, reply: &str) -> Option<Model> {
        let (terms, reply) = (self.script.terms, Reply::parse(reply)?);
        let value = |term: Term| {
            let pair = reply.items().get(self.observed.binary_search(&term).ok()?)?;
            pair.items().get(1)?.value(terms.sort(term))
        };
        let mut model = Model::default();
        for &term in &self.observed {
            match terms.node(term) {
                Node::Variable(_) => model.set((term, None), value(term)?),
                Node::Apply(Op::Select, operands) => {
                    model.set((operands[0], Some(value(operands[1])?)), value(term)?)
                }
                _ => {}
            }
        }
        Some(model)
    }
}
