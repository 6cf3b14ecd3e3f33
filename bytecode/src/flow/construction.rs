//! Which object each constructor call initialises.
//!
//! Until then an object may not be passed to a probe, and only dataflow can tell when that is: the arguments
//! of `super()` may construct other objects, branch, and park `this` in a local.

use std::collections::BTreeSet;

use super::machine::{Budget, Machine, Value};
use crate::instruction::index_at;
use crate::op::*;
use crate::{ClassFile, Code, Error, Instruction, Member, Result};

/// What a method does with objects whose constructors have yet to run.
#[derive(Clone, Debug)]
pub struct Construction {
    /// One for each instruction.
    facts: Vec<Fact>,
}

/// The outcome of a constructor call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Initialised {
    /// The offset of the `new` that made the object, or `None` for the `super()` or `this()` call.
    pub new_at: Option<u32>,
    /// Where a copy of the object is right after the call.
    pub copy: Option<Slot>,
}

/// A place from which a value can be fetched with one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// The top of the operand stack.
    StackTop,
    /// A local variable.
    Local(u16),
}

/// The state of `this` as an instruction starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum This {
    /// Uninitialised, and in no local but the first, so that every frame must declare it there.
    Unborn,
    /// Perhaps uninitialised, and no one frame is sure to describe it.
    Astray,
    /// Initialised, or absent.
    Born,
}

#[derive(Clone, Copy, Debug)]
struct Fact {
    offset: u32,
    /// `None` in dead code.
    this: Option<This>,
    initialises: Option<Initialised>,
    stores_into_unborn_this: bool,
}

impl Construction {
    /// Follows every path through a method.
    pub fn analyse(
        class: &ClassFile,
        method: &Member,
        code: &Code,
        instructions: &[Instruction],
    ) -> Result<Self> {
        let unborn = class.starts_unborn(method);
        let mut analysis = Analysis::new(class, code, instructions);
        let machine = Machine { locals: Vec::from_iter(unborn.then_some(Tracked::This)), stack: Vec::new() };
        analysis.run(State { machine, this: if unborn { This::Unborn } else { This::Born } })?;

        let mut facts = analysis.facts;
        for (fact, instruction) in facts.iter_mut().zip(instructions) {
            // The verifier checks dead code too, by frames that may say anything.
            fact.stores_into_unborn_this |= unborn && fact.this.is_none() && instruction.opcode == PUTFIELD;
        }
        Ok(Self { facts })
    }

    /// What the instruction at `offset` initialises, if it is a reachable call of a constructor.
    pub fn initialises(&self, offset: u32) -> Option<Initialised> {
        self.fact(offset)?.initialises
    }

    /// Whether the instruction at `offset` is a `putfield` whose receiver may be an uninitialised `this`.
    pub fn stores_into_unborn_this(&self, offset: u32) -> bool {
        self.fact(offset).is_some_and(|fact| fact.stores_into_unborn_this)
    }

    /// Whether any path leads to the instruction at `offset`.
    pub fn reaches(&self, offset: u32) -> bool {
        self.fact(offset).is_some_and(|fact| fact.this.is_some())
    }

    /// For each instruction, the state of `this` if it is reachable, and whether it ends `this`'s birth.
    pub(crate) fn phases(&self) -> impl Iterator<Item = (Option<This>, bool)> {
        self.facts.iter().map(|fact| (fact.this, fact.initialises.is_some_and(|call| call.new_at.is_none())))
    }

    fn fact(&self, offset: u32) -> Option<&Fact> {
        self.facts.binary_search_by_key(&offset, |fact| fact.offset).ok().map(|index| &self.facts[index])
    }
}

