//! Which methods matter to protocols, as far as their text shows.

use wiretap_bytecode::decode_utf8;
use wiretap_bytecode::descriptor::Signature;
use wiretap_classpath::{Class, Method, Origin};

use super::body::{Call, Op};
use super::models;
use super::program::Program;
use crate::{Protocol, ready};

/// The most steps of a getter or a check.
const SMALL_METHOD: usize = 24;

impl Program<'_> {
    /// Whether a method itself makes or calls an object that has a protocol, or does what cannot be followed.
    pub fn touches(&self, method: Method) -> bool {
        let is_of_interest = |op: &Op| match op {
            Op::New(_, class) => class.and_then(|class| self.catalogue.protocol(class)).is_some(),
            Op::Call(call) => self.could_step(call),
            Op::Dynamic(index, _) => {
                self.lambda_target(method.class, *index).is_some_and(|it| self.could_step(&it))
            }
            _ => false,
        };
        self.body(method)
            .map_or(true, |body| body.iter().flat_map(|it| &it.steps).any(|it| is_of_interest(&it.op)))
    }

    pub fn could_step(&self, call: &Call) -> bool {
        let Some(owner) = call.owner else { return !self.catalogue.is_ignored(call.named.owner) };
        let name = call.named.name;
        self.stepped(call).is_some()
            || matches!(name, b"close" | b"<init>") && self.may_have_protocol(owner)
            || ready::factory(owner, name).is_some()
            || models::is_reflective(call)
    }

    /// Whether a method could take a step that its caller sees, or return an object that it has made, by itself
    /// or within `depth` calls. The iterators of its own loops are no concern of the caller's.
    pub fn affects_callers(&self, method: Method, depth: u8) -> bool {
        if let Some(&known) = self.affecting.borrow().get(&(method, depth)) {
            return known;
        }
        let is_step = |call: &Call| {
            self.stepped(call).is_some_and(|protocol| !protocol.is_iterator())
                || call.named.name == b"close"
                    && call.owner.is_some_and(|owner| self.may_have_protocol(owner))
        };
        let affects = self.body(method).ok().flatten().is_some_and(|body| {
            body.calls().any(is_step) || self.result_protocol(method).is_some() && self.touches(method)
        }) || depth > 0 && self.calls_one_that_affects(method, depth - 1);
        self.affecting.borrow_mut().insert((method, depth), affects);
        affects
    }

    pub fn calls_one_that_affects(&self, method: Method, depth: u8) -> bool {
        let Ok(Some(body)) = self.body(method) else { return false };
        let mut callees = body.calls().filter_map(|call| self.only_target(call, None));
        callees.any(|callee| callee.class.origin != Origin::Jdk && self.affects_callers(callee, depth))
    }

    /// Whether a method is small, and may pass on an object with a protocol, give a flag or insist on one.
    pub fn is_accessor(&self, method: Method) -> bool {
        let descriptor = method.descriptor;
        let is_of_use = descriptor == b"()Z"
            || descriptor.starts_with(b"(Z")
            || descriptor.starts_with(b"(Ljava/lang/Object;")
                && descriptor.ends_with(b")Ljava/lang/Object;")
                && method.is_static()
            || method.name.starts_with(b"access$")
            || self.result_protocol(method).is_some();
        is_of_use && self.is_small(method)
    }

    pub fn is_small(&self, method: Method) -> bool {
        self.body(method).is_ok_and(|body| body.is_some_and(|it| it.steps.len() <= SMALL_METHOD))
    }

    /// The protocol of which a call is a step, going by the class that it names.
    pub fn stepped(&self, call: &Call) -> Option<Protocol> {
        let protocol = self.catalogue.protocol(call.owner?)?;
        (call.has_receiver() && protocol.restricts(&decode_utf8(call.named.name))).then_some(protocol)
    }

    fn result_protocol(&self, method: Method) -> Option<Protocol> {
        self.catalogue.protocol(self.declared_type(Signature::parse(method.descriptor).ok()?.result).class()?)
    }

    fn may_have_protocol(&self, class: Class) -> bool {
        self.catalogue.protocol(class).is_some()
            || class.origin == Origin::Jdk && class.inherits(b"java/lang/AutoCloseable")
    }
}
