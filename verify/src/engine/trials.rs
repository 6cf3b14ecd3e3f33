//! Decides a query by trying every assignment, when its variables have few values between them.

use super::guess::Domain;
use super::ranges::Range;
use crate::term::{Model, Node, Op, Sort, Term, Terms};

/// How many operations the trials may take. Solvers are slow at division and slower at products of
/// variables, so there it pays to try longer.
const EFFORT: i128 = 400_000;
const EFFORT_WITH_DIVISION: i128 = 6_000_000;
const EFFORT_WITH_PRODUCTS: i128 = 60_000_000;

struct Step {
    op: Op,
    sort: Sort,
    operands: [u32; 3],
    result: u32,
    is_condition: bool,
}

/// A model of `conditions`, or the knowledge that none exists. `parts` are theirs, and `domains` those of
/// their unknowns.
pub fn exhaust(
    terms: &Terms,
    conditions: &[Term],
    parts: &[Term],
    domains: &[Domain],
) -> Option<Option<Model>> {
    let size = |Range(low, high): Range| (high - low + 1).max(0);
    let count = domains.iter().fold(1i128, |count, domain| count.saturating_mul(size(domain.range)));
    let effort = parts.iter().map(|&part| match terms.application(part) {
        _ if terms.is_nonlinear(part) => EFFORT_WITH_PRODUCTS,
        Some((Op::Div | Op::Rem, _)) => EFFORT_WITH_DIVISION,
        _ => EFFORT,
    });
    if count == 0 || count.saturating_mul(parts.len() as i128) > effort.max()? {
        return None;
    }

    let place = |term: Term| parts.partition_point(|&part| part < term);
    let (mut values, mut steps) = (vec![0; parts.len()], Vec::new());
    let mut sorted = conditions.to_vec();
    sorted.sort_unstable();
    for (index, &part) in parts.iter().enumerate() {
        match terms.node(part) {
            Node::Constant(value) => values[index] = value.number()?,
            Node::Apply(Op::Select, operands) => _ = terms.value(operands[1])?,
            Node::Apply(op, operands) => steps.push(Step {
                op: *op,
                sort: terms.sort(operands[0]),
                operands: [0, 1, 2].map(|nth| operands.get(nth).map_or(0, |&operand| place(operand) as u32)),
                result: index as u32,
                is_condition: sorted.binary_search(&part).is_ok(),
            }),
            Node::Variable(_) | Node::Array(_) => {}
        }
    }
    let limits = |domain: &Domain| {
        Some((place(domain.term), domain.range.0.try_into().ok()?, domain.range.1.try_into().ok()?))
    };
    let wheels: Vec<(usize, i64, i64)> = domains.iter().map(limits).collect::<Option<_>>()?;
    wheels.iter().for_each(|&(wheel, low, _)| values[wheel] = low);
    while !(holds(&steps, &mut values)? && conditions.iter().all(|&condition| values[place(condition)] != 0))
    {
        let Some(turning) = wheels.iter().position(|&(wheel, _, high)| values[wheel] < high) else {
            return Some(None);
        };
        wheels[..turning].iter().for_each(|&(wheel, low, _)| values[wheel] = low);
        values[wheels[turning].0] += 1;
    }
    let mut model = Model::default();
    for (domain, (wheel, ..)) in domains.iter().zip(wheels) {
        model.set(domain.unknown.clone(), terms.sort(domain.term).value(values[wheel].into()));
    }
    Some(Some(model))
}

/// Whether no step finds a condition false. Gives nothing if a number does not fit in a word.
fn holds(steps: &[Step], values: &mut [i64]) -> Option<bool> {
    for step in steps {
        let value = step.op.on_numbers(step.sort, step.operands.map(|operand| values[operand as usize]))?;
        if step.is_condition && value == 0 {
            return Some(false);
        }
        values[step.result as usize] = value;
    }
    Some(true)
}
