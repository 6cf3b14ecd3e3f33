//! The few probes that go into the JDK's own classes, where no native method can be wrapped instead.

use wiretap_bytecode::{ClassFile, Result, Rewriter, Splice, op};
use wiretap_history::{Kind, Kinds};

use super::Plan;
use super::assembler::{Assembler, Probe};
use super::method::{LOAD_CLASS, is_return};
use super::references::{self, REFERENCES, Site};

/// One change to the methods of one name.
struct Patch {
    class: &'static str,
    method: &'static [u8],
    /// The start of their descriptors.
    descriptor: &'static [u8],
    needed: fn(Plan) -> bool,
    /// The instructions that push a probe's operands, and the probe.
    on_entry: &'static [(&'static [u8], Probe)],
    on_return: Option<(&'static [u8], Probe)>,
    /// Whether `on_return` runs for exceptions too.
    finally: bool,
    /// Whether its calls of `lock` are kept from parking.
    seizes_locks: bool,
}

const THIS: &[u8] = &[op::ALOAD_0];

const SCHEDULED: Patch = Patch {
    class: "",
    method: b"",
    descriptor: b"",
    needed: |plan| plan.points.is_some(),
    on_entry: &[],
    on_return: None,
    finally: false,
    seizes_locks: false,
};
const PAUSED: Patch = Patch {
    on_entry: &[(&[], Probe::Headroom), (&[], Probe::Pause)],
    on_return: Some((&[], Probe::Unpause)),
    finally: true,
    ..SCHEDULED
};
const SERVED: Patch = Patch { needed: |plan| plan.serves_inputs, ..SCHEDULED };
/// Fills a cache that class loading shares.
const SHARED: Patch = Patch { needed: SERVED.needed, ..PAUSED };
const CLASS_PATH: Patch = Patch { method: b"getLoader", descriptor: b"(Ljava/net/URL;)", ..SHARED };
const REFERENCE: Patch = Patch {
    method: b"<init>",
    on_return: Some((&[op::ALOAD_0, op::ALOAD_1], Probe::ReferenceMade)),
    ..SERVED
};
const SIGNAL: Patch = Patch {
    method: b"dispatch",
    descriptor: b"(I)",
    on_entry: &[(&[op::ILOAD_0], Probe::SignalArrives)],
    on_return: Some((&[], Probe::SignalDispatched)),
    finally: true,
    ..SERVED
};
/// A figure of a `BufferPoolMXBean`, which depends on what the collector has freed.
const BUFFER_POOL: Patch = Patch {
    class: "sun/management/ManagementFactoryHelper$1",
    descriptor: b"()J",
    needed: |plan| plan.serves_as_of(2),
    on_return: Some((&[], Probe::Figure)),
    ..SCHEDULED
};
const LOADER: Patch = Patch { class: "java/lang/ClassLoader", ..SCHEDULED };
const FINALIZER: Patch = Patch { class: "java/lang/ref/Finalizer", ..SCHEDULED };
const ENVIRONMENT: Patch = Patch {
    class: "java/lang/ProcessEnvironment",
    descriptor: b"()",
    on_entry: &[(&[op::ACONST_NULL], Probe::VariableRead)],
    ..SCHEDULED
};
const JOIN: Patch = Patch {
    class: "java/lang/Thread",
    method: b"join",
    needed: |plan| plan.kinds.contains(Kind::Join),
    on_return: Some((THIS, Probe::Joined)),
    ..SCHEDULED
};
const SIGHTING: Patch = Patch { needed: |plan| plan.kinds.contains(Kind::Sighting), ..JOIN };

