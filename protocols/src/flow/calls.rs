//! Finds what a call runs, and decides whether to follow it.

use wiretap_bytecode::access::{ABSTRACT, NATIVE, PRIVATE};
use wiretap_bytecode::decode_utf8;
use wiretap_classpath::{HandleKind, Lambda, Method, Origin};

use super::body::{Call, Op};
use super::detached::Fact;
use super::machine::{End, Ends, Machine, Result, just};
use super::models;
use super::object::{Birth, Key, Object, Type, Typestate, Value};
use super::pools::Cause;
use super::state::{STATICS, State};
use crate::ready::{self, Factory};

/// How many calls away a protocol may be for a method to be followed towards it.
pub const LOOKAHEAD: u8 = 2;

impl Machine<'_> {
    /// Makes a call. The receiver, if there is one, is the first of the arguments.
    pub fn call(&mut self, state: State, call: &Call, arguments: &[Value]) -> Result<Ends> {
        let (ends, skipped) = match (call.kind, call.resolved) {
            (HandleKind::Static, Some(method)) => (self.initialise(state, method.class)?, 0),
            (HandleKind::Static, None) => (just(state, Value::Any), 0),
            (HandleKind::Constructor, _) => (self.allocate(state, call.named.owner, call.owner)?, 0),
            _ => (self.dereference(state, arguments.first().copied().unwrap_or(Value::Any)), 1),
        };
        self.then(ends, |machine, state, receiver| {
            if !call.has_receiver() {
                return machine.invoke(state, call, call.resolved, arguments);
            }
            let arguments = [&[receiver], arguments.get(skipped..).unwrap_or_default()].concat();
            if call.named.name == b"<init>" {
                machine.construct(state, call, &arguments)
            } else {
                machine.dispatch(state, call, &arguments)
            }
        })
    }

    /// Calls a method of the JDK by name.
    pub fn call_virtual(
        &mut self,
        state: State,
        method: [&'static [u8]; 3],
        arguments: &[Value],
    ) -> Result<Ends> {
        let [owner, name, descriptor] = method;
        let named = wiretap_bytecode::MemberRef { owner, name, descriptor };
        let call = self.program.call(HandleKind::Virtual, named).map_err(|_| self.unverifiable())?;
        self.call(state, &call, arguments)
    }

    fn dispatch(&mut self, mut state: State, call: &Call, arguments: &[Value]) -> Result<Ends> {
        if let Some(owner) = call.owner {
            state.assume_instance(arguments[0], owner);
        }
        if call.named.name == b"close" {
            state.close_linked(arguments[0]);
        }
        let kind = self.type_of(&state, arguments[0]);
        let target = match (kind, call.resolved) {
            (Type::Lambda(..), resolved) => resolved,
            (_, Some(resolved)) if call.kind != HandleKind::Virtual || resolved.is(PRIVATE) => Some(resolved),
            (Type::Exactly(class), Some(resolved)) => class.select(resolved).or(Some(resolved)),
            _ => match *self.program.targets(call, kind.class()) {
                [only] => Some(only),
                _ => None,
            },
        };
        self.take_step(state, call, target, arguments)
    }

    /// Runs `target`, or stands in for it. With none, it is not known which method the call runs.
    pub fn invoke(
        &mut self,
        state: State,
        call: &Call,
        target: Option<Method>,
        arguments: &[Value],
    ) -> Result<Ends> {
        if let Some(&receiver) =
            arguments.first().filter(|_| call.has_receiver() && target.is_none_or(|it| it.is(ABSTRACT)))
            && let Type::Lambda(host, index) = self.type_of(&state, receiver)
            && let Ok(Some(lambda)) = host.lambda(index)
        {
            return self.call_lambda(state, lambda, call, arguments);
        }
        let is_jdk = target.is_some_and(|method| method.class.origin == Origin::Jdk);
        let ends = match target.filter(|method| !is_jdk && !method.is(ABSTRACT | NATIVE)) {
            Some(method) if state.only_makes_text(call, method, arguments) => {
                self.stringify(state, &[], call.signature.result)?
            }
            Some(method) if self.is_worth_following(&state, method, arguments) => {
                self.enter(state, method, arguments)?
            }
            _ if is_jdk || models::is_kotlin_check(call) => self.call_jdk(state, call, target, arguments)?,
            _ => self.skip(state, call, target, arguments)?,
        };
        self.then(ends, |machine, state, result| Ok(machine.adopt(state, call, arguments, result)))
    }

    fn is_worth_following(&self, state: &State, method: Method, arguments: &[Value]) -> bool {
        let Some(limit) = self.precision.selective_depth else { return true };
        if self.frames.len() > limit || self.frames.iter().any(|frame| frame.body.method == method) {
            return false;
        }
        if ready::factory(method.class, method.name) == Some(Factory::Dependent) {
            return false;
        }
        let is_near = self.frames.len() <= limit / 2;
        let statics = if self.is_library() { Value::Any } else { STATICS };
        // Code that is not followed is taken to leave a shared lock as it was.
        let would_be_lost =
            |object: &Object| object.tracked().is_some_and(|it| !it.protocol.is_lock() || !object.is_shared);
        let reached = state.reachable(&[arguments, &[statics]].concat());
        let mut objects = reached.into_iter().filter_map(|value| state.object(value));
        objects.clone().any(would_be_lost)
            || is_near && self.program.is_accessor(method)
            || !self.is_library() && method.name == b"<init>" && self.program.is_small(method)
            || (is_near || objects.any(Object::has_duty)) && self.program.affects_callers(method, LOOKAHEAD)
    }

    /// Stands in for a call that is not the JDK's and is not followed.
    fn skip(
        &mut self,
        mut state: State,
        call: &Call,
        target: Option<Method>,
        arguments: &[Value],
    ) -> Result<Ends> {
        if call.resolved.is_none() {
            self.note_missing_method(call);
        }
        if !self.is_library() {
            self.notes
                .detached
                .extend(target.filter(|it| !it.is(ABSTRACT)).map(Fact::Runs).or(Fact::of_call(call)));
        }
        let receiver = &arguments[..usize::from(call.has_receiver())];
        let spared = state.linked_to(receiver);
        let cause = match target {
            Some(method) if method.is(NATIVE) => Cause::Unseen,
            Some(method) if !method.is(ABSTRACT) => Cause::Limit,
            _ if call.resolved.is_none() => Cause::Unseen,
            _ => Cause::Stored,
        };
        self.surrender(&mut state, arguments, &spared, cause, || passed_to(call));
        let mut ends = self.exceptions_of(&state, call, false);
        let body = target.and_then(|method| self.program.body(method).ok()?);
        if body.is_some_and(|body| !body.steps.iter().any(|step| matches!(step.op, Op::Return { .. }))) {
            return Ok(ends);
        }
        let result = self.unknown_result(&mut state, call, arguments);
        ends.push((state, End::Value(result)));
        Ok(ends)
    }

    /// What a call that is not followed returns. A library is taken to get the same lock each time that it asks.
    pub fn unknown_result(&self, state: &mut State, call: &Call, arguments: &[Value]) -> Value {
        let result = call.signature.result;
        let protocol =
            self.program.declared_type(result).class().and_then(|it| self.program.catalogue.protocol(it));
        let &[holder] = arguments else { return self.unknown(state, result, Birth::Unknown) };
        let birth = state.object(holder).map_or(Birth::Unknown, |object| object.birth);
        if !protocol.is_some_and(|protocol| protocol.is_lock()) {
            return self.unknown(state, result, if birth == Birth::Client { birth } else { Birth::Unknown });
        }
        let key = Key::Lock(self.program.intern(call.named.name));
        state.listed(holder, key).unwrap_or_else(|| {
            let lock = self.unknown_not_null(
                state,
                result,
                if let Birth::In(_) = birth { birth } else { Birth::Unknown },
            );
            state.set(holder, key, lock);
            lock
        })
    }

    /// The exceptions that a call which is not followed may throw: those it declares, and unchecked ones.
    pub fn exceptions_of(&self, state: &State, call: &Call, are_jdks: bool) -> Ends {
        let mut ends = self.declared_exceptions(state, call, are_jdks);
        // A library's unchecked exceptions matter only where it expects them, and leak nothing.
        let is_expected = if self.is_library() { self.step().handlers != 0 } else { self.is_guarded() };
        if is_expected && !matches!(call.named.name, b"readLock" | b"writeLock") {
            let mut unexpected = self.some_exception(state, b"java/lang/RuntimeException", are_jdks);
            if let Some((state, _)) = unexpected.as_mut().filter(|_| self.is_library()) {
                state.change_typestates(|it| it.since.map(|_| Typestate { since: None, ..it.clone() }));
            }
            ends.extend(unexpected);
        }
        ends
    }

    pub fn declared_exceptions(&self, state: &State, call: &Call, are_jdks: bool) -> Ends {
        let method = call.resolved.filter(|_| self.is_guarded());
        let declared = method.and_then(|it| it.class.file().exceptions(&it).ok()).unwrap_or_default();
        declared.into_iter().filter_map(|name| self.some_exception(state, name, are_jdks)).collect()
    }

    fn some_exception(&self, state: &State, name: &'static [u8], is_jdks: bool) -> Option<(State, End)> {
        let kind = if is_jdks { Type::BelowInJdk } else { Type::Below }(self.program.class(name)?);
        let mut state = state.clone();
        let thrown = state.add_object(Object::foreign(kind));
        Some((state, End::Throw(thrown)))
    }

    fn call_lambda(
        &mut self,
        mut state: State,
        lambda: Lambda,
        call: &Call,
        arguments: &[Value],
    ) -> Result<Ends> {
        let target = self.program.call(lambda.kind, lambda.target).map_err(|_| self.unverifiable())?;
        let captures = (0..).zip(lambda.captures.parameters()).map(|(index, descriptor)| {
            (state.get(arguments[0], Key::Element(index)).unwrap_or(Value::Any), descriptor)
        });
        let given: Vec<_> =
            captures.chain(arguments[1..].iter().copied().zip(call.signature.parameters())).collect();
        let has_receiver = matches!(lambda.kind, HandleKind::Virtual | HandleKind::Special);
        let wanted = has_receiver.then_some(&b"L;"[..]).into_iter().chain(target.signature.parameters());
        let passed: Vec<_> =
            given.into_iter().zip(wanted).map(|((value, from), to)| adapt(&state, value, from, to)).collect();
        if let Some((&receiver, class)) = passed.first().filter(|_| has_receiver).zip(target.owner) {
            state.alternatives(receiver).into_iter().for_each(|it| state.assume_instance(it, class));
        }
        let result = if lambda.kind == HandleKind::Constructor { b"L;" } else { target.signature.result };
        let ends = self.call(state, &target, &passed)?;
        self.then(ends, |_, state, value| {
            let value = adapt(&state, value, result, call.signature.result);
            Ok(just(state, value))
        })
    }
}

pub fn passed_to(call: &Call) -> String {
    let owner = decode_utf8(call.named.owner).replace('/', ".");
    format!("is passed to {owner}.{}, which is not followed", decode_utf8(call.named.name))
}

/// Boxes or unboxes a value that passes between a lambda's interface and its target.
fn adapt(state: &State, value: Value, from: &[u8], to: &[u8]) -> Value {
    let is_reference = |descriptor: &[u8]| descriptor.len() > 1;
    match (state.resolve(value), is_reference(from), is_reference(to)) {
        (value, true, true) => value,
        (value, ..) if from == to => value,
        (_, _, false) if matches!(to, b"J" | b"F" | b"D" | b"V") => Value::Any,
        (value, false, false) => value,
        (Value::Int(number), false, true) if matches!(from, b"I" | b"Z") => Value::Boxed(number),
        (Value::Boxed(number), true, false) => Value::Int(number),
        _ => Value::Any,
    }
}
