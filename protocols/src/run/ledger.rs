//! The state of each object of a run, and the violations so far.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use wiretap_classpath::{Class, Method, Origin};
use wiretap_findings::frames;
use wiretap_history::{Names, ObjectId, Position, SiteId, ThreadId};

use super::places::is_shown;
use super::thread::{Owner, Thread};
use super::wrappers::Wrappers;
use crate::report::LONGEST_CHAIN;
use crate::{Automaton, Next, Protocol, StateId, Violation};

type States = SmallVec<[StateId; 4]>;

pub struct Ledger<'a> {
    names: &'a Names,
    objects: FxHashMap<ObjectId, Tracked>,
    /// What is closed along with each object.
    links: FxHashMap<ObjectId, Vec<ObjectId>>,
    pub wrappers: Wrappers,
    chains: FxHashSet<Rc<[SiteId]>>,
    reported: FxHashSet<Option<SiteId>>,
    pub violations: Vec<Violation>,
}

struct Tracked {
    class: Class,
    protocol: Protocol,
    /// Several if the history does not show which. Empty after a violation, when it is no longer checked.
    states: States,
    made_at: Option<SiteId>,
    duty: Option<Box<Duty>>,
}

/// Where it became necessary to finish an object.
struct Duty {
    chain: Rc<[SiteId]>,
    position: Position,
    thread: ThreadId,
    /// The thread and episode that used the object last.
    user: (ThreadId, u32),
}

/// A call whose effect is known only when it returns.
pub struct Step {
    pub object: ObjectId,
    /// The descriptor of the method's result.
    pub result: &'static [u8],
    method: Box<str>,
    before: States,
    /// The states while the call runs.
    during: States,
    is_choice: bool,
}

#[derive(Clone, Copy)]
pub struct Moment<'t> {
    thread: &'t Thread,
    position: Position,
}

impl<'t> Moment<'t> {
    pub fn of(thread: &'t Thread, position: Position) -> Self {
        Self { thread, position }
    }
}

impl Step {
    pub fn needs_result(&self) -> bool {
        self.is_choice
    }
}

impl<'a> Ledger<'a> {
    pub fn new(names: &'a Names) -> Self {
        let (objects, links, wrappers, chains, reported, violations) = Default::default();
        Self { names, objects, links, wrappers, chains, reported, violations }
    }

    /// The class of an object, if it has a protocol that `method` is part of the implementation of.
    pub fn implemented(&self, object: ObjectId, method: Method) -> Option<Class> {
        self.objects.get(&object).filter(|it| it.protocol.is_implemented_by(method)).map(|it| it.class)
    }

    pub fn heeds_exceptions(&self, object: ObjectId) -> bool {
        self.objects.get(&object).is_some_and(|tracked| tracked.protocol.has_try())
    }

    /// Starts the protocol of an object that was made at `site`. Its constructor may have let others call it.
    pub fn begin(
        &mut self,
        object: ObjectId,
        (class, protocol): (Class, Protocol),
        site: SiteId,
        now: Moment,
    ) {
        if self.objects.get(&object).is_none_or(|tracked| tracked.made_at.is_none()) {
            let states =
                self.objects.remove(&object).map_or(smallvec![Automaton::START], |tracked| tracked.states);
            let duty =
                (protocol.can_be_unfinished() && !protocol.is_lock()).then(|| self.duty(Some(site), now));
            self.objects.insert(object, Tracked { class, protocol, states, made_at: Some(site), duty });
        }
    }

    /// The class and protocol of a receiver, unless it has none or is calling itself. `declared` is what they are
    /// if its making was not seen.
    pub fn meet(
        &mut self,
        object: ObjectId,
        declared: Option<(Class, Protocol)>,
        caller: Option<Owner>,
        now: Moment,
    ) -> Option<(Class, Protocol)> {
        if let Some(tracked) = self.objects.get(&object) {
            let is_unborn =
                |owner: Owner| tracked.made_at.is_none() && owner.class.is_subtype_of(tracked.class);
            let is_own = caller.is_some_and(|owner| owner.object.map_or(is_unborn(owner), |it| it == object));
            return (!is_own).then_some((tracked.class, tracked.protocol));
        }
        let (class, protocol) = declared?;
        if caller.is_some_and(|owner| owner.object.is_none() && owner.class.is_subtype_of(class)) {
            return None;
        }
        // Every call that counts is seen of the program's objects, but the JDK may have used one of its own.
        let is_new = protocol.class().origin != Origin::Jdk;
        let start = [Automaton::START];
        let states =
            if is_new || protocol.is_lock() { start[..].into() } else { protocol.reachable(&start).into() };
        let duty = is_new.then(|| self.duty(None, now));
        self.objects.insert(object, Tracked { class, protocol, states, made_at: None, duty });
        declared
    }

    /// Takes the step of a call that is being made, and returns what is left to do when it returns.
    pub fn step(
        &mut self,
        object: ObjectId,
        method: &str,
        result: &'static [u8],
        now: Moment,
    ) -> Option<Step> {
        let tracked = self.objects.get_mut(&object).filter(|tracked| !tracked.states.is_empty())?;
        let protocol = tracked.protocol;
        if let Some(duty) = &mut tracked.duty {
            duty.user = (now.thread.id, now.thread.episode);
        }
        let moves: SmallVec<[_; 2]> =
            tracked.states.iter().filter_map(|&state| protocol.call(state, method)).collect();
        let is_choice = moves.iter().any(|next| matches!(next, Next::ByResult(_)));
        let before = tracked.states.clone();
        // A thread has a lock only once its call returns, and others use the lock meanwhile.
        let is_deferred = protocol.is_lock() && method != "unlock";
        if !is_deferred {
            tracked.states = distinct(moves.iter().flat_map(|next| next.all()));
        }
        let during = tracked.states.clone();
        if during.is_empty() {
            self.report_call(object, before[0], (method, None), None, now);
        }
        (is_choice || is_deferred).then(|| Step {
            object,
            result,
            method: method.into(),
            before,
            during,
            is_choice,
        })
    }

