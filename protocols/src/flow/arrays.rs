//! Arrays. Their elements are followed one by one, while the indices are known well enough.

use super::folds::Folder;
use super::machine::{End, Ends, Machine, Result, just};
use super::object::{Birth, FoldPart, Key, Object, Type, Value};
use super::pools::Cause;
use super::range::Range;
use super::state::State;

const BAD_INDEX: &[u8] = b"java/lang/ArrayIndexOutOfBoundsException";
const BAD_SIZE: &[u8] = b"java/lang/NegativeArraySizeException";

/// The most elements that are followed in one array or collection.
pub const MOST_ELEMENTS: i32 = 256;

/// The most values of an index that are tried in turn.
const MOST_GUESSES: i32 = 16;

impl State {
    pub fn length(&mut self, array: Value) -> Value {
        self.listed(array, Key::Length).unwrap_or_else(|| {
            let length = self.add_number(Range::NATURAL);
            self.set(array, Key::Length, length);
            length
        })
    }

    /// The elements of an array or a collection whose size, under `key`, is known.
    pub fn elements(&self, holder: Value, key: Key) -> Option<Vec<Value>> {
        let object = self.object(holder).filter(|object| !object.is_shared && !object.is_folded())?;
        let Value::Int(size @ ..=MOST_ELEMENTS) = self.listed(holder, key)? else { return None };
        (0..size).map(|index| object.get(Key::Element(index))).collect()
    }

    pub fn set_elements(&mut self, holder: Value, key: Key, elements: &[Value]) {
        let Some(object) = self.object_mut(holder) else { return };
        object.fields.retain(|(key, _)| !matches!(key, Key::Element(_)));
        object.set(key, Value::Int(elements.len() as i32));
        (0..).zip(elements).for_each(|(index, &element)| object.set(Key::Element(index), element));
    }
}

impl Machine<'_> {
    pub fn add_array(&self, state: &mut State, elements: &[Value]) -> Value {
        let array = state.add_object(Object::new(Type::Array, self.site()));
        state.set_elements(array, Key::Length, elements);
        array
    }

    pub fn new_array(&self, mut state: State, dimensions: usize) -> Ends {
        let mut lengths: Vec<_> = (0..dimensions).map(|_| state.pop()).collect();
        lengths.reverse();
        let mut ends = Vec::new();
        for &length in &lengths {
            let Some(valid) = state.range(length).clamped(0, i64::MAX) else {
                return self.fail(state, BAD_SIZE);
            };
            if valid != state.range(length) {
                ends.extend(self.might_fail(&state, BAD_SIZE));
            }
            state.narrow(length, valid);
        }
        let array = self.nested_arrays(&mut state, &lengths, MOST_ELEMENTS);
        ends.push((state, End::Value(array)));
        ends
    }

    fn nested_arrays(&self, state: &mut State, lengths: &[Value], room: i32) -> Value {
        let length = if lengths[0] == Value::Any { state.add_number(Range::NATURAL) } else { lengths[0] };
        let mut array = Object::new(Type::Array, self.site()).with([(Key::Length, length)]);
        match state.resolve(length) {
            _ if lengths.len() == 1 => {}
            Value::Int(rows) if rows <= room => {
                for row in 0..rows {
                    array.set(Key::Element(row), self.nested_arrays(state, &lengths[1..], room / rows));
                }
            }
            _ => array.is_shared = true,
        }
        state.add_object(array)
    }

    pub fn get_element(&mut self, mut state: State, descriptor: &'static [u8]) -> Result<Ends> {
        let (index, array) = (state.pop(), state.pop());
        self.at_index(state, [array, index, Value::Any], |machine, state, array, key| {
            let is_argument = state.object(array).is_some_and(|object| object.birth == Birth::Launch);
            match key.and_then(|key| state.get(array, key)) {
                Some(value) if value != Value::Any => value,
                _ if is_argument => machine.unknown_not_null(state, b"Ljava/lang/String;", Birth::Unknown),
                _ => machine.unknown(state, descriptor, Birth::Unknown),
            }
        })
    }

    pub fn put_element(&mut self, mut state: State, width: usize) -> Result<Ends> {
        let (value, index, array) = (state.pop_wide(width), state.pop(), state.pop());
        self.at_index(state, [array, index, value], |machine, state, array, key| {
            machine.write(state, array, key.unwrap_or(Key::Element(-1)), value);
            Value::Any
        })
    }

    /// Runs `access` for each element that `index` may pick, or with no key if that cannot be told.
    fn at_index(
        &mut self,
        state: State,
        operands: [Value; 3],
        access: impl Fn(&mut Self, &mut State, Value, Option<Key>) -> Value,
    ) -> Result<Ends> {
        let [array, index, stored] = operands;
        let ends = self.dereference(state, array);
        self.then(ends, |machine, mut state, array| {
            let length = state.length(array);
            let (wanted, bound) = (state.range(index), state.range(length));
            let Some(valid) = wanted.clamped(0, i64::from(bound.high) - 1) else {
                return Ok(machine.fail(state, BAD_INDEX));
            };
            let is_safe = wanted.low >= 0 && wanted.high < bound.low;
            let mut ends = if is_safe { Vec::new() } else { machine.might_fail(&state, BAD_INDEX) };
            state.narrow(index, valid);
            state.narrow(length, Range { low: bound.low.max(valid.low + 1), ..bound });
            let focus = |folder: &mut Folder| folder.focus(index);
            if state.is_folded(array) && machine.refold(&mut state, array, &operands, focus).is_some() {
                let value = access(machine, &mut state, array, Some(Key::Fold(FoldPart::Current)));
                ends.extend(just(state, value));
                return Ok(ends);
            }
            machine.unfold(&mut state, array);
            let is_followed = state.object(array).is_some_and(|it| !it.is_shared && !it.is_folded());
            let is_cheap = valid.constant().is_some() || machine.precision.selective_depth.is_none();
            let is_worth_guessing =
                valid.high - valid.low < MOST_GUESSES && (is_cheap || state.reaches_tracked(&[array]));
            if is_followed && is_worth_guessing && valid.high < MOST_ELEMENTS {
                for (mut state, guess) in state.copies((valid.low..=valid.high).collect()) {
                    state.narrow(index, Range::only(guess));
                    let value = access(machine, &mut state, array, Some(Key::Element(guess)));
                    ends.extend(just(state, value));
                }
            } else {
                let fewest = usize::from(state.typestate(stored).is_none());
                let element = machine
                    .refold(&mut state, array, &operands, |it| it.fold(fewest).and_then(|()| focus(it)));
                if element.is_none() {
                    machine.surrender(&mut state, &[array], &[], Cause::Limit, || {
                        "is in an array whose index is not known".into()
                    });
                }
                let value = access(machine, &mut state, array, element.map(|_| Key::Fold(FoldPart::Current)));
                ends.extend(just(state, value));
            }
            Ok(ends)
        })
    }
}
