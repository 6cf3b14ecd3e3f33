//! Models of maps whose keys can be told apart.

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
            (b"put" | b"putIfAbsent", &[value], None) => {
                let parts = [(Key::Element(KEY), key), (Key::Element(VALUE), value)];
                entries.push(state.add_object(self.new_jdk_object(b"java/util/Map$Entry").with(parts)));
            }
            _ => return None,
        }
        state.set_elements(map, Key::Size, &entries);
        Some(Answer::Value(old))
    }
}
