//! Answers small queries by evaluation, which is far quicker than a word with a solver.

use super::ranges::{Range, Ranges};
use crate::term::{Evaluator, Model, Node, Op, Sort, Term, Terms, Unknown, Value};

/// How many terms may be evaluated to try every assignment, and to try a few likely ones.
const EXHAUSTIVE_EFFORT: i128 = 150_000;
const LUCKY_EFFORT: usize = 10_000;

/// A model of `conditions`, or the knowledge that none exists, if either comes cheaply. All but the last
/// of the conditions hold in `known`, and imply `ranges`.
pub fn guess(terms: &Terms, conditions: &[Term], ranges: &Ranges, known: &Model) -> Option<Option<Model>> {
    let mut evaluator = Evaluator::new(terms, conditions);
    let symbols: Vec<_> = evaluator.parts().iter().copied().filter(|&part| terms.is_symbol(part)).collect();
    let mut model = Model::default().overlaid(&symbols, known);
    let size = evaluator.parts().len();
    let unknowns = |parts: &[Term]| -> Vec<_> {
        let describe = |&part| Some((unknown(terms, part)?, terms.sort(part), ranges.of(terms, part)));
        parts.iter().filter_map(describe).collect()
    };

    let all = unknowns(evaluator.parts());
    let has_free_index = evaluator.parts().iter().any(|&part| {
        terms.operands_of::<2>(Op::Select, part).is_some_and(|[_, index]| terms.value(index).is_none())
    });
    let count =
        all.iter().fold(1i128, |count, (.., range)| count.saturating_mul((range.1 - range.0 + 1).max(0)));
    if !has_free_index && count.saturating_mul(size as i128) <= EXHAUSTIVE_EFFORT {
        for mut rest in 0..count {
            for (unknown, sort, Range(low, high)) in &all {
                model.set(unknown.clone(), sort.value(low + rest % (high - low + 1)));
                rest /= high - low + 1;
            }
            if evaluator.run(&model) {
                return Some(Some(model));
            }
            evaluator.is_exact().then_some(())?;
        }
        return Some(None);
    }

    let newest = terms.parts(&conditions[conditions.len() - 1..]);
    let movable = unknowns(&newest);
    let held = movable.iter().filter_map(|(unknown, ..)| model.get(terms, unknown).number());
    let mut hints: Vec<_> = newest.iter().filter_map(|&part| terms.as_number(part)).chain(held).collect();
    hints.dedup();
    let mut tries = LUCKY_EFFORT / size;
    for (unknown, sort, range) in movable.iter().rev() {
        let original = model.get(terms, unknown);
        for value in likely_values(*sort, *range, &hints) {
            tries = tries.checked_sub(1)?;
            model.set(unknown.clone(), value);
            if evaluator.run(&model) {
                return Some(Some(model));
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
