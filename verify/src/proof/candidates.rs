//! Guesses at what a predicate might say, from the clauses that mention it. A wrong guess costs only time.

use indexmap::IndexSet;

use super::{Atom, Horn, Predicate, PredicateId, Role};
use crate::term::{Op, Sort, Term, Terms};

#[derive(Clone, Copy, PartialEq)]
pub enum Breadth {
    /// Bounds, sums, and what the program itself tests.
    Plain,
    /// Also products, and bounds that hold under a condition.
    Wide,
}

const MOST_QUANTITIES: usize = 12;
const MOST_TESTS: usize = 30;
const MOST_CANDIDATES: usize = 1500;

struct Proposer<'a> {
    terms: &'a mut Terms,
    predicate: &'a Predicate,
    /// The integer formals.
    numbers: Vec<Term>,
    /// The comparisons that the program makes and that the predicate could make.
    tests: IndexSet<Term>,
    /// Integers that do not change and that formals may be compared with.
    quantities: IndexSet<Term>,
    candidates: IndexSet<Term>,
}

pub fn propose(terms: &mut Terms, horn: &Horn, id: PredicateId, breadth: Breadth) -> Vec<Term> {
    let predicate = &horn.predicates[id];
    let numbers =
        predicate.formals.iter().copied().filter(|&formal| terms.sort(formal).is_integer()).collect();
    let (tests, quantities, candidates) = Default::default();
    let mut proposer = Proposer { terms, predicate, numbers, tests, quantities, candidates };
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
    }
    let bounds = proposer.bounds();
    proposer.candidates.extend(&bounds);
    proposer.vary_tests(breadth);
    proposer.combine_numbers(breadth);
    if breadth == Breadth::Wide {
        proposer.guard(&bounds);
    }
    // The predicate may be unreachable.
    [Term::FALSE].into_iter().chain(proposer.candidates.into_iter().take(MOST_CANDIDATES)).collect()
}

impl Proposer<'_> {
    /// Whether `term` can be part of the predicate, and if so, whether it mentions a formal.
    fn mentions_formal(&self, term: Term) -> Option<bool> {
        let mut newer = self
            .terms
            .symbols(&[term])
            .into_iter()
            .filter(|&symbol| symbol >= self.predicate.horizon)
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
            if self.mentions_formal(value).is_some() {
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
            if sort == Sort::Bool {
                bounds.extend([formal, self.terms.not(formal)]);
            } else if sort.is_integer() {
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

    /// How far each number has come since the start, and how those distances keep pace.
    fn relate_to_start(&mut self, first: &[Term], steps: &[&Vec<Term>], breadth: Breadth) {
        let mut travellers = Vec::new();
        let mut unmoved = Term::TRUE;
        for (index, (&formal, &start)) in self.predicate.formals.iter().zip(first).enumerate() {
            let sort = self.terms.sort(formal);
            if self.mentions_formal(start) != Some(false) || sort.is_float() {
                continue;
            }
            let is_at_start = self.terms.eq(formal, start);
            unmoved = self.terms.and(unmoved, is_at_start);
            if sort.is_integer() {
                self.quantities.shift_insert(0, start);
                let mut strides = IndexSet::new();
                for step in steps {
                    let arms = self
                        .terms
                        .operands_of(Op::Ite, step[index])
                        .map_or([step[index]; 2], |[_, a, b]| [a, b]);
                    strides.extend(arms.map(|next| self.terms.sub(next, formal)));
                }
                strides.retain(|&stride| match self.terms.as_number(stride) {
                    Some(number) => number != 0,
                    None => breadth == Breadth::Wide && self.mentions_formal(stride) == Some(false),
                });
                travellers.push((self.terms.sub(formal, start), strides));
            }
        }
        // A loop's counter stays within its limit, unless it started beyond it.
        for test in self.tests.clone() {
            if let Some([a, b]) =
                self.terms.operands_of(Op::Lt, test).filter(|&[a, _]| self.terms.sort(a).is_integer())
            {
                let one = self.terms.number(self.terms.sort(a), 1);
                let past = self.terms.add(b, one);
                for bound in
                    [self.terms.le(a, b), self.terms.le(b, a), self.terms.le(b, past), self.terms.le(a, past)]
                {
                    self.candidates.insert(self.terms.or(unmoved, bound));
                }
                let past = self.terms.add(a, one);
                let bound = self.terms.le(b, past);
                self.candidates.extend([bound, self.terms.or(unmoved, bound)]);
            }
        }
        for (index, (distance, strides)) in travellers.iter().enumerate() {
            let sort = self.terms.sort(*distance);
            for &stride in strides {
                if self.terms.as_number(stride).is_some_and(|stride| stride.unsigned_abs() > 1) {
                    let (rest, zero) =
                        (self.terms.apply(Op::Rem, &[*distance, stride]), self.terms.number(sort, 0));
                    self.candidates.insert(self.terms.eq(rest, zero));
                }
            }
            for (other, other_strides) in &travellers[..index] {
                if self.terms.sort(*other) != sort {
                    continue;
                }
                let (sum, zero) = (self.terms.add(*distance, *other), self.terms.number(sort, 0));
                self.candidates.extend([self.terms.eq(sum, zero), self.terms.eq(*distance, *other)]);
                for (&stride, &other_stride) in
                    strides.iter().flat_map(|a| other_strides.iter().map(move |b| (a, b))).take(4)
                {
                    let (a, b) = (self.terms.mul(*distance, other_stride), self.terms.mul(*other, stride));
                    self.candidates.extend([self.terms.eq(a, b), self.terms.le(a, b), self.terms.le(b, a)]);
                }
            }
        }
    }

    /// One number as the sum or the product of two others.
    fn combine_numbers(&mut self, breadth: Breadth) {
        let ops: &[Op] = if breadth == Breadth::Wide { &[Op::Add, Op::Mul] } else { &[Op::Add] };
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
        let flags =
            self.predicate.formals.iter().copied().filter(|&formal| self.terms.sort(formal) == Sort::Bool);
        for guard in flags.chain(self.tests.iter().copied()).take(6).collect::<Vec<_>>() {
            for &claim in bounds.iter().chain(&self.tests).take(100) {
                self.candidates.extend([self.terms.implies(guard, claim), self.terms.or(guard, claim)]);
            }
        }
    }
}
