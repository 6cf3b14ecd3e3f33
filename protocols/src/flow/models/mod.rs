//! Stands in for the JDK's methods.
//!
//! Some are run from bytecode, and the common ones have models. Any other is taken to do anything
//! with what it is passed.

mod basics;
mod collections;
mod folded;
mod indices;
mod iterators;
mod maps;
mod stand_ins;
mod strings;
mod text;
mod threads;

use wiretap_bytecode::decode_utf8;
use wiretap_classpath::{Class, Method, Origin};

use super::body::Call;
use super::calls::passed_to;
use super::machine::{End, Ends, Machine, Result};
use super::object::{Key, Type, Value};
use super::pools::Cause;
use super::state::State;
use crate::ready;
pub use stand_ins::{is_pipe, is_stand_in, load_stand_ins};

/// Whether a model applies. If not, it hands the state back.
pub enum Modelled {
    Yes(Ends),
    No(State),
}

/// Whether all of a class of the JDK is run from its bytecode, static fields and all.
pub fn is_transparent_class(class: Class) -> bool {
    class.name() == b"java/util/Optional"
}

/// Whether a call can run any of the program's code, or write any field.
pub fn is_reflective(call: &Call) -> bool {
    match (call.named.owner, call.named.name) {
        (b"java/lang/reflect/Method", b"invoke")
        | (b"java/lang/reflect/Field", b"get" | b"set")
        | (b"java/lang/reflect/Constructor" | b"java/lang/Class", b"newInstance")
        | (b"java/io/ObjectInputStream", b"readObject")
        | (b"java/util/ServiceLoader", b"load") => true,
        (b"java/lang/invoke/MethodHandle", name) => name.starts_with(b"invoke"),
        _ => false,
    }
}

/// Kotlin's checks for `null` are everywhere, and need not be on the class path.
pub fn is_kotlin_check(call: &Call) -> bool {
    call.named.owner == b"kotlin/jvm/internal/Intrinsics" && call.named.name.starts_with(b"check")
}

impl Machine<'_> {
    pub fn call_jdk(
        &mut self,
        state: State,
        call: &Call,
        target: Option<Method>,
        arguments: &[Value],
    ) -> Result<Ends> {
        let mut state = state;
        for model in [Self::folded_list, Self::string, Self::basic, Self::at_unknown_index, Self::collection]
        {
            match model(self, state, call, target, arguments)? {
                Modelled::Yes(ends) => return Ok(ends),
                Modelled::No(unchanged) => state = unchanged,
            }
        }
        match target.and_then(|method| self.stand_in(&state, method, arguments)) {
            Some(method) => self.enter(state, method, arguments),
            None => Ok(self.opaque(state, call, arguments)),
        }
    }

    fn opaque(&mut self, mut state: State, call: &Call, arguments: &[Value]) -> Ends {
        if is_reflective(call) {
            self.note_unchecked(format!(
                "{} works by reflection, which is not followed",
                decode_utf8(call.named.name)
            ));
        }
        let (receiver, others) = arguments.split_at(usize::from(call.has_receiver()).min(arguments.len()));
        // The JDK reads and writes a stream that it is lent, and closes one only when closed itself.
        let has_ready_protocol = |&value: &Value| {
            let objects = state.alternatives(value).into_iter().filter_map(|it| state.object(it));
            objects
                .into_iter()
                .all(|it| it.typestate.as_ref().is_none_or(|typestate| typestate.protocol.is_ready()))
        };
        let lent = others
            .first()
            .copied()
            .filter(|it| ready::stream_parameter(call.named.descriptor).is_some() && has_ready_protocol(it));
        let is_plain = |&value: &Value| match state.object(value).map(|object| object.kind) {
            Some(Type::Exactly(class)) => class.origin == Origin::Jdk && !is_stand_in(class),
            _ => false,
        };
        let keeps_receiver = receiver.iter().all(|it| {
            is_plain(it) && state.listed(*it, Key::Source).or(state.listed(*it, Key::Size)).is_none()
        });
        let handed: Vec<_> =
            arguments.iter().copied().skip(if keeps_receiver { receiver.len() } else { 0 }).collect();
        let spared = state.linked_to(&[receiver, lent.as_slice()].concat());
        let cause = receiver.first().map_or(Cause::Unseen, |&it| state.cause_of_no_model(it, call));
        let shown = self.shown_call(call);
        self.surrender(&mut state, &handed, &spared, cause, || passed_to(&shown));

        let has_callbacks =
            !self.notes.detached.is_empty() || !matches!(self.world, super::machine::World::Closed(_));
        let mut ends = match lent {
            Some(_) if call.named.name == b"<init>" => self.declared_exceptions(&state, call, true),
            _ => self.exceptions_of(&state, call, !has_callbacks),
        };
        let result = self.unknown_result(&mut state, call, arguments);
        if let Some(inner) = lent {
            let is_closeable = |class: Class| class.inherits(b"java/lang/AutoCloseable");
            let outer =
                if call.named.name == b"<init>" { receiver.to_vec() } else { state.alternatives(result) };
            for outer in outer {
                if self.type_of(&state, outer).class().is_some_and(is_closeable) {
                    state.choose(result, &[outer]);
                    state.link(outer, inner);
                }
            }
        }
        ends.push((state, End::Value(result)));
        ends
    }
}

impl State {
    /// These objects, those that are closed along with them, and the statements of result sets.
    pub fn linked_to(&self, roots: &[Value]) -> Vec<Value> {
        let mut found: Vec<_> = roots.iter().flat_map(|&root| self.alternatives(root)).collect();
        let mut next = 0;
        while let Some(&value) = found.get(next) {
            let links = self.object(value).into_iter().flat_map(|object| &object.fields);
            for inner in links
                .filter(|(key, _)| matches!(key, Key::Closes(_) | Key::Maker))
                .flat_map(|it| self.alternatives(it.1))
            {
                if !found.contains(&inner) {
                    found.push(inner);
                }
            }
            next += 1;
        }
        found
    }
}
