//! Printing, which runs the program's `toString` methods.

use wiretap_classpath::{Class, Method, Origin};

use crate::flow::body::Call;
use crate::flow::machine::{Ends, Machine, Result, just};
use crate::flow::notes::callbacks;
use crate::flow::object::{Birth, Key, Object, Type, Value};
use crate::flow::pools::Cause;
use crate::flow::state::State;

const TO_STRING: [&[u8]; 3] = [b"java/lang/Object", b"toString", b"()Ljava/lang/String;"];

impl Machine<'_> {
    /// Calls `toString` on each value, and gives an unknown result of this type.
    pub fn stringify(&mut self, state: State, values: &[Value], result: &'static [u8]) -> Result<Ends> {
        let mut ends = just(state, Value::Any);
        for &value in values {
            ends = self.then(ends, |machine, state, _| machine.print(state, value))?;
        }
        self.then(ends, |machine, mut state, _| {
            let text = machine.unknown_not_null(&mut state, result, Birth::Unknown);
            Ok(just(state, text))
        })
    }

    fn print(&mut self, mut state: State, value: Value) -> Result<Ends> {
        let has_own_text = |state: &State, value| match state.object(value).map(|object| object.kind) {
            Some(Type::Exactly(class)) => callbacks(class).any(|method| method.name == b"toString"),
            _ => false,
        };
        if !state.reachable(&[value]).into_iter().any(|it| has_own_text(&state, it)) {
            return Ok(just(state, Value::Any));
        }
        let mut ends = Vec::new();
        if state.listed(value, Key::Size).is_some() {
            self.surrender(&mut state, &[value], &[], Cause::Unseen, || {
                "is in a collection that is printed".into()
            });
        }
        for (state, value) in state.cases(value) {
            let is_called = has_own_text(&state, value);
            ends.extend(if is_called {
                self.call_virtual(state, TO_STRING, &[value])?
            } else {
                just(state, Value::Any)
            });
        }
        Ok(ends)
    }
}

impl State {
    /// Whether a method of Scala's or Kotlin's library prints or makes a string, from nothing of the program's.
    /// Following those would cost more than all the rest.
    pub fn only_makes_text(&self, call: &Call, method: Method, arguments: &[Value]) -> bool {
        let is_runtime =
            |class: Class| class.name().starts_with(b"scala/") || class.name().starts_with(b"kotlin/");
        let is_plain = |object: &Object| match object.kind {
            _ if object.typestate.is_some() => false,
            Type::Exactly(class) => class.origin == Origin::Jdk || is_runtime(class),
            kind => !matches!(kind, Type::Lambda(..)),
        };
        is_runtime(method.class)
            && (call.signature.result == b"Ljava/lang/String;" || method.name.starts_with(b"print"))
            && self.reachable(arguments).into_iter().filter_map(|value| self.object(value)).all(is_plain)
    }
}
