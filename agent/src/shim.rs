//! Defines the embedded Java shim, and connects it to the agent.

use std::ffi::CStr;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use wiretap_bytecode::{ClassFile, Rewriter, op};
use wiretap_history::{Event, Kind, ThreadId};

use crate::events::{self, Lanes};
use crate::findings::{calls, facts, returners};
use crate::jvm::{Argument, Env, Global, Handler, NativeCall, Object, StaticField, StaticMethod};
use crate::replay::references::{self, Tickets};
use crate::wiretaps::lists;
use crate::{agent, marks, replay, threads};

const JAVA_6: u16 = 50;

/// More than a page of locals, at which size compiled code checks for them too. See `Wiretap.headroom`.
const HEADROOM_LOCALS: u16 = 600;

/// The probes that C2 should inline, and C1 must not: its profiling code would have every thread write the same
/// counters.
const FOR_C2_ALONE: &str = "firstEntry returnedOnce called calls setAllocationSite takeAllocationSite";

/// Past `C1InlineStackLimit`.
const TOO_MANY_LOCALS_FOR_C1: u16 = 12;
const FIRST_RELEASE_WITH_STACK_LIMIT: u32 = 15;

/// For releases without that limit: C1 inlines no method that has a subroutine.
const EMPTY_SUBROUTINE: [u8; 4] = [op::JSR, 0, 3, op::POP];

struct ShimClass {
    needed: fn() -> bool,
    bytes: &'static [u8],
    natives: &'static [(&'static CStr, &'static CStr, Handler)],
}

macro_rules! compiled {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/", $name, ".class"))
    };
}

/// The places of some classes in `CLASSES`.
const PROBES: usize = 0;
const IDS: usize = 2;
const TICKET: usize = 4;

const CLASSES: [ShimClass; 8] = [
    ShimClass {
        needed: || true,
        bytes: compiled!("Wiretap"),
        natives: &[
            (c"entered", c"(ILjava/lang/Object;I)V", events::first_entry),
            (c"shutLatch", c"()V", events::shut_latch),
            (c"firstReturn", c"(I)V", returners::first_return),
            (c"lookedUp", c"(Ljava/lang/Object;I)V", calls::looked_up),
            (c"sliceEnded", c"()V", replay::blocking::slice_ended),
            (c"trapped", c"(Ljava/lang/Object;II)V", replay::traps::trapped),
            (c"pause", c"()V", replay::pause),
            (c"unpause", c"()V", replay::unpause),
            (c"withdraw", c"()V", replay::withdraw),
            (c"comeBack", c"()V", replay::come_back),
            (c"variableRead", c"(Ljava/lang/String;)V", replay::environment::variable_read),
            (c"virtualThreadStarts", c"(Ljava/lang/Object;)V", threads::virtual_thread_starts),
            (c"virtualThreadYields", c"(Ljava/lang/Object;)V", Lanes::native_yields),
            (c"joined", c"(Ljava/lang/Object;)V", threads::joined),
            (c"sighted", c"(Ljava/lang/Object;Z)V", threads::sighted),
            (c"finalizerMade", c"(Ljava/lang/Object;Ljava/lang/Object;)V", replay::finalizers::made),
            (c"finalizerBegins", c"(Ljava/lang/Object;)V", replay::finalizers::begins),
            (c"finalizerEnds", c"()V", replay::finalizers::ends),
            (c"awaitFinalizers", c"()V", replay::finalizers::await_all),
            (c"threadMade", c"(Ljava/lang/Object;)V", replay::figures::thread_made),
            (c"figure", c"(J)J", replay::figures::computed),
            (c"signalArrives", c"(I)V", replay::arrivals::signal_arrives),
            (c"signalDispatched", c"()V", replay::arrivals::signal_dispatched),
            (c"testEvent", c"(Ljava/lang/Object;Ljava/lang/Object;I)V", marks::test_event),
            (c"uncaught", c"(Ljava/lang/Object;)V", marks::uncaught),
            (c"callerClass", c"()Ljava/lang/Object;", caller_class),
        ],
    },
    ShimClass {
        needed: || agent().lanes.is_some(),
        bytes: compiled!("WiretapLane"),
        natives: &[
            (c"setting", c"(Ljava/lang/String;)J", setting),
            (c"find", c"(Ljava/lang/Thread;)J", Lanes::native_find),
            (c"flush", c"(J)J", Lanes::native_flush),
            (c"unrecorded", c"(I)V", events::unrecorded),
        ],
    },
    ShimClass {
        needed: || agent().lanes.is_some(),
        bytes: compiled!("WiretapIds"),
        natives: &[
            (c"tagged", c"(Ljava/lang/Object;J)J", Lanes::native_tagged),
            (c"retag", c"(Ljava/lang/Object;J)V", Lanes::native_retag),
        ],
    },
    ShimClass { needed: || agent().plan.serves_inputs, bytes: compiled!("ref/WiretapQueue"), natives: &[] },
    ShimClass {
        needed: || agent().plan.serves_inputs,
        bytes: compiled!("ref/WiretapTicket"),
        natives: &[
            (c"plan", c"()J", references::plan),
            (c"collected", c"()V", references::collected),
            (c"seenCleared", c"(Ljava/lang/Object;JJ)Z", references::seen_cleared),
            (c"clear", c"(Ljava/lang/Object;)V", references::clear),
            (c"cleanerMade", c"()V", references::cleaner_made),
        ],
    },
    ShimClass {
        needed: || agent().plan.wanted.edges || agent().plan.wanted.facts,
        bytes: compiled!("WiretapCalls"),
        natives: &[
            (c"setting", c"(Ljava/lang/String;)J", setting),
            (c"numberOfCommon", c"(II)I", calls::number_of_common),
            (c"firstCall", c"(JII)V", calls::first_call),
        ],
    },
    ShimClass {
        needed: || agent().plan.has_labels(),
        bytes: compiled!("WiretapFacts"),
        natives: &[
            (c"firstSeen", c"(JJLjava/lang/Object;Ljava/lang/Object;)V", facts::first_seen),
            (c"firstReturned", c"(JLjava/lang/Object;)I", returners::first_returned),
        ],
    },
    ShimClass {
        needed: || agent().plan.kinds.contains(Kind::RawRead),
        bytes: compiled!("WiretapPlaces"),
        natives: &[(c"locate", c"(Ljava/lang/Object;J)J", events::places::locate)],
    },
];

