//! A method's code, decoded once into what the abstract machine needs.

use std::ops;

use wiretap_bytecode::descriptor::{Signature, slots};
use wiretap_bytecode::op::*;
use wiretap_bytecode::{Code, Error, Instruction, MemberRef, Result, effect, index_at};
use wiretap_classpath::{Class, Field, HandleKind, Method};

use super::liveness;
use super::object::{Site, Value};
use super::program::Program;

pub struct Body {
    pub method: Method,
    pub locals: usize,
    pub steps: Vec<Step>,
    pub handlers: Vec<Handler>,
}

/// An instruction, and what is known of the point before it.
pub struct Step {
    pub op: Op,
    pub site: Site,
    /// The bits of the handlers that cover it.
    pub handlers: u64,
    /// A bit for each of the first locals that may still be read.
    pub live: u128,
    /// Whether more than one instruction leads here.
    pub is_merge: bool,
    pub is_loop_head: bool,
}

pub struct Handler {
    pub covers: ops::Range<usize>,
    pub target: usize,
    pub catches: Catches,
    /// Rows with the same target share it.
    pub bit: u64,
}

#[derive(Clone, Copy)]
pub enum Catches {
    Everything,
    Class(Class),
    /// A class that is not on the class path.
    Missing,
}

/// Jumps are to indices of steps.
pub enum Op {
    Push {
        value: Value,
        width: usize,
    },
    /// Pops slots, and pushes an unknown value of this type.
    Compute {
        pops: usize,
        result: &'static [u8],
    },
    Load {
        slot: usize,
        width: usize,
        is_int: bool,
    },
    Store {
        slot: usize,
        width: usize,
    },
    Increment {
        slot: usize,
        by: i32,
    },
    /// One of the `dup`s, or `swap`.
    Shuffle(u8),
    Arithmetic(u8),
    /// `ladd`, `lsub`, `lcmp`, `i2l` or `l2i`.
    Long(u8),
    DivideLongs,
    /// Jumps on the orders that are set: less, equal, greater.
    Compare {
        with_zero: bool,
        jumps_on: [bool; 3],
        target: usize,
    },
    Same {
        with_null: bool,
        jumps_if: bool,
        target: usize,
    },
    Goto(usize),
    Subroutine(usize),
    /// `ret`, with every place that it could return to.
    Resume {
        slot: usize,
        targets: Vec<usize>,
    },
    Switch {
        cases: Vec<(i32, usize)>,
        default: usize,
    },
    Return {
        width: usize,
    },
    Throw,
    Get(Access),
    Put(Access),
    Call(Box<Call>),
    /// The `invokedynamic` at this index of the pool.
    Dynamic(u16, Signature<'static>),
    New(&'static [u8], Option<Class>),
    NewArray {
        dimensions: usize,
    },
    Length,
    GetElement(&'static [u8]),
    PutElement {
        width: usize,
    },
    /// With no class, the type is an array or is missing.
    Cast(Option<Class>),
    InstanceOf(Option<Class>),
    /// `monitorenter` and `monitorexit`.
    RequireObject,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub field: Option<Field>,
    pub descriptor: &'static [u8],
    pub is_static: bool,
}

#[derive(Clone, Copy)]
pub struct Call {
    pub kind: HandleKind,
    pub named: MemberRef<'static>,
    pub signature: Signature<'static>,
    pub owner: Option<Class>,
    pub resolved: Option<Method>,
}

impl Call {
    pub fn has_receiver(&self) -> bool {
        self.kind != HandleKind::Static
    }

    /// The class that a reference to a constructor makes an instance of.
    pub fn constructed(&self) -> Option<Class> {
        self.owner.filter(|_| self.kind == HandleKind::Constructor)
    }
}

impl Op {
    /// Whether the instruction counts, or asks for a size.
    pub fn measures(&self) -> bool {
        match self {
            Self::Call(call) => matches!(call.named.name, b"size" | b"isEmpty"),
            _ => matches!(self, Self::Increment { .. }),
        }
    }

    /// Where the instruction can jump to, and whether control can also pass on to the next.
    pub fn successors(&self) -> (Vec<usize>, bool) {
        match self {
            Self::Compare { target, .. } | Self::Same { target, .. } => (vec![*target], true),
            Self::Goto(target) | Self::Subroutine(target) => (vec![*target], false),
            Self::Resume { targets, .. } => (targets.clone(), false),
            Self::Switch { cases, default } => {
                (cases.iter().map(|case| case.1).chain([*default]).collect(), false)
            }
            Self::Return { .. } | Self::Throw => (Vec::new(), false),
            _ => (Vec::new(), true),
        }
    }
}

impl Body {
    pub fn decode(program: &Program, method: Method) -> Result<Option<Self>> {
        let Some(code) = method.code()? else { return Ok(None) };
        let instructions = code.instructions()?;
        let decoder = Decoder { program, class: method.class, code: &code, instructions: &instructions };
        let (handlers, lines) = (decoder.handlers()?, code.lines());
        let mut steps = Vec::with_capacity(instructions.len());
        for instruction in &instructions {
            let site = Site { method, offset: instruction.offset as u16, line: lines.at(instruction.offset) };
            let op = decoder.op(instruction)?;
            steps.push(Step { op, site, handlers: 0, live: 0, is_merge: false, is_loop_head: false });
        }
        let mut body = Self { method, locals: code.max_locals.into(), steps, handlers };
        liveness::annotate(&mut body)?;
        Ok(Some(body))
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.steps.iter().filter_map(|step| if let Op::Call(call) = &step.op { Some(&**call) } else { None })
    }

    pub fn handlers_at(&self, index: usize) -> impl Iterator<Item = &Handler> {
        self.handlers.iter().filter(move |handler| handler.covers.contains(&index))
    }
}

struct Decoder<'a> {
    program: &'a Program<'a>,
    class: Class,
    code: &'a Code<'static>,
    instructions: &'a [Instruction],
}

impl Decoder<'_> {
    fn handlers(&self) -> Result<Vec<Handler>> {
        let mut targets = Vec::new();
        let from = |offset: u16| self.instructions.partition_point(|it| it.offset < offset.into());
        let decode = |row: &wiretap_bytecode::Handler| {
            let number = targets.iter().position(|&known| known == row.handler).unwrap_or(targets.len());
            if number == targets.len() && number < 62 {
                targets.push(row.handler);
            }
            let catches = match row.catch_type {
                0 => Catches::Everything,
                index => self.class_at(index)?.map_or(Catches::Missing, Catches::Class),
            };
            let target = self.index(row.handler.into())?;
            Ok(Handler { covers: from(row.start)..from(row.end), target, catches, bit: 1 << number })
        };
        self.code.handlers.iter().map(decode).collect()
    }

    fn op(&self, instruction: &Instruction) -> Result<Op> {
        let (opcode, constant, pool) = (instruction.opcode, instruction.constant(), &self.class.file().pool);
        let slot = instruction.local().map_or(0, usize::from);
        let target = || self.index(instruction.target().unwrap_or_default());
        let is_wide = matches!(opcode, LLOAD | DLOAD | LLOAD_0..=LLOAD_3 | DLOAD_0..=DLOAD_3)
            || matches!(opcode, LSTORE | DSTORE | LSTORE_0..=LSTORE_3 | DSTORE_0..=DSTORE_3)
            || matches!(opcode, LASTORE | DASTORE | LRETURN | DRETURN | LCONST_0 | LCONST_1 | LDC2_W);
        let width = 1 + usize::from(is_wide);
        let push = |value| Op::Push { value, width };
        if instruction.local().is_some() && slot + width > self.code.max_locals.into() {
            return Err(Error::Unverifiable { offset: instruction.offset });
        }
        Ok(match opcode {
            ACONST_NULL => push(Value::NULL),
            ICONST_M1..=ICONST_5 => push(Value::Int(i32::from(opcode) - i32::from(ICONST_0))),
            LCONST_0 | LCONST_1 => push(Value::Int((opcode - LCONST_0).into())),
            BIPUSH | SIPUSH => push(Value::Int(instruction.immediate().into())),
            LDC..=LDC2_W if let Some(value) = self.program.constant(pool.constant(constant)?) => push(value),
            ILOAD..=ALOAD_3 => Op::Load { slot, width, is_int: matches!(opcode, ILOAD | ILOAD_0..=ILOAD_3) },
            ISTORE..=ASTORE_3 => Op::Store { slot, width },
            IINC => Op::Increment { slot, by: self.code.last_operand(instruction) },
            DUP..=SWAP => Op::Shuffle(opcode),
            IADD | ISUB | IMUL | IDIV | IREM | INEG | ISHL | ISHR | IUSHR | IAND | IOR | IXOR | I2B..=I2S => {
                Op::Arithmetic(opcode)
            }
            LADD | LSUB | LCMP | I2L | L2I => Op::Long(opcode),
            LDIV | LREM => Op::DivideLongs,
            IFEQ..=IF_ICMPLE => {
                // The tests come in opposite pairs: equal, less and greater, each with its negation.
                let test = usize::from(opcode - IFEQ) % 6;
                let jumps_on = [1, 0, 2].map(|pair| (pair == test / 2) == (test % 2 == 0));
                Op::Compare { with_zero: opcode <= IFLE, jumps_on, target: target()? }
            }
            IF_ACMPEQ | IF_ACMPNE | IFNULL | IFNONNULL => Op::Same {
                with_null: opcode >= IFNULL,
                jumps_if: matches!(opcode, IF_ACMPEQ | IFNULL),
                target: target()?,
            },
            GOTO | GOTO_W => Op::Goto(target()?),
            JSR | JSR_W => Op::Subroutine(target()?),
            RET => {
                let calls =
                    self.instructions.iter().zip(1..).filter(|(it, _)| matches!(it.opcode, JSR | JSR_W));
                Op::Resume { slot, targets: calls.map(|(_, next)| next).collect() }
            }
            TABLESWITCH | LOOKUPSWITCH => {
                let cases = self.code.cases(instruction).map(|(key, target)| Ok((key, self.index(target)?)));
                let default = self.index(self.code.targets(instruction).next().unwrap_or_default())?;
                Op::Switch { cases: cases.collect::<Result<_>>()?, default }
            }
            IRETURN..=ARETURN => Op::Return { width },
            RETURN => Op::Return { width: 0 },
            ATHROW => Op::Throw,
            GETSTATIC | GETFIELD => Op::Get(self.access(instruction)?),
            PUTSTATIC | PUTFIELD => Op::Put(self.access(instruction)?),
            INVOKEVIRTUAL | INVOKEINTERFACE => self.call(HandleKind::Virtual, constant)?,
            INVOKESPECIAL => self.call(HandleKind::Special, constant)?,
            INVOKESTATIC => self.call(HandleKind::Static, constant)?,
            INVOKEDYNAMIC => Op::Dynamic(constant, Signature::parse(pool.member_ref(constant)?.descriptor)?),
            NEW => Op::New(pool.class_name(constant)?, self.class_at(constant)?),
            NEWARRAY | ANEWARRAY => Op::NewArray { dimensions: 1 },
            MULTIANEWARRAY => {
                Op::NewArray { dimensions: self.code.last_operand(instruction).max(1) as usize }
            }
            ARRAYLENGTH => Op::Length,
            IALOAD..=SALOAD => Op::GetElement(effect(instruction, self.code.bytes, pool)?.1),
            IASTORE..=SASTORE => Op::PutElement { width },
            CHECKCAST => Op::Cast(self.class_at(constant)?),
            INSTANCEOF => Op::InstanceOf(self.class_at(constant)?),
            MONITORENTER | MONITOREXIT => Op::RequireObject,
            _ => {
                let (pops, result) = effect(instruction, self.code.bytes, pool)?;
                Op::Compute { pops, result }
            }
        })
    }

    fn access(&self, instruction: &Instruction) -> Result<Access> {
        let named = self.class.file().pool.member_ref(instruction.constant())?;
        if slots(named.descriptor) == 0 {
            return Err(Error::BadDescriptor);
        }
        let field =
            self.program.class(named.owner).and_then(|it| it.resolve_field(named.name, named.descriptor));
        Ok(Access { field, descriptor: named.descriptor, is_static: instruction.opcode <= PUTSTATIC })
    }

    fn call(&self, kind: HandleKind, index: u16) -> Result<Op> {
        Ok(Op::Call(self.program.call(kind, self.class.file().pool.member_ref(index)?)?.into()))
    }

    fn class_at(&self, index: u16) -> Result<Option<Class>> {
        Ok(self.program.class(self.class.file().pool.class_name(index)?))
    }

    fn index(&self, offset: u32) -> Result<usize> {
        index_at(self.instructions, offset)
    }
}
