//! Models of [folded](crate::flow::folds) lists and their iterators.

use wiretap_classpath::Method;

use super::Modelled;
use super::collections::{BAD_INDEX, NO_ELEMENT};
use crate::flow::body::Call;
use crate::flow::machine::{End, Ends, Machine, Result, just};
use crate::flow::object::{Key, Value};
use crate::flow::state::State;

const LESS: [bool; 3] = [true, false, false];

impl Machine<'_> {
    pub fn folded_list(
        &mut self,
        mut state: State,
        call: &Call,
        _: Option<Method>,
        arguments: &[Value],
    ) -> Result<Modelled> {
        if !self.has_folded {
            return Ok(Modelled::No(state));
        }
        if let Some(&receiver) = arguments.first().filter(|_| call.has_receiver()) {
            let position = state.listed(receiver, Key::Position);
            let list = state.backing(receiver);
            if let Some(size) = state.listed(list, Key::Size).filter(|_| state.is_folded(list)) {
                let ends = match position {
                    Some(position) => self.on_iterator(state.clone(), call, [receiver, list, position, size]),
                    // These are run from bytecode, which makes an iterator.
                    None if matches!(call.named.name, b"forEach" | b"stream") => {
                        return Ok(Modelled::No(state));
                    }
                    None => self.on_list(state.clone(), call, arguments, [list, size]),
                };
                if let Some(ends) = ends {
                    return Ok(Modelled::Yes(ends));
                }
            }
        }
        for &argument in arguments {
            let container = state.backing(argument);
            self.unfold(&mut state, container);
        }
        Ok(Modelled::No(state))
    }

    fn on_list(
        &mut self,
        mut state: State,
        call: &Call,
        arguments: &[Value],
        parts: [Value; 2],
    ) -> Option<Ends> {
        let ([list, size], name) = (parts, call.named.name);
        let value = match (name, &arguments[1..]) {
            (b"size", []) => size,
            (b"isEmpty" | b"empty", []) => {
                let answers = self.compare(state, Value::Int(0), size, LESS).into_iter();
                return Some(answers.map(|(state, has_any)| (state, answer(!has_any))).collect());
            }
            (b"iterator", []) => return Some(self.iterate(state, list)),
            (b"get", &[index]) => {
                let mut ends = self.might_fail(&state, BAD_INDEX);
                state.narrow(index, state.range(index).clamped(0, i64::from(state.range(size).high) - 1)?);
                let element = self.refold(&mut state, list, arguments, |it| it.focus(index))?;
                ends.extend(just(state, element));
                return Some(ends);
            }
            _ if state.resolve(arguments[0]) != state.resolve(list) => return None,
            (_, &[added]) if let Some(is_first) = state.adds_first(list, name) => {
                self.refold(&mut state, list, arguments, |it| it.add(added, is_first))?;
                if name == b"push" { added } else { Value::Int(1) }
            }
            (
                b"poll" | b"pollFirst" | b"pollLast" | b"pop" | b"remove" | b"removeFirst" | b"removeLast",
                [],
            ) => {
                let mut ends = Vec::new();
                for (mut state, has_any) in self.compare(state, Value::Int(0), size, LESS) {
                    let element = match has_any {
                        true => self.refold(&mut state, list, arguments, |it| it.take())?,
                        false => name.starts_with(b"poll").then_some(Value::NULL)?,
                    };
                    ends.extend(just(state, element));
                }
                return Some(ends);
            }
            _ => return None,
        };
        Some(just(state, value))
    }

    fn on_iterator(&mut self, state: State, call: &Call, parts: [Value; 4]) -> Option<Ends> {
        let [iterator, list, position, size] = parts;
        let is_next = matches!(call.named.name, b"next" | b"hasNext").then(|| call.named.name == b"next")?;
        let answers = if state.is_at(list, position) {
            vec![(state, true)]
        } else {
            self.compare(state, position, size, LESS)
        };
        let mut ends = Vec::new();
        for (mut state, has_next) in answers {
            if !has_next {
                ends.extend(if is_next {
                    self.fail(state, NO_ELEMENT)
                } else {
                    vec![(state, answer(false))]
                });
                continue;
            }
            let element = self.refold(&mut state, list, &[iterator], |it| it.focus(position))?;
            if is_next {
                let next = self.increment(&mut state, position, 1);
                state.set(iterator, Key::Position, next);
            }
            ends.push((state, if is_next { End::Value(element) } else { answer(true) }));
        }
        Some(ends)
    }
}

fn answer(holds: bool) -> End {
    End::Value(Value::Int(holds.into()))
}
