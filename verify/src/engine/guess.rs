//! Answers small queries by evaluation, which is far quicker than a word with a solver.

use super::ranges::{Range, Ranges};
use super::trials::exhaust;
use crate::term::{Evaluator, Model, Node, Op, Sort, Term, Terms, Unknown, Value};

/// How many terms may be evaluated to try a few likely assignments.
const EFFORT: usize = 10_000;

/// A variable or an element at a constant index, and the values that it can have.
pub struct Domain {
    pub term: Term,
    pub unknown: Unknown,
    pub range: Range,
}

/// A model of `conditions`, or the knowledge that none exists, if either comes cheaply. All but the last
/// of the conditions hold in `known`, and imply `ranges`.
pub fn guess(terms: &Terms, conditions: &[Term], ranges: &Ranges, known: &Model) -> Option<Option<Model>> {
    let domains = |parts: &[Term]| -> Vec<_> {
        let domain =
            |&term| Some(Domain { term, unknown: unknown(terms, term)?, range: ranges.of(terms, term) });
        parts.iter().filter_map(domain).collect()
    };
    let mut evaluator = Evaluator::new(terms, conditions);
    let newest = terms.parts(&conditions[conditions.len() - 1..]);
    let nudged = nudge(terms, &mut evaluator, &newest, &domains(&newest), known);
    nudged.map(Some).or_else(|| exhaust(terms, conditions, evaluator.parts(), &domains(evaluator.parts())))
}

/// Changes one unknown of the newest condition at a time, to a value near those that the condition has.
fn nudge(
    terms: &Terms,
    evaluator: &mut Evaluator,
    newest: &[Term],
    movable: &[Domain],
    known: &Model,
) -> Option<Model> {
    let symbols: Vec<_> = evaluator.parts().iter().copied().filter(|&part| terms.is_symbol(part)).collect();
    let mut model = Model::default().overlaid(&symbols, known);
    let held = movable.iter().filter_map(|domain| model.get(terms, &domain.unknown).number());
    let mut hints: Vec<_> = newest.iter().filter_map(|&part| terms.as_number(part)).chain(held).collect();
    hints.dedup();
    let mut tries = EFFORT / evaluator.parts().len();
    for Domain { term, unknown, range } in movable.iter().rev() {
        let original = model.get(terms, unknown);
        for value in likely_values(terms.sort(*term), *range, &hints) {
            tries = tries.checked_sub(1)?;
            model.set(unknown.clone(), value);
            if evaluator.run(&model) {
                return Some(model);
            }
        }
        model.set(unknown.clone(), original);
    }
    None
}

fn unknown(terms: &Terms, part: Term) -> Option<Unknown> {
    match terms.node(part) {
        Node::Variable(_) => Some((part, None)),
        _ => terms
            .operands_of(Op::Select, part)
            .and_then(|[array, index]| Some((array, Some(terms.value(index)?.clone())))),
    }
}

fn likely_values(sort: Sort, range: Range, hints: &[i64]) -> Vec<Value> {
    if sort.is_float() {
        let reals = [1.0, -1.0, 0.1, 1e10, -1e10, 1e30, 1e-30, f64::INFINITY, f64::NAN];
        let in_sort =
            |real| if sort == Sort::Float { Value::float(real as f32) } else { Value::double(real) };
        return reals.map(in_sort).into();
    }
    let near_hints = hints.iter().take(6).flat_map(|&hint| [0, 1, -1].map(|step| i128::from(hint) + step));
    let mut numbers = Vec::new();
    for number in [0, 1].into_iter().chain(near_hints).chain([range.0, range.1]) {
        if (range.0..=range.1).contains(&number)
            && i64::try_from(number).is_ok()
            && !numbers.contains(&number)
        {
            numbers.push(number);
        }
    }
    numbers.into_iter().map(|number| sort.value(number)).collect()
}
