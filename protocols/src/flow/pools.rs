//! Summary objects, for what a program has too many of to follow one by one.
//!
//! An object that a limit makes the machine give up joins the pool of its site. A call on an object whose state is
//! not known may be on any member of a pool that fits it, at any time, so it only ever adds states to that pool.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use wiretap_bytecode::decode_utf8;
use wiretap_classpath::{Class, Method};

use super::body::{Call, Op};
use super::object::{Birth, Knowledge, Object, Site, Type, Typestate};
use super::program::Program;
use crate::{Protocol, StateId, Violation};

/// Why objects are no longer followed.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// There are too many objects, elements or paths.
    Limit,
    /// They are put into something that was given up before.
    Stored,
    /// They reach code that is never analysed, whose calls no pool could show.
    Unseen,
}

#[derive(Default)]
pub struct Pools {
    /// Each with the call chain that made it.
    members: FxHashMap<Member, Vec<Site>>,
    /// Each with its call chain.
    calls: FxHashMap<(Site, BlindCall), Vec<Site>>,
    /// Until it has, whatever objects are stored in is in the hands of code that is never analysed.
    pub has_met_limit: bool,
}

/// An object as it was when it was given up.
#[derive(PartialEq, Eq, Hash)]
struct Member {
    class: Class,
    protocol: Protocol,
    birth: Birth,
    state: StateId,
    has_duty: bool,
}

/// A call on an object whose state is not known.
#[derive(PartialEq, Eq, Hash)]
pub struct BlindCall {
    pub protocol: Protocol,
    pub birth: Birth,
    pub method: &'static [u8],
}

impl Pools {
    /// Objects with a ready protocol stay out: most unknown streams and iterators are the JDK's own.
    pub fn add_object(&mut self, object: &Object, cause: Cause, chain: &[Site]) {
        let Some(typestate) = &object.typestate else { return };
        let protocol = typestate.protocol;
        if cause == Cause::Unseen || protocol.is_ready() || typestate.knowledge == Knowledge::Assumed {
            return;
        }
        let class = object.class(protocol);
        for &state in typestate.states.iter() {
            let member = Member { class, protocol, birth: object.birth, state, has_duty: object.has_duty() };
            self.members.entry(member).or_insert_with(|| chain.into());
        }
    }

    pub fn add_call(&mut self, call: BlindCall, chain: Vec<Site>) {
        self.calls.entry((chain[0], call)).or_insert(chain);
    }

    /// Takes from the text of a method, which could not be run, all that it makes and calls.
    pub fn add_unfollowed(&mut self, program: &Program, method: Method) {
        self.has_met_limit = true;
        for step in program.body(method).ok().flatten().iter().flat_map(|body| &body.steps) {
            let (made, call) = match step.op {
                Op::New(_, class) => (class, None),
                Op::Call(ref call) => (None, Some(**call)),
                Op::Dynamic(index, _) => {
                    let call = program.lambda_target(method.class, index);
                    (call.as_ref().and_then(Call::constructed), call)
                }
                _ => continue,
            };
            if let Some(class) = made {
                let typestate =
                    program.catalogue.protocol(class).map(|it| Typestate::start(it, Some(step.site)));
                let object = Object { typestate, ..Object::new(Type::Exactly(class), step.site) };
                self.add_object(&object, Cause::Limit, &[step.site]);
            }
            if let Some(call) = call.and_then(|call| BlindCall::of(program, &call)) {
                self.add_call(call, vec![step.site]);
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.members.extend(other.members);
        self.calls.extend(other.calls);
        self.has_met_limit |= other.has_met_limit;
    }

    /// What the calls can do wrong with the members, in any order.
    pub fn violations(&self, allows_unfinished: bool) -> Vec<Violation> {
        let mut violations = Vec::new();
        for (member, made) in self.members.iter().filter(|_| self.has_met_limit) {
            let protocol = member.protocol;
            let calls: Vec<_> = self.calls.iter().filter(|((_, call), _)| call.may_be_on(member)).collect();
            let methods: BTreeSet<_> = calls.iter().map(|((_, call), _)| decode_utf8(call.method)).collect();
            let states = protocol.reachable_by(&[member.state], |method| methods.contains(method));
            let violation = |state, method: Option<&str>, chain: &[Site]| {
                let chain = chain.iter().map(|site| site.frame()).collect();
                let violation = Violation::new(member.class.to_string(), (protocol, state), method, chain);
                Violation { allocation: member.birth.frame(), possible: true, ..violation }
            };
            for ((_, call), chain) in calls {
                let method = decode_utf8(call.method);
                let refusing = states.iter().find(|&&state| protocol.call(state, &method).is_none());
                violations.extend(refusing.map(|&state| violation(state, Some(&method), chain)));
            }
            if member.has_duty && !allows_unfinished {
                let unfinished = states.iter().find(|&&state| !protocol.is_finished(state));
                violations.extend(unfinished.map(|&state| violation(state, None, made)));
            }
        }
        // The first at each line is kept, which must not depend on the order of a hash table.
        violations.sort_by_cached_key(|it| (it.allocation.clone(), it.state.clone(), it.call_chain.clone()));
        violations
    }
}

impl BlindCall {
    /// The step that a call is on an unknown receiver, if it is one.
    pub fn of(program: &Program, call: &Call) -> Option<Self> {
        let protocol =
            program.stepped(call).filter(|it| call.resolved.is_none_or(|method| it.counts(method)))?;
        Some(Self { protocol, birth: Birth::Unknown, method: call.named.name })
    }

    fn may_be_on(&self, member: &Member) -> bool {
        let is_from_elsewhere = matches!((self.birth, member.birth), (Birth::At(a), Birth::At(b)) if a != b);
        let is_related =
            self.protocol == member.protocol || member.class.is_subtype_of(self.protocol.class());
        is_related && !is_from_elsewhere
    }
}
