//! What a run of the machine has found, and what it could not follow.

use rustc_hash::{FxHashMap, FxHashSet};
use wiretap_bytecode::access::{PRIVATE, STATIC};
use wiretap_bytecode::decode_utf8;
use wiretap_classpath::{Class, Field, Method, Origin};

use super::body::Call;
use super::detached::{Fact, facts_of_lambda};
use super::machine::Machine;
use super::object::{Birth, Knowledge, Object, Site, Type, Typestate, Value};
use super::pools::{BlindCall, Cause, Pools};
use super::sharing::Losses;
use super::state::{Leak, State};
use crate::report::LONGEST_CHAIN;
use crate::{StateId, Unchecked, Violation, ViolationKind};

#[derive(Default)]
pub struct Notes {
    pub findings: Vec<Finding>,
    reported: FxHashSet<(Site, ViolationKind)>,
    pub unchecked: FxHashSet<(Site, String)>,
    /// What the code that is not followed from here does and has.
    pub detached: FxHashSet<Fact>,
    /// The static fields that were followed.
    pub statics: FxHashSet<Field>,
    /// What had been dropped unfinished by the time that some loop came round.
    pub leaks_in_loops: FxHashSet<Leak>,
    pub pools: Pools,
    /// Whether there were too many paths at every precision.
    pub has_run_out: bool,
    /// The first call chain that led to each site that makes a tracked object.
    births: FxHashMap<Site, Vec<Site>>,
}

pub struct Finding {
    pub violation: Violation,
    /// For a lock that other code made, where it is kept. Another method may then be meant to balance the call.
    pub lock: Option<Holder>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    Field(Field),
    /// Somewhere in this class.
    Class(Class),
}

impl Notes {
    fn chain_of_birth(&self, since: Site) -> Vec<Site> {
        self.births.get(&since).map_or(vec![since], Vec::clone)
    }

    pub fn unchecked(&self) -> impl Iterator<Item = Unchecked> {
        self.unchecked
            .iter()
            .map(|(site, reason)| Unchecked { at: Some(site.frame()), reason: reason.clone() })
    }
}

