//! Symbolic values: a graph in which equal terms are one node, simplified as it is built.

mod arrays;
mod model;
mod op;
mod simplify;
mod value;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use model::{Evaluator, Model, Unknown};
pub use op::{Op, unsigned};
pub use value::{Sort, Value};

/// A node of [`Terms`]. A term is greater than its operands, and than all that were made before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

impl Term {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    pub const NULL: Self = Self(2);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub type Operands = SmallVec<[Term; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(Value),
    Variable(Term),
    /// An array about which nothing is known.
    Array(Term),
    Apply(Op, Operands),
}

/// All the terms of one verification.
pub struct Terms {
    nodes: IndexSet<Node, FxBuildHasher>,
    sorts: Vec<Sort>,
    selections: FxHashMap<(Term, Term), Term>,
    /// The sort of lengths and indices, which solvers also use for references.
    pub index_sort: Sort,
}

impl Terms {
    pub fn new(index_sort: Sort) -> Self {
        let mut terms = Self {
            nodes: IndexSet::default(),
            sorts: Vec::new(),
            selections: FxHashMap::default(),
            index_sort,
        };
        for value in [Value::Bool(false), Value::Bool(true), Value::Ref(0)] {
            terms.constant(value);
        }
        terms
    }

    /// The term that will be made next.
    pub fn horizon(&self) -> Term {
        Term(self.nodes.len() as u32)
    }

    fn intern(&mut self, node: Node, sort: Sort) -> Term {
        let (index, is_new) = self.nodes.insert_full(node);
        if is_new {
            self.sorts.push(sort);
        }
        Term(index as u32)
    }

    pub fn constant(&mut self, value: Value) -> Term {
        let sort = value.sort();
        self.intern(Node::Constant(value), sort)
    }

    pub fn number(&mut self, sort: Sort, number: i128) -> Term {
        self.constant(sort.value(number))
    }

    pub fn index(&mut self, index: i64) -> Term {
        self.number(self.index_sort, index.into())
    }

    pub fn variable(&mut self, sort: Sort) -> Term {
        self.intern(Node::Variable(self.horizon()), sort)
    }

    pub fn array(&mut self, element: Sort) -> Term {
        self.intern(Node::Array(self.horizon()), element)
    }

    pub fn node(&self, term: Term) -> &Node {
        &self.nodes[term.index()]
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.sorts[term.index()]
    }

    pub fn value(&self, term: Term) -> Option<&Value> {
        match self.node(term) {
            Node::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_number(&self, term: Term) -> Option<i64> {
        self.value(term)?.number()
    }

    pub fn application(&self, term: Term) -> Option<(Op, &[Term])> {
        match self.node(term) {
            Node::Apply(op, operands) => Some((*op, operands)),
            _ => None,
        }
    }

    /// Whether `term` is a variable or an array variable.
    pub fn is_symbol(&self, term: Term) -> bool {
        matches!(self.node(term), Node::Variable(_) | Node::Array(_))
    }

    /// Whether `term` is an array, and not one of its elements.
    pub fn is_array(&self, term: Term) -> bool {
        matches!(
            self.node(term),
            Node::Array(_) | Node::Apply(Op::Fill | Op::Store | Op::Copy | Op::Choose, _)
        )
    }

    /// Whether `term` multiplies or divides by something other than a constant.
    pub fn is_nonlinear(&self, term: Term) -> bool {
        matches!(self.application(term), Some((Op::Mul | Op::Div | Op::Rem, &[_, b])) if self.value(b).is_none())
    }

    pub fn not(&mut self, a: Term) -> Term {
        self.apply(Op::Not, &[a])
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.apply(Op::And, &[a, b])
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        self.apply(Op::Or, &[a, b])
    }

    pub fn implies(&mut self, a: Term, b: Term) -> Term {
        let unless = self.not(a);
        self.or(unless, b)
    }

    pub fn all(&mut self, conditions: &[Term]) -> Term {
        conditions.iter().fold(Term::TRUE, |all, &next| self.and(all, next))
    }

    pub fn ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.apply(Op::Ite, &[condition, then, otherwise])
    }

    pub fn eq(&mut self, a: Term, b: Term) -> Term {
        self.apply(Op::Eq, &[a, b])
    }

    pub fn lt(&mut self, a: Term, b: Term) -> Term {
        self.apply(Op::Lt, &[a, b])
    }

    /// For integers only.
    pub fn le(&mut self, a: Term, b: Term) -> Term {
        let greater = self.lt(b, a);
        self.not(greater)
    }

    pub fn add(&mut self, a: Term, b: Term) -> Term {
        self.apply(Op::Add, &[a, b])
    }

    pub fn sub(&mut self, a: Term, b: Term) -> Term {
        self.apply(Op::Sub, &[a, b])
    }

    pub fn mul(&mut self, a: Term, b: Term) -> Term {
        self.apply(Op::Mul, &[a, b])
    }

    /// Whether the integer `term` is from `low` to `high`, both included.
    pub fn within(&mut self, term: Term, low: i128, high: i128) -> Term {
        let [low, high] = [low, high].map(|limit| self.number(self.sort(term), limit));
        let (above, below) = (self.le(low, term), self.le(term, high));
        self.and(above, below)
    }

    /// The terms that `roots` are made of, themselves included, with operands before their users.
    pub fn parts(&self, roots: &[Term]) -> Vec<Term> {
        let mut seen = FxHashSet::default();
        let mut parts: Vec<_> = roots.iter().copied().filter(|&root| seen.insert(root)).collect();
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            if let Some((_, operands)) = self.application(part) {
                parts.extend(operands.iter().filter(|&&operand| seen.insert(operand)));
            }
            next += 1;
        }
        parts.sort_unstable();
        parts
    }

    /// The variables and array variables in `roots`, in order.
    pub fn symbols(&self, roots: &[Term]) -> Vec<Term> {
        self.parts(roots).into_iter().filter(|&part| self.is_symbol(part)).collect()
    }

    /// `roots`, with the first of each pair replaced by the second.
    pub fn substitute(&mut self, roots: &[Term], pairs: impl IntoIterator<Item = (Term, Term)>) -> Vec<Term> {
        let mut images: FxHashMap<Term, Term> = pairs.into_iter().collect();
        for part in self.parts(roots) {
            if let Some((op, operands)) = self.application(part)
                && !images.contains_key(&part)
                && operands.iter().any(|operand| images.contains_key(operand))
            {
                let operands: Operands = operands.iter().map(|old| *images.get(old).unwrap_or(old)).collect();
                images.insert(part, self.apply(op, &operands));
            }
        }
        roots.iter().map(|root| *images.get(root).unwrap_or(root)).collect()
    }
}
