//! Models of maps whose keys can be told apart.

use std::collections::BTreeMap;

use wiretap_bytecode::utf16_units;

use super::collections::Answer;
use crate::flow::arrays::MOST_ELEMENTS;
use crate::flow::body::Call;
use crate::flow::machine::Machine;
use crate::flow::object::{Key, Value};
use crate::flow::state::State;

/// The parts of an entry.
const KEY: i32 = 0;
const VALUE: i32 = 1;

impl Machine<'_> {
    pub(super) fn add_entry(&self, state: &mut State, key: Value, value: Value) -> Value {
        let parts = [(Key::Element(KEY), key), (Key::Element(VALUE), value)];
        state.add_object(self.new_jdk_object(b"java/util/Map$Entry").with(parts))
    }

    /// `Map.of`, whose arguments are keys and values in turn.
    pub(super) fn make_map(&self, state: &mut State, arguments: &[Value]) -> Value {
        let pairs = arguments.as_chunks().0.iter();
        let entries: Vec<_> = pairs.map(|&[key, value]| self.add_entry(state, key, value)).collect();
        let map = state.add_object(self.new_jdk_object(b"java/util/HashMap"));
        state.set_elements(map, Key::Size, &entries);
        map
    }

    /// Runs a model of a collection's method. A sorted one is followed while its keys are known strings or numbers.
    pub(super) fn keeping_sorted(
        &self,
        state: &mut State,
        collection: Value,
        arguments: &[Value],
        model: impl FnOnce(&mut State) -> Option<Answer>,
    ) -> Option<Answer> {
        let class = state.object(collection)?.kind.class().filter(|_| state.shape(collection).is_some());
        let is_map = class.is_some_and(|class| class.inherits(b"java/util/SortedMap"));
        if !is_map && !class.is_some_and(|class| class.inherits(b"java/util/SortedSet")) {
            return model(state);
        }
        let rank = |key| match key {
            Value::Boxed(number) => Some((number, Vec::new())),
            Value::Text(text) => Some((0, utf16_units(self.program.text(text)).collect())),
            _ => None,
        };
        let ranked = |state: &State| {
            let key = |element| {
                if is_map { state.get(element, Key::Element(KEY)) } else { Some(state.resolve(element)) }
            };
            let elements = state.elements(collection, Key::Size)?.into_iter();
            elements.map(|element| Some((rank(key(element)?)?, element))).collect::<Option<BTreeMap<_, _>>>()
        };
        ranked(state).filter(|_| arguments.first().is_none_or(|&key| rank(key).is_some()))?;
        let answer = model(state)?;
        let sorted: Vec<_> = ranked(state)?.into_values().collect();
        state.set_elements(collection, Key::Size, &sorted);
        Some(answer)
    }

    pub(super) fn on_map(
        &self,
        state: &mut State,
        call: &Call,
        map: Value,
        arguments: &[Value],
    ) -> Option<Answer> {
        let mut entries = state.elements(map, Key::Size).filter(|it| it.len() < MOST_ELEMENTS as usize)?;
        let name = call.named.name;
        let Some(&key) = arguments.first() else {
            let part = match name {
                b"keySet" => Some(KEY),
                b"values" => Some(VALUE),
                b"entrySet" => None,
                _ => return None,
            };
            return Some(Answer::Value(self.add_view(state, map, part)));
        };
        let keys: Option<Vec<_>> = entries.iter().map(|&entry| state.get(entry, Key::Element(KEY))).collect();
        let place = state.find(&keys?, key)?;
        let old = place.map_or(Some(Value::NULL), |place| state.get(entries[place], Key::Element(VALUE)))?;
        match (name, &arguments[1..], place) {
            (b"containsKey", [], _) => return Some(Answer::Value(Value::Int(place.is_some().into()))),
            (b"getOrDefault", &[default], None) => return Some(Answer::Value(default)),
            (b"get", [], _) | (b"getOrDefault", [_], _) | (b"remove", [], None) => {}
            (b"putIfAbsent", [_], Some(_)) if old != Value::NULL => {}
            (b"remove", [], Some(place)) => _ = entries.remove(place),
            (b"put" | b"putIfAbsent", &[value], Some(place)) => {
                state.set(entries[place], Key::Element(VALUE), value)
            }
            (b"put" | b"putIfAbsent", &[value], None) => entries.push(self.add_entry(state, key, value)),
            _ => return None,
        }
        state.set_elements(map, Key::Size, &entries);
        Some(Answer::Value(old))
    }
}
