//! The probes around single instructions.
//!
//! Operands are copied by stack shuffles and never pass through a local or a probe. The JVM words a
//! `NullPointerException` by tracing operands back through the bytecode, and sees through shuffles alone.

use wiretap_bytecode::op::*;
use wiretap_bytecode::{Error, Instruction, Member, MemberRef, Result, Slot, access};
use wiretap_history::{Kind, Kinds, Note, Operation, SiteId, ValueType};

use super::assembler::{Probe, Width};
use super::inner;
use super::lists;
use super::method::MethodTap;

/// In the order of the array instructions' opcodes.
const ELEMENT_TYPES: [ValueType; 8] = {
    use ValueType::*;
    [Int, Long, Float, Double, Reference, Byte, Char, Short]
};

/// Whether `ifeq`, `ifne`, `iflt`, `ifge`, `ifgt` and `ifle` jump on less (1), equal (2) and greater (4).
const TAKEN_IF: [u32; 6] = [2, 5, 1, 6, 4, 3];

/// Copies an access's operands, so that its probe finds them and the value on the stack afterwards.
pub struct Shuffle {
    pub before: &'static [u8],
    after: &'static [u8],
}

pub fn shuffle(opcode: u8, width: Width) -> Shuffle {
    let (before, after): (&[u8], &[u8]) = match (opcode, width.takes_two_slots()) {
        (GETSTATIC, false) => (&[], &[DUP]),
        (GETSTATIC, true) => (&[], &[DUP2]),
        (PUTSTATIC, false) => (&[DUP], &[]),
        (PUTSTATIC, true) => (&[DUP2], &[]),
        (GETFIELD, false) => (&[DUP], &[DUP_X1]),
        (GETFIELD, true) => (&[DUP], &[DUP2_X1]),
        (PUTFIELD, false) => (&[DUP2], &[]),
        (PUTFIELD, true) => (&[DUP2_X1, POP2, DUP_X2, DUP_X2, POP, DUP2_X1], &[]),
        (IALOAD..=SALOAD, false) => (&[DUP2], &[DUP_X2]),
        (IALOAD..=SALOAD, true) => (&[DUP2], &[DUP2_X2]),
        (_, false) => (&[DUP_X2, POP, DUP2_X1, DUP2_X1, POP2, DUP_X2], &[]),
        (_, true) => (&[DUP2_X2, POP2, DUP2_X2, DUP2_X2, POP2, DUP2_X2], &[]),
    };
    Shuffle { before, after }
}

/// Cuts a stored `int` down as the store does.
fn narrowing(value: ValueType) -> &'static [u8] {
    match value {
        ValueType::Byte => &[I2B],
        ValueType::Char => &[I2C],
        ValueType::Short => &[I2S],
        _ => &[],
    }
}