const PATCHES: &[Patch] = &[
    // The JIT loads classes when it pleases, so nothing done for loading may count in a schedule.
    Patch { class: LOADER.class, method: b"loadClass", descriptor: LOAD_CLASS, ..PAUSED },
    // Up to JDK 11 this consults the clock, by way of a cache that class loading fills too.
    Patch { class: "java/io/UnixFileSystem", method: b"canonicalize", ..PAUSED },
    Patch { class: "sun/misc/URLClassPath", ..CLASS_PATH },
    Patch { class: "jdk/internal/loader/URLClassPath", ..CLASS_PATH },
    Patch { class: "java/util/zip/ZipFile$Source", method: b"get", ..SHARED },
    Patch { class: "jdk/internal/module/ModuleReferences$JarModuleReader", method: b"newJarFile", ..SHARED },
    // What other agents are given to transform depends on the wiretaps.
    Patch { class: "sun/instrument/InstrumentationImpl", method: b"transform", ..SHARED },
    // Whether there is room for a direct buffer depends on what the collector has freed.
    Patch {
        class: "java/nio/Bits",
        method: b"reserveMemory",
        on_entry: &[(&[], Probe::Headroom), (&[], Probe::Withdraw)],
        on_return: Some((&[], Probe::ComeBack)),
        ..SHARED
    },
    Patch { method: b"getCount", ..BUFFER_POOL },
    Patch { method: b"getMemoryUsed", ..BUFFER_POOL },
    Patch { method: b"getTotalCapacity", ..BUFFER_POOL },
    Patch { class: REFERENCES[0], ..REFERENCE },
    Patch { class: REFERENCES[1], ..REFERENCE },
    Patch { class: REFERENCES[2], ..REFERENCE },
    // Other releases guard a queue with a monitor. A traced JDK would show the probe's calls.
    Patch {
        class: "java/lang/ref/ReferenceQueue",
        method: b"poll",
        needed: |plan| {
            plan.points.is_some() && (19..24).contains(&plan.release) && !plan.selection.traces_jdk()
        },
        seizes_locks: true,
        ..SCHEDULED
    },
    Patch { class: "sun/misc/Signal", ..SIGNAL },
    Patch { class: "jdk/internal/misc/Signal", ..SIGNAL },
    Patch { class: JOIN.class, method: b"<init>", on_return: Some((THIS, Probe::ThreadMade)), ..SERVED },
    Patch {
        class: FINALIZER.class,
        method: b"runFinalization",
        on_entry: &[(&[], Probe::AwaitFinalizers)],
        ..SERVED
    },
    Patch { method: b"<init>", on_return: Some((THIS, Probe::LoaderCreated)), ..LOADER },
    Patch {
        method: b"<init>",
        on_return: Some((&[op::ALOAD_0, op::ALOAD_1], Probe::FinalizerMade)),
        ..FINALIZER
    },
    Patch {
        method: b"runFinalizer",
        on_entry: &[(THIS, Probe::FinalizerBegins)],
        on_return: Some((&[], Probe::FinalizerEnds)),
        ..FINALIZER
    },
    Patch {
        method: b"getenv",
        descriptor: b"(Ljava/lang/String;)",
        on_entry: &[(THIS, Probe::VariableRead)],
        ..ENVIRONMENT
    },
    Patch { method: b"getenv", ..ENVIRONMENT },
    Patch { method: b"environment", ..ENVIRONMENT },
    Patch {
        class: JOIN.class,
        method: b"dispatchUncaughtException",
        on_entry: &[(&[op::ALOAD_1], Probe::Uncaught)],
        ..SCHEDULED
    },
    Patch { method: b"isAlive", on_return: Some((&[op::ALOAD_0, op::ICONST_0], Probe::Sighted)), ..SIGHTING },
    Patch {
        method: b"getState",
        on_return: Some((&[op::ALOAD_0, op::ICONST_1], Probe::Sighted)),
        ..SIGHTING
    },
    // The other forms of `join` end up in these.
    Patch { descriptor: b"(J)", ..JOIN },
    Patch { descriptor: b"(Ljava/time/Duration;)", ..JOIN },
    Patch {
        class: "java/lang/VirtualThread",
        method: b"start",
        descriptor: b"(Ljdk/internal/vm/ThreadContainer;)",
        needed: |plan| plan.kinds.contains(Kind::Fork),
        on_entry: &[(THIS, Probe::VirtualThreadStarts)],
        ..SCHEDULED
    },
    Patch {
        class: "java/lang/VirtualThread",
        method: b"yieldContinuation",
        needed: |plan| plan.points.is_none() && plan.kinds.intersects(Kinds::HISTORY),
        on_entry: &[(THIS, Probe::VirtualThreadYields)],
        ..SCHEDULED
    },
];

