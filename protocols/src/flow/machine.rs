//! Runs one method over sets of abstract states.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wiretap_classpath::{Field, Origin};

use super::bag::{Arrival, Bag, Capacity};
use super::body::{Body, Call, Catches, Op, Step};
use super::models::is_stand_in;
use super::notes::Notes;
use super::object::{Knowledge, Object, Site, Type, Typestate, Value};
use super::program::Program;
use super::sharing::Losses;
use super::state::State;
use super::steps::sorted;
use super::summaries::Summaries;
use super::types::Verdict;
use crate::catalogue::is_forwarder;

/// How closely a program is followed.
#[derive(Clone, Copy)]
pub struct Precision {
    pub capacity: Capacity,
    /// How many calls deep a recursion is followed as it is.
    pub unrolling: usize,
    /// If set, only calls that matter to a protocol are followed, and only this deep.
    pub selective_depth: Option<usize>,
    /// The work that may be done, in instructions and copied nodes.
    pub fuel: usize,
}

/// What is taken for granted of the code around the entry method.
#[derive(Clone, Copy)]
pub enum World<'a> {
    /// It is a program's start. Code that is not followed uses these static fields.
    Closed(&'a FxHashSet<Field>),
    /// It is part of a program, but is called by code that is not followed.
    Detached,
    /// It is part of a library, whose clients keep to the protocols.
    Library,
}

/// Why a method could not be run to its end.
#[derive(Clone, Copy, Debug)]
pub enum GaveUp {
    OutOfFuel,
    Malformed(Site, wiretap_bytecode::Error),
}

pub type Result<T> = std::result::Result<T, GaveUp>;

/// How an instruction or a call ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Value(Value),
    Jump(usize),
    Return(Value),
    Throw(Value),
    /// The program exits, and not for a failure.
    Exit,
}

pub type Ends = Vec<(State, End)>;

pub struct Machine<'a> {
    pub program: &'a Program<'a>,
    pub world: World<'a>,
    pub precision: Precision,
    pub frames: Vec<Activation>,
    pub summaries: Summaries,
    pub notes: Notes,
    /// Until it has, no state need be searched for folded containers.
    pub has_folded: bool,
}

pub struct Activation {
    pub body: Rc<Body>,
    pub index: usize,
    /// Whether some caller has a handler around its call.
    pub is_guarded: bool,
}

