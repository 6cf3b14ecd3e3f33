//! Makes a query about products of unbounded integers linear. Solvers can be lost for minutes in an index
//! such as `row * width + column`, though all that it takes is that multiplication keeps order.

use crate::term::{Op, Sort, Term, Terms};

const MOST_PRODUCTS: usize = 8;

/// Conditions that `conditions` imply once each product is renamed, unless there is no product.
pub fn linearise(terms: &mut Terms, conditions: &[Term]) -> Option<Vec<Term>> {
    let mut nonlinear = terms.parts(conditions);
    nonlinear.retain(|&part| terms.is_nonlinear(part) && terms.sort(part) == Sort::Int);
    let factors =
        |&product| terms.operands_of(Op::Mul, product).map(|[a, b]| [(product, a, b), (product, b, a)]);
    let products: Vec<_> = nonlinear.iter().filter_map(factors).take(MOST_PRODUCTS).flatten().collect();
    products.first()?;
    let (mut facts, zero) = (conditions.to_vec(), terms.number(Sort::Int, 0));
    for &(product, scale, factor) in &products {
        let is_natural = terms.le(zero, scale);
        let alike = products.iter().filter(|other| other.1 == scale).map(|other| (other.0, other.2));
        for (smaller_product, smaller) in alike.chain([(zero, zero)]) {
            let step = terms.add(smaller_product, scale);
            let strictly = (terms.lt(smaller, factor), terms.le(step, product));
            for (given, then) in [strictly, (terms.eq(smaller, factor), terms.eq(smaller_product, product))] {
                let given = terms.and(is_natural, given);
                facts.push(terms.implies(given, then));
            }
        }
    }
    let names: Vec<_> = nonlinear.into_iter().map(|term| (term, terms.variable(Sort::Int))).collect();
    Some(terms.substitute(&facts, names))
}