impl Machine<'_> {
    pub fn note_unchecked(&mut self, reason: String) {
        self.notes.unchecked.insert((self.site(), reason));
    }

    pub fn note_missing(&mut self, class: &[u8]) {
        if let Err(fault) = self.program.catalogue.classes().load(class)
            && !self.program.catalogue.is_ignored(class)
        {
            self.note_unchecked(fault.to_string());
        }
    }

    pub fn note_missing_method(&mut self, call: &Call) {
        match call.owner {
            None => self.note_missing(call.named.owner),
            Some(owner) if let Some(missing) = owner.missing.first() => self.note_missing(missing),
            Some(owner) => {
                self.note_unchecked(format!("{owner} has no method {}", decode_utf8(call.named.name)))
            }
        }
    }

    pub fn note_birth(&mut self) {
        if !self.notes.births.contains_key(&self.site()) {
            self.notes.births.insert(self.site(), self.shown_chain());
        }
    }

    fn shown_chain(&self) -> Vec<Site> {
        [self.site()].into_iter().chain(self.chain().skip(1)).take(LONGEST_CHAIN).collect()
    }

    pub fn note_blind_call(&mut self, call: BlindCall) {
        if !self.is_library() {
            let chain = self.shown_chain();
            self.notes.pools.add_call(call, chain);
        }
    }

    pub fn note_illegal_call(
        &mut self,
        object: &Object,
        typestate: &Typestate,
        refusing: StateId,
        method: &str,
        result: Option<&str>,
    ) {
        let (site, protocol) = (self.site(), typestate.protocol);
        let class = object.class(protocol);
        if self.is_library() && typestate.knowledge == Knowledge::Merged {
            return self.note_unchecked(format!(
                "too many paths lead here to tell whether {class}.{method} is allowed"
            ));
        }
        if self.notes.reported.insert((site, ViolationKind::IllegalCall)) {
            let chain = self.shown_chain().into_iter().map(Site::frame).collect();
            let violation = Violation::new(class.to_string(), (protocol, refusing), Some(method), chain);
            let violation =
                Violation { result: result.map(Into::into), allocation: object.birth.frame(), ..violation };
            let lock = protocol.is_lock().then(|| holder(object.birth, site)).flatten();
            self.notes.findings.push(Finding { violation, lock });
        }
    }

    pub fn note_leak(&mut self, leak: Leak) {
        let Leak { class, protocol, state, birth, since, knowledge, is_template } = leak;
        if self.is_library() && knowledge == Knowledge::Merged {
            self.notes.unchecked.insert((
                since,
                format!("there are too many paths to tell whether this {class} is finished"),
            ));
        } else if self.notes.reported.insert((since, ViolationKind::Unfinished)) {
            let chain = self.notes.chain_of_birth(since);
            let violation = Violation::new(
                class.to_string(),
                (protocol, state),
                None,
                chain.into_iter().map(Site::frame).collect(),
            );
            let lock = protocol.is_lock().then(|| holder(birth, since)).flatten();
            self.notes.findings.push(Finding {
                violation: Violation { allocation: birth.frame(), possible: is_template, ..violation },
                lock,
            });
        }
    }

    /// Hands what `roots` reach to code that is not followed. `how` completes a sentence about such an object.
    pub fn surrender(
        &mut self,
        state: &mut State,
        roots: &[Value],
        spared: &[Value],
        cause: Cause,
        how: impl Fn() -> String,
    ) {
        let mut losses = Losses::default();
        state.surrender(roots, spared, &mut losses);
        self.note_losses(losses, cause, how);
    }

    pub fn note_excess(&mut self, losses: Losses) {
        self.note_losses(losses, Cause::Limit, || "is one of too many to follow".into());
    }

    fn note_losses(&mut self, losses: Losses, cause: Cause, how: impl Fn() -> String) {
        self.notes.pools.has_met_limit |=
            cause == Cause::Limit && !(losses.untracked.is_empty() && losses.exposed.is_empty());
        for object in losses.untracked {
            let since = object.typestate.as_ref().and_then(|it| it.since);
            let chain = since.map(|since| self.notes.chain_of_birth(since)).unwrap_or_default();
            self.notes.pools.add_object(&object, cause, &chain);
            if let Some(typestate) =
                object.typestate.as_ref().filter(|it| !is_harmless_to_lose(&object, it, self.is_library()))
            {
                let made = object.birth.frame().map(|frame| format!(" made at {frame}")).unwrap_or_default();
                self.note_unchecked(format!("the {}{made} {}", object.class(typestate.protocol), how()));
            }
        }
        for kind in losses.exposed {
            match kind {
                _ if self.is_library() => {}
                Type::Exactly(class) if class.origin != Origin::Jdk => {
                    _ = self.notes.detached.insert(Fact::Holds(class))
                }
                Type::Lambda(host, index) if let Some(call) = self.program.lambda_target(host, index) => {
                    self.notes.detached.extend(facts_of_lambda(self.program, host, index));
                    BlindCall::of(self.program, &call).into_iter().for_each(|it| self.note_blind_call(it));
                    if self.program.could_step(&call) {
                        self.note_unchecked(format!(
                            "a reference to {} {}",
                            decode_utf8(call.named.name),
                            how()
                        ));
                    }
                }
                _ => {}
            }
        }
    }
}

/// The methods of `class` that the JDK's code can call.
pub fn callbacks(class: Class) -> impl Iterator<Item = Method> {
    let supertypes =
        class.supertypes().filter(move |it| it.origin == Origin::Jdk && class.origin != Origin::Jdk);
    let overridable =
        supertypes.flat_map(Class::methods).filter(|it| !it.is(STATIC | PRIVATE) && it.name != b"<init>");
    overridable
        .filter_map(move |method| class.select(method))
        .filter(|method| method.class.origin != Origin::Jdk)
}

fn is_harmless_to_lose(object: &Object, typestate: &Typestate, is_library: bool) -> bool {
    let Typestate { protocol, knowledge, since, .. } = *typestate;
    // Only the program's own code can call such an object, and each call on it will be listed.
    let is_opaque = object.kind.class().is_some_and(|class| {
        class.supertypes().all(|it| it == class || it.file.superclass.is_none())
            && callbacks(class).next().is_none()
    });
    let is_over = typestate.states.iter().all(|&state| protocol.allowed(state).is_empty());
    typestate.states.is_empty()
        || knowledge == Knowledge::Assumed
        || is_library && since.is_none()
        || is_over && is_opaque && typestate.unfinished().is_none()
}

fn holder(birth: Birth, site: Site) -> Option<Holder> {
    match birth {
        Birth::At(_) => None,
        Birth::In(field) => Some(Holder::Field(field)),
        Birth::Launch | Birth::Client | Birth::Unknown => Some(Holder::Class(site.method.class)),
    }
}

impl Finding {
    /// The finding about a lock, where code that was not followed may balance it.
    pub fn into_doubt(self) -> Unchecked {
        let what = if self.violation.kind == ViolationKind::Unfinished { "given back" } else { "taken" };
        let reason = format!("this {} may be {what} elsewhere, which is not followed", self.violation.class);
        Unchecked { at: self.violation.call_chain.into_iter().next(), reason }
    }
}
