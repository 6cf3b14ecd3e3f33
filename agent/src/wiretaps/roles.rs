//! The methods that order threads in ways that no access or monitor shows, and the [`Role`]s that tell of them.

use wiretap_bytecode::op::*;
use wiretap_bytecode::{Error, Result};
use wiretap_history::Role::{self, *};
use wiretap_history::{Kind, Operation, SiteId};

use self::Operand::*;
use super::assembler::Probe;
use super::lists;
use super::method::MethodTap;

/// The object of an event.
#[derive(Clone, Copy)]
enum Operand {
    Nothing,
    /// The receiver, or a static method's first argument.
    First,
    /// A field of the receiver. The receiver itself is then the event's value.
    Field(&'static str),
    CurrentThread,
    OwnClass,
    /// The result. There is no event if it is null.
    Returned,
}

/// The events of some methods.
#[derive(Clone, Copy)]
struct Script {
    object: Operand,
    on_entry: &'static [Role],
    on_return: &'static [Role],
    on_throw: &'static [Role],
}

const SILENT: Script = Script { object: Nothing, on_entry: &[], on_return: &[], on_throw: &[] };
const HUSHED: Script =
    Script { object: Nothing, on_entry: &[Hush], on_return: &[Unhush], on_throw: &[Unhush] };
const LOCKING: Script = Script { object: Field("sync"), ..HUSHED };
const ON_CONDITION: Script = Script { object: Field("this$0"), ..HUSHED };

const LOCKS: &str =
    "java/util/concurrent/locks/ReentrantLock java/util/concurrent/locks/ReentrantReadWriteLock$WriteLock";
const READ_LOCK: &str = "java/util/concurrent/locks/ReentrantReadWriteLock$ReadLock";
const INSPECTED: &str =
    "java/util/concurrent/locks/ReentrantLock java/util/concurrent/locks/ReentrantReadWriteLock";
const CONDITIONS: &str = "java/util/concurrent/locks/AbstractQueuedSynchronizer$ConditionObject \
                          java/util/concurrent/locks/AbstractQueuedLongSynchronizer$ConditionObject";
const LOCK_SUPPORT: &str = "java/util/concurrent/locks/LockSupport";
const THREAD: &str = "java/lang/Thread";

/// Classes, method names and events.
#[rustfmt::skip]
const SCRIPTS: &[(&str, &str, Script)] = &[
    (LOCKS, "lock lockInterruptibly", Script { on_entry: &[WantLock, Hush], on_return: &[Unhush, Lock], ..LOCKING }),
    (LOCKS, "tryLock", Script { on_return: &[Unhush, TryLock], ..LOCKING }),
    (LOCKS, "unlock", Script { on_return: &[Unhush, Unlock], ..LOCKING }),
    (READ_LOCK, "lock lockInterruptibly", Script { on_entry: &[WantShare, Hush], on_return: &[Unhush, Share], ..LOCKING }),
    (READ_LOCK, "tryLock", Script { on_return: &[Unhush, TryShare], ..LOCKING }),
    (READ_LOCK, "unlock", Script { on_return: &[Unhush, Unshare], ..LOCKING }),
    (INSPECTED, "getOwner getQueueLength getReadLockCount getWaitQueueLength hasQueuedThread hasQueuedThreads hasWaiters \
                 isLocked isWriteLocked", Script { on_entry: &[Inspect, Hush], ..LOCKING }),
    (CONDITIONS, "await awaitNanos awaitUninterruptibly awaitUntil",
        Script { on_entry: &[Await], on_return: &[Awoken], on_throw: &[Awoken], ..ON_CONDITION }),
    (CONDITIONS, "signal signalAll", Script { on_entry: &[Signal, Hush], ..ON_CONDITION }),
    (LOCK_SUPPORT, "unpark", Script { object: First, on_entry: &[Unpark], ..SILENT }),
    (LOCK_SUPPORT, "park parkNanos parkUntil", Script { object: CurrentThread, on_return: &[Parked], ..SILENT }),

    (THREAD, "interrupt", Script { object: First, on_entry: &[Interrupt], ..SILENT }),
    (THREAD, "isInterrupted", Script { object: First, on_entry: &[SeeInterrupt], ..SILENT }),
    (THREAD, "interrupted", Script { object: CurrentThread, on_entry: &[SeeInterrupt], ..SILENT }),
    ("java/lang/InterruptedException", "<init>", Script { object: CurrentThread, on_entry: &[SeeInterrupt], ..SILENT }),

    ("java/lang/ref/ReferenceQueue", "poll remove", Script { object: Returned, on_return: &[Collect], ..SILENT }),
    ("java/lang/ref/Finalizer", "runFinalizer", Script { on_entry: &[Collect], ..SILENT }),
    ("java/lang/Class", "forName", Script { object: Returned, on_return: &[UseClass], ..SILENT }),

    // Which thread gets to do these is chance, and orders nothing that the program may rely on.
    ("java/lang/invoke/MethodHandleNatives",
        "findMethodHandleType linkCallSite linkDynamicConstant linkMethod linkMethodHandleConstant", HUSHED),
    ("java/util/concurrent/ThreadLocalRandom", "localInit", HUSHED),
    ("java/util/Random", "seedUniquifier", HUSHED),
    ("jdk/internal/vm/ThreadContainers$RootContainer$TrackingRootContainer \
      jdk/internal/vm/ThreadContainers$RootContainer$CountingRootContainer", "add onExit onStart remove", HUSHED),
];

/// In these, each method that uses a map keeps one of the JVM's caches, and is hushed.
const CACHE_KEEPERS: [&[u8]; 5] = [
    b"java/lang/WeakPairMap",
    b"java/lang/invoke/",
    b"java/lang/reflect/",
    b"jdk/internal/loader/AbstractClassLoaderValue",
    b"jdk/internal/util/ReferencedKey",
];

/// A field's method handle, and with it reflection, gets its place from these methods. The code that uses the place
/// is spun by the JDK and cannot have probes.
const FIELD_HANDLES: (&[u8], &str) =
    (b"java/lang/invoke/DirectMethodHandle", "checkBase fieldOffset staticBase staticOffset");

fn keeps_caches(class: &[u8]) -> bool {
    CACHE_KEEPERS.iter().any(|start| class.starts_with(start)) && !class.ends_with(b"$Holder")
}

/// Whether one of the JDK's classes may have methods with roles, apart from its initialiser.
pub fn has_roles(class: &[u8]) -> bool {
    keeps_caches(class) || SCRIPTS.iter().any(|(classes, ..)| lists(classes, class))
}

/// Whether a method of the JDK may have roles.
pub fn has_role(class: &[u8], method: &[u8]) -> bool {
    keeps_caches(class) || script_in_jdk(class, method).is_some()
}

fn script_in_jdk(class: &[u8], method: &[u8]) -> Option<Script> {
    let listed = SCRIPTS.iter().find(|(classes, names, _)| lists(classes, class) && lists(names, method));
    listed.map(|&(_, _, script)| script).or((method == b"<clinit>").then_some(HUSHED))
}

/// The code of a method's roles.
#[derive(Default)]
pub struct Roles {
    pub on_entry: Vec<u8>,
    pub on_return: Vec<u8>,
    pub on_throw: Vec<u8>,
    /// Whether `on_throw` loads the receiver.
    pub reads_this: bool,
}

impl MethodTap<'_, '_, '_, '_> {
    pub fn roles(&mut self) -> Result<Roles> {
        let (class, name) = (self.class.file.name, self.method.name);
        let mut roles = Roles::default();
        if !self.wants(Kind::Synchronise) {
            return Ok(roles);
        }
        let script = match name {
            _ if class == FIELD_HANDLES.0 && lists(FIELD_HANDLES.1, name) => {
                let site = self.site(None, Operation::Monitor);
                let (copy, probe) = if name.ends_with(b"Base") {
                    (DUP, Probe::HandleBase)
                } else {
                    (DUP2, Probe::HandleOffset)
                };
                let tag = self.tag(Kind::RawWrite, site);
                roles.on_return.extend(self.class.assembler.begin(&[copy]).int(tag).call(probe)?);
                return Ok(roles);
            }
            _ if self.class.plan.is_jdk => match script_in_jdk(class, name) {
                Some(script) => script,
                None if keeps_caches(class) && name != b"<init>" && self.uses_a_map() => HUSHED,
                None => return Ok(roles),
            },
            b"<clinit>" => Script { object: OwnClass, on_return: &[InitialiseClass], ..SILENT },
            _ if self.is_static() || name == b"<init>" => {
                let site = self.site(None, Operation::Monitor);
                let tag = self.tag(Kind::Synchronise, site);
                roles.on_entry.extend(self.class.assembler.begin(&[]).int(tag).call(Probe::UsesClass)?);
                return Ok(roles);
            }
            _ => return Ok(roles),
        };

        let site = self.site(None, Operation::Monitor);
        roles.reads_this = matches!(script.object, Field(_));
        for (list, code) in [
            (script.on_entry, &mut roles.on_entry),
            (script.on_return, &mut roles.on_return),
            (script.on_throw, &mut roles.on_throw),
        ] {
            for &role in list {
                let object = if matches!(role, Hush | Unhush) { Nothing } else { script.object };
                self.role(role, object, site, code)?;
            }
        }
        Ok(roles)
    }

