//! The probes where code makes or looks at a weak, soft or phantom reference. `replay/references.rs` says why.

use wiretap_bytecode::{ClassFile, Instruction, Result, op};

use super::Plan;
use super::assembler::{Assembler, Probe};

/// The most that one site adds to a method.
pub const BYTES_PER_SITE: usize = 16;

pub const REFERENCES: [&str; 3] =
    ["java/lang/ref/WeakReference", "java/lang/ref/SoftReference", "java/lang/ref/PhantomReference"];
const WEAK_MAP: &[u8] = b"java/util/WeakHashMap";
const CLEANER: &[u8] = b"jdk/internal/ref/CleanerImpl";

/// The JDK's classes, by the starts of their names, that do something visible once the program drops an object.
const WATCHERS: [&[u8]; 10] = [
    b"java/util/Timer",
    b"java/util/concurrent/Executors$AutoShutdown",
    b"java/util/concurrent/Executors$Finalizable",
    b"java/util/logging/L",
    b"jdk/internal/net/http/HttpClient",
    b"sun/nio/ch/FileLockTable",
    b"sun/nio/ch/SharedFileLockTable",
    b"sun/rmi/transport/",
    // It draws random numbers for each key that it has forgotten.
    b"sun/security/rsa/RSACore",
    b"sun/util/logging/PlatformLogger",
];

#[derive(Clone, Copy)]
pub enum Site {
    /// The program makes a reference, a weak map or a cleaner.
    Make,
    /// A watcher registers an action with the JDK's common cleaner.
    Register,
    Get,
    RefersTo,
    Enqueue,
    /// One of the JDK's classes stores its new queue.
    Queue(Probe),
}

/// Whether the JDK's class of this name works with references on the program's behalf.
pub fn acts_for_the_program(plan: Plan, class: &[u8]) -> bool {
    plan.serves_inputs && has_queue(class) || watches_the_program(plan, class)
}

/// Whether the references and finalizers of the JDK's class of this name count as the program's own.
pub fn watches_the_program(plan: Plan, class: &[u8]) -> bool {
    plan.serves_as_of(2) && is_watcher(class)
}

fn is_watcher(class: &[u8]) -> bool {
    WATCHERS.iter().any(|start| class.starts_with(start))
}

fn has_queue(class: &[u8]) -> bool {
    class.starts_with(WEAK_MAP) || class == CLEANER
}

impl Site {
    pub fn at(class: &ClassFile, instruction: &Instruction) -> Result<Option<Site>> {
        if !matches!(instruction.opcode, op::PUTFIELD | op::INVOKEVIRTUAL..=op::INVOKESTATIC) {
            return Ok(None);
        }
        let (member, has_queue) = (class.pool.member_ref(instruction.constant())?, has_queue(class.name));
        // The program's own classes may extend a reference's.
        let may_be_reference = || {
            instruction.opcode != op::INVOKESTATIC
                && (!member.owner.starts_with(b"java/")
                    || member.owner.starts_with(b"java/lang/ref/")
                    || member.owner == b"java/util/WeakHashMap$Entry"
                    || is_watcher(member.owner))
        };
        let makes =
            || member.owner == WEAK_MAP || REFERENCES.iter().any(|name| name.as_bytes() == member.owner);
        Ok(match (member.name, member.descriptor) {
            (b"get", b"()Ljava/lang/Object;") if may_be_reference() => Some(Site::Get),
            (b"refersTo", b"(Ljava/lang/Object;)Z") if may_be_reference() => Some(Site::RefersTo),
            (b"enqueue", b"()Z") if may_be_reference() => Some(Site::Enqueue),
            (b"queue", b"Ljava/lang/ref/ReferenceQueue;") if has_queue => {
                Some(Site::Queue(if class.name == CLEANER { Probe::CleanerQueue } else { Probe::MapQueue }))
            }
            (b"<init>", _) if !has_queue && makes() => Some(Site::Make),
            (b"create", _) if member.owner == b"java/lang/ref/Cleaner" => Some(Site::Make),
            (b"register", _) if member.owner == b"java/lang/ref/Cleaner" && is_watcher(class.name) => {
                Some(Site::Register)
            }
            _ => None,
        })
    }

    /// The code that goes before the instruction. It leaves copies of the operands for `after`.
    pub fn before<'s>(self, assembler: &'s mut Assembler) -> Result<&'s [u8]> {
        match self {
            Site::Make => assembler.begin(&[]).call(Probe::MakesReference),
            Site::Register => assembler.begin(&[]).call(Probe::RegistersCleanup),
            Site::Get => assembler.begin(&[op::DUP, op::DUP]).call(Probe::Looks),
            Site::RefersTo => assembler.begin(&[op::DUP2, op::DUP2, op::POP]).call(Probe::Looks),
            Site::Enqueue => assembler.begin(&[op::DUP]).call(Probe::Enqueues),
            Site::Queue(probe) => assembler.begin(&[]).call(probe),
        }
    }

    /// The result stays the call's own, as the message of a `NullPointerException` would show.
    pub fn after<'s>(self, assembler: &'s mut Assembler) -> Result<&'s [u8]> {
        match self {
            Site::Get => assembler.begin(&[op::DUP_X1]).call(Probe::Got),
            Site::RefersTo => assembler.begin(&[op::DUP_X2]).call(Probe::Compared),
            _ => Ok(&[]),
        }
    }
}