/// What `link` and `setting` need while the shim initialises itself.
struct Defined {
    classes: Vec<Option<Global>>,
    thread_id_offset: usize,
}

static DEFINED: OnceLock<Defined> = OnceLock::new();

/// The shim's members that the agent uses.
pub struct Shim {
    pub holder: StaticField<Global>,
    pub points: StaticField<i64>,
    pub limit: StaticField<i64>,
    pub traps_from: StaticField<i64>,
    pub tickets: Option<Tickets>,
    mark: StaticMethod,
    value: StaticMethod,
    monitor: StaticMethod,
    displaces_hash: Option<StaticMethod>,
    word_at: Option<StaticMethod>,
}

impl Shim {
    pub fn define(env: Env, threads: &threads::Fields) -> Result<Shim> {
        let define = |class: &ShimClass| {
            let defined = env.define_class(&adapt(class.bytes, agent().plan.release)?);
            Ok(env.global(defined.context("the JVM refused the shim")?))
        };
        let classes = CLASSES.iter().map(|class| (class.needed)().then(|| define(class)).transpose());
        let classes = classes.collect::<Result<_>>()?;
        let classes =
            &DEFINED.get_or_init(|| Defined { classes, thread_id_offset: threads.id_offset() }).classes;
        let [probes, ids, ticket] = [PROBES, IDS, TICKET].map(|at| classes[at].as_ref().map(Global::get));
        let members = || {
            let probes = probes?;
            env.static_field::<u8>(probes, c"hasLabels", c"Z")?.set(env, agent().plan.has_labels().into());
            // Asking for a member initialises a class, which a probe in the JDK's code must not be the first to do.
            for class in classes.iter().flatten() {
                env.method(class.get(), c"toString", c"()Ljava/lang/String;")?;
            }
            Some(Shim {
                holder: env.static_field(probes, c"holder", c"Ljava/lang/Thread;")?,
                points: env.static_field(probes, c"points", c"J")?,
                limit: env.static_field(probes, c"limit", c"J")?,
                traps_from: env.static_field(probes, c"trapsFrom", c"J")?,
                tickets: match ticket {
                    Some(ticket) => Some(Tickets::find(env, ticket, replay::serial().is_replay())?),
                    None => None,
                },
                mark: env.static_method(probes, c"mark", c"(I)V")?,
                value: env.static_method(probes, c"value", c"(JI)V")?,
                monitor: env.static_method(probes, c"monitor", c"(Ljava/lang/Object;IZ)V")?,
                displaces_hash: match ids {
                    Some(ids) => Some(env.static_method(ids, c"displacesHash", c"(Ljava/lang/Object;)Z")?),
                    None => None,
                },
                word_at: ids.and_then(|ids| env.static_method(ids, c"wordAt", c"(Ljava/lang/Object;J)J")),
            })
        };
        members().context("the shim failed to initialise")
    }

