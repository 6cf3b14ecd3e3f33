//! The probes behind call edges, points-to facts and objects' origins. `findings/` says how they work.

use wiretap_bytecode::descriptor::{Signature, slots};
use wiretap_bytecode::op::*;
use wiretap_bytecode::{Instruction, Result, Slot};
use wiretap_history::{SiteId, ValueType};

use super::ClassTap;
use super::assembler::{Probe, Width};
use super::closed_calls::is_closed;
use super::instructions::shuffle;
use super::method::MethodTap;
use crate::findings::facts::{FIRST_PARAMETER, LABELS, RECEIVER, RETURN};

/// The JDK's final classes that calls commonly return. No method of the program's has one as its receiver.
const SEALED_RESULTS: [&[u8]; 10] = [
    b"Ljava/lang/String;",
    b"Ljava/lang/StringBuilder;",
    b"Ljava/lang/StringBuffer;",
    b"Ljava/lang/Class;",
    b"Ljava/lang/Integer;",
    b"Ljava/lang/Long;",
    b"Ljava/lang/Double;",
    b"Ljava/lang/Boolean;",
    b"Ljava/lang/Character;",
    b"Ljava/util/Optional;",
];

/// The code for one instruction.
#[derive(Default)]
pub struct Around {
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

fn is_call(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, INVOKEVIRTUAL..=INVOKEDYNAMIC)
}

/// Whether an instruction is a call that may enter a traced method, directly or not.
pub fn may_lead_to_edge(class: &ClassTap, instruction: &Instruction) -> bool {
    let is_closed = || class.file.pool.member_ref(instruction.constant()).is_ok_and(is_closed);
    is_call(instruction) && (class.plan.selection.traces_jdk() || !is_closed())
}

fn is_reference(descriptor: &[u8]) -> bool {
    matches!(descriptor, [b'L' | b'[', ..])
}

impl MethodTap<'_, '_, '_, '_> {
    /// Whether the method changes its thread's call site, and so must keep the one that it found.
    fn keeps_call_site(&self) -> bool {
        self.wanted.edges && self.may_lead_to_edges
    }

    /// Whether it is a constructor, and must keep the allocation site until its object can take it.
    fn keeps_allocation_site(&self) -> bool {
        self.wanted.facts && self.method.name == b"<init>" && self.class.file.superclass.is_some()
    }

    pub fn added_locals(&self) -> u16 {
        u16::from(self.keeps_call_site()) + u16::from(self.keeps_allocation_site())
    }

    fn call_site_local(&self) -> u16 {
        self.code.max_locals
    }

    fn allocation_site_local(&self) -> u16 {
        self.code.max_locals.saturating_add(u16::from(self.keeps_call_site()))
    }

    pub fn findings_at_entry(&mut self) -> Result<Vec<u8>> {
        let (id, mut code) = (self.id(), Vec::new());
        let (call_site, allocation_site) = (self.call_site_local(), self.allocation_site_local());
        let (keeps_call_site, keeps_allocation_site) = (self.keeps_call_site(), self.keeps_allocation_site());
        let (is_static, assembler) = (self.method.is_static(), &mut self.class.assembler);
        if self.wanted.edges {
            assembler.begin(&[]).int(id).call(Probe::Called)?;
            code.extend(
                if keeps_call_site { assembler.local(ISTORE, call_site) } else { assembler.ops(&[POP]) }
                    .code(),
            );
        }
        if keeps_allocation_site {
            assembler.begin(&[]).call(Probe::TakeAllocationSite)?;
            code.extend(assembler.local(ISTORE, allocation_site).code());
        }
        if self.wanted.facts {
            if !is_static && self.method.name != b"<init>" {
                code.extend(assembler.begin(&[ALOAD_0]).int(id).int(RECEIVER).call(Probe::Fact)?);
            }
            let mut local = u16::from(!is_static);
            for (place, parameter) in
                (FIRST_PARAMETER..).zip(Signature::parse(self.method.descriptor)?.parameters())
            {
                if is_reference(parameter) {
                    code.extend(assembler.begin(&[]).load(local).int(id).int(place).call(Probe::Fact)?);
                }
                local += slots(parameter) as u16;
            }
        }
        Ok(code)
    }

    pub fn findings_at_exit(&mut self) -> Result<Vec<u8>> {
        let local = self.call_site_local();
        Ok(match self.keeps_call_site() {
            true => self.class.assembler.begin(&[]).local(ILOAD, local).call(Probe::Calls)?.to_vec(),
            false => Vec::new(),
        })
    }

    pub fn findings_around(&mut self, instruction: &Instruction) -> Result<Around> {
        let mut around = Around::default();
        if self.wanted.facts {
            self.facts_around(instruction, &mut around)?;
        }
        if is_call(instruction) && (self.wanted.edges || self.wanted.returners) {
            self.around_call(instruction, &mut around)?;
        }
        Ok(around)
    }

