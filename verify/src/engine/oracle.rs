//! Decides which paths are feasible, asking the solver as seldom and as little as it can.

use std::rc::Rc;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::guess::guess;
use super::ranges::Ranges;
use crate::deadline::Deadline;
use crate::smt::{Failure, Solver};
use crate::term::{Evaluator, Model, Op, Term, Terms};
use crate::{Options, Pruning, Statistics};

/// The conditions under which a state is reached.
#[derive(Clone, Default)]
pub struct Path {
    pub conditions: Vec<Term>,
    pub ranges: Ranges,
    /// Satisfies the conditions. A path without one may be infeasible.
    pub model: Option<Rc<Model>>,
}

/// A model, or none if there can be none.
type Answer = Result<Option<Rc<Model>>, Failure>;

pub struct Oracle {
    pub solver: Solver,
    pub deadline: Deadline,
    /// The time allowed for one query.
    pub patience: Duration,
    pub statistics: Statistics,
    /// None if only intervals may prune.
    pruning: Option<Pruning>,
    percent: u32,
    random: fastrand::Rng,
    narrowing_rounds: u32,
    answers: FxHashMap<Vec<Term>, Option<Rc<Model>>>,
    symbols: FxHashMap<Term, Rc<[Term]>>,
}

impl Oracle {
    pub fn new(options: &Options, pruning: Option<Pruning>, deadline: Deadline) -> Self {
        Self {
            solver: Solver::new(options.solver.clone()),
            deadline,
            patience: Duration::MAX,
            statistics: Statistics::default(),
            pruning,
            percent: match pruning {
                None => 0,
                Some(Pruning::Constant) => 100,
                Some(Pruning::Probabilistic) => 25,
                Some(Pruning::Adaptive) => 50,
            },
            random: fastrand::Rng::with_seed(0),
            narrowing_rounds: options.narrowing_rounds,
            answers: FxHashMap::default(),
            symbols: FxHashMap::default(),
        }
    }

    /// The value of `term` on `path`, if the intervals leave it only one.
    pub fn pinned(&self, terms: &mut Terms, path: &Path, term: Term) -> Term {
        if self.narrowing_rounds == 0 || terms.value(term).is_some() {
            return term;
        }
        let point = path.ranges.of(terms, term).point();
        point.map_or(term, |point| terms.number(terms.sort(term), point))
    }

    /// `path` with `condition` added, unless that is found to be infeasible.
    pub fn extend(&mut self, terms: &mut Terms, path: &Path, condition: Term) -> Option<Path> {
        let holds = |model: &Model| Evaluator::new(terms, &[condition]).run(model);
        let mut model = path.model.clone().filter(|model| holds(model));
        if model.is_none() && self.wants_to_ask() {
            let answer = self.ask(terms, path, condition);
            let is_pruned = matches!(answer, Ok(None));
            if self.pruning == Some(Pruning::Adaptive) {
                self.percent =
                    if is_pruned { (self.percent + 5).min(100) } else { (self.percent - 5).max(5) };
            }
            if is_pruned {
                self.statistics.paths_pruned += 1;
                return None;
            }
            model = answer.ok().flatten();
        }
        let mut path = Path { model, ..path.clone() };
        push_conjuncts(terms, condition, &mut path.conditions);
        self.learn(terms, &mut path, condition);
        Some(path)
    }

    /// Notes in the intervals that `condition` follows from the path.
    pub fn learn(&self, terms: &Terms, path: &mut Path, condition: Term) {
        if self.narrowing_rounds > 0 {
            path.ranges.learn(terms, condition, true);
        }
        for _ in 1..self.narrowing_rounds {
            path.conditions.iter().for_each(|&earlier| path.ranges.learn(terms, earlier, true));
        }
    }

    fn wants_to_ask(&mut self) -> bool {
        self.statistics.note_prune_chance(self.percent);
        self.random.u32(..100) < self.percent
    }

    /// A model of `path` and `condition`, whatever the strategy for pruning.
    pub fn ask(&mut self, terms: &Terms, path: &Path, condition: Term) -> Answer {
        let Some(known) = &path.model else {
            return self.solve(terms, [&path.conditions[..], &[condition]].concat(), None);
        };
        if Evaluator::new(terms, &[condition]).run(known) {
            return Ok(Some(known.clone()));
        }
        let (slice, symbols) = self.slice(terms, &path.conditions, condition);
        let found = self.solve(terms, slice, Some((&path.ranges, known)))?;
        Ok(found.map(|found| Rc::new(known.overlaid(&symbols, &found))))
    }

    fn solve(&mut self, terms: &Terms, conditions: Vec<Term>, hints: Option<(&Ranges, &Model)>) -> Answer {
        let mut key = conditions.clone();
        key.sort_unstable();
        key.dedup();
        if let Some(answer) = self.answers.get(&key) {
            self.statistics.cache_hits += 1;
            return Ok(answer.clone());
        }
        let hints = hints.filter(|_| self.narrowing_rounds > 0);
        let answer = match hints.and_then(|(ranges, known)| guess(terms, &conditions, ranges, known)) {
            Some(answer) => answer,
            None => self.solver.solve(terms, &conditions, &self.deadline.at_most(self.patience))?,
        };
        Ok(self.answers.entry(key).or_insert(answer.map(Rc::new)).clone())
    }

    /// The conditions that share variables with `newest`, directly or not, then `newest`; and their variables.
    fn slice(&mut self, terms: &Terms, conditions: &[Term], newest: Term) -> (Vec<Term>, Vec<Term>) {
        let mut symbols_of =
            |term| self.symbols.entry(term).or_insert_with(|| terms.symbols(&[term]).into()).clone();
        let mut reached: FxHashSet<Term> = symbols_of(newest).iter().copied().collect();
        let mut outside: Vec<_> = conditions.iter().rev().map(|&term| (term, symbols_of(term))).collect();
        let mut slice = vec![newest];
        loop {
            let before = reached.len();
            outside.retain(|(term, symbols)| {
                let is_related = symbols.iter().any(|symbol| reached.contains(symbol));
                if is_related {
                    reached.extend(symbols.iter());
                    slice.push(*term);
                }
                !is_related
            });
            if reached.len() == before {
                break;
            }
        }
        slice.reverse();
        let mut reached: Vec<_> = reached.into_iter().collect();
        reached.sort_unstable();
        (slice, reached)
    }
}

fn push_conjuncts(terms: &mut Terms, condition: Term, conjuncts: &mut Vec<Term>) {
    let negated_or =
        terms.operands_of(Op::Not, condition).and_then(|[inner]| terms.operands_of::<2>(Op::Or, inner));
    match terms.operands_of(Op::And, condition).or_else(|| Some(negated_or?.map(|part| terms.not(part)))) {
        Some(parts) => parts.into_iter().for_each(|part| push_conjuncts(terms, part, conjuncts)),
        None => conjuncts.push(condition),
    }
}
