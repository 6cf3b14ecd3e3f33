//! Models of the iterators of [collections](super::collections).

use super::collections::{Answer, NO_ELEMENT};
use crate::flow::machine::{End, Ends, Machine};
use crate::flow::object::{Key, Value};
use crate::flow::state::State;

/// The largest hash table whose every order is tried.
const MOST_SHUFFLED: usize = 4;

impl Machine<'_> {
    /// Makes an iterator, and if the order is not fixed, a state for each order.
    pub(super) fn iterate(&mut self, mut state: State, collection: Value) -> Ends {
        let backing = state.backing(collection);
        let orders = match (state.shape(backing), state.elements(backing, Key::Size)) {
            _ if state.is_too_large_to_shuffle(collection) => {
                self.note_unchecked("only one order of this hash table's elements is followed".into());
                vec![None]
            }
            (Some((_, false)), Some(elements)) => permutations(&elements).into_iter().map(Some).collect(),
            _ => vec![None],
        };
        let parts = [(Key::Source, collection), (Key::Position, Value::Int(0))];
        let iterator = state.add_object(self.new_jdk_object(b"java/util/Iterator").with(parts));
        let reorder = |(mut state, order): (State, Option<Vec<_>>)| {
            order.inspect(|order| state.set_elements(backing, Key::Size, order));
            (state, End::Value(iterator))
        };
        state.copies(orders).map(reorder).collect()
    }
}

impl State {
    pub(super) fn is_too_large_to_shuffle(&self, collection: Value) -> bool {
        let backing = self.backing(collection);
        matches!(self.shape(backing), Some((_, false)))
            && self.elements(backing, Key::Size).is_some_and(|elements| elements.len() > MOST_SHUFFLED)
    }
}

/// A method of an iterator.
pub(super) fn advance(state: &mut State, iterator: Value, name: &[u8]) -> Option<Answer> {
    let (source, Value::Int(position)) =
        (state.listed(iterator, Key::Source)?, state.listed(iterator, Key::Position)?)
    else {
        return None;
    };
    let next = state.seen_through(source)?.get(position as usize).copied();
    let (value, moved) = match (name, next) {
        (b"hasNext", _) => (Value::Int(next.is_some().into()), 0),
        (b"next", None) => return Some(Answer::Throw(NO_ELEMENT)),
        (b"next", Some(next)) => (next, 1),
        (b"remove", _) => {
            let mut elements = state
                .elements(source, Key::Size)
                .filter(|it| (1..=it.len()).contains(&(position as usize)))?;
            elements.remove(position as usize - 1);
            state.set_elements(source, Key::Size, &elements);
            (Value::Any, -1)
        }
        _ => return None,
    };
    state.set(iterator, Key::Position, Value::Int(position + moved));
    Some(Answer::Value(value))
}

fn permutations(elements: &[Value]) -> Vec<Vec<Value>> {
    let Some((&last, others)) = elements.split_last() else { return vec![Vec::new()] };
    let with_last =
        |order: Vec<_>| (0..=order.len()).map(move |at| [&order[..at], &[last], &order[at..]].concat());
    permutations(others).into_iter().flat_map(with_last).collect()
}