    /// Emits the current thread's `Begin` or `End`, if it is wanted.
    pub fn emit(&self, env: Env, kind: Kind) {
        if agent().plan.kinds.contains(kind) {
            self.mark.call(env, [tag(kind)]);
        }
    }

    /// Emits a `Fork`, `Join` or `Sighting` of the current thread, if it is wanted.
    pub fn emit_for_thread(&self, env: Env, kind: Kind, other: ThreadId) {
        if agent().plan.kinds.contains(kind) {
            self.value.call(env, [Argument::Long(other.into()), tag(kind)]);
        }
    }

    /// Emits a wait, a notification or a contention of the current thread, if it is wanted.
    pub fn emit_for_monitor(&self, env: Env, kind: Kind, monitor: Object) {
        if agent().plan.kinds.contains(kind) {
            self.monitor.call(
                env,
                [Argument::Object(Some(monitor)), tag(kind), Argument::Int((kind == Kind::Wake).into())],
            );
        }
    }

    /// The eight bytes at an offset in an object. `None` in a run without lanes, or if the stack is full.
    pub fn word_at(&self, env: Env, object: Object, offset: usize) -> Option<i64> {
        self.word_at.as_ref()?.call_long(env, [Argument::Object(Some(object)), Argument::Long(offset as i64)])
    }

    /// Whether the object's id sits where its identity hash would.
    pub fn displaces_hash(&self, env: Env, object: Object) -> bool {
        let ask = |method: &StaticMethod| method.call_boolean(env, [Argument::Object(Some(object))]);
        self.displaces_hash.as_ref().and_then(ask).is_some_and(|displaces| displaces != 0)
    }
}

fn tag(kind: Kind) -> Argument<'static> {
    Argument::Int(Event::tag(kind, 0) as i32)
}

/// `Wiretap.link`.
pub fn link(env: Env) {
    let defined = DEFINED.get().expect("the shim is defined before it is initialised");
    for (class, ShimClass { natives, .. }) in defined.classes.iter().zip(&CLASSES) {
        let Some(class) = class else { continue };
        for &(name, descriptor, handler) in *natives {
            env.implement(class.get(), name, descriptor, handler).expect("the shim declares this method");
        }
    }
}

/// `WiretapLane.setting`.
fn setting(call: &NativeCall) -> i64 {
    let (agent, name) = (agent(), call.env.string(call.object(1).expect("a name")));
    let hotspot = agent.hotspot();
    match name.as_str() {
        "thread id offset" => DEFINED.get().map_or(0, |defined| defined.thread_id_offset as i64),
        // Compact headers, which arrived in JDK 24, moved the hash for all headers.
        "hash shift" => {
            if hotspot.switch(c"UseCompactObjectHeaders").is_some() {
                11
            } else {
                8
            }
        }
        "compact headers" => (hotspot.switch(c"UseCompactObjectHeaders") == Some(true)).into(),
        "stack locks" => hotspot.number(c"LockingMode").is_none_or(|mode| mode == 1).into(),
        "monitor header offset" if hotspot.switch(c"UseObjectMonitorTable") == Some(true) => -1,
        "monitor header offset" => hotspot.monitor_header_offset().unwrap_or(0) as i64,
        other => {
            let of_lanes = agent.lanes.as_ref().and_then(|lanes| lanes.setting(other));
            of_lanes.or(agent.findings.setting(other)).expect("a known setting") as i64
        }
    }
}

