//! Lowers a method's control flow: blocks, handlers, jumps and calls. Each slot is a register.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use wiretap_bytecode::access::NATIVE;
use wiretap_bytecode::descriptor::{Signature, slots};
use wiretap_bytecode::op::*;
use wiretap_bytecode::{Code, ConstantPool, Instruction, MemberRef};
use wiretap_classpath::{Method, Origin};

use super::emitter::{Emitter, Invocation, argument, int, spell, unmodelled};
use super::program::{Gap, Lowered, Slot};
use super::{Property, stack};
use crate::ir::{BlockId, Exit, Expr, Register, Statement};

pub struct Body<'e, 'p, 'a> {
    pub emitter: &'e mut Emitter<'p, 'a>,
    pub method: Method,
    pub code: Code<'static>,
    pub pool: &'static ConstantPool<'static>,
    pub locals: Vec<Register>,
    pub stack: Vec<Register>,
    exception: Register,
    blocks: BTreeMap<u32, BlockId>,
    /// The block that finds the handler, for each list of rows of the exception table.
    dispatchers: FxHashMap<Vec<usize>, BlockId>,
    /// Whether the current instruction builds a string that is only shown.
    pub is_message: bool,
}

impl Emitter<'_, '_> {
    pub fn method(&mut self, method: Method) -> Lowered<Expr> {
        if let Some(result) = self.model(method)? {
            return Ok(result);
        }
        let Some(code) = method.code()? else {
            return unmodelled(format_args!(
                "the {} method {method}",
                if method.is(NATIVE) { "native" } else { "abstract" }
            ));
        };
        self.home = Some(method.class);
        // The spare registers keep ill-formed code within bounds.
        let [locals, stack] = [code.max_locals, code.max_stack]
            .map(|count| (0..u32::from(count) + 2).map(|_| self.code.register()).collect());
        let (exception, pool) = (self.code.register(), &method.class.file().pool);
        let (blocks, dispatchers) = Default::default();
        Body {
            emitter: self,
            method,
            code,
            pool,
            locals,
            stack,
            exception,
            blocks,
            dispatchers,
            is_message: false,
        }
        .lower()?;
        Err(Gap(format!("control falls off the end of {method}")))
    }
}

