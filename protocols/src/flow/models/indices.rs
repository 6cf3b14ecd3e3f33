//! Tries each index of a list in turn, where that of a call or an iterator is not known.

use wiretap_classpath::Method;

use super::Modelled;
use super::collections::BAD_INDEX;
use crate::flow::body::Call;
use crate::flow::machine::{Ends, Machine, Result};
use crate::flow::object::{Key, Value};
use crate::flow::range::Range;
use crate::flow::state::State;

impl Machine<'_> {
    pub fn at_unknown_index(
        &mut self,
        mut state: State,
        call: &Call,
        target: Option<Method>,
        arguments: &[Value],
    ) -> Result<Modelled> {
        if let (b"hasNext" | b"next" | b"remove", &[iterator]) = (call.named.name, arguments)
            && let Some(position @ Value::Node(_)) = state.listed(iterator, Key::Position)
            && let Some(list) = state
                .listed(iterator, Key::Source)
                .filter(|&it| !self.is_library() && state.reaches_tracked(&[it]))
            && let Some(elements) = state.seen_through(list)
        {
            let valid = state.range(position).clamped(0, elements.len() as i64);
            return self.at_each(state, position, valid, (call, target, arguments)).map(Modelled::Yes);
        }
        let (b"get" | b"set" | b"remove", [b'(', b'I', ..], &[list, index, ..]) =
            (call.named.name, call.named.descriptor, arguments)
        else {
            return Ok(Modelled::No(state));
        };
        // An index of which nothing is known has no node that could be narrowed.
        let index = if state.resolve(index) == Value::Any { state.add_number(Range::ALL) } else { index };
        let (range, arguments) = (state.range(index), &[&[list, index], &arguments[2..]].concat());
        let is_of_use = call.has_receiver() && range.constant().is_none() && state.reaches_tracked(&[list]);
        let Some(elements) = state.seen_through(list).filter(|_| is_of_use) else {
            return Ok(Modelled::No(state));
        };
        let valid = range.clamped(0, elements.len() as i64 - 1);
        let mut ends = if valid == Some(range) { Vec::new() } else { self.might_fail(&state, BAD_INDEX) };
        ends.extend(self.at_each(state, index, valid, (call, target, arguments))?);
        Ok(Modelled::Yes(ends))
    }

    /// Makes a call once for each valid value of `index`.
    fn at_each(
        &mut self,
        state: State,
        index: Value,
        valid: Option<Range>,
        (call, target, arguments): (&Call, Option<Method>, &[Value]),
    ) -> Result<Ends> {
        let mut ends = Vec::new();
        for (mut state, guess) in state.copies(valid.into_iter().flat_map(|it| it.low..=it.high).collect()) {
            state.narrow(index, Range::only(guess));
            ends.extend(self.call_jdk(state, call, target, arguments)?);
        }
        Ok(ends)
    }
}
