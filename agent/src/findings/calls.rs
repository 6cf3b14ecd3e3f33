//! Call edges and their counts.
//!
//! Before each call, traced code puts the call's site into its thread's slot. A traced method counts the site that it
//! finds there, and puts it back as it leaves, so untraced code that calls back again leads to the same site. The
//! first time that a site leads to a method, the stack says how. Each platform thread counts in a table of its own, and
//! counts the pairs that have proved common in `common`.

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use wiretap_history::{Names, Operation};
use wiretap_recorders::rows::{Edge, Lookup, Via};
use wiretap_recorders::{Finding, Frame, Route};

use super::common::Common;
use super::memory::{self, Counts, Pair, SLOTS, Slot};
use super::{Place, method_name, place, report};
use crate::classes::Unloaded;
use crate::jvm::{Env, NativeCall, Object};
use crate::sparse::Tenants;
use crate::{agent, mounts};

/// Above it are the callee, and the shim's `called`, `count`, `search` and `firstCall`.
const DEPTH_OF_CALLER: i32 = 5;

pub struct Calls {
    pub slots: &'static [Slot],
    tenants: Mutex<Tenants>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The counts of live threads, by their slots. A virtual thread's calls are in its carrier's.
    threads: FxHashMap<usize, Counts>,
    /// Each pair's edge, with the counts of threads that have ended.
    edges: FxHashMap<Pair, (Box<Edge>, u64)>,
    /// The edges that a pair does not tell, and those of unloaded classes.
    by_name: FxHashMap<Edge, u64>,
    common: Common,
    lookups: FxHashSet<(u32, String)>,
}

fn calls() -> &'static Calls {
    agent().findings.calls.as_ref().expect("only wanted findings have probes")
}

impl Calls {
    pub fn new() -> Calls {
        let slots = memory::slots();
        Calls { slots, tenants: Mutex::new(memory::tenants(slots)), state: Mutex::default() }
    }

    pub fn shared_counters(&self) -> usize {
        self.state.lock().common.shared_address()
    }

    pub fn forget(&self, unloaded: &Unloaded) {
        let State { threads, edges, by_name, common, lookups } = &mut *self.state.lock();
        let is_over = |&(site, method): &Pair| {
            unloaded.has_method(method) || site.checked_sub(1).is_some_and(|site| unloaded.has_site(site))
        };
        let mut over: FxHashMap<Pair, _> = edges.extract_if(|pair, _| is_over(pair)).collect();
        for counts in threads.values() {
            counts.take_where(|pair, count| over.get_mut(&pair).map(|(_, sum)| *sum += count).is_some());
        }
        for (pair, count) in common.counts(is_over) {
            over.entry(pair).and_modify(|(_, sum)| *sum += count);
        }
        for (edge, count) in over.into_values() {
            *by_name.entry(*edge).or_default() += count;
        }
        lookups.retain(|&(site, _)| !unloaded.has_site(site));
    }
}

/// `WiretapCalls.firstCall`: the first time on this platform thread that the site leads to the method.
pub fn first_call(call: &NativeCall) -> i64 {
    let (calls, pair) = (calls(), (call.number(2) as u32, call.number(3) as u32));
    let index = (call.number(1) as usize - calls.slots.as_ptr() as usize) / size_of::<Slot>();
    if !calls.state.lock().edges.contains_key(&pair) {
        let find = |names: &Names| match direct_edge(names, pair) {
            Some(edge) => (edge, true),
            None => edge_on_stack(call.env, names, pair),
        };
        let (edge, stands_for_pair) = mounts::between(|| agent().catalog.with_names(find));
        report(Finding::Edge(&edge));
        if !stands_for_pair {
            *calls.state.lock().by_name.entry(edge).or_default() += 1;
            return 0;
        }
        calls.state.lock().edges.entry(pair).or_insert((Box::new(edge), 0));
    }
    let State { threads, common, .. } = &mut *calls.state.lock();
    common.equip(index, &calls.slots[index]);
    // Every thread has the id 0 while it is being attached.
    threads.entry(index).or_insert_with(|| Counts::new(index == 0)).add(&calls.slots[index], pair);
    0
}

/// The edge, if the site itself has made the call. Most have, and one frame is enough to tell.
fn direct_edge(names: &Names, (site, method): Pair) -> Option<Edge> {
    let (site, agent) = (site.checked_sub(1)?, agent());
    let ((class, at), (callee_class, callee)) = (names.site(site)?, names.method(method)?);
    let (Operation::Call(target) | Operation::SuperCall(target)) = at.operation else { return None };
    let caller = class.methods.get(usize::from(at.method))?;
    let expected = [class.name(), class.text(caller.name), class.text(caller.descriptor)].map(str::as_bytes);
    let found = agent.jvmti.frame_at(DEPTH_OF_CALLER).and_then(|(it, _)| agent.hotspot().method_name(it));
    let is_direct = class.text(target.name) == callee_class.text(callee.name)
        && found.map_or(mounts::is_stack_hidden(), |it| [it.class, it.name, it.descriptor] == expected);
    is_direct.then(|| {
        let Place { method: caller, offset, line, subject: target } = place(names, site);
        Edge { caller, offset, line, target, callee: method_name(names, method), ..Edge::default() }
    })
}