impl Body<'_, '_, '_> {
    fn lower(&mut self) -> Lowered<()> {
        let instructions = self.code.instructions()?;
        let operands = stack::operands(&self.code, &instructions, self.pool)?;
        let messages =
            stack::message_builders(&instructions, &operands, self.pool, |callee| self.shows_message(callee));
        let targets = instructions.iter().flat_map(|instruction| self.code.targets(instruction));
        for offset in targets.chain(self.code.handlers.iter().map(|row| row.handler.into())) {
            self.blocks.entry(offset).or_insert_with(|| self.emitter.code.block());
        }
        self.receive_arguments()?;
        let (lines, mut last_line) = (self.code.lines(), None);
        for (index, (instruction, popped)) in instructions.iter().zip(operands).enumerate() {
            let Some(popped) = popped else { continue };
            if let Some(&block) = self.blocks.get(&instruction.offset) {
                self.emitter.code.join(block);
                last_line = None;
            }
            let line = lines.at(instruction.offset);
            if self.is_users() && last_line.replace(line) != Some(line) {
                self.emitter.code.push(Statement::Line(line.into()));
            }
            self.emitter.code.forget_results();
            self.emitter.code.handler =
                self.dispatcher(instruction.offset).map(|block| (block, self.exception));
            self.is_message = messages.contains(&index);
            if let Err(gap) = self.instruction(instruction, popped.start) {
                self.emitter.code.exit(Exit::Unsupported(gap.0.into()));
            }
        }
        Ok(())
    }

    pub fn is_users(&self) -> bool {
        self.method.class.origin != Origin::Jdk
    }

    /// Whether a call's last argument is a text that will most likely never be looked at.
    fn shows_message(&self, callee: MemberRef) -> bool {
        let is_exception = callee.name == b"<init>"
            && (callee.owner.ends_with(b"Exception") || callee.owner.ends_with(b"Error"));
        matches!(callee.owner, b"java/io/PrintStream" | b"java/lang/AssertionError")
            && callee.descriptor.ends_with(b";)V")
            || is_exception && !self.is_users()
    }

    fn receive_arguments(&mut self) -> Lowered<()> {
        let receiver = (!self.method.is_static()).then_some(&b"L;"[..]);
        let mut slot = 0;
        for (index, parameter) in
            receiver.into_iter().chain(Signature::parse(self.method.descriptor)?.parameters()).enumerate()
        {
            self.emitter.code.assign(self.local(slot)?, argument(index));
            slot += slots(parameter);
        }
        for row in self
            .code
            .handlers
            .iter()
            .filter(|row| row.catch_type != 0 && self.method.class.origin != Origin::Jdk)
        {
            if let b"java/lang/StackOverflowError"
            | b"java/lang/OutOfMemoryError"
            | b"java/lang/VirtualMachineError" = self.pool.class_name(row.catch_type)?
            {
                self.emitter.code.push(Statement::Doubt(
                    format!("{} catches a lack of stack or memory", self.method).into(),
                ));
            }
        }
        Ok(())
    }

    pub fn local(&self, slot: usize) -> Lowered<Register> {
        self.locals
            .get(slot)
            .copied()
            .ok_or_else(|| Gap(format!("the locals of {} do not verify", self.method)))
    }

    fn dispatcher(&mut self, offset: u32) -> Option<BlockId> {
        let rows: Vec<_> =
            (0..self.code.handlers.len()).filter(|&row| self.code.handlers[row].covers(offset)).collect();
        if rows.is_empty() || self.dispatchers.contains_key(&rows) {
            return self.dispatchers.get(&rows).copied();
        }
        let (block, exception) = (self.emitter.code.block(), Expr::Register(self.exception));
        let interrupted = self.emitter.code.enter(block);
        self.emitter.code.handler = None;
        self.emitter.code.assign(self.stack[0], exception.clone());
        for row in rows.iter().map(|&row| self.code.handlers[row]).collect::<Vec<_>>() {
            let caught = |body: &mut Self| {
                let class = body.emitter.program.named(body.pool.class_name(row.catch_type)?)?;
                Ok(body.emitter.is_instance(&exception, class))
            };
            match if row.catch_type == 0 { Ok(Expr::truth(true)) } else { caught(self) } {
                Ok(is_caught) => self.jump_if(is_caught, row.handler.into()),
                Err(Gap(reason)) => self.emitter.code.exit(Exit::Unsupported(reason.into())),
            }
        }
        self.emitter.code.exit_to(Exit::Throw(exception), interrupted);
        self.dispatchers.insert(rows, block);
        Some(block)
    }

    fn jump_if(&mut self, condition: Expr, offset: u32) {
        let next = self.emitter.code.block();
        self.emitter.code.exit_to(Exit::Branch(condition, self.blocks[&offset], next), next);
    }

    /// Lowers an instruction whose operands start at the slot `base`.
    fn instruction(&mut self, instruction: &Instruction, base: usize) -> Lowered<()> {
        let (opcode, top) = (instruction.opcode, Expr::Register(self.stack[base]));
        let second = Expr::Register(self.stack[base + 1]);
        let compare = |relation: u8, a: Expr, b: Expr| {
            let holds = match relation / 2 {
                0 => a.equals(b),
                1 => a.below(b),
                _ => b.below(a),
            };
            if relation % 2 == 1 { holds.negated() } else { holds }
        };
        let condition = match opcode {
            IFEQ..=IFLE => compare(opcode - IFEQ, top, int(0)),
            IF_ICMPEQ..=IF_ICMPLE => compare(opcode - IF_ICMPEQ, top, second),
            IF_ACMPEQ => self.emitter.is_same(&top, &second)?,
            IF_ACMPNE => self.emitter.is_same(&top, &second)?.negated(),
            IFNULL | IFNONNULL => compare(opcode - IFNULL, top, Expr::NULL),
            _ => return self.unconditional(instruction, base, top),
        };
        self.code.targets(instruction).for_each(|target| self.jump_if(condition.clone(), target));
        Ok(())
    }

    fn unconditional(&mut self, instruction: &Instruction, base: usize, top: Expr) -> Lowered<()> {
        let exit = match instruction.opcode {
            GOTO | GOTO_W | TABLESWITCH | LOOKUPSWITCH => {
                self.code
                    .cases(instruction)
                    .for_each(|(key, target)| self.jump_if(top.clone().equals(int(key)), target));
                Exit::Goto(self.blocks[&self.code.targets(instruction).next().expect("a jump has a target")])
            }
            IRETURN..=ARETURN => Exit::Return(top),
            RETURN => Exit::Return(Expr::NOTHING),
            ATHROW => {
                self.emitter.check_not_null(&top);
                Exit::Throw(top)
            }
            _ => {
                let result = match instruction.opcode {
                    GETSTATIC..=PUTFIELD => self.access(instruction, base)?,
                    INVOKEVIRTUAL..=INVOKEDYNAMIC => Some(self.call(instruction, base)?),
                    _ => self.operation(instruction, base)?,
                };
                result.into_iter().for_each(|result| self.emitter.code.assign(self.stack[base], result));
                return Ok(());
            }
        };
        self.emitter.code.exit(exit);
        Ok(())
    }

    fn access(&mut self, instruction: &Instruction, base: usize) -> Lowered<Option<Expr>> {
        let (named, opcode) = (self.pool.member_ref(instruction.constant())?, instruction.opcode);
        let field = self.emitter.program.bytecode.classes.field(named)?;
        let field = field.filter(|field| field.is_static() == (opcode < GETFIELD));
        let field = field.ok_or_else(|| Gap(format!("there is no field {}", spell(named))))?;
        let object = (opcode >= GETFIELD).then(|| Expr::Register(self.stack[base]));
        match &object {
            Some(object) => self.emitter.check_not_null(object),
            None if opcode == GETSTATIC
                && let Some(value) = self.emitter.static_model(field)? =>
            {
                return Ok(Some(value));
            }
            None => self.emitter.initialise(field.class)?,
        }
        if let (GETSTATIC, Some(constant)) = (opcode, field.class.file().constant_value(&field)?) {
            return self.emitter.constant(constant).map(Some);
        }
        let (slot, value) =
            (self.emitter.program.slot(Slot::Declared(field))?, self.stack[base + object.iter().len()]);
        if matches!(opcode, GETSTATIC | GETFIELD) {
            return Ok(Some(self.emitter.code.get(object, slot)));
        }
        self.emitter.code.put(object, slot, Expr::Register(value));
        Ok(None)
    }

    fn call(&mut self, instruction: &Instruction, base: usize) -> Lowered<Expr> {
        let named = self.pool.member_ref(instruction.constant())?;
        let how = match instruction.opcode {
            INVOKESTATIC | INVOKEDYNAMIC => Invocation::Static,
            INVOKESPECIAL => Invocation::Special,
            _ => Invocation::Virtual,
        };
        let receiver = (how != Invocation::Static).then_some(&b"L;"[..]);
        let (mut arguments, mut slot) = (Vec::new(), base);
        for parameter in receiver.into_iter().chain(Signature::parse(named.descriptor)?.parameters()) {
            arguments.push(Expr::Register(self.stack[slot]));
            slot += slots(parameter);
        }
        match (instruction.opcode, named.name, named.descriptor) {
            (INVOKEDYNAMIC, ..) => {
                self.emitter.dynamic((self.method.class, instruction.constant()), arguments, self.is_message)
            }
            (_, b"toString", _) if self.is_message => self.emitter.unknown_message(),
            (_, _, [b'(', b'[', ..]) => self.emitter.invoke(how, named, arguments),
            (_, _, descriptor)
                if self.is_message
                    && arguments.len() == 2
                    && !descriptor.starts_with(b"(Ljava/lang/CharSequence;") =>
            {
                let shown = Signature::parse(descriptor)?.parameters().next().unwrap_or_default();
                self.emitter.show(arguments[1].clone(), shown).map(|()| arguments.swap_remove(0))
            }
            _ => self.emitter.invoke(how, named, arguments),
        }
    }

    /// An `assert` that fails and is caught makes no counterexample, but must still prevent a proof.
    pub fn note_failed_assertion(&mut self) -> Lowered<()> {
        let is_guard = |instruction: &Instruction| {
            instruction.opcode == GETSTATIC
                && self
                    .pool
                    .member_ref(instruction.constant())
                    .is_ok_and(|field| field.name == b"$assertionsDisabled")
        };
        let is_checked = self.is_users() && self.emitter.program.bytecode.property == Property::Assertions;
        if is_checked && self.code.instructions()?.iter().any(is_guard) {
            self.emitter.code.push(Statement::Doubt(
                "an assertion can fail, but no run was found that ends in its error".into(),
            ));
        }
        Ok(())
    }
}
