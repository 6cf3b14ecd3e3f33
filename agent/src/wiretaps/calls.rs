//! The detail probes around calls: receivers and results, copies of arrays, and `Unsafe`'s accesses.

use wiretap_bytecode::descriptor::{Signature, slots};
use wiretap_bytecode::op::*;
use wiretap_bytecode::{Error, Instruction, MemberRef, Result};
use wiretap_history::{Kind, Kinds, Role};

use super::assembler::{Probe, Width};
use super::findings::Around;
use super::lists;
use super::method::MethodTap;

/// The kinds that [`MethodTap::details_around`] emits.
pub const AROUND_CALLS: Kinds = {
    use Kind::*;
    Kinds::of(&[Receiver, Result, ReadRange, WriteRange, RawRead, RawWrite, Synchronise, LibraryCall])
};

/// The JDK's native methods that give and take data through a socket, pipe or channel.
const SENDERS: &str = "connect0 send send0 socketConnect socketWrite0 write0 writev0";
const RECEIVERS: &str = "accept accept0 read0 readv0 receive0 socketAccept socketRead0";

/// What a method of `Unsafe` does to the place that it is given: a base and an offset, or an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum RawAccess {
    Read,
    Write,
    /// Writes if it returns `true`.
    Attempt,
}

impl RawAccess {
    fn of(called: MemberRef) -> Option<RawAccess> {
        let is_unsafe = matches!(called.owner, b"sun/misc/Unsafe" | b"jdk/internal/misc/Unsafe");
        let names_a_place =
            [&b"(Ljava/lang/Object;J"[..], b"(J"].iter().any(|it| called.descriptor.starts_with(it));
        if !is_unsafe || !names_a_place {
            return None;
        }
        use RawAccess::*;
        let verbs = [
            ("compareAndExchange", Write),
            ("compareAnd", Attempt),
            ("weakCompareAnd", Attempt),
            ("getAnd", Write),
            ("get", Read),
            ("put", Write),
        ];
        verbs.into_iter().find(|(verb, _)| called.name.starts_with(verb.as_bytes())).map(|(_, access)| access)
    }
}

/// Whether a race or a lock inside this callee should be put down to its caller.
fn is_library_call(called: MemberRef) -> bool {
    let is_stateless = |name: &[u8]| name.starts_with(b"function/") || name == b"Objects";
    called.owner.strip_prefix(b"java/util/").is_some_and(|name| !is_stateless(name))
        || matches!(called.owner, b"java/lang/Iterable" | b"java/lang/StringBuffer")
}

/// A call's arguments, each with the spare local that holds it and the opcode that loads it.
struct Spilled(Vec<(u8, u16)>);

impl MethodTap<'_, '_, '_, '_> {
    /// The code that goes outside a call's `Call` and `Return` probes.
    pub fn details_around(&mut self, instruction: &Instruction) -> Result<Around> {
        let mut around = Around::default();
        if !matches!(instruction.opcode, INVOKEVIRTUAL..=INVOKEINTERFACE)
            || !self.kinds.intersects(AROUND_CALLS)
        {
            return Ok(around);
        }
        let called = self.class.file.pool.member_ref(instruction.constant())?;
        if called.name == b"<init>" {
            return Ok(around);
        }
        let signature = Signature::parse(called.descriptor)?;
        let Around { before, after } = &mut around;

        let raw = RawAccess::of(called).filter(|_| self.wants(Kind::RawRead));
        let copies =
            self.wants(Kind::ReadRange) && (called.owner, called.name) == (b"java/lang/System", b"arraycopy");
        let shows_receiver = self.wants(Kind::Receiver) && instruction.opcode != INVOKESTATIC;
        if raw.is_some() || copies || shows_receiver {
            let spilled = self.spill(signature, before)?;
            if shows_receiver {
                before.extend(self.probe(instruction, &[DUP], Kind::Receiver, Probe::Object)?);
            }
            before.extend(self.reload(&spilled, 0..spilled.0.len()));
            if let Some(access) = raw {
                let (result, kind, probe): (&[u8], _, _) = match access {
                    RawAccess::Read => (&[], Kind::RawRead, Probe::Raw),
                    RawAccess::Write => (&[], Kind::RawWrite, Probe::Raw),
                    RawAccess::Attempt => (&[DUP], Kind::RawRead, Probe::RawAttempt),
                };
                let operands = match called.descriptor.starts_with(b"(J") {
                    true => [result, &[ACONST_NULL], &self.reload(&spilled, [0])].concat(),
                    false => [result, &self.reload(&spilled, [0, 1])].concat(),
                };
                after.extend(self.probe(instruction, &operands, kind, probe)?);
            }
            if copies {
                for (arguments, kind) in [([0, 1, 4], Kind::ReadRange), ([2, 3, 4], Kind::WriteRange)] {
                    let operands = self.reload(&spilled, arguments);
                    after.extend(self.probe(instruction, &operands, kind, Probe::Element(Width::Int))?);
                }
            }
        }

        if (called.name, called.descriptor) == (b"clone", b"()Ljava/lang/Object;") {
            if called.owner.starts_with(b"[") && self.wants(Kind::ReadRange) {
                before.push(DUP);
                after.extend(self.probe(instruction, &[DUP_X1], Kind::ReadRange, Probe::Cloned)?);
            } else if instruction.opcode == INVOKESPECIAL && self.wants(Kind::Synchronise) {
                before.extend(self.role_at_call(instruction, DUP, Role::Clone)?);
            }
        }
        let does_io = [&b"sun/nio/ch/"[..], b"java/net/"].iter().any(|start| called.owner.starts_with(start));
        if does_io && self.class.plan.is_inner && self.wants(Kind::Synchronise) {
            if lists(SENDERS, called.name) {
                before.extend(self.role_at_call(instruction, ACONST_NULL, Role::Send)?);
            } else if lists(RECEIVERS, called.name) {
                after.extend(self.role_at_call(instruction, ACONST_NULL, Role::Receive)?);
            }
        }
        if self.wants(Kind::LibraryCall) && is_library_call(called) {
            before.extend(self.probe(instruction, &[], Kind::LibraryCall, Probe::Mark)?);
        }
        if self.wants(Kind::Result)
            && let Some(width) = match signature.result {
                b"Z" => Some(Width::Int),
                [b'L' | b'[', ..] => Some(Width::Reference),
                _ => None,
            }
        {
            after.extend(self.probe(instruction, &[DUP], Kind::Result, Probe::Value(width))?);
        }
        Ok(around)
    }