/// Whether this plan changes any of the JDK's classes.
pub fn patches_any(plan: Plan) -> bool {
    PATCHES.iter().any(|patch| (patch.needed)(plan))
}

/// Whether this plan changes the JDK's class of this name.
pub fn patches(plan: Plan, class: &[u8]) -> bool {
    references::acts_for_the_program(plan, class)
        || PATCHES.iter().any(|patch| patch.class.as_bytes() == class && (patch.needed)(plan))
}

/// Whether a class names a method that this plan changes.
pub fn calls_patched(plan: Plan, file: &ClassFile) -> bool {
    let mut members = (1..file.pool.len()).filter_map(|index| file.pool.member_ref(index as u16).ok());
    members.any(|member| {
        let is_named = |patch: &Patch| (patch.class.as_bytes(), patch.method) == (member.owner, member.name);
        PATCHES.iter().any(|patch| is_named(patch) && (patch.needed)(plan))
    })
}

pub fn patch(plan: Plan, bytes: &[u8]) -> Result<Vec<u8>> {
    let file = ClassFile::parse(bytes)?;
    if references::acts_for_the_program(plan, file.name) {
        return Ok(probe_references(&file)?.unwrap_or_else(|| bytes.to_vec()));
    }
    let mut assembler = Assembler::new(Rewriter::new(&file));
    for (index, method) in file.methods.iter().enumerate() {
        let applies = |patch: &&Patch| {
            (patch.class.as_bytes(), patch.method) == (file.name, method.name)
                && method.descriptor.starts_with(patch.descriptor)
                && (patch.needed)(plan)
        };
        let Some(patch) = PATCHES.iter().find(applies) else { continue };
        let Some(code) = file.code(method)? else { continue };
        let instructions = code.instructions()?;

        let mut splice = Splice::default();
        splice.extra_stack = 2;
        for &(operands, probe) in patch.on_entry {
            splice.entry(assembler.begin(operands).call(probe)?);
        }
        if let Some((operands, probe)) = patch.on_return {
            let exit = assembler.begin(operands).call(probe)?;
            for instruction in instructions.iter().filter(|instruction| is_return(instruction)) {
                splice.before(instruction.offset, exit);
            }
            if patch.finally {
                splice.on_throw(exit);
            }
        }
        for call in instructions.iter().filter(|it| patch.seizes_locks && it.opcode == op::INVOKEVIRTUAL) {
            if file.pool.member_ref(call.constant())?.name == b"lock" {
                splice.before(call.offset, assembler.begin(&[op::DUP, op::DUP]).call(Probe::SeizeLock)?);
                splice.after(call.offset, assembler.begin(&[]).call(Probe::LeaveSeizedLock)?);
            }
        }
        assembler.rewriter.splice(index, &code, &instructions, &splice)?;
    }
    Ok(assembler.rewriter.finish())
}

/// `None` if the class has nothing to do with references.
pub fn probe_references(file: &ClassFile) -> Result<Option<Vec<u8>>> {
    let (mut assembler, mut is_changed) = (Assembler::new(Rewriter::new(file)), false);
    for (index, method) in file.methods.iter().enumerate() {
        let Some(code) = file.code(method)? else { continue };
        let (instructions, mut splice) = (code.instructions()?, Splice::default());
        splice.extra_stack = 4;
        for instruction in &instructions {
            if let Some(site) = Site::at(file, instruction)? {
                splice.before(instruction.offset, site.before(&mut assembler)?);
                splice.after(instruction.offset, site.after(&mut assembler)?);
            }
        }
        if !splice.is_empty() {
            assembler.rewriter.splice(index, &code, &instructions, &splice)?;
            is_changed = true;
        }
    }
    Ok(is_changed.then(|| assembler.rewriter.finish()))
}
