//! The symbolic executor.
//!
//! It runs in two ways. A search unrolls loops and recursion up to a bound, and is exact: it finds
//! counterexamples, and proves a program if no path was cut. An abstraction replaces loops and recursion
//! by predicates, and leaves Horn clauses whose solution is a proof.

mod abstraction;
mod access;
mod control;
mod elements;
mod guess;
mod inputs;
mod merge;
mod objects;
mod oracle;
mod ranges;
mod state;
mod statements;
mod summaries;
mod trials;

use std::rc::Rc;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

pub use inputs::{Datum, Input};
pub use state::Position;

use crate::deadline::Deadline;
use crate::ir::{FunctionId, Program, Statement};
use crate::smt::{Failure, Solver};
use crate::term::{Model, Sort, Term, Terms};
use crate::{Counterexample, Options, Statistics, Subject};
use abstraction::Abstraction;
use control::Activation;
use objects::Objects;
use oracle::Oracle;
use state::{Place, State};

/// About a gigabyte.
const MOST_TERMS: usize = 8_000_000;
/// How often the same failure may be replayed in vain.
const MOST_REPLAYS: u32 = 4;

/// Why a run ends early.
pub enum Stop {
    Refuted(Box<Counterexample>),
    OutOfTime,
    OutOfMemory,
    /// The abstraction has learnt something that changes what it has already done.
    Restart,
}

type Flow<T> = Result<T, Stop>;

/// What keeps a search from being a proof.
#[derive(Default)]
pub struct Gaps {
    /// A gap that a greater bound or more time might close.
    pub passing: Option<String>,
    pub lasting: Option<String>,
}

pub struct Executor<'a> {
    subject: &'a dyn Subject,
    program: Box<dyn Program + 'a>,
    options: &'a Options,
    terms: Terms,
    oracle: Oracle,
    objects: Objects,
    abstraction: Abstraction,
    /// Infinite in an abstraction.
    bound: f64,
    pub gaps: Gaps,
    activations: FxHashMap<FunctionId, Vec<Activation>>,
    call_depth: usize,
    drawn: FxHashMap<(u32, Sort), Term>,
    /// The results of calls on constants that had no effect.
    pure_results: FxHashMap<(FunctionId, Vec<Term>), Term>,
    failed_replays: FxHashMap<Place, u32>,
    covered: FxHashSet<(FunctionId, u32)>,
    blocks_run: u64,
    forks: u64,
    /// Rises with everything that a function can do besides computing its result.
    effects: u64,
}

impl<'a> Executor<'a> {
    pub fn for_search(subject: &'a dyn Subject, options: &'a Options, deadline: Deadline) -> Self {
        Self::new(subject, options, Oracle::new(options, Some(options.pruning), deadline), 0.0)
    }

    pub fn for_abstraction(subject: &'a dyn Subject, options: &'a Options, deadline: Deadline) -> Self {
        Self::new(subject, options, Oracle::new(options, None, deadline), f64::INFINITY)
    }

    fn new(subject: &'a dyn Subject, options: &'a Options, oracle: Oracle, bound: f64) -> Self {
        let program = subject.program();
        let mut terms = Terms::new(program.index_sort());
        Self {
            subject,
            program,
            options,
            abstraction: Abstraction::new(&mut terms),
            terms,
            oracle,
            objects: Objects::new(),
            bound,
            gaps: Gaps::default(),
            activations: FxHashMap::default(),
            call_depth: 0,
            drawn: FxHashMap::default(),
            pure_results: FxHashMap::default(),
            failed_replays: FxHashMap::default(),
            covered: FxHashSet::default(),
            blocks_run: 0,
            forks: 0,
            effects: 0,
        }
    }

    /// Runs every path within `bound`, allowing each query `patience`.
    pub fn search(&mut self, bound: u32, patience: Duration) -> Flow<()> {
        (self.bound, self.oracle.patience, self.gaps.passing) = (bound.into(), patience, None);
        (self.oracle.statistics.paths_explored, self.oracle.statistics.paths_pruned) = (0, 0);
        let mut state = State::default();
        state.path.model = Some(Rc::default());
        self.run(state)
    }

    fn run(&mut self, state: State) -> Flow<()> {
        let entry = self.program.entry();
        self.oracle.statistics.paths_explored += self.call(entry, state)?.returned.len() as u64;
        Ok(())
    }

    pub fn terms_and_solver(&mut self) -> (&mut Terms, &mut Solver) {
        (&mut self.terms, &mut self.oracle.solver)
    }

    pub fn statistics(&mut self) -> Statistics {
        let functions: FxHashSet<_> = self.covered.iter().map(|&(function, _)| function).collect();
        let mut lines = FxHashSet::default();
        for id in functions {
            for statement in self.program.function(id).blocks.iter().flat_map(|block| &block.statements) {
                if let Statement::Line(line) = statement {
                    lines.insert((id, *line));
                }
            }
        }
        let coverage = self.covered.len() as f64 / lines.len().max(1) as f64;
        Statistics { coverage, smt_calls: self.oracle.solver.calls, ..self.oracle.statistics.clone() }
    }

    fn is_proving(&self) -> bool {
        self.bound.is_infinite()
    }

    fn check_limits(&mut self) -> Flow<()> {
        self.blocks_run += 1;
        match self.blocks_run % 32 {
            0 if self.oracle.deadline.has_passed() => Err(Stop::OutOfTime),
            0 if self.terms.horizon().index() + self.objects.count() > MOST_TERMS => Err(Stop::OutOfMemory),
            _ => Ok(()),
        }
    }

