//! Hands the clauses to Z3's Horn solver, and checks the solution that it finds.

use std::fmt::Write;

use super::{Atom, Clause, Horn, Role, Setback};
use crate::deadline::Deadline;
use crate::smt::{Failure, Process, Script, SolverCommand, is_arithmetic};
use crate::term::{Sort, Term, Terms};

/// Without these, Z3 drops predicates and arguments and does not always put them back in its solution.
const OPTIONS: &str = "(set-option :fp.xform.slice false)\n(set-option :fp.xform.inline_linear false)\n\
    (set-option :fp.xform.inline_eager false)\n(set-logic HORN)\n";

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        if matches!(failure, Failure::Slow) { Self::OutOfTime } else { Self::Hopeless }
    }
}

pub fn solve(terms: &Terms, z3: &SolverCommand, horn: &Horn, deadline: &Deadline) -> Result<(), Setback> {
    let clauses: Vec<_> = horn.clauses.iter().map(|clause| without_caller(horn, clause)).collect();
    let contexts = (0..horn.predicates.len()).map(|id| context(terms, horn, &clauses, id)).collect();
    let writer = Writer { script: script(terms), contexts };
    let mut problem = String::from(OPTIONS);
    for (id, predicate) in horn.predicates.iter().enumerate() {
        let parameters =
            predicate.formals.iter().chain(&writer.contexts[id]).filter(|&&term| !terms.is_array(term));
        let sorts: Vec<_> = parameters.map(|&term| writer.script.sort(terms.sort(term))).collect();
        _ = writeln!(problem, "(declare-fun p{id} ({}) Bool)", sorts.join(" "));
    }
    let formulas: Vec<_> =
        clauses.iter().map(|clause| writer.clause(clause)).collect::<Option<_>>().ok_or(Setback::Hopeless)?;
    formulas.iter().for_each(|formula| _ = writeln!(problem, "(assert {formula})"));
    let process = Process::start(z3)?;
    process.send(problem + "(check-sat)\n");
    if !process.is_satisfiable(deadline)? {
        return Err(Setback::Hopeless);
    }
    process.send("(get-model)\n".into());
    let model = process.receive(deadline)?;
    let definitions =
        model.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).ok_or(Setback::Hopeless)?;
    process.send(format!("(reset)\n{}\n", definitions.trim_start_matches("model")));
    for formula in formulas {
        process.send(format!("(push 1)\n(assert (not {formula}))\n(check-sat)\n(pop 1)\n"));
        if process.is_satisfiable(deadline)? {
            return Err(Setback::Hopeless);
        }
    }
    Ok(())
}

/// A summary is easier to find when it does not depend on its caller, and dropping premises is sound.
fn without_caller(horn: &Horn, clause: &Clause) -> Clause {
    let mut clause = clause.clone();
    if let Some(head) = &clause.head
        && let Role::Postcondition { outer_premises, outer_conditions, .. } =
            horn.predicates[head.predicate].role
    {
        clause.premises.drain(..outer_premises);
        clause.conditions.drain(..outer_conditions.min(clause.conditions.len()));
    }
    clause
}

fn script(terms: &Terms) -> Script<'_> {
    Script { terms, as_integers: true }
}

/// Whether `term` is beyond the Horn solver, and so stands for any value.
fn is_free(script: &Script, term: Term) -> bool {
    script.is_declared(term) || !is_arithmetic(script.terms, term)
}

fn parts(terms: &Terms, clause: &Clause) -> Vec<Term> {
    let arguments = clause.premises.iter().chain(&clause.head).flat_map(|atom| &atom.arguments);
    terms.parts(
        &arguments
            .chain(&clause.conditions)
            .copied()
            .filter(|&term| !terms.is_array(term))
            .collect::<Vec<_>>(),
    )
}

/// The unchanging values that a predicate needs as further arguments.
fn context(terms: &Terms, horn: &Horn, clauses: &[Clause], id: usize) -> Vec<Term> {
    let predicate = &horn.predicates[id];
    let defines = |clause: &Clause| clause.head.as_ref().is_some_and(|head| head.predicate == id);
    let uses = |clause: &Clause| clause.premises.iter().any(|atom| atom.predicate == id);
    let relevant = clauses
        .iter()
        .filter(|clause| defines(clause) || matches!(predicate.role, Role::Invariant) && uses(clause));
    let mut context: Vec<_> = relevant.flat_map(|clause| parts(terms, clause)).collect();
    context.sort_unstable();
    context.dedup();
    context.retain(|&term| {
        is_free(&script(terms), term)
            && terms.symbols(&[term]).iter().all(|&symbol| symbol < predicate.horizon)
    });
    context
}

struct Writer<'a> {
    script: Script<'a>,
    contexts: Vec<Vec<Term>>,
}

impl Writer<'_> {
    fn atom(&self, atom: &Atom) -> String {
        let arguments = atom
            .arguments
            .iter()
            .chain(&self.contexts[atom.predicate])
            .filter(|&&term| !self.script.terms.is_array(term));
        let names: String = arguments.map(|&term| format!(" {}", self.script.name(term))).collect();
        if names.is_empty() {
            format!("p{}", atom.predicate)
        } else {
            format!("(p{}{names})", atom.predicate)
        }
    }

    /// None if the clause has floats.
    fn clause(&self, clause: &Clause) -> Option<String> {
        let (script, terms) = (&self.script, self.script.terms);
        let mut parts = parts(terms, clause);
        parts.extend(
            clause.premises.iter().chain(&clause.head).flat_map(|atom| &self.contexts[atom.predicate]),
        );
        parts.sort_unstable();
        parts.dedup();
        if parts.iter().any(|&part| matches!(terms.sort(part), Sort::Float | Sort::Double)) {
            return None;
        }
        let declare = |&part: &Term| format!(" ({} {})", script.name(part), script.sort(terms.sort(part)));
        let variables: String = parts.iter().filter(|&&part| is_free(script, part)).map(declare).collect();
        let limits =
            parts.iter().filter(|&&part| is_free(script, part)).filter_map(|&part| script.limits(part));
        let premises = clause.premises.iter().map(|atom| self.atom(atom)).chain(limits);
        let body: Vec<_> = premises.chain(clause.conditions.iter().map(|&term| script.name(term))).collect();
        let head = clause.head.as_ref().map_or("false".into(), |head| self.atom(head));
        let implication = format!("(=> (and true {}) {head})", body.join(" "));
        Some(format!(
            "(forall ((unused Bool){variables}) {})",
            script.bind(&parts, |part| is_free(script, part), &implication)
        ))
    }
}
