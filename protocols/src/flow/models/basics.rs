//! Models of `java.lang`: objects, strings, boxes, enums, arrays, threads and the end of the program.

use wiretap_classpath::{Method, Origin};

use super::{Modelled, is_kotlin_check};
use crate::flow::body::Call;
use crate::flow::machine::{End, Machine, Result, just};
use crate::flow::object::{Birth, Key, Object, Type, Value};
use crate::flow::range::Range;
use crate::flow::state::State;

const RUN: [&[u8]; 3] = [b"java/lang/Runnable", b"run", b"()V"];
const CALL: [&[u8]; 3] = [b"java/util/concurrent/Callable", b"call", b"()Ljava/lang/Object;"];

impl Machine<'_> {
    pub fn basic(
        &mut self,
        mut state: State,
        call: &Call,
        target: Option<Method>,
        arguments: &[Value],
    ) -> Result<Modelled> {
        let owner = target.map_or(call.named.owner, |method| method.class.name());
        let (class, name) = (owner.strip_prefix(b"java/lang/").unwrap_or(owner), call.named.name);
        let values: Vec<_> = arguments.iter().map(|&value| state.resolve(value)).collect();
        let result = call.signature.result;
        let value = match (class, name, &values[..]) {
            (b"Enum", b"<init>", &[constant, name, ordinal]) => {
                state.set(constant, Key::Name, name);
                state.set(constant, Key::Ordinal, ordinal);
                Value::Any
            }
            (b"Enum", b"ordinal", &[constant]) => state.listed(constant, Key::Ordinal).unwrap_or_else(|| {
                let ordinal = state.add_number(Range::NATURAL);
                state.set(constant, Key::Ordinal, ordinal);
                ordinal
            }),
            (b"Enum", b"name" | b"toString", &[constant])
                if let Some(name) = state.listed(constant, Key::Name) =>
            {
                name
            }
            (b"Enum" | b"Object", b"equals", &[a, b])
                if class == b"Enum" || matches!(self.type_of(&state, a), Type::Exactly(_)) =>
            {
                let answers = state.compare_references(a, b).into_iter();
                return Ok(Modelled::Yes(
                    answers.map(|(state, same)| (state, End::Value(Value::Int(same.into())))).collect(),
                ));
            }
            (b"Integer" | b"Boolean", b"valueOf", &[Value::Int(number)])
                if call.signature.parameter_slots == 1 && call.named.descriptor[1] != b'L' =>
            {
                Value::Boxed(number)
            }
            (_, b"intValue" | b"booleanValue", &[Value::Boxed(number)]) => Value::Int(number),
            (b"Integer", b"compare", &[Value::Int(a), Value::Int(b)])
            | (_, b"compareTo", &[Value::Boxed(a), Value::Boxed(b)]) => Value::Int(a.cmp(&b) as i32),
            (b"Object", b"clone", &[array]) if let Some(elements) = state.elements(array, Key::Length) => {
                self.add_array(&mut state, &elements)
            }
            (b"java/util/Arrays", b"copyOf", &[array, Value::Int(length @ 0..=256)])
                if let Some(mut elements) = state.elements(array, Key::Length) =>
            {
                elements.resize(length as usize, Value::NULL);
                self.add_array(&mut state, &elements)
            }
            (
                b"System",
                b"arraycopy",
                &[from, Value::Int(start), to, Value::Int(place), Value::Int(count)],
            ) if let Some(copied) = copy(&state, (from, start), (to, place), count) => {
                state.set_elements(to, Key::Length, &copied);
                Value::Any
            }
            (b"java/util/Arrays", b"fill", &[array, filler])
                if let Some(elements) = state.elements(array, Key::Length) =>
            {
                state.set_elements(array, Key::Length, &vec![filler; elements.len()]);
                Value::Any
            }
            (_, b"<init>" | b"set" | b"get", &[cell, ref stored @ ..]) if is_cell(&state, cell, name) => {
                let value =
                    state.listed(cell, Key::Source).filter(|_| stored.is_empty()).unwrap_or(Value::NULL);
                state.set(cell, Key::Source, stored.first().copied().unwrap_or(value));
                value
            }
            (b"System" | b"Runtime", b"exit" | b"halt", &[.., status]) => {
                let may_succeed = state.range(status).contains(0);
                return Ok(Modelled::Yes(may_succeed.then_some((state, End::Exit)).into_iter().collect()));
            }
            (b"StringBuilder" | b"StringBuffer", b"append" | b"<init>", &[builder, ref rest @ ..])
                if rest.len() < 2 =>
            {
                let ends = self.stringify(state, rest, b"V")?;
                return self.then(ends, |_, state, _| Ok(just(state, builder))).map(Modelled::Yes);
            }
            (
                b"java/io/PrintStream" | b"java/io/PrintWriter",
                b"print" | b"println" | b"printf" | b"format",
                [_, printed @ ..],
            )
            | (b"String", b"valueOf" | b"format", printed) => {
                let spread =
                    printed.iter().flat_map(|&it| state.elements(it, Key::Length).unwrap_or(vec![it]));
                let spread: Vec<_> = spread.collect();
                return self.stringify(state, &spread, result).map(Modelled::Yes);
            }
            (b"Thread", b"<init>", &[thread, task, ..])
                if call.named.descriptor.starts_with(b"(Ljava/lang/Runnable;") =>
            {
                state.set(thread, Key::Source, task);
                Value::Any
            }
            (b"Thread", b"run", &[thread]) if let Some(task) = state.listed(thread, Key::Source) => {
                return self.call_virtual(state, RUN, &[task]).map(Modelled::Yes);
            }
            (b"Thread", b"start", &[thread]) if self.is_awaited(b"join") => {
                return self.run_at_once(state, RUN, thread, result).map(Modelled::Yes);
            }
            (_, b"submit", &[_, task])
                if self.is_awaited(b"get") && call.named.owner.starts_with(b"java/util/concurrent/") =>
            {
                let method =
                    if call.named.descriptor.starts_with(b"(Ljava/lang/Runnable;") { RUN } else { CALL };
                return self.run_at_once(state, method, task, result).map(Modelled::Yes);
            }
            _ if self.is_inert(&state, call, target, class, &values) => {
                let mut ends = self.declared_exceptions(&state, call, true);
                let value = self.unknown_not_null(&mut state, result, Birth::Unknown);
                ends.push((state, End::Value(value)));
                return Ok(Modelled::Yes(ends));
            }
            _ => return Ok(Modelled::No(state)),
        };
        Ok(Modelled::Yes(just(state, value)))
    }

    /// Whether a method keeps and calls nothing that it is passed, and throws only what it declares.
    fn is_inert(
        &self,
        state: &State,
        call: &Call,
        target: Option<Method>,
        class: &[u8],
        arguments: &[Value],
    ) -> bool {
        let is_throwable = target.is_some_and(|method| method.class.inherits(b"java/lang/Throwable"));
        match (class, call.named.name) {
            _ if is_kotlin_check(call) => true,
            (_, b"<init>") if state.shape(arguments[0]).is_some() => false,
            (_, b"<init>") if arguments.len() == 1 => {
                // The constructor of a superclass that takes nothing only sets its own fields.
                !matches!(self.type_of(state, arguments[0]), Type::Exactly(made) if made.origin == Origin::Jdk && !is_throwable && class != b"Object")
            }
            (_, b"printStackTrace") if is_throwable => true,
            (_, b"lock" | b"lockInterruptibly" | b"tryLock" | b"unlock") => {
                class.starts_with(b"java/util/concurrent/locks/")
            }
            (_, b"<init>" | b"addSuppressed" | b"getMessage" | b"toString") if is_throwable => {
                !state.reaches_tracked(&arguments[1..])
            }
            (b"Object", name) => name != b"clone",
            (b"Enum", _) => call.has_receiver(),
            (
                b"Integer" | b"Long" | b"Double" | b"Float" | b"Boolean" | b"Character" | b"Short" | b"Byte",
                name,
            ) => {
                let parses = name.starts_with(b"parse")
                    && matches!(class, b"Integer" | b"Long")
                    && call.named.descriptor.starts_with(b"(Ljava/lang/String;");
                parses
                    || name == b"compare"
                    || name.ends_with(b"Value")
                    || name == b"valueOf" && call.named.descriptor[1] != b'L'
            }
            (
                b"String",
                b"length" | b"isEmpty" | b"equals" | b"hashCode" | b"trim" | b"toUpperCase" | b"toLowerCase",
            )
            | (b"StringBuilder" | b"StringBuffer", b"toString" | b"length")
            | (b"Math", b"abs" | b"max" | b"min" | b"random" | b"sqrt")
            | (b"System", b"currentTimeMillis" | b"nanoTime" | b"identityHashCode" | b"gc")
            | (b"Class", b"desiredAssertionStatus" | b"getName" | b"getSimpleName")
            | (
                b"Thread",
                b"currentThread" | b"sleep" | b"join" | b"yield" | b"setName" | b"setDaemon" | b"getName",
            ) => true,
            _ => false,
        }
    }

    /// An object of the JDK's class with this name, made here.
    pub(super) fn new_jdk_object(&self, class: &'static [u8]) -> Object {
        Object::new(self.program.class(class).map_or(Type::Unknown, Type::BelowInJdk), self.site())
    }
}

/// Whether `value` is an atomic variable that only this thread has, and whose content is known.
fn is_cell(state: &State, value: Value, method: &[u8]) -> bool {
    state.object(value).is_some_and(|object| {
        let name = object
            .kind
            .class()
            .and_then(|class| class.name().strip_prefix(b"java/util/concurrent/atomic/Atomic"));
        matches!(name, Some(b"Reference" | b"Boolean" | b"Integer"))
            && !object.is_shared
            && (method == b"<init>" || object.listed(Key::Source).is_some())
    })
}

/// The elements of the array `to` after a copy that stays within both arrays.
fn copy(
    state: &State,
    (from, start): (Value, i32),
    (to, place): (Value, i32),
    count: i32,
) -> Option<Vec<Value>> {
    let [start, place, count] =
        [start.try_into().ok()?, place.try_into().ok()?, usize::try_from(count).ok()?];
    let (source, mut elements) = (state.elements(from, Key::Length)?, state.elements(to, Key::Length)?);
    elements.get_mut(place..place + count)?.copy_from_slice(source.get(start..start + count)?);
    Some(elements)
}
