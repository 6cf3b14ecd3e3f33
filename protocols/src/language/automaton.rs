//! A protocol as a finite automaton.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Malformed;
use super::parser::{Parsed, parse};
use super::term::{Action, Behaviour, Fault, Next, TermId, Terms};

const MAX_STATES: usize = 10_000;

/// About how much of a state's term is shown.
const LONGEST_SPELLING: usize = 100;

/// A state of an [`Automaton`].
pub type StateId = u16;

/// The orders in which a protocol lets methods be called. A state is a term of the protocol language.
#[derive(Debug)]
pub struct Automaton {
    terms: Terms,
    actions: Vec<Rc<str>>,
    by_name: FxHashMap<Rc<str>, Action>,
    is_partial: bool,
    states: Vec<(TermId, Behaviour<StateId>)>,
}

impl Automaton {
    /// The state of an object that has just been made.
    pub const START: StateId = 0;

    /// Compiles the text of a protocol.
    pub fn compile(text: &str) -> Result<Self, Malformed> {
        let Parsed { mut terms, start, actions, is_partial } = parse(text)?;
        let states = explore(&mut terms, start).map_err(|fault| match fault {
            Fault::Unguarded { binder, offset } => {
                let name = terms.binder_name(binder);
                Malformed::at(
                    text,
                    offset,
                    format!("the variable {name} is unguarded: no call comes before it"),
                )
            }
            Fault::TooLarge => {
                Malformed::at(text, 0, format!("the protocol is too large: the limit is {MAX_STATES} states"))
            }
        })?;
        let by_name = actions.iter().cloned().zip((0..).map(Action)).skip(1).collect();
        Ok(Self { terms, actions, by_name, is_partial, states })
    }

    /// Every state.
    pub fn states(&self) -> impl Iterator<Item = StateId> + use<> {
        0..self.states.len() as StateId
    }

    /// The methods that the protocol names.
    pub fn methods(&self) -> impl Iterator<Item = &str> {
        self.actions[1..].iter().map(|name| &**name)
    }

    /// Whether the protocol has a say in calls of `method`. A partial one has none in those it does not name.
    pub fn restricts(&self, method: &str) -> bool {
        !self.is_partial || self.by_name.contains_key(method)
    }

    /// What follows a call of `method`, if `state` allows it.
    pub fn call(&self, state: StateId, method: &str) -> Option<&Next<StateId>> {
        self.step(state, *self.by_name.get(method)?)
    }

    /// The state in which an exception handler finds an object that was called in its `try` block.
    pub fn after_exception(&self, state: StateId) -> StateId {
        self.step(state, Action::EXCEPTION).and_then(|next| next.all().pop()).unwrap_or(state)
    }

    /// Whether an exception can change a state.
    pub fn has_try(&self) -> bool {
        self.states().any(|state| self.step(state, Action::EXCEPTION).is_some())
    }

    /// Whether an object may be left in `state`.
    pub fn is_finished(&self, state: StateId) -> bool {
        self.behaviour(state).is_finished
    }

    /// The methods that `state` allows, sorted.
    pub fn allowed(&self, state: StateId) -> Vec<&str> {
        let calls = self.behaviour(state).moves.iter().filter(|(action, _)| *action != Action::EXCEPTION);
        let sorted: BTreeSet<_> = calls.map(|(action, _)| self.name(*action)).collect();
        sorted.into_iter().collect()
    }

    /// The states that any calls at all can lead to from `states`, those included, sorted.
    pub fn reachable(&self, states: &[StateId]) -> Vec<StateId> {
        self.reachable_by(states, |_| true)
    }

    /// The same for exceptions and the calls of some methods.
    pub fn reachable_by(&self, states: &[StateId], is_called: impl Fn(&str) -> bool) -> Vec<StateId> {
        let is_taken = |action| action == Action::EXCEPTION || is_called(self.name(action));
        let (mut reached, mut pending) = (BTreeSet::new(), states.to_vec());
        while let Some(state) = pending.pop() {
            if reached.insert(state) {
                let moves = self.behaviour(state).moves.iter().filter(|(action, _)| is_taken(*action));
                pending.extend(moves.flat_map(|(_, next)| next.all()));
            }
        }
        reached.into_iter().collect()
    }

    /// What is left of the protocol in `state`, shortened if it is long.
    pub fn spell(&self, state: StateId) -> String {
        self.terms.spell(self.states[usize::from(state)].0, &self.actions, LONGEST_SPELLING)
    }

    /// What `state` allows, and what follows it. An exception is called `$EXCEPTION`.
    pub fn moves(&self, state: StateId) -> impl Iterator<Item = (&str, &Next<StateId>)> {
        self.behaviour(state).moves.iter().map(|(action, next)| (self.name(*action), next))
    }

    fn step(&self, state: StateId, action: Action) -> Option<&Next<StateId>> {
        self.behaviour(state).moves.iter().find(|(allowed, _)| *allowed == action).map(|(_, next)| next)
    }

    fn behaviour(&self, state: StateId) -> &Behaviour<StateId> {
        &self.states[usize::from(state)].1
    }

    fn name(&self, action: Action) -> &str {
        &self.actions[action.0 as usize]
    }
}

fn explore(terms: &mut Terms, start: TermId) -> Result<Vec<(TermId, Behaviour<StateId>)>, Fault> {
    // An unguarded variable is a fault even where no run gets to it.
    for written in 0..terms.all.len() {
        terms.behaviour(written, 0)?;
    }
    let (mut found, mut ids) = (vec![start], FxHashMap::from_iter([(start, Automaton::START)]));
    let mut states = Vec::new();
    while let Some(&term) = found.get(states.len()) {
        let behaviour = terms.behaviour(term, 0)?;
        let mut id = |term| {
            *ids.entry(term).or_insert_with(|| {
                found.push(term);
                (found.len() - 1) as StateId
            })
        };
        let moves = behaviour.moves.iter().map(|(action, next)| (*action, next.map(&mut id))).collect();
        states.push((term, Behaviour { moves, is_finished: behaviour.is_finished }));
        if found.len() > MAX_STATES {
            return Err(Fault::TooLarge);
        }
    }
    Ok(states)
}
