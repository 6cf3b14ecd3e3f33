//! Runs each method once for each state that it is entered in, and a recursive one until nothing changes.

use std::mem;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use wiretap_bytecode::descriptor::{Signature, slots};
use wiretap_classpath::{Method, Origin};

use super::bag::{Arrival, Bag, Capacity};
use super::body::Body;
use super::machine::{Activation, End, Ends, GaveUp, Machine, Result};
use super::object::{Site, Value};
use super::sharing::Losses;
use super::state::State;
use crate::catalogue::implements;

/// How many states a method may be entered in before the numbers that it is passed are forgotten.
const MOST_CONTEXTS: usize = 300;
const DEEPEST_STACK: usize = 1_000;

#[derive(Default)]
pub struct Summaries {
    by_context: FxHashMap<Context, usize>,
    all: Vec<Summary>,
    contexts: FxHashMap<Method, usize>,
    /// The summaries that rest on one that is still growing.
    provisional: Vec<usize>,
    /// The depth of the outermost growing summary that has been used.
    rests_on: Option<usize>,
}

#[derive(PartialEq, Eq, Hash)]
struct Context {
    method: Method,
    state: State,
    is_guarded: bool,
    /// The call that is blamed for what a hidden method does.
    blamed: Option<Site>,
}

#[derive(Default)]
struct Summary {
    /// The states in which the method returns, throws and exits. The value is in their only slot.
    outcomes: [Bag; 3],
    status: Status,
    is_recursive: bool,
}

#[derive(Clone, Copy, Default)]
enum Status {
    #[default]
    Stale,
    /// It is being run at this depth of the stack.
    Growing(usize),
    /// It holds only as long as the one at this depth does not grow.
    Provisional(usize),
    Done,
}

