//! The points inside the JDK's collections, under `PointScope::Collections`. Like all points, they never change.
//!
//! The JDK uses these classes itself, to load, link and cache, and not alike in every run. So a method's points
//! count only if the program has called it. A call of a collection leaves a *ticket* that is good until the next
//! point. The method that finds it keeps that fact in a local, and leaves tickets for its own calls.

use wiretap_bytecode::{ClassFile, Instruction, Member, MemberRef, Result, op};

use super::assembler::Probe;
use super::lists;
use super::method::MethodTap;

/// The classes of `java.util` that have points, as have those nested in them.
const CLASSES: &str = "AbstractCollection AbstractList AbstractQueue ArrayDeque ArrayList BitSet EnumMap HashMap \
                       HashSet Hashtable IdentityHashMap LinkedHashMap LinkedHashSet LinkedList PriorityQueue Stack \
                       TreeMap TreeSet Vector";
const WRAPPERS: &[u8] = b"java/util/Collections$Synchronized";
const STRING_BUFFER: &[u8] = b"java/lang/StringBuffer";

/// The other types of `java.util` through which those are called.
const SUPERTYPES: &str = "AbstractMap AbstractSet Collection Deque Enumeration Iterator List ListIterator Map \
                          NavigableMap NavigableSet Queue SequencedCollection SequencedMap SequencedSet Set \
                          SortedMap SortedSet";

/// The methods that may be a collection's when they are called on one of the program's classes.
const INHERITED: &str = "add addAll clear compute computeIfAbsent contains containsKey get getOrDefault merge offer \
                         poll put putAll putIfAbsent remove";

fn is_among(names: &str, class: &[u8]) -> bool {
    let outermost =
        class.strip_prefix(b"java/util/").and_then(|name| name.split(|&byte| byte == b'$').next());
    outermost.is_some_and(|outermost| lists(names, outermost))
}

pub fn has_points(class: &[u8]) -> bool {
    is_among(CLASSES, class) || class.starts_with(WRAPPERS) || class == STRING_BUFFER
}

/// A new collection is not shared yet, but one that it copies may be.
fn may_share(name: &[u8], descriptor: &[u8]) -> bool {
    !name.starts_with(b"<") || matches!(descriptor, b"(Ljava/util/Collection;)V" | b"(Ljava/util/Map;)V")
}

pub fn takes_ticket(method: &Member) -> bool {
    may_share(method.name, method.descriptor)
}

/// Whether an instruction is a call that leaves a ticket.
pub fn leaves_ticket(class: &ClassFile, instruction: &Instruction) -> Result<bool> {
    if !matches!(instruction.opcode, op::INVOKEVIRTUAL..=op::INVOKEINTERFACE) {
        return Ok(false);
    }
    let MemberRef { owner, name, descriptor, .. } = class.pool.member_ref(instruction.constant())?;
    // The static methods of the supertypes, such as `List.of`, make immutable collections.
    let is_supertype = instruction.opcode != op::INVOKESTATIC
        && (is_among(SUPERTYPES, owner)
            || owner == b"java/lang/Iterable"
            || !owner.starts_with(b"java/") && lists(INHERITED, name));
    Ok((has_points(owner) || is_supertype) && may_share(name, descriptor))
}

impl MethodTap<'_, '_, '_, '_> {
    /// Whether this is a collection's method with a local that says if its points count.
    pub fn keeps_ticket(&self) -> bool {
        self.class.plan.is_jdk && !(self.points.is_empty() && self.points.tickets.is_empty())
    }

    /// It follows those of the findings.
    fn ticket_local(&self) -> u16 {
        self.code.max_locals.saturating_add(self.added_locals())
    }

    pub fn ticket_at_entry(&mut self) -> Result<Vec<u8>> {
        let mut code = Vec::new();
        if self.keeps_ticket() {
            let (local, assembler) = (self.ticket_local(), &mut self.class.assembler);
            assembler.begin(&[]).call(Probe::TakeTicket)?;
            code.extend(assembler.local(op::ISTORE, local).code());
        }
        Ok(code)
    }

    /// The code of one point.
    pub fn point(&mut self) -> Result<Vec<u8>> {
        let probe = self.class.point_probe();
        if !self.keeps_ticket() {
            return Ok(self.class.assembler.begin(&[]).call(probe)?.to_vec());
        }
        let probe = if probe == Probe::Point { Probe::InnerPoint } else { Probe::MarkedInnerPoint };
        let local = self.ticket_local();
        Ok(self.class.assembler.begin(&[]).local(op::ILOAD, local).call(probe)?.to_vec())
    }

    /// The code before and after a call that leaves a ticket.
    pub fn ticket_around(&mut self) -> Result<[Vec<u8>; 2]> {
        let local = self.keeps_ticket().then(|| self.ticket_local());
        let assembler = &mut self.class.assembler;
        let mut call = |probe| match local {
            Some(local) => assembler.begin(&[]).local(op::ILOAD, local).call(probe).map(<[u8]>::to_vec),
            None => assembler.begin(&[op::ICONST_1]).call(probe).map(<[u8]>::to_vec),
        };
        Ok([call(Probe::LeaveTicket)?, call(Probe::VoidTicket)?])
    }
}
