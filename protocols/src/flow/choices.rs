//! Calls whose result decides what may follow.

use wiretap_bytecode::decode_utf8;
use wiretap_bytecode::descriptor::Signature;

use super::body::{Call, Op};
use super::machine::{End, Ends, Machine, Result, just};
use super::object::{Key, Typestate, Value};
use super::range::Range;
use super::state::State;
use super::steps::sorted;
use super::types::Verdict;
use crate::{Next, Protocol, StateId};

impl Machine<'_> {
    /// Forks for each result that a choice tells apart, and makes the result a constant.
    pub fn choose_by_result(
        &mut self,
        ends: Ends,
        call: &Call,
        receiver: Value,
        (before, during): (&Typestate, &Typestate),
        moves: &[Next<StateId>],
    ) -> Result<Ends> {
        let (returns, mut all): (Ends, Ends) =
            ends.into_iter().partition(|(_, end)| matches!(end, End::Value(_)));
        let name = decode_utf8(call.named.name);
        let mut labels = self.labels(call, before.protocol, &name);
        if self.is_library() && before.protocol.is_ready() && name == "next" && self.is_result_dropped() {
            self.note_unchecked("whether there is a row depends on the query, which is not followed".into());
            labels.retain(|(label, _)| label == "true");
        }
        if labels.is_empty() {
            all.extend(returns);
        } else {
            for (label, descriptor) in labels {
                let states = sorted(moves.iter().filter_map(|next| next.after(&label)));
                let (mut possible, mut forced) = (Vec::new(), Vec::new());
                for (state, end) in returns.iter().cloned() {
                    let End::Value(result) = end else { continue };
                    for (mut state, end) in self.result_named(state, descriptor, &label)? {
                        let End::Value(constant) = end else { continue };
                        let is_possible = assume_equal(&mut state, result, constant);
                        if is_possible { &mut possible } else { &mut forced }.push((state, constant));
                    }
                }
                // The protocol, not the code, says what may be returned, unless the protocol is a ready one.
                if possible.is_empty() && !states.is_empty() && !before.protocol.is_ready() {
                    possible = forced;
                }
                for (mut state, constant) in possible {
                    if let Some(object) = state.object(receiver).filter(|_| states.is_empty()) {
                        self.note_illegal_call(object, before, before.states[0], &name, Some(&label));
                    }
                    // A callback may have taken further steps meanwhile.
                    if let Some(now) = state.typestate(receiver).filter(|now| now.states == during.states) {
                        state.set_typestate(
                            receiver,
                            Typestate { states: states.clone(), ..now.clone() }.at_rest(),
                        );
                    }
                    all.extend(just(state, constant));
                }
            }
        }
        Ok(all)
    }

    fn is_result_dropped(&self) -> bool {
        let frame = self.frame();
        matches!(frame.body.steps[frame.index + 1].op, Op::Compute { pops: 1, result: b"V" })
    }

    /// The results of a call, each with its type. An interface may declare only a supertype of that.
    fn labels(&self, call: &Call, protocol: Protocol, name: &str) -> Vec<(String, &'static [u8])> {
        let declared = protocol.class().supertypes().flat_map(|class| class.methods());
        let overloads = declared.filter(|method| method.name == name.as_bytes());
        let results = overloads.filter_map(|it| Some(Signature::parse(it.descriptor).ok()?.result));
        let result = call.signature.result;
        let named = |descriptor: &'static [u8]| -> Vec<_> {
            self.program.catalogue.results(descriptor).into_iter().map(|label| (label, descriptor)).collect()
        };
        let narrower = results.filter(|other| result == b"Ljava/lang/Object;" && other.len() > 1);
        [result].into_iter().chain(narrower).map(named).find(|labels| !labels.is_empty()).unwrap_or_default()
    }

    fn result_named(&mut self, state: State, descriptor: &'static [u8], label: &str) -> Result<Ends> {
        let flag = i32::from(label == "true");
        let class = self.program.declared_type(descriptor).class();
        match class.and_then(|class| class.resolve_field(label.as_bytes(), descriptor)) {
            Some(constant) => self.get_static(state, constant),
            None => Ok(just(state, if descriptor == b"Z" { Value::Int(flag) } else { Value::Boxed(flag) })),
        }
    }
}

/// Whether `result` can be `constant`. If so, the state now says that it is.
fn assume_equal(state: &mut State, result: Value, constant: Value) -> bool {
    if let Value::Int(flag) = constant {
        let is_possible = state.range(result).contains(flag);
        if is_possible {
            state.narrow(result, Range::only(flag));
        }
        return is_possible;
    }
    state
        .alternatives(result)
        .into_iter()
        .any(|it| it == Value::Any || state.are_same(it, constant) != Verdict::No || is_unknown(state, it))
}

fn is_unknown(state: &State, value: Value) -> bool {
    state.object(value).is_some_and(|object| object.is_shared && object.listed(Key::Ordinal).is_none())
}
