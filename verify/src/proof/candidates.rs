//! Guesses at what a predicate might say, from the clauses that mention it. A wrong guess costs only time.

use indexmap::IndexSet;

use super::{Atom, Horn, Predicate, PredicateId, Role};
use crate::term::{Op, Sort, Term, Terms};

#[derive(Clone, Copy, PartialEq)]
pub enum Breadth {
    /// Bounds, sums, and what the program itself tests.
    Plain,
    /// Also products, and what holds of the elements in a part of an array.
    Rich,
    /// Also bounds that hold under a condition.
    Guarded,
}

const MOST_QUANTITIES: usize = 12;
const MOST_TESTS: usize = 30;
const MOST_CANDIDATES: usize = 1500;

pub struct Proposer<'a> {
    pub terms: &'a mut Terms,
    pub predicate: &'a Predicate,
    /// Stands for any index.
    pub ghost: Term,
    /// The integer formals.
    pub numbers: Vec<Term>,
    flags: Vec<Term>,
    /// The comparisons that the program makes and that the predicate could make.
    pub tests: IndexSet<Term>,
    /// Integers that do not change and that formals may be compared with.
    pub quantities: IndexSet<Term>,
    pub candidates: IndexSet<Term>,
}

pub fn propose(terms: &mut Terms, horn: &Horn, id: PredicateId, ghost: Term, breadth: Breadth) -> Vec<Term> {
    let predicate = &horn.predicates[id];
    let scalars = predicate.formals.iter().copied().filter(|&formal| !terms.is_array(formal));
    let numbers = scalars.clone().filter(|&formal| terms.sort(formal).is_integer()).collect();
    let flags = scalars.filter(|&formal| terms.sort(formal) == Sort::Bool).collect();
    let (tests, quantities, candidates) = Default::default();
    let mut proposer = Proposer { terms, predicate, ghost, numbers, flags, tests, quantities, candidates };
    let (mut first, mut steps) = (None, Vec::new());
    for clause in &horn.clauses {
        let mut uses = clause.premises.iter().filter(|atom| atom.predicate == id).peekable();
        let is_step = uses.peek().is_some();
        uses.for_each(|atom| proposer.learn_from_use(atom, &clause.conditions, clause.head.is_none()));
        match (&clause.head, predicate.role) {
            (Some(head), _) if head.predicate != id => {}
            (Some(head), Role::Postcondition { inputs, .. }) => {
                proposer.learn_from_ending(head, inputs, &clause.conditions)
            }
            (Some(head), Role::Invariant) if is_step => steps.push(&head.arguments),
            (Some(head), Role::Invariant) => first = Some(&head.arguments),
            (None, _) => {}
        }
    }
    proposer.tests.truncate(MOST_TESTS);
    if let Some(first) = first {
        proposer.relate_to_start(first, &steps, breadth);
        if breadth != Breadth::Plain {
            proposer.describe_elements(horn, id, first);
        }
    }
    let bounds = proposer.bounds();
    proposer.candidates.extend(&bounds);
    proposer.vary_tests(breadth);
    proposer.combine_numbers(breadth);
    if breadth == Breadth::Guarded {
        proposer.guard(&bounds);
    }
    // The predicate may be unreachable.
    [Term::FALSE].into_iter().chain(proposer.candidates.into_iter().take(MOST_CANDIDATES)).collect()
}

