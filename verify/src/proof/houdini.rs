//! Finds the strongest invariants that are conjunctions of candidates, by dropping each candidate that a
//! clause can break until none can (Flanagan and Leino, 2001).

use std::collections::BTreeSet;
use std::time::Duration;

use super::candidates::{self, Breadth};
use super::elements::indices;
use super::products::linearise;
use super::{Atom, Clause, Horn, Setback};
use crate::deadline::Deadline;
use crate::smt::{Failure, Solver};
use crate::term::{Evaluator, Term, Terms};

/// How many indices a premise about elements is used at.
const MOST_INDICES: usize = 12;

struct Houdini<'a> {
    ghost: Term,
    breadth: Breadth,
    terms: &'a mut Terms,
    solver: &'a mut Solver,
    horn: &'a Horn,
    /// For each predicate, the candidates that still stand.
    standing: Vec<Vec<Term>>,
    deadline: &'a Deadline,
    patience: Duration,
    was_impatient: bool,
}

pub fn solve(
    terms: &mut Terms,
    solver: &mut Solver,
    horn: &Horn,
    breadth: Breadth,
    deadline: &Deadline,
    patience: Duration,
) -> Result<(), Setback> {
    let ghost = terms.variable(terms.index_sort);
    let standing =
        (0..horn.predicates.len()).map(|id| candidates::propose(terms, horn, id, ghost, breadth)).collect();
    let mut houdini =
        Houdini { ghost, breadth, terms, solver, horn, standing, deadline, patience, was_impatient: false };
    // Outer predicates settle first, so that inner ones are not weakened again and again.
    let rank = |index: usize| Some((horn.clauses[index].head.as_ref()?.predicate, index));
    let mut unchecked: BTreeSet<_> = (0..horn.clauses.len()).filter_map(rank).collect();
    while let Some((predicate, index)) = unchecked.pop_first() {
        if houdini.weaken(&horn.clauses[index])? {
            let relies =
                |&index: &usize| horn.clauses[index].premises.iter().any(|atom| atom.predicate == predicate);
            unchecked.extend((0..horn.clauses.len()).filter(relies).filter_map(rank));
        }
    }
    for goal in horn.clauses.iter().filter(|clause| clause.head.is_none()) {
        let body = houdini.body(goal, &[]);
        if let Some(linear) = linearise(houdini.terms, &body)
            && matches!(houdini.solver.solve(houdini.terms, &linear, deadline), Ok(None))
        {
            continue;
        }
        match houdini.solver.solve(houdini.terms, &body, deadline) {
            Ok(None) => {}
            Err(Failure::Slow) => return Err(Setback::OutOfTime),
            _ => return Err(if houdini.was_impatient { Setback::OutOfTime } else { Setback::Hopeless }),
        }
    }
    Ok(())
}

impl Houdini<'_> {
    fn instantiate(&mut self, atom: &Atom) -> Vec<Term> {
        let formals = &self.horn.predicates[atom.predicate].formals;
        let pairs = formals.iter().copied().zip(atom.arguments.iter().copied());
        self.terms.substitute(&self.standing[atom.predicate], pairs)
    }

    /// What may be assumed in showing `claims`.
    fn body(&mut self, clause: &Clause, claims: &[Term]) -> Vec<Term> {
        let premises: Vec<_> = clause.premises.iter().flat_map(|premise| self.instantiate(premise)).collect();
        let mut body = [&clause.conditions[..], &premises].concat();
        if self.breadth != Breadth::Plain {
            let general: Vec<_> = premises
                .into_iter()
                .filter(|&term| self.terms.parts(&[term]).contains(&self.ghost))
                .collect();
            for index in indices(self.terms, &[claims, &clause.conditions].concat())
                .into_iter()
                .rev()
                .take(MOST_INDICES)
            {
                body.extend(self.terms.substitute(&general, [(self.ghost, index)]));
            }
        }
        body
    }

    /// Drops the candidates of the clause's head that do not follow from its body. Says whether there were any.
    fn weaken(&mut self, clause: &Clause) -> Result<bool, Setback> {
        let Some(head) = &clause.head else { return Ok(false) };
        let claims = self.instantiate(head);
        let body = self.body(clause, &claims);
        let (hard, easy): (BTreeSet<_>, BTreeSet<_>) = claims.iter().partition(|&&claim| self.is_hard(claim));
        // Products in the body seldom bear on a linear claim, and slow every query down.
        let linear =
            body.iter().copied().filter(|&term| self.breadth == Breadth::Guarded || !self.is_hard(term));
        let mut proved =
            self.consequences(&linear.collect::<Vec<_>>(), easy.into_iter().collect(), self.deadline)?;
        // One hard claim must not hold up the others, nor be tried while the body is still changing.
        let is_stable = claims.iter().all(|claim| hard.contains(claim) || proved.contains(claim));
        let is_recursive = clause.premises.iter().any(|premise| premise.predicate == head.predicate);
        if is_recursive && !is_stable {
            proved.extend(hard);
        } else {
            for claim in hard {
                match self.consequences(&body, vec![claim], &self.deadline.at_most(self.patience)) {
                    Ok(consequences) => proved.extend(consequences),
                    Err(setback) if self.deadline.has_passed() => return Err(setback),
                    Err(_) => self.was_impatient = true,
                }
            }
        }
        let (before, mut claims) = (claims.len(), claims.iter());
        let standing = &mut self.standing[head.predicate];
        standing.retain(|_| claims.next().is_some_and(|claim| proved.contains(claim)));
        Ok(standing.len() < before)
    }

    fn is_hard(&self, claim: Term) -> bool {
        self.terms.parts(&[claim]).into_iter().any(|part| self.terms.is_nonlinear(part))
    }

    /// The claims that follow from `body`.
    fn consequences(
        &mut self,
        body: &[Term],
        mut claims: Vec<Term>,
        deadline: &Deadline,
    ) -> Result<Vec<Term>, Setback> {
        loop {
            let all = self.terms.all(&claims);
            if all == Term::TRUE {
                return Ok(claims);
            }
            let query = [body, &[self.terms.not(all)]].concat();
            let model = match self.solver.solve(self.terms, &query, deadline) {
                Ok(None) => return Ok(claims),
                Ok(Some(model)) => model,
                Err(Failure::Slow) => return Err(Setback::OutOfTime),
                Err(Failure::Broken(_)) => return Err(Setback::Hopeless),
            };
            let mut evaluator = Evaluator::new(self.terms, &claims);
            evaluator.run(&model);
            claims.retain(|&claim| evaluator.value(claim).is_true());
        }
    }
}
