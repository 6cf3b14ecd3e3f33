//! Runs functions, loops and blocks.
//!
//! The states in a function wait at their blocks, and the earliest block runs first, so the two sides of a
//! branch meet again before either goes on. A loop's states run each iteration together.

use std::collections::BTreeMap;

use super::state::State;
use super::{Executor, Flow, Stop};
use crate::ir::{Block, BlockId, Callee, Exit, Function, FunctionId};
use crate::term::Term;

/// The states that wait at each block.
pub type Waiting = BTreeMap<BlockId, Vec<State>>;

/// Stand for the blocks at which states leave a function.
const RETURNED: BlockId = BlockId::MAX - 1;
const THROWN: BlockId = BlockId::MAX;

/// What an iteration or a recursive call takes from the round's bound. Unrolling is cheap as long as
/// nothing depends on the input, so it may then go much further.
const OPEN_ENDED: f64 = 1.0;
const BRANCHING: f64 = 1.0 / 4.0;
const CONCRETE_CALL: f64 = 1.0 / 64.0;
const CONCRETE_LAP: f64 = 1.0 / 4096.0;

const DEEPEST_CALL: usize = 20_000;

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub id: FunctionId,
    pub function: &'a Function,
}

/// The states that leave a function, each with the result or the exception in its only register.
#[derive(Default)]
pub struct Outcomes {
    pub returned: Vec<State>,
    pub thrown: Vec<State>,
}

/// A call in progress.
#[derive(Clone, Copy)]
pub struct Activation {
    forks: u64,
    spent: f64,
}

