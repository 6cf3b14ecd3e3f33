//! Moves objects through their protocols as they are made and called.

use std::collections::BTreeSet;
use std::rc::Rc;

use wiretap_bytecode::decode_utf8;
use wiretap_classpath::{Class, HandleKind, Method};

use super::body::Call;
use super::machine::{End, Ends, Machine, Result, just};
use super::models::is_stand_in;
use super::object::{Birth, Key, Knowledge, Object, Trust, Typestate, Value};
use super::pools::BlindCall;
use super::state::State;
use crate::ready::{self, Factory};
use crate::{Automaton, Next, StateId};

impl Machine<'_> {
    /// The typestate of an instance of `class` that is made here.
    pub fn start_protocol(&mut self, class: Class) -> Option<Typestate> {
        let protocol = self.program.catalogue.protocol(class)?;
        self.note_birth();
        Some(Typestate::start(protocol, Some(self.site())).at_rest())
    }

    /// Runs a constructor. An object whose constructor throws need not be finished.
    pub fn construct(&mut self, state: State, call: &Call, arguments: &[Value]) -> Result<Ends> {
        let object = arguments[0];
        let is_whole = state.resolve(state.owner) != state.resolve(object);
        let mut ends = self.invoke(state, call, call.resolved, arguments)?;
        for (state, end) in &mut ends {
            let typestate = state.typestate(object).filter(|_| is_whole);
            let changed = match (typestate, *end) {
                (Some(it), End::Throw(_)) => Some(Typestate { since: None, ..it.clone() }),
                (Some(it), _) if ready::borrows_file(call.named) => {
                    Some(Typestate { since: None, ..it.clone() })
                }
                (Some(it), _) if ready::opens_file(call.named) => {
                    Some(Typestate::start(self.program.catalogue.for_file(it.protocol), it.since))
                }
                _ => None,
            };
            changed.into_iter().for_each(|typestate| state.set_typestate(object, typestate));
            if call.kind == HandleKind::Constructor && matches!(end, End::Value(_)) {
                *end = End::Value(object);
            }
        }
        Ok(ends)
    }

    /// Starts the protocol of what a call returns, if the method is known to return a new object.
    pub fn adopt(&mut self, mut state: State, call: &Call, arguments: &[Value], result: Value) -> Ends {
        let catalogue = self.program.catalogue;
        // The program is not to blame for how a stand-in uses its iterators.
        let owner = call.owner.filter(|_| !is_stand_in(self.frame().body.method.class));
        let factory = owner.and_then(|owner| ready::factory(owner, call.named.name));
        let declared = factory
            .and_then(|_| catalogue.protocol(self.program.declared_type(call.signature.result).class()?));
        let (Some(factory), Some(protocol)) = (factory, declared) else { return just(state, result) };
        let protocol = if factory == Factory::File { catalogue.for_file(protocol) } else { protocol };
        let mut objects = state.alternatives(result);
        objects.retain(|&it| it != Value::NULL);
        let &[made] = &objects[..] else { return just(state, result) };
        if state.object(made).is_some_and(|it| it.typestate.is_none() && !matches!(it.birth, Birth::In(_))) {
            let site = self.site();
            self.note_birth();
            state.choose(result, &objects);
            let start = Typestate::start(protocol, Some(site));
            if let Some(object) = state.object_mut(made) {
                (object.birth, object.typestate) = (Birth::At(site), Some(start));
            }
        }
        if let (Factory::Dependent, Some(&maker)) = (factory, arguments.first()) {
            state.link(maker, made);
            if call.signature.result == b"Ljava/sql/ResultSet;" {
                state.set(made, Key::Maker, maker);
            }
        }
        if let Some(typestate) =
            state.typestate(made).filter(|it| it.protocol.is_iterator() && self.is_library())
        {
            let source = arguments.first().and_then(|&source| state.object(source));
            let is_own = source.is_some_and(|it| it.birth != Birth::Client && it.listed(Key::Size).is_none());
            let trust = if is_own { Trust::Once } else { Trust::IfMeasured };
            state.set_typestate(made, Typestate { trust, ..typestate.clone() });
        }
        just(state, result)
    }

    /// Makes a call on an object, which may be a step of its protocol.
    pub fn take_step(
        &mut self,
        mut state: State,
        call: &Call,
        target: Option<Method>,
        arguments: &[Value],
    ) -> Result<Ends> {
        let (receiver, name) = (arguments[0], decode_utf8(call.named.name));
        let is_step = |typestate: &Typestate| {
            state.resolve(state.owner) != state.resolve(receiver)
                && target.or(call.resolved).is_none_or(|method| typestate.protocol.counts(method))
        };
        let before = self.typestate_at_call(&state, call, receiver).filter(is_step);
        if let Some((typestate, object)) = before.as_ref().zip(state.object(receiver))
            && typestate.knowledge == Knowledge::Assumed
        {
            let (protocol, birth) = (typestate.protocol, object.birth);
            self.note_blind_call(BlindCall { protocol, birth, method: call.named.name });
        }
        let Some(before) = before.filter(|it| !it.states.is_empty()) else {
            return self.invoke(state, call, target, arguments);
        };
        let before = self.trusted(before, &name);
        let moves = self.check(&state, receiver, &before, &name);
        let called = if before.protocol.has_try() {
            before.called | self.step().handlers | Typestate::CALLED
        } else {
            0
        };
        let takes_lock = before.protocol.is_lock() && name != "unlock";
        let since = before.since.or_else(|| takes_lock.then(|| self.site()));
        let during = Typestate {
            states: sorted(moves.iter().flat_map(|it| it.all())),
            called,
            since,
            ..before.clone()
        };
        state.set_typestate(receiver, during.clone().at_rest());

        let mut ends = self.invoke(state, call, target, arguments)?;
        if takes_lock {
            for (state, _) in ends.iter_mut().filter(|(_, end)| matches!(end, End::Throw(_))) {
                state.set_typestate(receiver, before.clone());
            }
        }
        if moves.iter().all(|next| matches!(next, Next::Always(_))) {
            return Ok(ends);
        }
        self.choose_by_result(ends, call, receiver, (&before, &during), &moves)
    }

    /// The typestate of a receiver. One that other code made gets its first here.
    fn typestate_at_call(&self, state: &State, call: &Call, receiver: Value) -> Option<Typestate> {
        let object = state.object(receiver)?;
        if object.typestate.is_some() {
            return object.typestate.clone();
        }
        let protocol = [object.kind.class(), call.owner]
            .into_iter()
            .flatten()
            .find_map(|it| self.program.catalogue.protocol(it))?;
        let start = Typestate::start(protocol, None);
        let trust =
            if protocol.is_iterator() && self.is_library() { Trust::IfMeasured } else { Trust::Never };
        Some(if protocol.is_lock() { start } else { Typestate { trust, ..start.blurred() } })
    }

    /// A library often knows that a collection has an element, in ways that cannot be followed. So there, `next`
    /// with no `hasNext` is only listed, unless the collection is a client's and nothing counts or looks at a size.
    fn trusted(&mut self, typestate: Typestate, method: &str) -> Typestate {
        let is_refused = || typestate.states.iter().all(|&it| typestate.protocol.call(it, method).is_none());
        let is_measured =
            || self.frames.iter().any(|frame| frame.body.steps.iter().any(|step| step.op.measures()));
        match (typestate.trust, method) {
            (Trust::Never, _) => typestate,
            (trust, "next") if is_refused() && (trust == Trust::Once || is_measured()) => {
                self.note_unchecked(
                    "whether there is a next element depends on a size, which is not followed".into(),
                );
                Typestate { trust: Trust::IfMeasured, ..typestate.blurred() }
            }
            (_, "hasNext") => Typestate { trust: Trust::Never, ..typestate },
            _ => typestate,
        }
    }

    /// Reports a call that is not allowed, and returns what follows it in the states that allow it.
    fn check(
        &mut self,
        state: &State,
        receiver: Value,
        typestate: &Typestate,
        method: &str,
    ) -> Vec<Next<StateId>> {
        let Typestate { protocol, knowledge, .. } = *typestate;
        let moves: Vec<_> =
            typestate.states.iter().filter_map(|&it| protocol.call(it, method)).cloned().collect();
        let refusing = typestate.states.iter().copied().find(|&it| protocol.call(it, method).is_none());
        let Some(object) = state.object(receiver) else { return moves };
        match refusing {
            Some(refusing) if moves.is_empty() || knowledge != Knowledge::Assumed => {
                self.note_illegal_call(object, typestate, refusing, method, None);
            }
            _ if knowledge == Knowledge::Assumed && !protocol.is_ready() && !self.is_library() => {
                let class = object.class(protocol);
                self.note_unchecked(format!(
                    "{class}.{method} is called on an object whose state is not known"
                ));
            }
            _ => {}
        }
        moves
    }
}