impl This {
    fn merge(self, other: Self) -> Self {
        if self == other { self } else { Self::Astray }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tracked {
    Other,
    /// The uninitialised `this`.
    This,
    /// The uninitialised object from the `new` at this offset.
    New(u16),
    /// A copy of the object that the latest instruction initialised.
    JustBorn,
    /// The offset after a `jsr`.
    ReturnAddress(u16),
}

impl<'a> Value<'a> for Tracked {
    const UNKNOWN: Self = Self::Other;

    fn result(_: &ClassFile, instruction: &Instruction, _: &[Self], _: &[u8]) -> Result<Self> {
        Ok(match instruction.opcode {
            NEW => Self::New(instruction.offset as u16),
            JSR | JSR_W => Self::ReturnAddress(instruction.end() as u16),
            _ => Self::Other,
        })
    }

    fn initialised(self, _: &ClassFile, _: &Code) -> Result<Option<Self>> {
        Ok(matches!(self, Self::This | Self::New(_)).then_some(Self::JustBorn))
    }

    fn is_wide(self) -> bool {
        false
    }
}

#[derive(Clone, Debug)]
struct State {
    machine: Machine<Tracked>,
    this: This,
}

impl State {
    /// The subroutine calls under way, as each return address and the slot that holds it.
    fn calls(&self) -> impl Iterator<Item = (usize, &Tracked)> {
        let slots = self.machine.locals.iter().enumerate().chain(self.machine.stack.iter().enumerate());
        slots.filter(|(_, value)| matches!(value, Tracked::ReturnAddress(_)))
    }

    /// Forgets whatever `other` disagrees with, and says whether that was anything.
    fn merge(&mut self, other: &Self) -> bool {
        let mut changed = self.this != self.this.merge(other.this);
        self.this = self.this.merge(other.this);
        let Machine { locals, stack } = &mut self.machine;
        let locals = locals.iter_mut().enumerate().map(|(slot, ours)| (ours, other.machine.local(slot)));
        for (ours, theirs) in locals.chain(stack.iter_mut().zip(other.machine.stack.iter().copied())) {
            if *ours != theirs && *ours != Tracked::Other {
                (*ours, changed) = (Tracked::Other, true);
            }
        }
        changed
    }
}

/// An instruction at which paths may meet.
struct Join {
    offset: u32,
    /// A subroutine is analysed once for each caller, so that `ret` knows where it leads and callers'
    /// locals do not mix. Elsewhere there is at most one state.
    states: Vec<State>,
}

/// The search for a fixed point. Straight-line code has no joins, and costs one pass over one state.
struct Analysis<'m, 'a> {
    class: &'m ClassFile<'a>,
    code: &'m Code<'m>,
    instructions: &'m [Instruction],
    /// Sorted by offset.
    joins: Vec<Join>,
    /// States that changed, as the index of a join and an index into its states. Taking the earliest first
    /// walks code without loops only once.
    pending: BTreeSet<(usize, usize)>,
    facts: Vec<Fact>,
    budget: Budget,
}

impl<'m, 'a> Analysis<'m, 'a> {
    fn new(class: &'m ClassFile<'a>, code: &'m Code, instructions: &'m [Instruction]) -> Self {
        // The start of a handler's range counts, so that a walk need not watch for entering one.
        let mut offsets: Vec<u32> =
            code.handlers.iter().flat_map(|handler| [handler.start.into(), handler.handler.into()]).collect();
        for instruction in instructions {
            offsets.extend(code.targets(instruction));
            if matches!(instruction.opcode, JSR | JSR_W) {
                offsets.push(instruction.end());
            }
        }
        offsets.sort_unstable();
        offsets.dedup();
        let joins = offsets.into_iter().map(|offset| Join { offset, states: Vec::new() }).collect();
        let facts = instructions
            .iter()
            .map(|&Instruction { offset, .. }| Fact {
                offset,
                this: None,
                initialises: None,
                stores_into_unborn_this: false,
            })
            .collect();
        Self { class, code, instructions, joins, pending: BTreeSet::new(), facts, budget: Budget::new() }
    }

    fn run(&mut self, entry: State) -> Result<()> {
        self.walk(0, entry)?;
        while let Some((join, state)) = self.pending.pop_first() {
            let join = &self.joins[join];
            self.walk(join.offset, join.states[state].clone())?;
        }
        Ok(())
    }

    /// Executes instructions from `start` until control leaves or reaches another join.
    fn walk(&mut self, start: u32, mut state: State) -> Result<()> {
        let next_join = self.joins.get(self.joins.partition_point(|join| join.offset <= start));
        let end = next_join.map(|join| join.offset);
        let mut thrown: Option<State> = None;
        for index in index_at(self.instructions, start)?..self.instructions.len() {
            let instruction = &self.instructions[index];
            if Some(instruction.offset) == end {
                return self.flow_to(instruction.offset, &state);
            }
            self.budget.spend(1 + state.machine.size())?;
            let is_news = |old: &State| old.this != state.this || old.machine.locals != state.machine.locals;
            if !self.code.handlers.is_empty() && thrown.as_ref().is_none_or(is_news) {
                thrown = Some(self.throw(instruction.offset, &state)?);
            }
            self.execute(index, &mut state)?;
            for target in self.code.targets(instruction) {
                self.flow_to(target, &state)?;
            }
            match instruction.opcode {
                RET => return self.return_from_subroutine(instruction, state),
                JSR | JSR_W => break,
                _ if !instruction.falls_through() => break,
                _ => {}
            }
        }
        Ok(())
    }

    /// Executes one instruction, and keeps what holds of it on every visit so far.
    fn execute(&mut self, index: usize, state: &mut State) -> Result<()> {
        let (instruction, fact) = (&self.instructions[index], &mut self.facts[index]);
        fact.this = Some(fact.this.map_or(state.this, |earlier| earlier.merge(state.this)));
        let machine = &mut state.machine;
        match (instruction.opcode, machine.step(self.class, self.code, instruction)?) {
            (PUTFIELD, Some(Tracked::This)) => fact.stores_into_unborn_this = true,
            (INVOKESPECIAL, Some(object @ (Tracked::This | Tracked::New(_)))) => {
                let new_at = if let Tracked::New(offset) = object { Some(offset.into()) } else { None };
                let copy = if machine.stack.last() == Some(&Tracked::JustBorn) {
                    Some(Slot::StackTop)
                } else {
                    let slot = machine.locals.iter().position(|&local| local == Tracked::JustBorn);
                    slot.map(|slot| Slot::Local(slot as u16))
                };
                let copy = copy.filter(|_| fact.initialises.is_none_or(|earlier| earlier.copy == copy));
                fact.initialises = Some(Initialised { new_at, copy });
                machine.replace(Tracked::JustBorn, Tracked::Other);
                if object == Tracked::This {
                    state.this = This::Born;
                }
            }
            (ISTORE..=ASTORE_3, _)
                if state.this == This::Unborn && !holds_this_only_first(&machine.locals) =>
            {
                state.this = This::Astray;
            }
            _ => {}
        }
        Ok(())
    }

    /// Sends the locals to every handler that covers `offset`, and returns the state sent.
    fn throw(&mut self, offset: u32, state: &State) -> Result<State> {
        let machine = Machine { locals: state.machine.locals.clone(), stack: vec![Tracked::Other] };
        let thrown = State { machine, this: state.this };
        self.budget.spend(self.code.handlers.len() / 8)?;
        for handler in self.code.handlers.iter().filter(|handler| handler.covers(offset)) {
            self.flow_to(handler.handler.into(), &thrown)?;
        }
        Ok(thrown)
    }

    fn return_from_subroutine(&mut self, ret: &Instruction, mut state: State) -> Result<()> {
        let address = state.machine.local(ret.local().map_or(0, usize::from));
        let Tracked::ReturnAddress(offset) = address else {
            return Err(Error::Unverifiable { offset: ret.offset });
        };
        // An address serves once. Forgetting it lets the paths through different callers meet again.
        state.machine.replace(address, Tracked::Other);
        self.flow_to(offset.into(), &state)
    }

    fn flow_to(&mut self, offset: u32, state: &State) -> Result<()> {
        let join = self.joins.partition_point(|join| join.offset < offset);
        let states = &mut self.joins[join].states;
        let compared: usize = states.iter().map(|known| 1 + known.machine.size()).sum();
        self.budget.spend(compared + (1 + states.len()) * state.machine.size())?;
        match states.iter().position(|known| known.calls().eq(state.calls())) {
            Some(known) if states[known].machine.stack.len() != state.machine.stack.len() => {
                return Err(Error::Unverifiable { offset });
            }
            Some(known) => {
                if states[known].merge(state) {
                    self.pending.insert((join, known));
                }
            }
            None => {
                self.pending.insert((join, states.len()));
                states.push(state.clone());
            }
        }
        Ok(())
    }
}

fn holds_this_only_first(locals: &[Tracked]) -> bool {
    matches!(locals, [Tracked::This, others @ ..] if !others.contains(&Tracked::This))
}
