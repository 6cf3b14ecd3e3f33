//! Runs the machine from one entry method, ever less precisely until it gets through.

use wiretap_bytecode::access::PUBLIC;
use wiretap_bytecode::descriptor::Signature;
use wiretap_classpath::Method;

use super::bag::Capacity;
use super::machine::{Activation, End, GaveUp, Machine, Precision, Result, World, just};
use super::notes::Notes;
use super::object::{Birth, Key, Object, Site, Type, Value};
use super::pools::Cause;
use super::program::Program;
use super::range::Range;
use super::state::{Leak, State};

/// For a program's start.
const WHOLE: [Precision; 3] = [
    Precision {
        capacity: Capacity { apart: 512, groups: 128 },
        unrolling: 32,
        selective_depth: None,
        fuel: 1_000_000,
    },
    Precision {
        capacity: Capacity { apart: 0, groups: 32 },
        unrolling: 1,
        selective_depth: None,
        fuel: 2_000_000,
    },
    Precision {
        capacity: Capacity { apart: 0, groups: 16 },
        unrolling: 0,
        selective_depth: Some(8),
        fuel: 6_000_000,
    },
];

/// For a method whose callers are not known.
const ALONE: [Precision; 3] = [
    Precision {
        capacity: Capacity { apart: 0, groups: 24 },
        unrolling: 0,
        selective_depth: Some(6),
        fuel: 200_000,
    },
    Precision {
        capacity: Capacity { apart: 0, groups: 16 },
        unrolling: 0,
        selective_depth: Some(2),
        fuel: 400_000,
    },
    Precision {
        capacity: Capacity { apart: 0, groups: 8 },
        unrolling: 0,
        selective_depth: Some(0),
        fuel: 1_000_000,
    },
];

/// A command line holds fewer arguments than this, so that adding to their number does not overflow.
const MOST_ARGUMENTS: i32 = 1 << 24;

pub fn check(program: &Program, world: World, method: Method, allows_unfinished: bool) -> Notes {
    let (mut notes, mut failure) = (Notes::default(), GaveUp::OutOfFuel);
    for precision in if matches!(world, World::Closed(_)) { WHOLE } else { ALONE } {
        let mut machine = Machine::new(program, world, precision);
        let outcome = machine.start(method, allows_unfinished);
        // What a more precise run found before it gave up still holds.
        let earlier = std::mem::replace(&mut notes, machine.notes);
        notes.findings.splice(..0, earlier.findings);
        match outcome {
            Ok(()) => return notes,
            Err(reason) => failure = reason,
        }
    }
    let first_line = method.code().ok().flatten().map_or(0, |code| code.lines().first());
    notes.has_run_out = matches!(failure, GaveUp::OutOfFuel);
    notes.unchecked.insert(match failure {
        GaveUp::OutOfFuel => {
            (Site { method, offset: 0, line: first_line }, "there are too many paths to follow".into())
        }
        GaveUp::Malformed(site, fault) => (site, format!("the method is malformed: {fault}")),
    });
    notes
}

impl Machine<'_> {
    fn start(&mut self, method: Method, allows_unfinished: bool) -> Result<()> {
        let is_launch = matches!(self.world, World::Closed(_));
        let mut state = State::new(!is_launch);
        let arguments = self.arguments(&mut state, method, is_launch);
        // The class is initialised as if by the method's first instruction.
        self.frames.push(Activation { body: self.body(method)?, index: 0, is_guarded: false });
        let ready = if is_launch { self.initialise(state, method.class)? } else { just(state, Value::Any) };
        let frame = self.frames.pop();
        let ends = self.then(ready, |machine, state, _| machine.enter(state, method, &arguments))?;
        self.frames.extend(frame);

        let mut leaks: Vec<Leak> = Vec::new();
        if ends.is_empty() {
            leaks.extend(&self.notes.leaks_in_loops);
        }
        for (mut state, end) in ends {
            match (end, self.world) {
                (End::Throw(_), _) => continue,
                (End::Value(result), World::Library) => state.publish(&[result]),
                (End::Value(result), World::Detached) => {
                    self.surrender(&mut state, &[result], &[], Cause::Stored, || {
                        "is returned to code that is not followed".into()
                    });
                }
                _ => {}
            }
            let left = state.reachable(&(0..state.heap.len() as u32).map(Value::Node).collect::<Vec<_>>());
            leaks.extend(left.into_iter().filter_map(|value| Leak::of(state.object(value)?)));
            leaks.extend(state.leaks);
        }
        leaks.sort_by_key(|leak| leak.is_template);
        leaks.into_iter().filter(|_| !allows_unfinished).for_each(|leak| self.note_leak(leak));
        Ok(())
    }

    fn arguments(&self, state: &mut State, method: Method, is_launch: bool) -> Vec<Value> {
        let receiver =
            (!method.is_static()).then(|| state.add_object(Object::foreign(Type::Below(method.class))));
        let parameters = Signature::parse(method.descriptor).into_iter().flat_map(|it| it.parameters());
        let unknown = |descriptor: &'static [u8]| {
            if !is_launch || descriptor != b"[Ljava/lang/String;" {
                return self.unknown(
                    state,
                    descriptor,
                    if method.is(PUBLIC) { Birth::Client } else { Birth::Unknown },
                );
            }
            let length = state.add_number(Range { low: 0, high: MOST_ARGUMENTS });
            state.add_object(
                Object { birth: Birth::Launch, ..Object::foreign(Type::Array) }.with([(Key::Length, length)]),
            )
        };
        receiver.into_iter().chain(parameters.map(unknown)).collect()
    }
}