    fn around_call(&mut self, instruction: &Instruction, around: &mut Around) -> Result<()> {
        let (called, selection) =
            (self.class.file.pool.member_ref(instruction.constant())?, self.class.plan.selection);
        let result = Signature::parse(called.descriptor)?.result;
        let returns_object =
            self.wanted.returners && result.starts_with(b"L") && selection.ignores_by_name(called.owner);
        let names_site = self.wanted.edges && may_lead_to_edge(self.class, instruction);
        if !names_site && !returns_object {
            return Ok(());
        }
        let site = self.call_site(instruction)?;
        let assembler = &mut self.class.assembler;
        if names_site {
            around.before.extend(assembler.begin(&[]).int(site + 1).call(Probe::Calls)?);
            if (called.owner, called.name) == (b"java/lang/Class", b"forName") {
                around.after.extend(assembler.begin(&[DUP]).int(site).call(Probe::LookedUp)?);
            }
        }
        if returns_object {
            let is_sealed = SEALED_RESULTS.contains(&result) && !selection.traces_jdk();
            let probe = if self.wanted.returners_by_object && !is_sealed {
                Probe::Returned
            } else {
                Probe::ReturnedOnce
            };
            around.after.extend(assembler.begin(&[DUP]).int(site).call(probe)?);
        }
        Ok(())
    }

    fn facts_around(&mut self, instruction: &Instruction, around: &mut Around) -> Result<()> {
        let (id, opcode, file) = (self.id(), instruction.opcode, self.class.file);
        match opcode {
            ARETURN => around
                .before
                .extend(self.class.assembler.begin(&[DUP]).int(id).int(RETURN).call(Probe::Fact)?),
            PUTFIELD if self.is_unborn_store(instruction) => {}
            PUTFIELD | PUTSTATIC
                if is_reference(file.pool.member_ref(instruction.constant())?.descriptor) =>
            {
                let (site, _) = self.field_site(instruction)?;
                let operands: &[u8] = if opcode == PUTSTATIC { &[ACONST_NULL, SWAP] } else { &[] };
                around.before.extend(shuffle(opcode, Width::Reference).before);
                around.after.extend(self.class.assembler.begin(operands).int(site).call(Probe::FieldFact)?);
            }
            AASTORE => {
                around.before.extend(shuffle(opcode, Width::Reference).before);
                around.after.extend(self.class.assembler.begin(&[]).call(Probe::ElementFact)?);
            }
            NEWARRAY | ANEWARRAY | MULTIANEWARRAY => {
                let site = self.array_site(instruction)?;
                let label = self.label(site);
                around.after.extend(self.class.assembler.begin(&[DUP]).int(label).call(Probe::Born)?);
            }
            INVOKESPECIAL => self.around_constructor(instruction, around)?,
            _ => {}
        }
        Ok(())
    }

    /// The label of a site's objects. Without one, they are known by their class.
    fn label(&mut self, site: SiteId) -> u32 {
        if site + 1 < LABELS {
            return site + 1;
        }
        self.class.skip(
            self.index,
            "the run has too many sites, so its objects are known only by their classes".into(),
        );
        0
    }

    /// An object gets its label as soon as a probe may see it: in the first traced constructor to finish `super()`.
    fn around_constructor(&mut self, instruction: &Instruction, around: &mut Around) -> Result<()> {
        let Some(born) = self.construction.as_ref().and_then(|found| found.initialises(instruction.offset))
        else {
            return Ok(());
        };
        let (id, local, file) = (self.id(), self.allocation_site_local(), self.class.file);
        let label = match born.new_at {
            Some(offset) => {
                let site = self.allocation_site(instruction, offset)?;
                let label = self.label(site);
                self.class.assembler.begin(&[]).int(label).code().to_vec()
            }
            None => self.class.assembler.begin(&[]).local(ILOAD, local).code().to_vec(),
        };
        let (owner, assembler) =
            (file.pool.member_ref(instruction.constant())?.owner, &mut self.class.assembler);
        let may_be_traced = !owner.starts_with(b"java/") || self.class.plan.selection.traces_jdk();
        if may_be_traced {
            around.before.extend(assembler.begin(&label).call(Probe::SetAllocationSite)?);
        }
        let load = match born.copy {
            None => return Ok(()),
            Some(Slot::StackTop) => vec![DUP],
            Some(Slot::Local(local)) => assembler.begin(&[]).load(local).code().to_vec(),
        };
        around.after.extend(assembler.begin(&load).ops(&label).call(Probe::Born)?);
        if born.new_at.is_some() {
            return Ok(());
        }
        around.after.extend(assembler.begin(&load).int(id).int(RECEIVER).call(Probe::Fact)?);
        for store in self.unborn_stores(instruction)? {
            if let (site, ValueType::Reference) = self.field_site(store)? {
                let read = self.class.assembler.begin(&load).ops(&[DUP]).with(GETFIELD, store.constant());
                around.after.extend(read.int(site).call(Probe::FieldFact)?);
            }
        }
        Ok(())
    }
}
