//! The `invokedynamic`s that compilers emit.

use wiretap_bytecode::descriptor::Signature;
use wiretap_bytecode::{Constant, decode_utf8};
use wiretap_classpath::Class;

use super::machine::{End, Ends, Machine, Result, just};
use super::notes::callbacks;
use super::object::{Birth, Key, Object, Type, Value};
use super::pools::Cause;
use super::state::State;
use super::types::Verdict;

const RECORD_LINKER: &[u8] = b"java/lang/runtime/ObjectMethods";
/// The methods of a record that it links, each of which calls the same of the components.
const RECORD_METHODS: [&[u8]; 3] = [b"equals", b"hashCode", b"toString"];

impl Machine<'_> {
    pub fn dynamic(
        &mut self,
        mut state: State,
        index: u16,
        signature: Signature<'static>,
        arguments: &[Value],
    ) -> Result<Ends> {
        let host: Class = self.frame().body.method.class;
        let bootstrap = host.file().bootstrap(index).map_err(|_| self.unverifiable())?;
        match (bootstrap.method.owner, bootstrap.method.name) {
            (b"java/lang/invoke/LambdaMetafactory", _)
                if self.program.lambda_target(host, index).is_some() =>
            {
                let captures = (0..).map(Key::Element).zip(arguments.iter().copied());
                let interface = self.program.declared_type(signature.result).class();
                let typestate = interface.and_then(|interface| self.start_protocol(interface));
                let lambda = Object { typestate, ..Object::new(Type::Lambda(host, index), self.site()) };
                let lambda = state.add_object(lambda.with(captures));
                Ok(just(state, lambda))
            }
            (b"java/lang/invoke/StringConcatFactory", _) => {
                match self.concatenated(&state, &bootstrap.arguments, signature, arguments) {
                    Some(text) => Ok(just(state, text)),
                    None => self.stringify(state, arguments, signature.result),
                }
            }
            (b"java/lang/runtime/SwitchBootstraps", _) => {
                Ok(self.pattern_switch(state, &bootstrap.arguments, arguments))
            }
            (RECORD_LINKER, _) if state.has_plain_components(arguments) => {
                let result = self.unknown_not_null(&mut state, signature.result, Birth::Unknown);
                Ok(just(state, result))
            }
            (owner, _) => {
                let linker = decode_utf8(owner).replace('/', ".");
                if owner != RECORD_LINKER {
                    self.note_unchecked(format!("this call is linked by {linker}, which is not followed"));
                }
                self.surrender(&mut state, arguments, &[], Cause::Unseen, || {
                    format!("is passed to {linker}, which is not followed")
                });
                let result = self.unknown(&mut state, signature.result, Birth::Unknown);
                Ok(just(state, result))
            }
        }
    }

    /// The index of the first label, from the given one on, that a `switch` on patterns matches.
    fn pattern_switch(&self, state: State, labels: &[Constant<'static>], arguments: &[Value]) -> Ends {
        let &[subject, start] = arguments else { return just(state, Value::Any) };
        let (first, mut ends) = (state.range(start).low.max(0) as usize, Vec::new());
        for (state, subject) in state.cases(subject) {
            let verdict = |label: &Constant<'static>| match *label {
                Constant::Class(name) if let Some(class) = self.program.class(name) => {
                    self.is_instance(&state, subject, class)
                }
                Constant::String(text) if let Some(Value::Text(name)) = state.listed(subject, Key::Name) => {
                    (self.program.text(name) == text).into()
                }
                _ => Verdict::Maybe,
            };
            let mut matches = if matches!(subject, Value::NULL | Value::Any) { vec![-1] } else { Vec::new() };
            for index in (first..=labels.len()).filter(|_| subject != Value::NULL) {
                let verdict = labels.get(index).map_or(Verdict::Yes, verdict);
                matches.extend((verdict != Verdict::No).then_some(index as i32));
                if verdict == Verdict::Yes {
                    break;
                }
            }
            ends.extend(state.copies(matches).map(|(state, index)| (state, End::Value(Value::Int(index)))));
        }
        ends
    }
}

impl State {
    /// Whether comparing or printing these records runs none of the program's code, and takes no step.
    fn has_plain_components(&self, records: &[Value]) -> bool {
        let objects = records.iter().flat_map(|&it| self.alternatives(it)).filter_map(|it| self.object(it));
        let components: Vec<_> = objects.flat_map(|it| &it.fields).map(|&(_, value)| value).collect();
        self.reachable(&components).into_iter().filter_map(|value| self.object(value)).all(|object| {
            let mut overridden = object.kind.class().into_iter().flat_map(callbacks);
            let mut named = object.typestate.iter().flat_map(|it| it.protocol.methods());
            !overridden.any(|method| RECORD_METHODS.contains(&method.name))
                && !named.any(|name| RECORD_METHODS.contains(&name.as_bytes()))
        })
    }
}
