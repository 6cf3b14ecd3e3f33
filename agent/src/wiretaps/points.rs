//! Where a thread can be preempted.
//!
//! Stored schedules count these points. So they follow from a class's original bytes and the [`PointScope`]
//! alone, and a released scope's rule never changes.

use wiretap_bytecode::{ClassFile, Code, Instruction, Member, MemberRef, Result, access, op};
use wiretap_history::PointScope;

use super::collections;
use super::references::{BYTES_PER_SITE, Site};

/// A call, and room for a jump that it pushes out of range.
const BYTES_PER_POINT: usize = 4;
/// Two calls with their operands, and that room.
const BYTES_PER_TICKET: usize = 10;
/// Room for the code at a method's entry.
const SPARE_BYTES: usize = 64;

/// One method's points.
#[derive(Default)]
pub struct Points {
    pub at_entry: bool,
    /// The offsets of the instructions that have one before them, ascending.
    pub before: Vec<u32>,
    /// The offsets of the calls that leave a ticket for a collection, ascending.
    pub tickets: Vec<u32>,
    /// Whether the method is too large for all the points of its scope.
    pub thinned: bool,
    /// The instructions that deal with references, ascending. Their probes too are the same under any wiretaps.
    pub references: Vec<(u32, Site)>,
}

impl Points {
    pub fn place(
        scope: PointScope,
        class: &ClassFile,
        method: &Member,
        code: &Code,
        instructions: &[Instruction],
    ) -> Result<Points> {
        let has_tickets = scope == PointScope::Collections;
        let is_collection = has_tickets && collections::has_points(class.name);
        if has_tickets && is_of_test_framework(class.name)
            || is_collection && !collections::takes_ticket(method)
        {
            return Ok(Points::default());
        }
        let is_back_edge =
            |instruction: &Instruction| code.targets(instruction).any(|target| target <= instruction.offset);
        let mut points = Points {
            // A synchronized method has just taken a lock, and a lambda is often the body of the JDK's loop.
            at_entry: method.access & access::SYNCHRONIZED != 0 || method.name.starts_with(b"lambda$"),
            ..Points::default()
        };
        for instruction in instructions {
            // A collection's own calls need none: their methods have points.
            let is_inner_call =
                is_collection && matches!(instruction.opcode, op::INVOKEVIRTUAL..=op::INVOKEINTERFACE);
            if is_back_edge(instruction) || !is_inner_call && may_race(scope, class, method, instruction)? {
                points.before.push(instruction.offset);
            }
            if has_tickets && collections::leaves_ticket(class, instruction)? {
                points.tickets.push(instruction.offset);
            }
        }

        let fits =
            |count: usize| code.bytes.len() + count * BYTES_PER_POINT + SPARE_BYTES <= usize::from(u16::MAX);
        if !fits(points.before.len() + points.tickets.len() * BYTES_PER_TICKET.div_ceil(BYTES_PER_POINT)) {
            points.tickets.clear();
        }
        if !fits(points.before.len()) && !points.is_empty() {
            // Loops keep theirs if they can, or a thread that spins in one would never yield.
            points.before = instructions.iter().filter(|i| is_back_edge(i)).map(|i| i.offset).collect();
            if !fits(points.before.len()) {
                points = Points::default();
            }
            points.thinned = true;
        }
        Ok(points)
    }

    /// Says whether the method has room for them.
    pub fn add_references(
        &mut self,
        class: &ClassFile,
        code: &Code,
        instructions: &[Instruction],
    ) -> Result<bool> {
        for instruction in instructions {
            self.references.extend(Site::at(class, instruction)?.map(|site| (instruction.offset, site)));
        }
        let added = self.before.len() * BYTES_PER_POINT
            + self.tickets.len() * BYTES_PER_TICKET
            + self.references.len() * BYTES_PER_SITE;
        let fits =
            self.references.is_empty() || code.bytes.len() + added + SPARE_BYTES <= usize::from(u16::MAX);
        if !fits {
            self.references.clear();
        }
        Ok(fits)
    }

    pub fn is_empty(&self) -> bool {
        !self.at_entry && self.before.is_empty()
    }
}