/// The states of one activation that are still to be run.
#[derive(Default)]
struct Agenda {
    /// Each with its step, and whether a guess has been made since the last loop head.
    ready: Vec<(usize, State, bool)>,
    bags: FxHashMap<usize, Bag>,
    /// By step and place in its bag. The earliest step goes first, so that paths meet before they go on.
    waiting: BTreeSet<(usize, usize, bool)>,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program<'a>, world: World<'a>, precision: Precision) -> Self {
        Self {
            program,
            world,
            precision,
            frames: Vec::new(),
            summaries: Summaries::default(),
            notes: Notes::default(),
            has_folded: false,
        }
    }

    /// Runs the innermost activation from `entry`, and returns the ways in which it ends.
    pub fn run(&mut self, body: &Body, entry: State) -> Result<Ends> {
        let (mut agenda, mut ends) = (Agenda::default(), Vec::new());
        agenda.ready.push((0, entry, false));
        while let Some((index, state, is_guess)) = agenda.next() {
            if let Some(frame) = self.frames.last_mut() {
                frame.index = index;
            }
            self.spend(1)?;
            let (mut successors, width) = self.execute(&body.steps[index].op, state)?;
            let is_guess =
                is_guess || successors.iter().filter(|(_, end)| !matches!(end, End::Throw(_))).count() > 1;
            let forks = successors.iter().filter(|(_, end)| matches!(end, End::Value(_))).count() > 1;
            while let Some((mut state, end)) = successors.pop() {
                let next = match end {
                    End::Value(value) => {
                        state.push(value, width);
                        index + 1
                    }
                    End::Jump(target) => target,
                    End::Throw(thrown) => {
                        let (caught, uncaught) = self.catch(body, index, state, thrown);
                        successors.extend(caught);
                        ends.extend(uncaught);
                        continue;
                    }
                    End::Return(_) | End::Exit => {
                        ends.push((state, end));
                        continue;
                    }
                };
                leave_try_blocks(&mut state, &body.steps[index], &body.steps[next]);
                if forks || body.steps[next].is_merge {
                    self.arrive(&mut agenda, body, next, state, is_guess)?;
                } else {
                    agenda.ready.push((next, state, is_guess));
                }
            }
        }
        Ok(ends)
    }

    fn arrive(
        &mut self,
        agenda: &mut Agenda,
        body: &Body,
        index: usize,
        mut state: State,
        is_guess: bool,
    ) -> Result<()> {
        let step = &body.steps[index];
        let bag = agenda.bags.entry(index).or_default();
        let is_even = bag.states.first().is_none_or(|first| first.slots.len() == state.slots.len());
        if !is_even || state.slots.len() < body.locals {
            return Err(self.unverifiable());
        }
        for (slot, local) in state.slots[..body.locals].iter_mut().enumerate().take(u128::BITS as usize) {
            if step.live >> slot & 1 == 0 {
                *local = Value::Any;
            }
        }
        if step.is_loop_head {
            if let Some(first) = bag.states.first().filter(|_| is_guess) {
                self.fold_growing(&mut state, first);
            }
            self.settle_folds(&mut state, &[]);
        }
        let arrival = Arrival { capacity: self.precision.capacity, is_guess, is_cyclic: step.is_loop_head };
        if let Some(place) = self.admit(bag, &state, arrival)? {
            if step.is_loop_head {
                self.notes.leaks_in_loops.extend(&bag.states[place].leaks);
            }
            agenda.waiting.remove(&(index, place, false));
            agenda.waiting.insert((index, place, is_guess && !step.is_loop_head));
        }
        Ok(())
    }

    pub fn admit(&mut self, bag: &mut Bag, state: &State, arrival: Arrival) -> Result<Option<usize>> {
        self.spend(state.heap.len() + state.slots.len())?;
        let mut losses = Losses::default();
        let place = bag.admit(state.tidied(), arrival, &mut losses);
        self.spend(place.map_or(0, |place| bag.states[place].heap.len()))?;
        self.note_excess(losses);
        Ok(place)
    }

    /// Divides an exception between the handlers that it may reach and the caller.
    fn catch(&mut self, body: &Body, index: usize, state: State, thrown: Value) -> (Ends, Ends) {
        let (mut caught, mut uncaught) = (Vec::new(), Vec::new());
        if body.steps[index].handlers == 0 {
            return (caught, vec![(state, End::Throw(thrown))]);
        }
        'cases: for (state, thrown) in state.cases(thrown) {
            for handler in body.handlers_at(index) {
                let (verdict, class) = match handler.catches {
                    Catches::Everything => (Verdict::Yes, None),
                    Catches::Class(class) => (self.is_instance(&state, thrown, class), Some(class)),
                    Catches::Missing => (Verdict::Maybe, None),
                };
                if verdict != Verdict::No {
                    let mut state = state.clone();
                    class.inspect(|&class| state.assume_instance(thrown, class));
                    state.slots.truncate(body.locals);
                    state.slots.push(thrown);
                    state.change_typestates(|it| {
                        (it.called & handler.bit != 0).then(|| after_exception(it, handler.bit))
                    });
                    caught.push((state, End::Jump(handler.target)));
                }
                if verdict == Verdict::Yes {
                    continue 'cases;
                }
            }
            uncaught.push((state, End::Throw(thrown)));
        }
        (caught, uncaught)
    }

    /// Goes on from each end that gives a value. The other ends stay as they are.
    pub fn then(
        &mut self,
        ends: Ends,
        mut next: impl FnMut(&mut Self, State, Value) -> Result<Ends>,
    ) -> Result<Ends> {
        let mut all = Vec::new();
        for (state, end) in ends {
            match end {
                End::Value(value) if all.is_empty() => all = next(self, state, value)?,
                End::Value(value) => all.extend(next(self, state, value)?),
                _ => all.push((state, end)),
            }
        }
        Ok(all)
    }

    pub fn spend(&mut self, work: usize) -> Result<()> {
        self.precision.fuel = self.precision.fuel.checked_sub(work).ok_or(GaveUp::OutOfFuel)?;
        Ok(())
    }

    pub fn unverifiable(&self) -> GaveUp {
        let site = self.step().site;
        GaveUp::Malformed(site, wiretap_bytecode::Error::Unverifiable { offset: site.offset.into() })
    }

    pub fn frame(&self) -> &Activation {
        self.frames.last().expect("instructions run only in a frame")
    }

    /// The instruction that is being run.
    pub fn step(&self) -> &Step {
        self.frame().step()
    }

    /// The calls in progress that a reader would know, innermost first.
    pub fn chain(&self) -> impl Iterator<Item = Site> {
        let shown = self.frames.iter().rev().filter(|frame| !frame.body.is_hidden());
        shown.map(|frame| frame.step().site)
    }

    /// The instruction that a reader would hold responsible for the current one.
    pub fn site(&self) -> Site {
        self.chain().next().unwrap_or(self.step().site)
    }

    /// The call that a reader would hold responsible for `call`, which is being made.
    pub fn shown_call(&self, call: &Call) -> Call {
        match self.frames.iter().rfind(|frame| !frame.body.is_hidden()).map(|frame| &frame.step().op) {
            Some(Op::Call(shown)) if is_stand_in(self.frame().body.method.class) => **shown,
            _ => *call,
        }
    }

    /// Whether an exception here could be caught. Otherwise it ends the program, and need not be followed.
    pub fn is_guarded(&self) -> bool {
        self.frame().is_guarded || self.step().handlers != 0
    }

    pub fn is_library(&self) -> bool {
        matches!(self.world, World::Library)
    }

    /// The JVM throws an exception of this class.
    pub fn fail(&self, mut state: State, class: &'static [u8]) -> Ends {
        if !self.is_guarded() {
            return Vec::new();
        }
        let thrown =
            state.add_object(Object::foreign(self.program.class(class).map_or(Type::Unknown, Type::Exactly)));
        vec![(state, End::Throw(thrown))]
    }

    /// The same where that is only possible. A library's unknown values are taken to be sound.
    pub fn might_fail(&self, state: &State, class: &'static [u8]) -> Ends {
        if self.is_guarded() && !self.is_library() { self.fail(state.clone(), class) } else { Vec::new() }
    }
}