impl<'m> MethodTap<'m, '_, '_, '_> {
    pub fn tap_instruction(&mut self, instruction: &Instruction) -> Result<()> {
        let catch = self.catch_place(instruction);
        if catch == Some(Place::Before) {
            let site = self.site(Some(instruction.offset), Operation::Handler);
            self.emit(Place::Before, instruction, &[], Kind::Catch, site, Probe::Mark)?;
        }
        match instruction.opcode {
            GETSTATIC..=PUTFIELD => self.field(instruction)?,
            IALOAD..=SALOAD => self.element(instruction, Kind::ReadElement, IALOAD)?,
            IASTORE..=SASTORE => self.element(instruction, Kind::WriteElement, IASTORE)?,
            INVOKEVIRTUAL..=INVOKEINTERFACE => self.call(instruction)?,
            NEWARRAY | ANEWARRAY | MULTIANEWARRAY if self.wants(Kind::Allocate) => self.array(instruction)?,
            IFEQ..=IF_ACMPNE | IFNULL | IFNONNULL if self.wants(Kind::Branch) => self.branch(instruction)?,
            TABLESWITCH | LOOKUPSWITCH if self.wants(Kind::Switch) => {
                let site = self.site(Some(instruction.offset), Operation::Jump);
                self.emit(Place::Before, instruction, &[DUP], Kind::Switch, site, Probe::Value(Width::Int))?;
            }
            MONITORENTER | MONITOREXIT => self.monitor(instruction)?,
            _ => {}
        }
        if catch == Some(Place::After) {
            let site = self.site(Some(instruction.offset), Operation::Handler);
            self.emit(Place::After, instruction, &[], Kind::Catch, site, Probe::Mark)?;
        }
        Ok(())
    }

    /// Runs `operands`, then gives `probe` them and the event's tag, if the event is wanted.
    fn emit(
        &mut self,
        place: Place,
        at: &Instruction,
        operands: &[u8],
        kind: Kind,
        site: SiteId,
        probe: Probe,
    ) -> Result<()> {
        if self.wants(kind) {
            let tag = self.tag(kind, site);
            let code = self.class.assembler.begin(operands).int(tag).call(probe)?;
            match place {
                Place::Before => self.class.splice.before(at.offset, code),
                Place::After => self.class.splice.after(at.offset, code),
            }
        }
        Ok(())
    }

    /// Where the `Catch` probe goes, if a handler starts at this instruction.
    ///
    /// Compilers let a handler cover its own start. A call there would stop C1 from compiling the method,
    /// and one that threw would loop forever.
    fn catch_place(&self, instruction: &Instruction) -> Option<Place> {
        let mut own =
            self.code.handlers.iter().filter(|row| u32::from(row.handler) == instruction.offset).peekable();
        if !self.wants(Kind::Catch) || own.peek().is_none() {
            return None;
        }
        let covers =
            |offset| own.clone().any(|row| (u32::from(row.start)..u32::from(row.end)).contains(&offset));
        let stores = matches!(instruction.opcode, ASTORE | ASTORE_0..=ASTORE_3 | POP);
        match covers(instruction.offset) {
            false => Some(Place::Before),
            true => (stores && !covers(instruction.end())).then_some(Place::After),
        }
    }

    fn access(
        &mut self,
        at: &Instruction,
        kind: Kind,
        site: SiteId,
        value: ValueType,
        probe: fn(Width) -> Probe,
    ) -> Result<()> {
        let width = Width::of(value);
        let Shuffle { before, after } = shuffle(at.opcode, width);
        self.class.splice.before(at.offset, before);
        let after =
            if matches!(kind, Kind::WriteField | Kind::WriteElement) { narrowing(value) } else { after };
        let plan = self.class.plan;
        let is_bulk = matches!(kind, Kind::ReadElement | Kind::WriteElement)
            || matches!(width, Width::Float | Width::Double);
        if plan.omits_values && (is_bulk || plan.is_inner) {
            let zero = [if width.takes_two_slots() { POP2 } else { POP }, ICONST_0];
            return self.emit(Place::After, at, &[after, &zero].concat(), kind, site, probe(Width::Int));
        }
        self.emit(Place::After, at, after, kind, site, probe(width))
    }

    /// Whether the `wiretappers` option leaves an access of a reference, or else of a primitive value, its event.
    fn allows(&self, kind: Kind, is_reference: bool) -> bool {
        let allowed = self.class.plan.wiretappers;
        (if is_reference { allowed.for_references } else { allowed.for_primitives }).contains(kind)
    }

    pub fn field_site(&mut self, instruction: &Instruction) -> Result<(SiteId, ValueType)> {
        let field = self.class.description.reference(self.class.file, instruction.constant())?;
        let first = self.class.description.class.text(field.descriptor).bytes().next();
        let value = first.and_then(ValueType::from_descriptor).ok_or(Error::BadDescriptor)?;
        Ok((self.site(Some(instruction.offset), Operation::Field(field)), value))
    }

    pub fn is_unborn_store(&self, instruction: &Instruction) -> bool {
        instruction.opcode == PUTFIELD
            && self
                .construction
                .as_ref()
                .is_some_and(|found| found.stores_into_unborn_this(instruction.offset))
    }

    fn field(&mut self, instruction: &Instruction) -> Result<()> {
        let writes = matches!(instruction.opcode, PUTFIELD | PUTSTATIC);
        let kind = if writes { Kind::WriteField } else { Kind::ReadField };
        if !self.wants(kind) {
            if writes && self.class.plan.kinds.contains(kind) && !self.class.plan.is_inner {
                let (site, _) = self.field_site(instruction)?;
                self.class.notes.push(Note::UnrecordedWrite(site));
            }
            return Ok(());
        }
        if self.is_unborn_store(instruction) {
            return Ok(());
        }
        let field = self.class.file.pool.member_ref(instruction.constant())?;
        if !self.allows(kind, matches!(field.descriptor, [b'L' | b'[', ..])) || self.is_idle_inside(field) {
            return Ok(());
        }
        let (site, value) = self.field_site(instruction)?;
        let probe =
            if matches!(instruction.opcode, GETSTATIC | PUTSTATIC) { Probe::Value } else { Probe::Field };
        self.access(instruction, kind, site, value, probe)
    }

    /// Whether this is a field of the JDK's that can order no threads, where nothing else is asked.
    fn is_idle_inside(&self, field: MemberRef) -> bool {
        let file = self.class.file;
        let is_final = |own: &Member| own.name == field.name && own.access & access::FINAL != 0;
        self.class.plan.is_inner
            && !self.class.plan.kinds.contains(Kind::Allocate)
            && match inner::publishers_in(file.name) {
                Some(publishers) => !lists(publishers, field.name),
                None => field.owner == file.name && file.fields.iter().any(is_final),
            }
    }

    fn element(&mut self, instruction: &Instruction, kind: Kind, first_opcode: u8) -> Result<()> {
        let value = ELEMENT_TYPES[usize::from(instruction.opcode - first_opcode)];
        if !self.wants(kind) || !self.allows(kind, value == ValueType::Reference) {
            return Ok(());
        }
        let site = self.site(Some(instruction.offset), Operation::Element(value));
        self.access(instruction, kind, site, value, Probe::Element)
    }

    pub fn call_site(&mut self, instruction: &Instruction) -> Result<SiteId> {
        let called = self.class.description.reference(self.class.file, instruction.constant())?;
        let born = self.construction.as_ref().and_then(|found| found.initialises(instruction.offset));
        let is_super = born.is_some_and(|born| born.new_at.is_none());
        let operation = if is_super { Operation::SuperCall(called) } else { Operation::Call(called) };
        Ok(self.site(Some(instruction.offset), operation))
    }

    fn call(&mut self, instruction: &Instruction) -> Result<()> {
        let born = self.construction.as_ref().and_then(|found| found.initialises(instruction.offset));
        if self.kinds.intersects(Kinds::of(&[Kind::Call, Kind::Return])) {
            let site = self.call_site(instruction)?;
            self.emit(Place::Before, instruction, &[], Kind::Call, site, Probe::Mark)?;
            self.emit(Place::After, instruction, &[], Kind::Return, site, Probe::Mark)?;
        }

        let Some((new_at, Some(copy))) = born.map(|born| (born.new_at, born.copy)) else { return Ok(()) };
        let load = match copy {
            Slot::StackTop => vec![DUP],
            Slot::Local(local) => self.class.assembler.begin(&[]).load(local).code().to_vec(),
        };
        match new_at {
            Some(offset) if self.wants(Kind::Allocate) => {
                let site = self.allocation_site(instruction, offset)?;
                self.emit(Place::After, instruction, &load, Kind::Allocate, site, Probe::Allocate)
            }
            None if self.wants(Kind::WriteField) => self.earlier_stores(instruction, &load),
            _ => Ok(()),
        }
    }

    pub fn allocation_site(&mut self, constructor_call: &Instruction, new_at: u32) -> Result<SiteId> {
        let class = self.class.description.reference(self.class.file, constructor_call.constant())?.owner;
        Ok(self.site(Some(new_at), Operation::Allocate(class)))
    }

    /// No probe may be given `this` before `super()` returns, so the stores made until then are reported after it.
    pub fn unborn_stores(&self, super_call: &Instruction) -> Result<Vec<&'m Instruction>> {
        let mut stores = Vec::new();
        for store in self.instructions.iter().take_while(|earlier| earlier.offset < super_call.offset) {
            if self.is_unborn_store(store)
                && self.class.file.pool.member_ref(store.constant())?.owner == self.class.file.name
            {
                stores.push(store);
            }
        }
        Ok(stores)
    }

    fn earlier_stores(&mut self, super_call: &Instruction, load_this: &[u8]) -> Result<()> {
        for store in self.unborn_stores(super_call)? {
            let (site, value) = self.field_site(store)?;
            let read = self
                .class
                .assembler
                .begin(load_this)
                .ops(&[DUP])
                .with(GETFIELD, store.constant())
                .code()
                .to_vec();
            self.emit(
                Place::After,
                super_call,
                &read,
                Kind::WriteField,
                site,
                Probe::Field(Width::of(value)),
            )?;
        }
        Ok(())
    }

    pub fn array_site(&mut self, instruction: &Instruction) -> Result<SiteId> {
        let named = || self.class.file.pool.class_name(instruction.constant());
        let name = match instruction.opcode {
            NEWARRAY => {
                let element = b"????ZCFDBSIJ".get(instruction.immediate() as usize);
                vec![b'[', *element.ok_or(Error::BadOperands { offset: instruction.offset })?]
            }
            ANEWARRAY if named()?.starts_with(b"[") => [b"[", named()?].concat(),
            ANEWARRAY => [b"[L", named()?, b";"].concat(),
            _ => named()?.to_vec(),
        };
        let name = self.class.description.text(&name);
        Ok(self.site(Some(instruction.offset), Operation::Allocate(name)))
    }

    fn array(&mut self, instruction: &Instruction) -> Result<()> {
        let site = self.array_site(instruction)?;
        self.emit(
            Place::After,
            instruction,
            &[DUP, DUP, ARRAYLENGTH, SWAP],
            Kind::Allocate,
            site,
            Probe::Array,
        )
    }

    fn branch(&mut self, instruction: &Instruction) -> Result<()> {
        let (operands, first_opcode, probe): (&[u8], _, _) = match instruction.opcode {
            IFEQ..=IFLE => (&[DUP, ICONST_0], IFEQ, Probe::IntBranch),
            IF_ICMPEQ..=IF_ICMPLE => (&[DUP2], IF_ICMPEQ, Probe::IntBranch),
            IF_ACMPEQ | IF_ACMPNE => (&[DUP2], IF_ACMPEQ, Probe::ReferenceBranch),
            _ => (&[DUP, ACONST_NULL], IFNULL, Probe::ReferenceBranch),
        };
        let taken_if = TAKEN_IF[usize::from(instruction.opcode - first_opcode)];
        let operands = self.class.assembler.begin(operands).int(taken_if).code().to_vec();
        let site = self.site(Some(instruction.offset), Operation::Jump);
        self.emit(Place::Before, instruction, &operands, Kind::Branch, site, probe)
    }

    /// `Release` follows its instruction: before it, the probe would sit in a handler that covers itself.
    fn monitor(&mut self, instruction: &Instruction) -> Result<()> {
        let enters = instruction.opcode == MONITORENTER;
        let (done, probe) =
            if enters { (Kind::Acquire, Probe::Acquire) } else { (Kind::Release, Probe::Object) };
        if !(self.wants(done) || enters && self.wants(Kind::Request)) {
            return Ok(());
        }
        let site = self.site(Some(instruction.offset), Operation::Monitor);
        if enters {
            self.emit(Place::Before, instruction, &[DUP], Kind::Request, site, Probe::Object)?;
        }
        if self.wants(done) {
            self.class.splice.before(instruction.offset, &[DUP]);
        }
        self.emit(Place::After, instruction, &[], done, site, probe)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Before,
    After,
}