impl Typestate {
    /// A lock that is free again was not taken anywhere.
    pub fn at_rest(self) -> Self {
        let is_free = self.protocol.is_lock() && *self.states == [Automaton::START];
        Self { since: self.since.filter(|_| !is_free), ..self }
    }
}

impl State {
    /// Notes that closing `outer` closes `inner`.
    pub fn link(&mut self, outer: Value, inner: Value) {
        let is_free = |key: &Key| self.object(outer).is_some_and(|object| object.listed(*key).is_none());
        if let Some(key) = (0..u16::MAX).map(Key::Closes).find(is_free) {
            self.set(outer, key, inner);
        }
    }

    /// Closes what is closed along with `outer`.
    pub fn close_linked(&mut self, outer: Value) {
        let Some(object) = self.object_mut(outer) else { return };
        let linked: Vec<_> = object.fields.extract_if(.., |(key, _)| matches!(key, Key::Closes(_))).collect();
        for inner in linked.into_iter().flat_map(|(_, inner)| self.alternatives(inner)).collect::<Vec<_>>() {
            if let Some(Object { typestate: Some(typestate), .. }) = self.object_mut(inner) {
                typestate.states =
                    sorted(typestate.states.iter().flat_map(|&it| typestate.protocol.after_close(it)));
            }
            self.close_linked(inner);
        }
    }
}

pub fn sorted(states: impl Iterator<Item = StateId>) -> Rc<[StateId]> {
    states.collect::<BTreeSet<_>>().into_iter().collect()
}
