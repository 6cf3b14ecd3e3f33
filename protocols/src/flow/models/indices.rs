//! Tries each index of a list in turn, where a call's is not known.

use wiretap_classpath::Method;

use super::Modelled;
use super::collections::BAD_INDEX;
use crate::flow::body::Call;
use crate::flow::machine::{Machine, Result};
use crate::flow::object::Value;
use crate::flow::range::Range;
use crate::flow::state::State;

impl Machine<'_> {
    pub fn at_unknown_index(
        &mut self,
        state: State,
        call: &Call,
        target: Option<Method>,
        arguments: &[Value],
    ) -> Result<Modelled> {
        let (b"get" | b"set" | b"remove", [b'(', b'I', ..], &[list, index, ..]) =
            (call.named.name, call.named.descriptor, arguments)
        else {
            return Ok(Modelled::No(state));
        };
        let range = state.range(index);
        let is_of_use = call.has_receiver() && range.constant().is_none() && state.reaches_tracked(&[list]);
        let Some(elements) = state.seen_through(list).filter(|_| is_of_use) else {
            return Ok(Modelled::No(state));
        };
        let valid = range.clamped(0, elements.len() as i64 - 1);
        let mut ends = if valid == Some(range) { Vec::new() } else { self.might_fail(&state, BAD_INDEX) };
        for (mut state, guess) in state.copies(valid.into_iter().flat_map(|it| it.low..=it.high).collect()) {
            state.narrow(index, Range::only(guess));
            let arguments = [&[list, Value::Int(guess)], &arguments[2..]].concat();
            ends.extend(self.call_jdk(state, call, target, &arguments)?);
        }
        Ok(Modelled::Yes(ends))
    }
}
