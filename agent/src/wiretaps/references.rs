//! The probes where code makes or looks at a weak, soft or phantom reference. `replay/references.rs` says why.

use wiretap_bytecode::{ClassFile, Instruction, Result, op};

use super::assembler::{Assembler, Probe};

/// The most that one site adds to a method.
pub const BYTES_PER_SITE: usize = 16;

pub const REFERENCES: [&str; 3] =
    ["java/lang/ref/WeakReference", "java/lang/ref/SoftReference", "java/lang/ref/PhantomReference"];
const WEAK_MAP: &[u8] = b"java/util/WeakHashMap";
const CLEANER: &[u8] = b"jdk/internal/ref/CleanerImpl";

#[derive(Clone, Copy)]
pub enum Site {
    /// The program makes a reference, a weak map or a cleaner.
    Make,
    Get,
    RefersTo,
    Enqueue,
    /// One of the JDK's classes stores its new queue.
    Queue(Probe),
}

/// Whether the JDK's class of this name works with references on the program's behalf.
pub fn acts_for_the_program(class: &[u8]) -> bool {
    class.starts_with(WEAK_MAP) || class == CLEANER
}

impl Site {
    pub fn at(class: &ClassFile, instruction: &Instruction) -> Result<Option<Site>> {
        if !matches!(instruction.opcode, op::PUTFIELD | op::INVOKEVIRTUAL..=op::INVOKESTATIC) {
            return Ok(None);
        }
        let (member, is_jdk) =
            (class.pool.member_ref(instruction.constant())?, acts_for_the_program(class.name));
        // The program's own classes may extend a reference's.
        let may_be_reference = || {
            instruction.opcode != op::INVOKESTATIC
                && (!member.owner.starts_with(b"java/")
                    || member.owner.starts_with(b"java/lang/ref/")
                    || member.owner == b"java/util/WeakHashMap$Entry")
        };
        let makes =
            || member.owner == WEAK_MAP || REFERENCES.iter().any(|name| name.as_bytes() == member.owner);
        Ok(match (member.name, member.descriptor) {
            (b"get", b"()Ljava/lang/Object;") if may_be_reference() => Some(Site::Get),
            (b"refersTo", b"(Ljava/lang/Object;)Z") if may_be_reference() => Some(Site::RefersTo),
            (b"enqueue", b"()Z") if may_be_reference() => Some(Site::Enqueue),
            (b"queue", b"Ljava/lang/ref/ReferenceQueue;") if is_jdk => {
                Some(Site::Queue(if class.name == CLEANER { Probe::CleanerQueue } else { Probe::MapQueue }))
            }
            (b"<init>", _) if !is_jdk && makes() => Some(Site::Make),
            (b"create", _) if member.owner == b"java/lang/ref/Cleaner" => Some(Site::Make),
            _ => None,
        })
    }

    /// The code that goes before the instruction. It leaves copies of the operands for `after`.
    pub fn before<'s>(self, assembler: &'s mut Assembler) -> Result<&'s [u8]> {
        match self {
            Site::Make => assembler.begin(&[]).call(Probe::MakesReference),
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
