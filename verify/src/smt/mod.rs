//! Real solvers, spoken to in SMT-LIB over a pipe.

mod installed;
mod process;
mod reply;
mod script;

use std::fmt::{self, Write};

pub use installed::{SolverCommand, SolverKind};
pub use process::Process;
pub use reply::Reply;
pub use script::Script;

use crate::deadline::Deadline;
use crate::term::{Evaluator, Model, Node, Op, Sort, Term, Terms};

/// Why a solver gave no answer.
#[derive(Clone, Debug)]
pub enum Failure {
    /// More time may help.
    Slow,
    Broken(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Slow => f.write_str("the solver did not answer in time"),
            Self::Broken(how) => write!(f, "the solver {how}"),
        }
    }
}

/// A model, or none if there can be none.
pub type Answer = Result<Option<Model>, Failure>;

/// A solver that starts at its first query, and again after one that fails. Queries are independent.
pub struct Solver {
    command: SolverCommand,
    /// A process for each logic: Yices, for one, is far slower in a logic that is wider than it need be.
    processes: Vec<(&'static str, Process)>,
    pub calls: u64,
}

impl Solver {
    pub fn new(command: SolverCommand) -> Self {
        Self { command, processes: Vec::new(), calls: 0 }
    }

    /// Finds a model of all the `conditions`. It is checked here, so a solver's mistake cannot spread.
    pub fn solve(&mut self, terms: &Terms, conditions: &[Term], deadline: &Deadline) -> Answer {
        self.calls += 1;
        let mut evaluator = Evaluator::new(terms, conditions);
        let logic = self.logic(terms, evaluator.parts());
        let process = match self.processes.iter().position(|(running, _)| *running == logic) {
            Some(index) => self.processes.swap_remove(index).1,
            None => {
                let process = Process::start(&self.command)?;
                process.send(format!("(set-option :produce-models true)\n(set-logic {logic})\n"));
                process
            }
        };
        let query = Query::new(terms, evaluator.parts());
        let has_floats = evaluator.parts().iter().any(|&part| terms.sort(part).is_float());
        let check = match self.command.kind {
            SolverKind::Z3 if has_floats => "(check-sat-using default)",
            _ => "(check-sat)",
        };
        process.send(format!("(push 1)\n{}\n{check}\n", query.assertion(conditions)));
        let model = process.is_satisfiable(deadline)?.then(|| query.model(&process, deadline)).transpose()?;
        process.send("(pop 1)\n".into());
        self.processes.push((logic, process));
        match model {
            Some(model) if !evaluator.run(&model) => {
                Err(Failure::Broken("gave a model that is wrong".into()))
            }
            _ => Ok(model),
        }
    }

    fn logic(&self, terms: &Terms, parts: &[Term]) -> &'static str {
        match terms.index_sort {
            _ if self.command.kind == SolverKind::Z3 => "ALL",
            Sort::Int if parts.iter().any(|&part| Script(terms).is_nonlinear(part)) => "QF_UFNIA",
            // Linear logics have no `div` or `mod`, though Yices allows them.
            Sort::Int if self.command.kind != SolverKind::Yices2 => "QF_UFNIA",
            Sort::Int => "QF_UFLIA",
            _ if parts.iter().any(|&part| terms.sort(part).is_float()) => "QF_UFBVFP",
            _ => "QF_UFBV",
        }
    }
}

struct Query<'a> {
    script: Script<'a>,
    parts: &'a [Term],
    /// The terms whose values make up a model: variables, and elements after their indices.
    observed: Vec<Term>,
}

impl<'a> Query<'a> {
    fn new(terms: &'a Terms, parts: &'a [Term]) -> Self {
        let observe = |&part| match terms.node(part) {
            Node::Variable(_) => vec![part],
            Node::Apply(Op::Select, operands) => vec![operands[1], part],
            _ => vec![],
        };
        let mut observed: Vec<_> = parts.iter().flat_map(observe).collect();
        observed.sort_unstable();
        observed.dedup();
        Self { script: Script(terms), parts, observed }
    }

    fn assertion(&self, conditions: &[Term]) -> String {
        let (script, terms) = (&self.script, self.script.0);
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

    fn model(&self, process: &Process, deadline: &Deadline) -> Result<Model, Failure> {
        if self.observed.is_empty() {
            return Ok(Model::default());
        }
        let names: Vec<_> = self.observed.iter().map(|&term| self.observer(term)).collect();
        process.send(format!("(get-value ({}))\n", names.join(" ")));
        let reply = process.receive(deadline)?;
        self.read_model(&reply).ok_or_else(|| Failure::Broken(format!("answered {reply:.80}")))
    }

    fn read_model(&self, reply: &str) -> Option<Model> {
        let (terms, reply) = (self.script.0, Reply::parse(reply)?);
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
