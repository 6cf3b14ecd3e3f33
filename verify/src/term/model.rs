//! Values for variables, and the values of terms under them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Node, Op, Term, Terms, Value};

/// What a model gives a value: a variable, or an array variable's element at an index.
pub type Unknown = (Term, Option<Value>);

/// An assignment. Whatever it does not mention is zero.
#[derive(Clone, Debug, Default)]
pub struct Model(FxHashMap<Unknown, Value>);

impl Model {
    pub fn set(&mut self, unknown: Unknown, value: Value) {
        self.0.insert(unknown, value);
    }

    pub fn get(&self, terms: &Terms, unknown: &Unknown) -> Value {
        self.0.get(unknown).cloned().unwrap_or_else(|| terms.sort(unknown.0).zero())
    }

    /// This model, but with the sorted `symbols` as they are in `other`.
    pub fn overlaid(&self, symbols: &[Term], other: &Model) -> Model {
        let is_replaced = |unknown: &Unknown| symbols.binary_search(&unknown.0).is_ok();
        let kept = self.0.iter().filter(|entry| !is_replaced(entry.0));
        let taken = other.0.iter().filter(|entry| is_replaced(entry.0));
        Model(kept.chain(taken).map(|(unknown, value)| (unknown.clone(), value.clone())).collect())
    }

    pub fn evaluate(&self, terms: &Terms, term: Term) -> Value {
        if let Some(value) = terms.value(term) {
            return value.clone();
        }
        let mut evaluator = Evaluator::new(terms, &[term]);
        evaluator.run(self);
        evaluator.value(term).clone()
    }
}

/// Evaluates a set of terms under one model after another.
pub struct Evaluator<'a> {
    terms: &'a Terms,
    parts: Vec<Term>,
    /// For each part, where its operands are among the parts.
    operands: Vec<SmallVec<[u32; 4]>>,
    roots: Vec<usize>,
    values: Vec<Value>,
}

impl<'a> Evaluator<'a> {
    pub fn new(terms: &'a Terms, roots: &[Term]) -> Self {
        let parts = terms.parts(roots);
        let place = |term: &Term| parts.partition_point(|part| part < term);
        let operands_of = |&part| terms.application(part).map_or(&[][..], |(_, operands)| operands);
        let operands = parts
            .iter()
            .map(|part| operands_of(part).iter().map(|term| place(term) as u32).collect())
            .collect();
        let roots = roots.iter().map(place).collect();
        let values =
            parts.iter().map(|&part| terms.value(part).cloned().unwrap_or(Value::Bool(false))).collect();
        Self { terms, parts, operands, roots, values }
    }

    pub fn parts(&self) -> &[Term] {
        &self.parts
    }

    /// Evaluates every part, and says whether all the roots are true.
    pub fn run(&mut self, model: &Model) -> bool {
        let mut is_exact = true;
        for (place, &part) in self.parts.iter().enumerate() {
            let operand = |index: usize| &self.values[self.operands[place][index] as usize];
            self.values[place] = match self.terms.node(part) {
                Node::Constant(_) | Node::Array(_) => continue,
                Node::Variable(_) => model.get(self.terms, &(part, None)),
                Node::Apply(Op::Select, operands) => {
                    model.get(self.terms, &(operands[0], Some(operand(1).clone())))
                }
                Node::Apply(op, operands) => {
                    let last = operands.len() - 1;
                    let values = [operand(0), operand(last.min(1)), operand(last)];
                    op.evaluate(&values[..=last.min(2)]).unwrap_or_else(|| {
                        is_exact = false;
                        self.terms.sort(part).zero()
                    })
                }
            };
        }

        is_exact && self.roots.iter().all(|&root| self.values[root].is_true())
    }

    /// The value of one of the parts in the last run.
    pub fn value(&self, term: Term) -> &Value {
        &self.values[self.parts.partition_point(|&part| part < term)]
    }
}
