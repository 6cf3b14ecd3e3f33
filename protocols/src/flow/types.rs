//! Tests of references: for their class, for `null`, and for identity.

use wiretap_bytecode::access::FINAL;
use wiretap_classpath::{Class, Origin};

use super::machine::{End, Ends, Machine, just};
use super::models::is_pipe;
use super::object::{Birth, Key, Object, Type, Value};
use super::range::Range;
use super::state::State;

pub const NULL_POINTER: &[u8] = b"java/lang/NullPointerException";
const BAD_CAST: &[u8] = b"java/lang/ClassCastException";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Yes,
    No,
    Maybe,
}

impl From<bool> for Verdict {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Verdict {
    pub fn possibilities(self) -> Vec<bool> {
        match self {
            Self::Yes => vec![true],
            Self::No => vec![false],
            Self::Maybe => vec![true, false],
        }
    }
}

impl Machine<'_> {
    /// A value of which only the type is known.
    pub fn unknown(&self, state: &mut State, descriptor: &'static [u8], birth: Birth) -> Value {
        let value = self.unknown_not_null(state, descriptor, birth);
        if state.object(value).is_some() { state.add_nullable(value) } else { value }
    }

    pub fn unknown_not_null(&self, state: &mut State, descriptor: &'static [u8], birth: Birth) -> Value {
        match descriptor {
            b"Z" => state.add_number(Range::BOOLEAN),
            b"B" | b"C" | b"I" | b"S" => state.add_number(Range::ALL),
            [b'L' | b'[', ..] => {
                state.add_object(Object { birth, ..Object::foreign(self.program.declared_type(descriptor)) })
            }
            _ => Value::Any,
        }
    }

    /// Gives each object or constant that `value` may be, and throws where it is `null`.
    pub fn dereference(&self, mut state: State, value: Value) -> Ends {
        let mut alternatives = state.alternatives(value);
        if alternatives == [Value::NULL] {
            return self.fail(state, NULL_POINTER);
        }
        let may_be_null = alternatives.iter().any(|it| matches!(it, Value::Int(_) | Value::Any));
        let mut ends = if may_be_null { self.might_fail(&state, NULL_POINTER) } else { Vec::new() };
        alternatives.retain(|&alternative| alternative != Value::NULL);
        for alternative in alternatives.iter_mut().filter(|it| **it == Value::Any) {
            *alternative = state.add_object(Object::foreign(Type::Unknown));
        }
        for (mut state, chosen) in state.copies(alternatives) {
            state.choose(value, &[chosen]);
            ends.push((state, End::Value(chosen)));
        }
        ends
    }

    /// The type of one of a value's alternatives.
    pub fn type_of(&self, state: &State, value: Value) -> Type {
        match state.resolve(value) {
            Value::Text(_) => self.program.declared_type(b"Ljava/lang/String;"),
            _ => state.object(value).map_or(Type::Unknown, |object| object.kind),
        }
    }

    /// Whether one of a value's alternatives, which is not `null`, is an instance of `class`.
    pub fn is_instance(&self, state: &State, value: Value, class: Class) -> Verdict {
        let is_program = class.origin != Origin::Jdk;
        match self.type_of(state, value) {
            _ if class.file.superclass.is_none() => Verdict::Yes,
            Type::Exactly(known) | Type::Below(known) | Type::BelowInJdk(known)
                if known.is_subtype_of(class) =>
            {
                Verdict::Yes
            }
            Type::Exactly(known) if is_pipe(known) => (!is_program
                && class.is_interface()
                && (class.inherits(b"java/util/stream/BaseStream")
                    || class.name() == b"java/lang/AutoCloseable"))
                .into(),
            Type::Exactly(known) if known.missing.is_empty() => Verdict::No,
            Type::BelowInJdk(_) if is_program => Verdict::No,
            Type::Below(known) | Type::BelowInJdk(known) => {
                let could_share_a_subclass = class.is_interface() || known.is_interface() && !class.is(FINAL);
                if could_share_a_subclass || class.is_subtype_of(known) {
                    Verdict::Maybe
                } else {
                    Verdict::No
                }
            }
            Type::Array => matches!(class.name(), b"java/lang/Cloneable" | b"java/io/Serializable").into(),
            Type::Lambda(host, index) => {
                let interface =
                    host.lambda(index).ok().flatten().and_then(|it| self.program.class(it.interface));
                match interface {
                    Some(interface) if interface.is_subtype_of(class) => Verdict::Yes,
                    _ if class.is_interface() => Verdict::Maybe,
                    _ => Verdict::No,
                }
            }
            _ if is_program && matches!(state.resolve(value), Value::Boxed(_)) => Verdict::No,
            Type::Exactly(_) | Type::Unknown => Verdict::Maybe,
        }
    }