    fn probe(&mut self, call: &Instruction, operands: &[u8], kind: Kind, probe: Probe) -> Result<&[u8]> {
        let site = self.call_site(call)?;
        let tag = self.tag(kind, site);
        self.class.assembler.begin(operands).int(tag).call(probe)
    }

    fn role_at_call(&mut self, call: &Instruction, object: u8, role: Role) -> Result<&[u8]> {
        let operands = self.class.assembler.begin(&[object, ACONST_NULL]).int(role as u32).code().to_vec();
        self.probe(call, &operands, Kind::Synchronise, Probe::Synchronise)
    }

    /// Moves a call's arguments off the stack. The receiver stays, so the JVM can still say why it is null.
    fn spill(&mut self, signature: Signature, code: &mut Vec<u8>) -> Result<Spilled> {
        let mut next = usize::from(self.code.max_locals) + usize::from(self.class.splice.added_locals);
        let mut spilled = Vec::new();
        for parameter in signature.parameters() {
            spilled.push((load_opcode(parameter), next as u16));
            next += slots(parameter);
        }
        let locals = u16::try_from(next).map_err(|_| Error::TableFull { entries: "locals" })?;
        self.class.assembler.rewriter.reserve_locals(self.index, self.code, locals)?;
        for &(load, local) in spilled.iter().rev() {
            code.extend(self.class.assembler.begin(&[]).local(load + (ISTORE - ILOAD), local).code());
        }
        Ok(Spilled(spilled))
    }

    fn reload(&mut self, spilled: &Spilled, arguments: impl IntoIterator<Item = usize>) -> Vec<u8> {
        let assembler = self.class.assembler.begin(&[]);
        for &(load, local) in arguments.into_iter().filter_map(|argument| spilled.0.get(argument)) {
            assembler.local(load, local);
        }
        assembler.code().to_vec()
    }

    /// An `Argument` for each parameter that is a reference.
    pub fn arguments_at_entry(&mut self, code: &mut Vec<u8>) -> Result<()> {
        if !self.wants(Kind::Argument) {
            return Ok(());
        }
        let (tag, mut local) = (self.tag(Kind::Argument, self.id()), usize::from(!self.is_static()));
        for (number, parameter) in Signature::parse(self.method.descriptor)?.parameters().enumerate() {
            if load_opcode(parameter) == ALOAD {
                let assembler = self.class.assembler.begin(&[]).load(local as u16);
                code.extend(assembler.int(number as u32).int(tag).call(Probe::Argument)?);
            }
            local += slots(parameter);
        }
        Ok(())
    }
}

fn load_opcode(descriptor: &[u8]) -> u8 {
    match descriptor {
        b"J" => LLOAD,
        b"F" => FLOAD,
        b"D" => DLOAD,
        [b'L' | b'[', ..] => ALOAD,
        _ => ILOAD,
    }
}