impl Activation {
    fn step(&self) -> &Step {
        &self.body.steps[self.index]
    }
}

impl Body {
    /// Whether reports leave this method out, and blame its caller.
    pub fn is_hidden(&self) -> bool {
        self.method.class.origin == Origin::Jdk || is_forwarder(self.method.access, self.method.name)
    }
}

impl Agenda {
    fn next(&mut self) -> Option<(usize, State, bool)> {
        self.ready.pop().or_else(|| {
            let (index, place, is_guess) = self.waiting.pop_first()?;
            Some((index, self.bags[&index].states[place].clone(), is_guess))
        })
    }
}

pub fn just(state: State, value: Value) -> Ends {
    vec![(state, End::Value(value))]
}

fn leave_try_blocks(state: &mut State, from: &Step, to: &Step) {
    let left = from.handlers & !to.handlers;
    if left != 0 {
        state.change_typestates(|it| {
            (it.called & left != 0).then(|| Typestate { called: it.called & !left, ..it.clone() })
        });
    }
}

fn after_exception(typestate: &Typestate, handler: u64) -> Typestate {
    let moved = typestate.states.iter().map(|&it| typestate.protocol.after_exception(it));
    // Not every path that was merged need have called the object.
    let unmoved = typestate.states.iter().copied().filter(|_| typestate.knowledge != Knowledge::Exact);
    Typestate {
        states: sorted(moved.chain(unmoved)),
        called: typestate.called & !handler,
        ..typestate.clone()
    }
}
