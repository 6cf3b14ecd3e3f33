//! Real solvers, spoken to in SMT-LIB over a pipe.

mod installed;
mod integers;
mod process;
mod query;
mod reply;
mod script;

use std::fmt;
use std::time::Duration;

pub use installed::{SolverCommand, SolverKind};
pub use integers::is_arithmetic;
pub use process::Process;
pub use reply::Reply;
pub use script::Script;

use crate::deadline::Deadline;
use crate::term::{Evaluator, Model, Op, Sort, Term, Terms};
use query::Query;

/// How long one spelling of a query is first tried before the other.
const FIRST_TURN: Duration = Duration::from_millis(500);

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
    /// Whether the last query that could be spelled both ways was answered with integers.
    prefers_integers: bool,
    pub calls: u64,
}

impl Solver {
    pub fn new(command: SolverCommand) -> Self {
        Self { command, processes: Vec::new(), prefers_integers: true, calls: 0 }
    }

    /// Finds a model of all the `conditions`. It is checked here, so a solver's mistake cannot spread.
    pub fn solve(&mut self, terms: &Terms, conditions: &[Term], deadline: &Deadline) -> Answer {
        self.calls += 1;
        let mut evaluator = Evaluator::new(terms, conditions);
        let parts = evaluator.parts();
        let model = if terms.index_sort != Sort::Int && suits_integers(terms, parts) {
            self.ask_both_ways(terms, parts, conditions, deadline)?
        } else {
            self.ask(Script { terms, as_integers: false }, parts, conditions, deadline)?
        };
        match model {
            Some(model) if !evaluator.run(&model) => {
                Err(Failure::Broken("gave a model that is wrong".into()))
            }
            _ => Ok(model),
        }
    }

    /// Either spelling can be a thousand times slower than the other, so they take turns.
    fn ask_both_ways(
        &mut self,
        terms: &Terms,
        parts: &[Term],
        conditions: &[Term],
        deadline: &Deadline,
    ) -> Answer {
        let mut turn = FIRST_TURN;
        loop {
            let script = Script { terms, as_integers: self.prefers_integers };
            match self.ask(script, parts, conditions, &deadline.at_most(turn)) {
                Err(Failure::Slow) if !deadline.has_passed() => self.prefers_integers ^= true,
                Err(Failure::Broken(_)) if script.as_integers => {
                    return self.ask(Script { as_integers: false, ..script }, parts, conditions, deadline);
                }
                answer => return answer,
            }
            turn *= 2;
        }
    }

    fn ask(&mut self, script: Script, parts: &[Term], conditions: &[Term], deadline: &Deadline) -> Answer {
        let has_floats = parts.iter().any(|&part| script.terms.sort(part).is_float());
        let is_linear = || !parts.iter().any(|&part| script.terms.is_nonlinear(part));
        let logic = match (self.command.kind, script.as_integers || script.terms.index_sort == Sort::Int) {
            (SolverKind::Z3, _) => "ALL",
            // Only Yices allows `div` and `mod` in a linear logic.
            (SolverKind::Yices2, true) if is_linear() => "QF_UFLIA",
            (_, true) => "QF_UFNIA",
            (_, false) if has_floats => "QF_UFBVFP",
            (_, false) => "QF_UFBV",
        };
        let process = match self.processes.iter().position(|(running, _)| *running == logic) {
            Some(index) => self.processes.swap_remove(index).1,
            None => {
                let process = Process::start(&self.command)?;
                process.send(format!("(set-option :produce-models true)\n(set-logic {logic})\n"));
                process
            }
        };
        let query = Query::new(script, parts);
        let check = match self.command.kind {
            SolverKind::Z3 if has_floats => "(check-sat-using default)",
            _ => "(check-sat)",
        };
        process.send(format!("(push 1)\n{}\n{check}\n", query.assertion(conditions)));
        let model = process.is_satisfiable(deadline)?.then(|| query.model(&process, deadline)).transpose()?;
        process.send("(pop 1)\n".into());
        self.processes.push((logic, process));
        Ok(model)
    }
}

/// Whether a query about words is linear, and divides or compares enough to be slow as bits.
fn suits_integers(terms: &Terms, parts: &[Term]) -> bool {
    let weight = |&part: &Term| match terms.application(part) {
        Some((Op::Div | Op::Rem, _)) => 3,
        Some((Op::Lt, operands)) if operands.iter().all(|&operand| terms.value(operand).is_none()) => 1,
        _ => 0,
    };
    parts.iter().all(|&part| is_arithmetic(terms, part)) && parts.iter().map(weight).sum::<usize>() >= 3
}