/// The edge to the method at the top of the stack, and whether each later call of the pair is over that edge too.
fn edge_on_stack(env: Env, names: &Names, (site, method): Pair) -> (Edge, bool) {
    let stack = agent().findings.frames.to_caller(env, names);
    let caller = stack.iter().skip(1).find(|frame| frame.is_traced).map(Frame::method).unwrap_or_default();
    let at = site.checked_sub(1).map(|site| place(names, site)).filter(|at| at.method == caller);
    let target = at.as_ref().and_then(|at| at.subject.split(':').next()?.rsplit('.').next());
    let route = Route::of(&stack, Some(target.unwrap_or_default()));

    let is_of_site = if route.caller.is_some() { at.is_some() && route.via != Via::Jvm } else { site == 0 };
    let elsewhere = || Place { line: route.caller.and_then(|caller| caller.line), ..Place::default() };
    let Place { offset, line, subject, .. } = at.clone().filter(|_| is_of_site).unwrap_or_else(elsewhere);
    let edge = Edge {
        caller,
        offset,
        line,
        target: subject,
        callee: method_name(names, method),
        via: route.via,
        through: route.through.map(Frame::method).unwrap_or_default(),
        lambda: route.lambda.map(|frame| frame.class.clone()).unwrap_or_default(),
        count: None,
    };
    // Any method that sets no site of its own may need a class next.
    let is_loading = stack.iter().rev().skip(1).any(|frame| frame.name == "loadClass");
    (edge, is_of_site && !is_loading)
}

/// `WiretapCalls.numberOfCommon`.
pub fn number_of_common(call: &NativeCall) -> i64 {
    let pair = (call.number(1) as u32, call.number(2) as u32);
    calls().state.lock().common.add(pair).map_or(-1, |number| number as i64)
}

/// `Wiretap.lookedUp`.
pub fn looked_up(call: &NativeCall) -> i64 {
    let (agent, site) = (agent(), call.number(2) as u32);
    let Some(class) = call.object(1).map(|class| agent.jvmti.class_name(class)) else { return 0 };
    if calls().state.lock().lookups.insert((site, class.clone())) {
        let Place { method, offset, line, .. } = agent.catalog.with_names(|names| place(names, site));
        report(Finding::Lookup(&Lookup {
            caller: method,
            offset,
            line,
            class: agent.generated.exported_name(&class),
        }));
    }
    0
}

fn slot_of(env: Env, thread: Object) -> Option<usize> {
    let java = agent().java.get().filter(|_| agent().findings.calls.is_some())?;
    Some(java.threads.id(env, thread) as usize % SLOTS)
}

/// Runs on a new thread, before any of its Java code.
pub fn thread_started(env: Env, thread: Object) {
    let Some(index) = slot_of(env, thread) else { return };
    let id = agent().java().threads.id(env, thread);
    calls().tenants.lock().arrive(index);
    let State { threads, common, .. } = &mut *calls().state.lock();
    if agent().plan.wanted.edges && !agent().java().threads.is_virtual(env, thread) {
        common.equip(index, &calls().slots[index]);
    }
    let is_taken = id != index as i64 && threads.contains_key(&index);
    threads.entry(index).or_insert_with(|| Counts::new(index == 0)).is_shared |= is_taken;
    if is_taken && agent().plan.wanted.edges {
        agent().output.skip(
            "call edges",
            format!("two threads ran whose ids differ by a multiple of {SLOTS}, so some may be wrong"),
        );
    }
}

/// Takes over the counts of the current thread, which is ending.
pub fn thread_ended(env: Env, thread: Object) {
    let Some(index) = slot_of(env, thread) else { return };
    let State { threads, edges, common, .. } = &mut *calls().state.lock();
    if threads.get(&index).is_some_and(|counts| !counts.is_shared) {
        calls().slots[index].clear();
        let mut add = |pair, count| _ = edges.entry(pair).and_modify(|(_, sum)| *sum += count);
        threads.remove(&index).iter().flat_map(Counts::iter).for_each(|(pair, count)| add(pair, count));
        common.retire(index, add);
    }
    calls().tenants.lock().leave(index);
}

/// Reports the counts, as the JVM exits.
pub fn finish() {
    if agent().plan.wanted.edges {
        let State { threads, edges, by_name, common, .. } = &*calls().state.lock();
        let mut counted: FxHashMap<_, _> =
            edges.iter().map(|(&pair, (edge, sum))| (pair, (&**edge, *sum))).collect();
        for (pair, count) in threads.values().flat_map(Counts::iter).chain(common.counts(|_| true)) {
            counted.entry(pair).and_modify(|(_, sum)| *sum += count);
        }
        let by_name = by_name.iter().map(|(edge, &count)| (edge, count));
        report(Finding::Counts(&counted.into_values().chain(by_name).collect::<Vec<_>>()));
    }
}