impl Executor<'_> {
    /// Calls a function on the arguments in the state's registers.
    pub(super) fn call(&mut self, id: FunctionId, mut state: State) -> Flow<Outcomes> {
        if self.is_proving() && self.abstraction.recursive.contains(&id) {
            return self.call_summary(id, state);
        }
        let is_concrete = self.options.depth.is_none()
            && state.registers.iter().all(|&argument| self.terms.value(argument).is_some());
        let key = (id, if is_concrete { state.registers.clone() } else { Vec::new() });
        if let Some(&result) = self.pure_results.get(&key).filter(|_| is_concrete) {
            state.registers = vec![result];
            return Ok(Outcomes { returned: vec![state], thrown: Vec::new() });
        }

        let is_proving = self.is_proving();
        let activations = self.activations.entry(id).or_default();
        // Libraries often enter a function twice without looping, as `valueOf` does through `toString`.
        if is_proving && activations.len() == 2 {
            self.abstraction.recursive.insert(id);
            return Err(Stop::Restart);
        }
        let spent = activations.last().map_or(0.0, |outer| {
            state.laps += 1;
            outer.spent + if state.forks > outer.forks { OPEN_ENDED } else { CONCRETE_CALL }
        });
        if self.call_depth > DEEPEST_CALL {
            self.doubt(&state, "calls are nested too deeply");
            return Ok(Outcomes::default());
        } else if spent > self.bound {
            self.cut(&state, "a recursion");
            return Ok(Outcomes::default());
        }

        activations.push(Activation { forks: state.forks, spent });
        let effects = self.effects;
        let outcomes = self.run_function(id, state);
        self.activations.entry(id).or_default().pop();
        if let Ok(Outcomes { returned, .. }) = &outcomes
            && let ([state], true) = (&returned[..], is_concrete && effects == self.effects)
        {
            self.pure_results.insert(key, state.registers[0]);
        }
        outcomes
    }

    pub(super) fn run_function(&mut self, id: FunctionId, mut state: State) -> Flow<Outcomes> {
        let function = self.program.function(id);
        state.registers.resize(function.registers, Term::FALSE);
        let mut waiting = Waiting::from([(0, vec![state])]);
        self.call_depth += 1;
        let ran = self.run_blocks(Frame { id, function: &function }, 0..RETURNED, &mut waiting);
        self.call_depth -= 1;
        let mut take = |exit| waiting.remove(&exit).unwrap_or_default();
        ran.map(|()| Outcomes { returned: take(RETURNED), thrown: take(THROWN) })
    }

    fn run_blocks(
        &mut self,
        frame: Frame,
        blocks: std::ops::Range<BlockId>,
        waiting: &mut Waiting,
    ) -> Flow<()> {
        while let Some((&index, _)) = waiting.range(blocks.clone()).next() {
            let block = &frame.function.blocks[index];
            let states = waiting.remove(&index).unwrap_or_default();
            for state in if block.is_join { self.merge(states, &block.live) } else { states } {
                match block.loop_end {
                    None => self.run_block(frame.id, block, state, waiting)?,
                    Some(_) if self.is_proving() => self.abstract_loop(frame, index, state, waiting)?,
                    Some(_) => self.unroll_loop(frame, index, state, waiting)?,
                }
            }
        }
        Ok(())
    }

    /// Runs one iteration. Returns the states that come back to its head, and those that leave the loop.
    pub(super) fn run_lap(
        &mut self,
        frame: Frame,
        head: BlockId,
        states: Vec<State>,
    ) -> Flow<(Vec<State>, Waiting)> {
        let (block, mut waiting) = (&frame.function.blocks[head], Waiting::new());
        for mut state in states {
            state.laps += 1;
            self.run_block(frame.id, block, state, &mut waiting)?;
        }
        self.run_blocks(frame, head + 1..block.loop_end.unwrap_or(head + 1), &mut waiting)?;
        let again = waiting.remove(&head).unwrap_or_default();
        Ok((self.merge(again, &block.live), waiting))
    }

    fn unroll_loop(&mut self, frame: Frame, head: BlockId, state: State, waiting: &mut Waiting) -> Flow<()> {
        let (mut states, mut spent) = (vec![state], 0.0);
        while !states.is_empty() && spent <= self.bound {
            let forks = self.forks;
            let (again, left) = self.run_lap(frame, head, states)?;
            spent += match () {
                () if forks == self.forks => CONCRETE_LAP,
                () if left.is_empty() => BRANCHING,
                () => OPEN_ENDED,
            };
            admit(waiting, left);
            states = again;
        }
        states.iter().for_each(|state| self.cut(state, "a loop"));
        Ok(())
    }

    fn run_block(
        &mut self,
        id: FunctionId,
        block: &Block,
        mut state: State,
        waiting: &mut Waiting,
    ) -> Flow<()> {
        self.check_limits()?;
        if block.statements.iter().try_for_each(|statement| self.execute(&mut state, id, statement)).is_none()
        {
            return Ok(());
        }
        let mut send = |block, state| waiting.entry(block).or_default().push(state);
        match block.exit {
            Exit::Goto(next) => send(next, state),
            Exit::Branch(ref condition, then, otherwise) => {
                let condition = self.evaluate(&state, condition);
                let sides = self.fork(state, condition);
                sides
                    .into_iter()
                    .zip([then, otherwise])
                    .for_each(|(side, next)| side.into_iter().for_each(|state| send(next, state)));
            }
            Exit::Call { callee, ref arguments, result, next } => {
                let arguments = arguments.iter().map(|argument| self.evaluate(&state, argument)).collect();
                let (saved, place) = (std::mem::replace(&mut state.registers, arguments), state.place);
                let resume = |mut state: State, register| {
                    let value = std::mem::replace(&mut state.registers, saved.clone())[0];
                    state.registers[register] = value;
                    state
                };
                for (callee, state) in self.callees(callee, state) {
                    let outcomes = self.call(callee, state)?;
                    outcomes
                        .returned
                        .into_iter()
                        .for_each(|state| send(next, State { place, ..resume(state, result) }));
                    for state in outcomes.thrown {
                        match block.handler {
                            Some((handler, register)) => send(handler, resume(state, register)),
                            None => send(THROWN, state),
                        }
                    }
                }
            }
            Exit::Throw(ref exception) if let Some((handler, register)) = block.handler => {
                state.registers[register] = self.evaluate(&state, exception);
                send(handler, state);
            }
            Exit::Return(ref value) | Exit::Throw(ref value) => {
                state.registers = vec![self.evaluate(&state, value)];
                send(if matches!(block.exit, Exit::Return(_)) { RETURNED } else { THROWN }, state);
            }
            Exit::Halt => self.oracle.statistics.paths_explored += 1,
            Exit::Fail(_) => self.fail(state)?,
            Exit::Unsupported(ref reason) => self.doubt(&state, reason),
        }
        Ok(())
    }

    fn callees(&mut self, callee: Callee, state: State) -> Vec<(FunctionId, State)> {
        let selector = match callee {
            Callee::Direct(id) => return vec![(id, state)],
            Callee::Virtual(selector) => selector,
        };
        let mut guards = BTreeMap::new();
        for (guard, class) in self.classes(&state, state.registers[0]) {
            if let Some(id) = self.program.dispatch(class, selector) {
                let any = guards.entry(id).or_insert(Term::FALSE);
                *any = self.terms.or(*any, guard);
            }
        }
        self.split(state, guards)
    }
}

pub fn admit(waiting: &mut Waiting, arrivals: Waiting) {
    arrivals.into_iter().for_each(|(block, states)| waiting.entry(block).or_default().extend(states));
}