    pub fn cast(&self, mut state: State, value: Value, class: Option<Class>) -> Ends {
        let Some(class) = class else { return just(state, value) };
        if state.resolve(value) == Value::Any {
            let object = state.add_object(Object::foreign(Type::Below(class)));
            let (mut ends, value) = (self.might_fail(&state, BAD_CAST), state.add_nullable(object));
            ends.push((state, End::Value(value)));
            return ends;
        }
        let verdict = |it| if it == Value::NULL { Verdict::Yes } else { self.is_instance(&state, it, class) };
        let mut passing = state.alternatives(value);
        let may_fail = passing.iter().any(|&it| verdict(it) != Verdict::Yes);
        passing.retain(|&it| verdict(it) != Verdict::No);
        if passing.is_empty() {
            return self.fail(state, BAD_CAST);
        }
        let mut ends = if may_fail { self.might_fail(&state, BAD_CAST) } else { Vec::new() };
        state.choose(value, &passing);
        passing.iter().for_each(|&alternative| state.assume_instance(alternative, class));
        ends.push((state, End::Value(value)));
        ends
    }

    pub fn instance_of(&self, state: State, value: Value, class: Option<Class>) -> Ends {
        let mut ends = Vec::new();
        for (state, value) in state.cases(value) {
            let verdict = match class {
                _ if value == Value::NULL => Verdict::No,
                Some(class) if value != Value::Any => self.is_instance(&state, value, class),
                None if matches!(self.type_of(&state, value), Type::Exactly(it) if it.missing.is_empty()) => {
                    Verdict::No
                }
                _ => Verdict::Maybe,
            };
            for (mut state, holds) in state.copies(verdict.possibilities()) {
                class.filter(|_| holds).inspect(|&class| state.assume_instance(value, class));
                ends.push((state, End::Value(Value::Int(holds.into()))));
            }
        }
        ends
    }
}

impl State {
    pub fn assume_instance(&mut self, value: Value, class: Class) {
        let narrowed = match self.object(value).map(|object| object.kind) {
            Some(Type::Below(known) | Type::BelowInJdk(known)) if known.is_subtype_of(class) => return,
            Some(Type::Below(known))
                if class.is_interface() && !known.is_interface() && known.superclass.is_some() =>
            {
                return;
            }
            Some(Type::BelowInJdk(_)) => Type::BelowInJdk(class),
            Some(Type::Below(_) | Type::Unknown) => Type::Below(class),
            _ => return,
        };
        if let Some(object) = self.object_mut(value) {
            object.kind = narrowed;
        }
    }

    /// A state for each answer to whether two references are the same.
    pub fn compare_references(mut self, a: Value, b: Value) -> Vec<(Self, bool)> {
        if self.resolve(b) == Value::NULL {
            let mut others = self.alternatives(a);
            let may_be_null = others.iter().any(|it| matches!(it, Value::Int(_) | Value::Any));
            others.retain(|&it| it != Value::NULL);
            let mut answers = Vec::new();
            if may_be_null && !others.is_empty() {
                let mut null = self.clone();
                null.choose(a, &[Value::NULL]);
                answers.push((null, true));
                self.choose(a, &others);
            }
            answers.push((self, others.is_empty()));
            return answers;
        }
        let pairs = self
            .cases(a)
            .into_iter()
            .flat_map(|(state, a)| state.cases(b).into_iter().map(move |it| (a, it)));
        let answers = |(a, (state, b)): (_, (Self, _))| {
            let verdict = state.are_same(a, b);
            state.copies(verdict.possibilities())
        };
        pairs.flat_map(answers).collect()
    }

    /// Whether two alternatives are the same reference.
    pub fn are_same(&self, a: Value, b: Value) -> Verdict {
        let is_foreign = |value| self.object(value).is_some_and(|it| !matches!(it.birth, Birth::At(_)));
        let constant = |value| match (self.listed(value, Key::Ordinal)?, self.object(value)?.kind.class()?) {
            (Value::Int(ordinal), class) => {
                Some((class.lineage().find(|it| it.file.superclass == Some(b"java/lang/Enum")), ordinal))
            }
            _ => None,
        };
        match (self.resolve(a), self.resolve(b)) {
            (a, b) if self.is_private(a) || self.is_private(b) => (a == b).into(),
            (Value::Any, _) | (_, Value::Any) => Verdict::Maybe,
            (Value::Boxed(a), Value::Boxed(b)) if a == b && i8::try_from(a).is_err() => Verdict::Maybe,
            (a, b) if a.content() == b.content() && (a, b) != (a.content(), b.content()) => Verdict::Maybe,
            (a, b) if a == b || a == Value::NULL || b == Value::NULL => (a == b).into(),
            (a, b) if let Some((a, b)) = constant(a).zip(constant(b)) => (a == b).into(),
            (a, b) if is_foreign(a) || is_foreign(b) => Verdict::Maybe,
            _ => Verdict::No,
        }
    }
}