    /// Completes a step whose call, at `site`, has returned this result, if that is known.
    pub fn conclude(&mut self, step: Step, result: Option<&str>, site: SiteId, now: Moment) {
        let Some(tracked) = self.objects.get_mut(&step.object) else { return };
        let protocol = tracked.protocol;
        let before = match protocol.is_lock() {
            true => tracked.states.clone(),
            false if tracked.states == step.during => step.before,
            // A callback or another thread has taken further steps meanwhile.
            false => return,
        };
        let moves = before.iter().filter_map(|&state| protocol.call(state, &step.method));
        tracked.states = distinct(
            moves.flat_map(|next| result.map_or(next.all(), |it| next.after(it).into_iter().collect())),
        );
        if tracked.states.is_empty() && !before.is_empty() {
            self.report_call(step.object, before[0], (&step.method, result), Some(site), now);
        } else if protocol.is_lock() && *before == [Automaton::START] {
            let duty = self.duty(Some(site), now);
            self.objects.entry(step.object).and_modify(|tracked| tracked.duty = Some(duty));
        }
    }

    /// A handler has begun, in whose `try` block the object was called.
    pub fn catch(&mut self, object: ObjectId) {
        if let Some(Tracked { protocol, states, .. }) = self.objects.get_mut(&object) {
            *states = distinct(states.iter().map(|&state| protocol.after_exception(state)));
        }
    }

    pub fn link(&mut self, outer: ObjectId, inner: ObjectId) {
        self.links.entry(outer).or_default().push(inner);
    }

    pub fn close_linked(&mut self, outer: ObjectId) {
        self.wrappers.closed(outer);
        for inner in self.links.remove(&outer).unwrap_or_default() {
            if let Some(Tracked { protocol, states, .. }) = self.objects.get_mut(&inner) {
                *states = distinct(states.iter().flat_map(|&state| protocol.after_close(state)));
            }
            self.close_linked(inner);
        }
    }

    /// The object need not be finished.
    pub fn excuse(&mut self, object: ObjectId) {
        self.objects.entry(object).and_modify(|tracked| tracked.duty = None);
    }

    /// Reports the objects that are unfinished, but for those whose user ended in one of the `failures`.
    pub fn close(&mut self, failures: &FxHashSet<(ThreadId, u32)>) {
        let is_unfinished = |tracked: &Tracked| {
            !tracked.states.is_empty()
                && tracked.states.iter().all(|&state| !tracked.protocol.is_finished(state))
        };
        let mut unfinished: FxHashMap<_, _> =
            self.objects.iter().filter(|(_, it)| is_unfinished(it)).collect();
        for candidates in self.wrappers.closed_unseen() {
            candidates.iter().rev().find_map(|candidate| unfinished.remove(candidate));
        }
        let duties = unfinished.into_values().filter_map(|tracked| Some((tracked, tracked.duty.as_deref()?)));
        let mut duties: Vec<_> = duties.filter(|(_, duty)| !failures.contains(&duty.user)).collect();
        duties.sort_by_key(|(_, duty)| duty.position);
        let mut sites = FxHashSet::default();
        for (tracked, duty) in duties.into_iter().filter(|(_, duty)| sites.insert(duty.chain.first())) {
            let violation = self.violation(tracked, tracked.states[0], None, &duty.chain);
            self.violations.push(violation.seen_at(duty.position, duty.thread));
        }
    }

    fn report_call(
        &mut self,
        object: ObjectId,
        state: StateId,
        call: (&str, Option<&str>),
        site: Option<SiteId>,
        now: Moment,
    ) {
        let chain = self.chain(site, now);
        if self.reported.insert(chain.first().copied()) {
            let violation = self.violation(&self.objects[&object], state, Some(call.0), &chain);
            let violation = Violation { result: call.1.map(Into::into), ..violation };
            self.violations.push(violation.seen_at(now.position, now.thread.id));
        }
    }

    fn violation(
        &self,
        tracked: &Tracked,
        state: StateId,
        method: Option<&str>,
        chain: &[SiteId],
    ) -> Violation {
        let chain = chain.iter().filter_map(|&site| frames::of_site(site, self.names)).collect();
        let violation = Violation::new(tracked.class.to_string(), (tracked.protocol, state), method, chain);
        Violation {
            allocation: tracked.made_at.and_then(|site| frames::of_site(site, self.names)),
            ..violation
        }
    }

    fn duty(&mut self, site: Option<SiteId>, now: Moment) -> Box<Duty> {
        let chain = self.chain(site, now);
        let chain = self.chains.get(&chain[..]).cloned().unwrap_or_else(|| chain.into());
        self.chains.insert(chain.clone());
        let Moment { thread, position } = now;
        Box::new(Duty { chain, position, thread: thread.id, user: (thread.id, thread.episode) })
    }

    fn chain(&self, site: Option<SiteId>, now: Moment) -> Vec<SiteId> {
        let sites = site.into_iter().chain(now.thread.calls());
        sites.filter(|&site| is_shown(self.names, site)).take(LONGEST_CHAIN).collect()
    }
}

fn distinct(states: impl Iterator<Item = StateId>) -> States {
    let mut states: States = states.collect();
    states.sort_unstable();
    states.dedup();
    states
}
