//! The JVM flags that the agent changes. None alters what a correct program does.

use wiretap_bytecode::latch;
use wiretap_history::{Kind, Kinds};
use wiretap_recorders::Wanted;

use crate::agent;
use crate::jvm::{Env, HotSpot, Object};
use crate::wiretaps::Plan;

/// The size of a first entry's probe, which compiles to nothing.
const FIRST_ENTRY_BYTES: i32 = 6 + latch::LENGTH as i32;
/// What points add to a typical small method.
const POINTS_BYTES: i32 = 6;
/// What the probes of findings add to a typical small method.
const FINDINGS_BYTES: i32 = 30;

pub fn apply(hotspot: &HotSpot, plan: Plan) {
    // Probes push interpreters' main loops past the 8,000 bytes that HotSpot would compile.
    hotspot.set_switch(c"DontCompileHugeMethods", false);

    // C1's profiling code would count calls of the probes that it inlines, with every thread on one cache line.
    hotspot.set_switch(c"C1ProfileInlinedCalls", false);

    let has_events = plan.kinds.intersects(Kinds::HISTORY);
    if !has_events {
        let growth = FIRST_ENTRY_BYTES * i32::from(plan.kinds.contains(Kind::FirstEntry))
            + POINTS_BYTES * i32::from(plan.points.is_some())
            + FINDINGS_BYTES * i32::from(plan.wanted != Wanted::default());
        for limit in
            [c"MaxInlineSize", c"MaxTrivialSize", c"FreqInlineSize", c"C1MaxInlineSize", c"C1MaxTrivialSize"]
        {
            hotspot.change_number(limit, |bytes| if bytes == 0 { 0 } else { bytes + growth });
        }
    }
    if plan.kinds.contains(Kind::FirstEntry) || plan.wanted.edges {
        hotspot.change_number(c"MaxInlineLevel", |levels| levels + 1);
    }
    if has_events || plan.points.is_some() || plan.has_labels() {
        // A bias takes the header's bits that hold ids, and a stopped thread's could only be revoked at a safepoint.
        hotspot.set_switch(c"UseBiasedLocking", false);
    }
    if plan.points.is_some() {
        // Otherwise an exception's message and stack would depend on when the JIT got to its method.
        hotspot.set_switch(c"OmitStackTraceInFastThrow", false);
    }
}

/// A replay that crashes as its recording did writes no report, and gets to `abort`.
pub fn crash_quietly(hotspot: &HotSpot) {
    hotspot.set_switch(c"SuppressFatalErrorMessage", true);
    hotspot.set_switch(c"CreateCoredumpOnCrash", true);
}

/// Code with event probes is mostly calls. C2 takes seconds over it and gains little, so C1 keeps it.
pub fn prefers_c1(hotspot: &HotSpot, plan: Plan) -> bool {
    let has_c1 =
        hotspot.switch(c"TieredCompilation") == Some(true) && hotspot.switch(c"UseInterpreter") == Some(true);
    has_c1 && plan.kinds.intersects(Kinds::HISTORY)
}

/// Runs for each class as it is linked, if `prefers_c1`.
pub fn class_prepared(env: Env, class: Object) {
    let (agent, jvmti) = (agent(), agent().jvmti);
    if jvmti.loader_of(env, class).is_some_and(|loader| !agent.java().origins.is_jdk_loader(env, loader)) {
        agent.hotspot().rule_out_c2(|offset| agent.java().shim.word_at(env, class, offset));
    }
}