impl Machine<'_> {
    /// Runs a method that has code.
    pub fn enter(&mut self, mut state: State, method: Method, arguments: &[Value]) -> Result<Ends> {
        let body = self.body(method)?;
        let mut arguments = arguments.to_vec();
        let depth = self.frames.iter().filter(|frame| frame.body.method == method).count();
        let is_busy = self.summaries.contexts.get(&method).is_some_and(|&count| count > MOST_CONTEXTS);
        if is_busy || depth > self.precision.unrolling {
            arguments
                .iter_mut()
                .filter(|it| state.is_count(**it))
                .for_each(|argument| *argument = Value::Any);
            if depth > 0 {
                let mut losses = Losses::default();
                state.generalise(&arguments, &mut losses);
                self.note_excess(losses);
            }
        }
        self.settle_folds(&mut state, &arguments);
        let owner = self.owner_in(&state, method, &arguments);
        let (entry, origins) = state.for_callee(&locals(&body, &arguments), owner);
        self.spend(entry.heap.len())?;
        let is_outermost = self.frames.is_empty();
        let context = Context {
            method,
            state: entry,
            is_guarded: !is_outermost && self.is_guarded(),
            blamed: (!is_outermost && body.is_hidden()).then(|| self.site()),
        };
        let summary = self.summarise(&body, context)?;
        let handlers = if is_outermost { 0 } else { self.step().handlers };
        let kinds = [End::Value as fn(_) -> _, End::Throw, |_| End::Exit];
        let bags = self.summaries.all[summary].outcomes.iter().zip(kinds);
        let outcomes = bags.flat_map(|(bag, end)| bag.states.iter().map(move |outcome| (outcome, end)));
        let mut work = 0;
        let absorb = |(mut state, (outcome, end)): (State, (_, fn(_) -> _))| {
            let value = state.absorb(outcome, &origins, handlers);
            work += state.heap.len();
            (state, end(value))
        };
        let ends = state.copies(outcomes.collect()).map(absorb).collect();
        self.spend(work).map(|()| ends)
    }

    pub fn body(&self, method: Method) -> Result<Rc<Body>> {
        let malformed = |fault| GaveUp::Malformed(Site { method, offset: 0, line: 0 }, fault);
        let no_code = wiretap_bytecode::Error::BadCodeLength { length: 0, position: 0 };
        self.program.body(method).and_then(|body| body.ok_or(no_code)).map_err(malformed)
    }

    /// The object whose own code `method` is: its receiver, or else the caller's if it is a helper of that.
    fn owner_in(&self, state: &State, method: Method, arguments: &[Value]) -> Value {
        let class_of = |value| state.object(value).and_then(|object| object.kind.class());
        let has_protocol = |&value: &Value| {
            let declared = || self.program.catalogue.protocol(class_of(value)?);
            let protocol = state.typestate(value).map(|it| it.protocol).or_else(declared);
            protocol.is_some_and(|protocol| protocol.is_implemented_by(method))
        };
        let receiver = arguments.first().copied().filter(|it| !method.is_static() && has_protocol(it));
        let inherited = class_of(state.owner)
            .filter(|&class| method.class.origin == Origin::Jdk || implements(method.class, class))
            .map(|_| state.owner);
        receiver.or(inherited).unwrap_or(Value::Any)
    }

    fn summarise(&mut self, body: &Rc<Body>, context: Context) -> Result<usize> {
        let (depth, is_guarded) = (self.frames.len(), context.is_guarded);
        let Summaries { by_context, all, contexts, provisional, rests_on } = &mut self.summaries;
        let known = by_context.get(&context).copied();
        let id = known.unwrap_or(all.len());
        match known.map_or(Status::Stale, |id| all[id].status) {
            Status::Done => return Ok(id),
            Status::Growing(depth) | Status::Provisional(depth) => {
                all[id].is_recursive = true;
                *rests_on = Some(rests_on.map_or(depth, |other| other.min(depth)));
                return Ok(id);
            }
            Status::Stale if depth > DEEPEST_STACK => return Err(GaveUp::OutOfFuel),
            Status::Stale => {}
        }
        let entry = context.state.clone();
        if known.is_none() {
            *contexts.entry(context.method).or_default() += 1;
            by_context.insert(context, id);
            all.push(Summary::default());
        }
        all[id].status = Status::Growing(depth);
        let (first_inner, outer) = (provisional.len(), rests_on.take());

        self.frames.push(Activation { body: body.clone(), index: 0, is_guarded });
        while self.grow(id, body, entry.clone())? && self.summaries.all[id].is_recursive {
            self.summaries.settle(first_inner, Status::Stale);
        }
        self.frames.pop();

        let summaries = &mut self.summaries;
        let rests_on = summaries.rests_on.filter(|&other| other < depth);
        summaries.provisional.push(id);
        summaries.settle(first_inner, rests_on.map_or(Status::Done, Status::Provisional));
        summaries.rests_on = rests_on.into_iter().chain(outer).min();
        Ok(id)
    }

    /// Runs a method once more, and tells whether it has gained an outcome.
    fn grow(&mut self, id: usize, body: &Body, entry: State) -> Result<bool> {
        let ends = self.run(body, entry)?;
        let summary = &mut self.summaries.all[id];
        let (mut outcomes, is_cyclic) = (mem::take(&mut summary.outcomes), summary.is_recursive);
        let Capacity { apart, groups } = self.precision.capacity;
        // The outcomes of the calls in a recursion multiply.
        let is_nested = self.frames.iter().filter(|frame| frame.body.method == body.method).count() > 1;
        let capacity = Capacity { apart: if is_cyclic || is_nested { apart / 8 } else { apart }, groups };
        let mut has_grown = false;
        for (mut state, end) in ends {
            let (bag, value) = match end {
                End::Return(value) => (0, value),
                End::Throw(value) => (1, value),
                _ => (2, Value::Any),
            };
            (state.slots, state.owner) = (vec![value], Value::Any);
            let arrival = Arrival { capacity, is_guess: true, is_cyclic };
            has_grown |= self.admit(&mut outcomes[bag], &state, arrival)?.is_some();
        }
        self.summaries.all[id].outcomes = outcomes;
        Ok(has_grown)
    }
}

impl Summaries {
    fn settle(&mut self, first: usize, status: Status) {
        self.provisional[first..].iter().for_each(|&id| self.all[id].status = status);
        if !matches!(status, Status::Provisional(_)) {
            self.provisional.truncate(first);
        }
    }
}

fn locals(body: &Body, arguments: &[Value]) -> Vec<Value> {
    let parameters = Signature::parse(body.method.descriptor).into_iter().flat_map(|it| it.parameters());
    let widths = (!body.method.is_static()).then_some(1).into_iter().chain(parameters.map(slots));
    let mut locals = Vec::with_capacity(body.locals);
    for (&argument, width) in arguments.iter().zip(widths) {
        let is_read = body.steps[0].live.unbounded_shr(locals.len() as u32) & 1 != 0
            || locals.len() >= u128::BITS as usize;
        locals.extend(&[if is_read { argument } else { Value::Any }, Value::Any][..width]);
    }
    locals.resize(body.locals, Value::Any);
    locals
}