    fn position(&mut self, place: Place) -> Position {
        place.map_or_else(Position::default, |(id, line)| {
            let function = self.program.function(id);
            let (method, descriptor) =
                function.name.split_at(function.name.find('(').unwrap_or(function.name.len()));
            let file = function.file.clone().unwrap_or_default();
            Position { file, method: method.into(), descriptor: descriptor.into(), line }
        })
    }

    /// The states in which `condition` holds and in which it does not, as far as they are feasible.
    fn fork(&mut self, mut state: State, condition: Term) -> [Option<State>; 2] {
        match self.oracle.pinned(&mut self.terms, &state.path, condition) {
            Term::TRUE => return [Some(state), None],
            Term::FALSE => return [None, Some(state)],
            _ => self.effects += 1,
        }
        let negation = self.terms.not(condition);
        match [condition, negation].map(|side| self.oracle.extend(&mut self.terms, &state.path, side)) {
            [Some(then), Some(otherwise)] => {
                (self.forks, state.forks) = (self.forks + 1, state.forks + 1);
                state.path = then;
                let other = State { path: otherwise, ..state.clone() };
                [Some(state), Some(other)]
            }
            [None, None] => [None, None],
            // The side that remains follows from the path, which need not grow.
            [then, otherwise] => {
                let holds = then.is_some();
                let side = then.or(otherwise).expect("one side remains");
                (state.path.ranges, state.path.model) = (side.ranges, side.model);
                if holds { [Some(state), None] } else { [None, Some(state)] }
            }
        }
    }

    /// The feasible ones among alternatives, of which exactly one must apply.
    fn split<T>(
        &mut self,
        state: State,
        alternatives: impl IntoIterator<Item = (T, Term)>,
    ) -> Vec<(T, State)> {
        let (mut rest, mut chosen) = (Some(state), Vec::new());
        for (alternative, guard) in alternatives {
            let Some(state) = rest else { break };
            let [then, otherwise] = self.fork(state, guard);
            chosen.extend(then.map(|state| (alternative, state)));
            rest = otherwise;
        }
        chosen
    }

    fn assume(&mut self, state: &mut State, condition: Term) -> Option<()> {
        match self.oracle.pinned(&mut self.terms, &state.path, condition) {
            Term::TRUE => {}
            Term::FALSE => return None,
            _ => state.path = self.oracle.extend(&mut self.terms, &state.path, condition)?,
        }
        Some(())
    }

    /// Goes on where `condition` is false, and hands the state in which it is true to `give_up`.
    fn avoid(
        &mut self,
        state: &mut State,
        condition: Term,
        give_up: impl FnOnce(&mut Self, &State),
    ) -> Option<()> {
        let [hit, missed] = self.fork(std::mem::take(state), condition);
        hit.inspect(|hit| give_up(self, hit));
        *state = missed?;
        Some(())
    }

    /// Whether the state is known to be reachable. If the solver cannot tell, that is a gap.
    fn model_of(&mut self, state: &State) -> Option<Rc<Model>> {
        self.oracle.ask(&self.terms, &state.path, Term::TRUE).unwrap_or_else(|failure| {
            let gap = if matches!(failure, Failure::Slow) {
                &mut self.gaps.passing
            } else {
                &mut self.gaps.lasting
            };
            gap.get_or_insert(failure.to_string());
            None
        })
    }

    fn located(&mut self, state: &State, reason: &str) -> Option<String> {
        Some(if state.place.is_some() {
            format!("{reason}, at {}", self.position(state.place))
        } else {
            reason.into()
        })
    }

    /// Notes that the round's bound has stopped `state` in `what`.
    fn cut(&mut self, state: &State, what: &str) {
        self.effects += 1;
        if self.gaps.passing.is_none() && self.model_of(state).is_some() {
            self.gaps.passing =
                self.located(state, &format!("{what} goes on past the bound of {}", self.bound));
        }
    }

    /// Notes that the program is not proved unless `state` is unreachable.
    fn doubt(&mut self, state: &State, reason: &str) {
        self.effects += 1;
        if self.is_proving() {
            self.require(state, None);
        } else if self.gaps.lasting.is_none() && self.model_of(state).is_some() {
            self.gaps.lasting = self.located(state, reason);
        }
    }

    fn fail(&mut self, mut state: State) -> Flow<()> {
        if self.is_proving() {
            self.require(&state, None);
            return Ok(());
        }
        if self.failed_replays.get(&state.place) == Some(&MOST_REPLAYS) {
            return Ok(());
        }
        state.path.model = self.model_of(&state);
        if state.path.model.is_none() {
            return Ok(());
        }
        self.oracle.statistics.paths_explored += 1;
        self.prefer_plain_inputs(&mut state);
        let inputs = state.path.model.clone().and_then(|model| self.concrete_inputs(&state, &model));
        let position = self.position(state.place);
        let replayed = inputs
            .ok_or_else(|| "its input is too large".to_owned())
            .and_then(|inputs| self.subject.replay(&inputs, position, &self.oracle.deadline));
        match replayed {
            Ok(counterexample) => Err(Stop::Refuted(Box::new(counterexample))),
            Err(why) => {
                *self.failed_replays.entry(state.place).or_default() += 1;
                self.gaps.lasting = self.located(&state, &format!("a counterexample did not replay ({why})"));
                Ok(())
            }
        }
    }
}