    fn uses_a_map(&self) -> bool {
        let calls =
            self.instructions.iter().filter(|it| matches!(it.opcode, INVOKEVIRTUAL | INVOKEINTERFACE));
        let mut owners =
            calls.filter_map(|call| Some(self.class.file.pool.member_ref(call.constant()).ok()?.owner));
        owners.any(|owner| owner.starts_with(b"java/util/") && owner.ends_with(b"Map"))
    }

    fn role(&mut self, role: Role, object: Operand, site: SiteId, code: &mut Vec<u8>) -> Result<()> {
        let (tag, is_attempt) = (self.tag(Kind::Synchronise, site), matches!(role, TryLock | TryShare));
        let file = self.class.file;
        let assembler = self.class.assembler.begin(if is_attempt { &[DUP] } else { &[] });
        match object {
            Nothing => assembler.ops(&[ACONST_NULL, ACONST_NULL]),
            First => assembler.ops(&[ALOAD_0, ACONST_NULL]),
            Returned => assembler.ops(&[DUP]),
            OwnClass => assembler.own_class(file)?.ops(&[ACONST_NULL]),
            CurrentThread => {
                let method = assembler.rewriter.method_ref(
                    THREAD.as_bytes(),
                    b"currentThread",
                    b"()Ljava/lang/Thread;",
                )?;
                assembler.with(INVOKESTATIC, method).ops(&[ACONST_NULL])
            }
            Field(name) => {
                let is_it = |&index: &u16| {
                    file.pool
                        .member_ref(index)
                        .is_ok_and(|it| (it.owner, it.name) == (file.name, name.as_bytes()))
                };
                let field = (1..file.pool.len() as u16).find(is_it).ok_or(Error::BadDescriptor)?;
                // A handler knows the receiver only as an object.
                assembler
                    .ops(&[ALOAD_0])
                    .with(CHECKCAST, file.this_class)
                    .with(GETFIELD, field)
                    .ops(&[ALOAD_0])
            }
        };
        let probe = match object {
            Returned => Probe::Argument,
            _ if is_attempt => Probe::Attempted,
            _ => Probe::Synchronise,
        };
        code.extend(assembler.int(role as u32).int(tag).call(probe)?);
        Ok(())
    }
}