impl Proposer<'_> {
    /// Whether `term` can be part of the predicate, and if so, whether it mentions a formal.
    pub fn mentions_formal(&self, term: Term) -> Option<bool> {
        let mut newer = self
            .terms
            .symbols(&[term])
            .into_iter()
            .filter(|&symbol| symbol >= self.predicate.horizon && symbol != self.ghost)
            .peekable();
        let any = newer.peek().is_some();
        newer.all(|symbol| self.predicate.formals.contains(&symbol)).then_some(any)
    }

    /// Notes the tests in `conditions`, and returns the conjunction of those that are about formals.
    fn harvest(&mut self, conditions: &[Term]) -> Term {
        for part in self.terms.parts(conditions) {
            if let Some((Op::Lt | Op::Eq | Op::FloatEq, &[a, b])) = self.terms.application(part)
                && self.terms.sort(a) != Sort::Ref
                && !self.tests.contains(&part)
                && self.mentions_formal(part) == Some(true)
            {
                self.tests.insert(part);
                [a, b].into_iter().for_each(|side| self.note_quantity(side));
            }
        }
        let own: Vec<_> =
            conditions.iter().copied().filter(|&term| self.mentions_formal(term) == Some(true)).collect();
        self.terms.all(&own)
    }

    fn note_quantity(&mut self, term: Term) {
        if self.terms.sort(term).is_integer() && self.mentions_formal(term) == Some(false) {
            self.quantities.insert(term);
        }
    }

    fn learn_from_use(&mut self, atom: &Atom, conditions: &[Term], is_goal: bool) {
        let pairs = atom.arguments.iter().copied().zip(self.predicate.formals.iter().copied());
        let pairs: Vec<_> = pairs.filter(|&(argument, _)| self.terms.value(argument).is_none()).collect();
        let conditions = self.terms.substitute(conditions, pairs);
        let situation = self.harvest(&conditions);
        if is_goal {
            self.candidates.insert(self.terms.not(situation));
        }
    }

    /// An ending that computes an output from the inputs may be the only one under its conditions.
    fn learn_from_ending(&mut self, head: &Atom, inputs: usize, conditions: &[Term]) {
        let situation = self.harvest(conditions);
        for (&formal, &value) in self.predicate.formals.iter().zip(&head.arguments).skip(inputs) {
            if !self.terms.is_array(formal) && self.mentions_formal(value).is_some() {
                self.note_quantity(value);
                let same = self.terms.eq(formal, value);
                self.candidates.extend([same, self.terms.implies(situation, same)]);
            }
        }
    }

    fn orderings(&mut self, a: Term, b: Term) -> [Term; 4] {
        let (less, greater) = (self.terms.lt(a, b), self.terms.lt(b, a));
        [self.terms.not(greater), self.terms.not(less), less, greater]
    }

    fn bounds(&mut self) -> Vec<Term> {
        let mut bounds = Vec::new();
        for &formal in &self.predicate.formals {
            let sort = self.terms.sort(formal);
            if self.flags.contains(&formal) {
                bounds.extend([formal, self.terms.not(formal)]);
            } else if self.numbers.contains(&formal) {
                let fixed =
                    self.quantities.iter().copied().take(MOST_QUANTITIES).chain([self.terms.number(sort, 0)]);
                let others = self.numbers.iter().copied().filter(|&other| other < formal);
                let limits: Vec<_> =
                    fixed.chain(others).filter(|&other| self.terms.sort(other) == sort).collect();
                limits.into_iter().for_each(|limit| bounds.extend(self.orderings(formal, limit)));
                let minus_one = self.terms.number(sort, -1);
                bounds.push(self.terms.le(minus_one, formal));
            }
        }
        bounds
    }

    /// Each test and its neighbours. An equation about a loop's limit often holds of its counter too.
    fn vary_tests(&mut self, breadth: Breadth) {
        for test in self.tests.clone() {
            self.candidates.extend([test, self.terms.not(test)]);
            let Some((op, &[a, b])) = self.terms.application(test) else { continue };
            if self.terms.sort(a).is_integer() {
                let orderings = self.orderings(a, b);
                self.candidates.extend(orderings);
            }
            if op != Op::Eq && breadth == Breadth::Plain {
                continue;
            }
            let parts = self.terms.parts(&[test]);
            let limits = self.quantities.iter().copied().filter(|quantity| parts.contains(quantity));
            for limit in limits.take(3).collect::<Vec<_>>() {
                for &number in &self.numbers {
                    if !parts.contains(&number) && self.terms.sort(number) == self.terms.sort(limit) {
                        let previous = self.terms.number(self.terms.sort(number), -1);
                        for counter in [number, self.terms.add(number, previous)] {
                            self.candidates.extend(self.terms.substitute(&[test], [(limit, counter)]));
                        }
                    }
                }
            }
        }
    }

    /// One number as the sum or the product of two others.
    fn combine_numbers(&mut self, breadth: Breadth) {
        let ops: &[Op] = if breadth != Breadth::Plain { &[Op::Add, Op::Mul] } else { &[Op::Add] };
        let fixed = self.quantities.iter().copied().filter(|&quantity| self.terms.value(quantity).is_none());
        let operands: Vec<_> = self.numbers.iter().copied().take(5).chain(fixed.take(2)).collect();
        for (index, &a) in operands.iter().enumerate() {
            for &b in &operands[..=index] {
                for &result in operands.iter().filter(|&&result| result != a && result != b) {
                    if self.terms.sort(a) == self.terms.sort(b)
                        && self.terms.sort(a) == self.terms.sort(result)
                    {
                        for &op in ops {
                            let combined = self.terms.apply(op, &[a, b]);
                            self.candidates.insert(self.terms.eq(result, combined));
                        }
                    }
                }
            }
        }
    }

    fn guard(&mut self, bounds: &[Term]) {
        for guard in self.flags.iter().chain(&self.tests).copied().take(6).collect::<Vec<_>>() {
            for &claim in bounds.iter().chain(&self.tests).take(100) {
                self.candidates.extend([self.terms.implies(guard, claim), self.terms.or(guard, claim)]);
            }
        }
    }
}