/// Whether a class is part of the code with which a build tool runs tests in a JVM. Points depend on this.
pub fn is_of_test_runner(class: &[u8]) -> bool {
    const RUNNERS: [&[u8]; 3] = [b"org/apache/maven/surefire/", b"org/gradle/", b"worker/org/gradle/"];
    RUNNERS.iter().any(|package| class.starts_with(package))
}

/// A preemption in these is as good as one at the test's next point, and their counts vary with the clock.
fn is_of_test_framework(class: &[u8]) -> bool {
    const FRAMEWORKS: [&[u8]; 4] = [b"junit/", b"org/junit/", b"org/opentest4j/", b"org/testng/"];
    is_of_test_runner(class) || FRAMEWORKS.iter().any(|package| class.starts_with(package))
}

/// Whether another thread should get the chance to run just before this instruction.
fn may_race(
    scope: PointScope,
    class: &ClassFile,
    method: &Member,
    instruction: &Instruction,
) -> Result<bool> {
    let everywhere = scope != PointScope::Default;
    let member = || class.pool.member_ref(instruction.constant());
    let own_field = |field: MemberRef| {
        let declared = |own: &&Member| own.name == field.name && own.descriptor == field.descriptor;
        (field.owner == class.name)
            .then(|| class.fields.iter().find(declared))
            .flatten()
            .map(|own| own.access)
    };
    Ok(match instruction.opcode {
        op::MONITORENTER => true,
        // Linking it uses collections, which must find no ticket.
        op::INVOKEDYNAMIC => scope == PointScope::Collections,
        op::GETFIELD | op::GETSTATIC => match own_field(member()?) {
            Some(flags) if flags & access::FINAL != 0 => false,
            Some(flags) => everywhere || flags & (access::VOLATILE | access::STATIC) != 0,
            None => everywhere,
        },
        // An initialiser's own object or class is not shared yet.
        op::PUTFIELD => method.name != b"<init>" || member()?.owner != class.name,
        op::PUTSTATIC => method.name != b"<clinit>" || member()?.owner != class.name,
        op::IALOAD..=op::SALOAD => everywhere,
        op::IASTORE..=op::SASTORE => everywhere || method.name != b"<clinit>",
        op::INVOKEVIRTUAL..=op::INVOKEINTERFACE
            if scope == PointScope::Collections && may_be_synchronized(class, instruction, member()?) =>
        {
            true
        }
        op::INVOKEVIRTUAL | op::INVOKESTATIC | op::INVOKEINTERFACE => {
            let called = member()?;
            touches_shared_state(called)
                || everywhere && called.owner.starts_with(b"java/") && !is_value(called.owner)
        }
        _ => false,
    })
}

/// Whether a call may be of one of the program's synchronized methods, whose own point comes after the lock.
fn may_be_synchronized(class: &ClassFile, call: &Instruction, called: MemberRef) -> bool {
    let is_called = |own: &&Member| {
        (class.name, own.name, own.descriptor) == (called.owner, called.name, called.descriptor)
    };
    let is_known_not_to_be = |own: &Member| {
        own.access & access::SYNCHRONIZED == 0
            && (call.opcode == op::INVOKESTATIC || own.access & (access::PRIVATE | access::FINAL) != 0)
    };
    !called.owner.starts_with(b"java/")
        && called.name != b"<init>"
        && !is_of_test_framework(called.owner)
        && !class.methods.iter().find(is_called).is_some_and(is_known_not_to_be)
}

/// Whether this is a call into one of the JDK's classes that threads commonly share.
fn touches_shared_state(called: MemberRef) -> bool {
    match called.owner {
        b"java/util/Objects" | b"java/util/Arrays" | b"java/util/Iterator" | b"java/util/Optional" => false,
        b"java/lang/StringBuffer" | b"java/lang/invoke/VarHandle" | b"sun/misc/Unsafe" => true,
        b"java/io/PrintStream" | b"java/io/PrintWriter" => true,
        owner => owner.starts_with(b"java/util/") && !owner.starts_with(b"java/util/function/"),
    }
}

fn is_value(class: &[u8]) -> bool {
    const VALUES: [&[u8]; 11] = [
        b"String",
        b"Math",
        b"StrictMath",
        b"Boolean",
        b"Byte",
        b"Character",
        b"Short",
        b"Integer",
        b"Long",
        b"Float",
        b"Double",
    ];
    class.strip_prefix(b"java/lang/").is_some_and(|name| VALUES.contains(&name))
}
