//! Proofs for all inputs: Horn clauses, and two ways of solving them.

mod candidates;
mod elements;
mod houdini;
mod products;
mod spacer;
mod strides;

use std::time::Duration;

use crate::deadline::Deadline;
use crate::engine::Executor;
use crate::term::Term;
use crate::{Options, Proof, SolverKind, Subject};
use candidates::Breadth;

pub type PredicateId = usize;

/// An unknown relation. Besides its formals it may speak of the variables that are older than its
/// `horizon`, which have the same values wherever it is used.
#[derive(Clone)]
pub struct Predicate {
    pub formals: Vec<Term>,
    pub horizon: Term,
    pub role: Role,
}

#[derive(Clone, Copy)]
pub enum Role {
    /// Holds at the head of a loop, or at the start of a recursive function.
    Invariant,
    /// Relates a function's `inputs`, which come first, to its outputs. The clauses that define it start
    /// with premises and conditions that come from the outermost caller.
    Postcondition { inputs: usize, outer_premises: usize, outer_conditions: usize },
}

#[derive(Clone, PartialEq)]
pub struct Atom {
    pub predicate: PredicateId,
    pub arguments: Vec<Term>,
}

/// The premises and conditions imply the head, or without one, cannot all hold.
#[derive(Clone)]
pub struct Clause {
    pub premises: Vec<Atom>,
    pub conditions: Vec<Term>,
    pub head: Option<Atom>,
}

#[derive(Default)]
pub struct Horn {
    pub predicates: Vec<Predicate>,
    pub clauses: Vec<Clause>,
}

impl Horn {
    pub fn declare(&mut self, predicate: Predicate) -> PredicateId {
        self.predicates.push(predicate);
        self.predicates.len() - 1
    }

    pub fn mark(&self) -> (usize, usize) {
        (self.predicates.len(), self.clauses.len())
    }

    /// Drops everything since the mark.
    pub fn rewind(&mut self, (predicates, clauses): (usize, usize)) {
        self.predicates.truncate(predicates);
        self.clauses.truncate(clauses);
    }
}

#[derive(Clone, Copy)]
enum Method {
    Houdini(Breadth),
    Spacer,
}

/// Each attempt: how many iterations are peeled off loops, the method, and its share of the time.
const ATTEMPTS: [(u32, Method, u32); 7] = [
    (0, Method::Houdini(Breadth::Plain), 4),
    (0, Method::Spacer, 3),
    (0, Method::Houdini(Breadth::Rich), 3),
    (1, Method::Houdini(Breadth::Plain), 3),
    (0, Method::Houdini(Breadth::Guarded), 2),
    (1, Method::Spacer, 1),
    (2, Method::Houdini(Breadth::Rich), 2),
];

/// Why an attempt ended without a proof.
enum Setback {
    Hopeless,
    OutOfTime,
}

/// Tries each way of proving the subject, and those that ran out of time again with more.
pub fn prove(subject: &dyn Subject, options: &Options, deadline: &Deadline) -> Option<Proof> {
    let mut attempts = ATTEMPTS.to_vec();
    attempts.retain(|attempt| !matches!(attempt.1, Method::Spacer) || options.solver.kind == SolverKind::Z3);
    let mut unit = Duration::from_secs(2);
    while !attempts.is_empty() && !deadline.has_passed() {
        for attempt @ (peeled, method, share) in std::mem::take(&mut attempts) {
            let deadline = deadline.at_most(unit * share);
            let mut executor = Executor::for_abstraction(subject, options, deadline.clone());
            let horn = executor.abstract_program(peeled).map_err(|_| Setback::OutOfTime);
            let (terms, solver) = executor.terms_and_solver();
            let outcome = horn.and_then(|horn| match method {
                Method::Houdini(breadth) => {
                    houdini::solve(terms, solver, &horn, breadth, &deadline, unit / 2)
                        .map(|()| Proof::Invariants)
                }
                Method::Spacer => {
                    spacer::solve(terms, &options.solver, &horn, &deadline).map(|()| Proof::HornClauses)
                }
            });
            match outcome {
                Ok(proof) => return Some(proof),
                Err(Setback::OutOfTime) => attempts.push(attempt),
                Err(Setback::Hopeless) => {}
            }
        }
        unit *= 4;
    }
    None
}
