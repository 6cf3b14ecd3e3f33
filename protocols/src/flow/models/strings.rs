//! Models of strings: known ASCII ones are computed with, and an unknown one answers a question alike each time.

use wiretap_bytecode::descriptor::Signature;
use wiretap_bytecode::{Constant, decode_utf8};
use wiretap_classpath::Method;

use super::Modelled;
use crate::flow::arrays::MOST_ELEMENTS;
use crate::flow::body::Call;
use crate::flow::machine::{Machine, Result, just};
use crate::flow::object::{Birth, Key, Value};
use crate::flow::state::State;

impl Machine<'_> {
    pub fn string(
        &mut self,
        mut state: State,
        call: &Call,
        target: Option<Method>,
        arguments: &[Value],
    ) -> Result<Modelled> {
        if !call.has_receiver() || target.is_none_or(|method| method.class.name() != b"java/lang/String") {
            return Ok(Modelled::No(state));
        }
        let values: Vec<_> = arguments.iter().map(|&value| state.resolve(value)).collect();
        let answer = self
            .computed(&mut state, call.named.name, &values)
            .or_else(|| self.recalled(&mut state, call, &values));
        Ok(match answer {
            Some(value) => Modelled::Yes(just(state, value)),
            None => Modelled::No(state),
        })
    }

    /// The result of `StringConcatFactory`'s recipe, if every part is known.
    pub fn concatenated(
        &self,
        state: &State,
        recipe: &[Constant],
        signature: Signature,
        arguments: &[Value],
    ) -> Option<Value> {
        const ARGUMENT: char = '\u{1}';
        let [Constant::String(recipe)] = recipe else { return None };
        let mut literals = str::from_utf8(recipe).ok()?.split(ARGUMENT);
        let mut text = literals.next()?.to_owned();
        for (descriptor, &argument) in signature.parameters().zip(arguments) {
            match (descriptor, state.resolve(argument)) {
                (b"I" | b"J", Value::Int(number)) => text += &number.to_string(),
                (_, value) => text += self.ascii(value)?,
            }
            text += literals.next()?;
        }
        self.new_string(&text)
    }

    fn computed(&self, state: &mut State, name: &[u8], values: &[Value]) -> Option<Value> {
        if let (b"equals", &[a @ Value::Text(_), b @ (Value::Text(_) | Value::NULL)]) = (name, values) {
            return Some(Value::Int((a.content() == b.content()).into()));
        }
        if let (b"hashCode", &[Value::Text(text)]) = (name, values) {
            let text = decode_utf8(self.program.text(text));
            let step = |hash: i32, unit: u16| hash.wrapping_mul(31).wrapping_add(unit.into());
            return Some(Value::Int(text.encode_utf16().fold(0, step)));
        }
        let (text, other) = (self.ascii(values[0])?, values.get(1).and_then(|&it| self.ascii(it)));
        let index = |number: i32| usize::try_from(number).ok();
        Some(Value::Int(match (name, &values[1..], other) {
            (b"length", [], _) => text.len() as i32,
            (b"isEmpty", [], _) => text.is_empty().into(),
            (b"charAt", &[Value::Int(at)], _) => (*text.as_bytes().get(index(at)?)?).into(),
            (b"equalsIgnoreCase", [_], Some(other)) => text.eq_ignore_ascii_case(other).into(),
            (b"startsWith", [_], Some(other)) => text.starts_with(other).into(),
            (b"endsWith", [_], Some(other)) => text.ends_with(other).into(),
            (b"contains", [_], Some(other)) => text.contains(other).into(),
            (b"compareTo", [_], Some(other)) => match text.bytes().zip(other.bytes()).find(|(a, b)| a != b) {
                Some((a, b)) => i32::from(a) - i32::from(b),
                None => text.len() as i32 - other.len() as i32,
            },
            (b"trim", [], _) => return self.new_string(text.trim_matches(|it| it <= ' ')),
            (b"substring", &[Value::Int(from)], _) => return self.new_string(text.get(index(from)?..)?),
            (b"substring", &[Value::Int(from), Value::Int(to)], _) => {
                return self.new_string(text.get(index(from)?..index(to)?)?);
            }
            (b"toCharArray", [], _) => {
                let chars: Vec<_> = text.bytes().map(|it| Value::Int(it.into())).collect();
                return Some(self.add_array(state, &chars));
            }
            (b"split", [_], Some(separator @ (" " | "," | ";" | ":" | "=" | "/" | "-" | "\n"))) => {
                // Empty parts at the end are dropped, but an empty string is its own only part.
                let kept = text.trim_end_matches(separator);
                let parts = kept.split(separator).filter(|_| text.is_empty() || !kept.is_empty());
                let parts: Option<Vec<_>> = parts.map(|part| self.new_string(part)).collect();
                return Some(self.add_array(state, &parts?));
            }
            _ => return None,
        }))
    }

    fn recalled(&self, state: &mut State, call: &Call, values: &[Value]) -> Option<Value> {
        let name = call.named.name;
        let (unknown, operand) = match (name, values) {
            (b"length" | b"isEmpty" | b"hashCode", &[unknown]) => (unknown, ""),
            (b"equals" | b"equalsIgnoreCase", &[known @ Value::Text(_), unknown])
            | (
                b"equals" | b"equalsIgnoreCase" | b"startsWith" | b"endsWith" | b"contains",
                &[unknown, known],
            ) => (unknown, self.ascii(known)?),
            _ => return None,
        };
        state.object(unknown).filter(|it| !matches!(it.birth, Birth::At(_)) && !self.is_library())?;
        let key = Key::Answer(self.program.intern_copy(&[name, b" ", operand.as_bytes()].concat()));
        let answer = state.listed(unknown, key);
        let answer =
            answer.unwrap_or_else(|| self.unknown_not_null(state, call.signature.result, Birth::Unknown));
        state.set(unknown, key, answer);
        Some(answer)
    }

    fn ascii(&self, value: Value) -> Option<&'static str> {
        let Value::Text(number) = value else { return None };
        str::from_utf8(self.program.text(number)).ok().filter(|text| is_simple(text))
    }

    fn new_string(&self, text: &str) -> Option<Value> {
        is_simple(text).then(|| Value::Text(self.program.intern_copy(text.as_bytes()) | Value::COMPUTED))
    }
}

fn is_simple(text: &str) -> bool {
    text.is_ascii() && text.len() <= MOST_ELEMENTS as usize
}
