//! The part of a program that may run without being followed from its start.
//!
//! Such code can call only the objects that it makes or is handed, so it is found by rapid type analysis.

use rustc_hash::{FxHashMap, FxHashSet};
use wiretap_bytecode::access::PRIVATE;
use wiretap_classpath::{Class, Field, HandleKind, Method, Origin};

use super::body::{Call, Op};
use super::notes::callbacks;
use super::program::Program;

/// Something that code which is not followed does or has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Fact {
    Runs(Method),
    /// It makes a virtual call of this method through this class.
    Dispatches(Class, Method),
    /// It holds an instance of exactly this class.
    Holds(Class),
    Uses(Field),
}

#[derive(Default)]
pub struct Detached {
    facts: FxHashSet<Fact>,
    /// By supertype.
    held: FxHashMap<Class, Vec<Class>>,
    dispatched: FxHashMap<Class, Vec<Method>>,
}

impl Fact {
    pub fn of_call(call: &Call) -> Option<Self> {
        let (owner, method) = call.owner.zip(call.resolved)?;
        let is_virtual = call.kind == HandleKind::Virtual && !method.is(PRIVATE);
        Some(if is_virtual { Self::Dispatches(owner, method) } else { Self::Runs(method) })
    }
}

impl Detached {
    pub fn methods(&self) -> impl Iterator<Item = Method> {
        self.facts.iter().filter_map(|fact| if let Fact::Runs(method) = *fact { Some(method) } else { None })
    }

    pub fn statics(&self) -> FxHashSet<Field> {
        self.facts
            .iter()
            .filter_map(|fact| if let Fact::Uses(field) = *fact { Some(field) } else { None })
            .collect()
    }

    /// Adds facts, and all that follows from them.
    pub fn add(&mut self, program: &Program, facts: impl Iterator<Item = Fact>) {
        let mut pending: Vec<_> = facts.collect();
        while let Some(fact) = pending.pop() {
            match fact {
                Fact::Runs(method) if method.class.origin == Origin::Jdk => {}
                _ if !self.facts.insert(fact) => {}
                Fact::Runs(method) => pending.extend(facts_in(program, method)),
                Fact::Dispatches(owner, method) => {
                    self.dispatched.entry(owner).or_default().push(method);
                    let receivers = self.held.get(&owner).into_iter().flatten();
                    pending.extend(receivers.filter_map(|class| class.select(method)).map(Fact::Runs));
                    // A lambda runs its interface's default methods.
                    pending.extend(owner.is_interface().then_some(Fact::Runs(method)));
                }
                Fact::Holds(class) => {
                    pending.extend(callbacks(class).map(Fact::Runs));
                    for supertype in class.supertypes() {
                        self.held.entry(supertype).or_default().push(class);
                        let calls = self.dispatched.get(&supertype).into_iter().flatten();
                        pending.extend(calls.filter_map(|&method| class.select(method)).map(Fact::Runs));
                    }
                }
                Fact::Uses(field) => pending.extend(initialisers(field.class)),
            }
        }
    }
}

fn facts_in(program: &Program, method: Method) -> Vec<Fact> {
    let mut facts = Vec::new();
    if method.is_static() || method.name == b"<init>" {
        facts.extend(initialisers(method.class));
    }
    for step in program.body(method).ok().flatten().iter().flat_map(|body| &body.steps) {
        match step.op {
            Op::Call(ref call) => facts.extend(Fact::of_call(call)),
            Op::Dynamic(index, _) => facts.extend(facts_of_lambda(program, method.class, index)),
            Op::New(_, class) => facts.extend(class.map(Fact::Holds)),
            Op::Get(access) | Op::Put(access) if access.is_static => {
                facts.extend(access.field.map(Fact::Uses))
            }
            _ => {}
        }
    }
    facts
}

/// What follows from holding the lambda at this index of a class's pool.
pub fn facts_of_lambda(program: &Program, host: Class, index: u16) -> impl Iterator<Item = Fact> + use<> {
    let call = program.lambda_target(host, index);
    let made = call.as_ref().and_then(Call::constructed);
    call.as_ref().and_then(Fact::of_call).into_iter().chain(made.map(Fact::Holds))
}

fn initialisers(class: Class) -> impl Iterator<Item = Fact> {
    class.lineage().filter_map(|class| class.method(b"<clinit>", b"()V")).map(Fact::Runs)
}