/// `Wiretap.callerClass`.
fn caller_class(call: &NativeCall) -> i64 {
    let jvmti = agent().jvmti;
    call.returning(jvmti.stack(None, 2).get(1).and_then(|&caller| jvmti.declaring_class(call.env, caller)))
}

/// Fits one of the shim's classes to the running JDK.
pub fn adapt(compiled: &[u8], release: u32) -> Result<Vec<u8>> {
    let (unsafe_class, annotations) = match release {
        8 => ("sun/misc/Unsafe", "java/lang/invoke"),
        _ => ("jdk/internal/misc/Unsafe", "jdk/internal/vm/annotation"),
    };
    let hidden =
        if release < 13 { "java/lang/invoke/LambdaForm$Hidden" } else { "jdk/internal/vm/annotation/Hidden" };
    let mut bytes = compiled.to_vec();
    for (stand_in, real) in [
        ("wiretap/jdk/Unsafe", unsafe_class),
        ("wiretap/jdk/Threads", "java/lang/Thread"),
        ("wiretap/jdk/Reference", "java/lang/ref/Reference"),
        ("wiretap/jdk/ReferenceQueue", "java/lang/ref/ReferenceQueue"),
    ] {
        for form in ["{}", "L{};", "()L{};", "(Ljava/lang/Object;L{};)V"] {
            rename(&mut bytes, &form.replace("{}", stand_in), &form.replace("{}", real));
        }
    }
    rename(&mut bytes, "wiretap/jdk/Cleanable", "java/lang/ref/Cleaner$Cleanable");
    for name in ["ForceInline", "DontInline", "Stable"] {
        rename(&mut bytes, &format!("Lwiretap/jdk/{name};"), &format!("L{annotations}/{name};"));
    }
    rename(&mut bytes, "Lwiretap/jdk/Hidden;", &format!("L{hidden};"));
    if release < 19 {
        rename(&mut bytes, "currentCarrierThread", "currentThread");
    }
    if release == 8 {
        rename(&mut bytes, "compareAndSetLong", "compareAndSwapLong");
    }

    let file = ClassFile::parse(&bytes)?;
    let mut rewriter = Rewriter::new(&file);
    rewriter.set_major_version(JAVA_6);
    for (index, method) in file.methods.iter().enumerate() {
        match (method.name, file.code(method)?) {
            (b"headroom" | b"enter", Some(code)) => rewriter.reserve_locals(index, &code, HEADROOM_LOCALS)?,
            (name, Some(code)) if lists(FOR_C2_ALONE, name) => match release {
                FIRST_RELEASE_WITH_STACK_LIMIT.. => {
                    rewriter.reserve_locals(index, &code, TOO_MANY_LOCALS_FOR_C1)?
                }
                _ => rewriter.prepend(index, &code, &EMPTY_SUBROUTINE, 1)?,
            },
            _ => {}
        }
    }
    Ok(rewriter.finish())
}

/// Replaces a `CONSTANT_Utf8`. Nothing in a class file depends on the lengths of those.
fn rename(class: &mut Vec<u8>, old: &str, new: &str) {
    let constant = |text: &str| [&[1], &(text.len() as u16).to_be_bytes()[..], text.as_bytes()].concat();
    let old = constant(old);
    if let Some(start) = class.windows(old.len()).position(|window| window[0] == 1 && window == old) {
        class.splice(start..start + old.len(), constant(new));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shim_is_java_6_and_names_no_stand_in() {
        for (class, release) in CLASSES.iter().flat_map(|class| [8, 11, 25].map(|release| (class, release))) {
            let mut bytes = adapt(class.bytes, release).unwrap();
            assert_eq!(ClassFile::parse(&bytes).unwrap().major_version, JAVA_6);
            // `java.util` may be traced. The probes that name this class are not used then.
            rename(&mut bytes, "java/util/concurrent/locks/ReentrantLock", "Exempt");
            for later in [&b"wiretap/jdk"[..], b"BootstrapMethods", b"java/util/"] {
                assert!(!bytes.windows(later.len()).any(|window| window == later));
            }
        }
    }
}
