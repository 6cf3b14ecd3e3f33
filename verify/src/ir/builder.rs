//! Writes a function, block by block.

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::{Block, BlockId, Callee, Exit, Expr, FieldId, Function, Register, Statement, layout};
use crate::term::{Op, Sort};

pub struct Builder {
    blocks: Vec<Block>,
    current: BlockId,
    registers: usize,
    /// The registers that hold intermediate results, and how many of them are in use.
    temporaries: Vec<Register>,
    in_use: usize,
    /// Where exceptions go from the exits that are written next.
    pub handler: Option<(BlockId, Register)>,
}

impl Builder {
    /// Starts a function whose first `reserved` registers the caller hands out.
    pub fn new(reserved: usize) -> Self {
        let mut builder = Self {
            blocks: Vec::new(),
            current: 0,
            registers: reserved,
            temporaries: Vec::new(),
            in_use: 0,
            handler: None,
        };
        builder.block();
        builder
    }

    pub fn register(&mut self) -> Register {
        self.registers += 1;
        self.registers - 1
    }

    fn temporary(&mut self) -> Register {
        if self.in_use == self.temporaries.len() {
            let register = self.register();
            self.temporaries.push(register);
        }
        self.in_use += 1;
        self.temporaries[self.in_use - 1]
    }

    /// Lets the results of all earlier definitions and calls be overwritten, so that a long function has few registers.
    pub fn forget_results(&mut self) {
        self.in_use = 0;
    }

    pub fn block(&mut self) -> BlockId {
        let exit = Exit::Unsupported("control falls off the end of a method".into());
        self.blocks.push(Block {
            statements: vec![],
            exit,
            handler: None,
            loop_end: None,
            is_join: false,
            live: FixedBitSet::new(),
        });
        self.blocks.len() - 1
    }

    /// Goes on writing in `block`, and returns the one that was left.
    pub fn enter(&mut self, block: BlockId) -> BlockId {
        std::mem::replace(&mut self.current, block)
    }

    pub fn push(&mut self, statement: Statement) {
        self.blocks[self.current].statements.push(statement);
    }

    /// Pushes a statement that writes a spare register, and returns that.
    pub fn define(&mut self, statement: impl FnOnce(Register) -> Statement) -> Expr {
        let register = self.temporary();
        self.push(statement(register));
        Expr::Register(register)
    }

    pub fn assign(&mut self, register: Register, value: Expr) {
        self.push(Statement::Assign(register, value));
    }

    pub fn get(&mut self, object: Option<Expr>, field: FieldId) -> Expr {
        self.define(|to| Statement::Get { to, object, field })
    }

    pub fn put(&mut self, object: Option<Expr>, field: FieldId, value: Expr) {
        self.push(Statement::Put { object, field, value });
    }

    pub fn length(&mut self, array: Expr) -> Expr {
        self.define(|to| Statement::Length { to, array })
    }

    pub fn load(&mut self, array: Expr, index: Expr, sort: Sort) -> Expr {
        self.define(|to| Statement::Load { to, array, index, sort })
    }

    /// Ends the current block, and goes on in `next`.
    pub fn exit_to(&mut self, exit: Exit, next: BlockId) {
        let block = &mut self.blocks[self.current];
        block.handler = self.handler.filter(|_| matches!(exit, Exit::Call { .. } | Exit::Throw(_)));
        block.exit = exit;
        self.current = next;
    }

    /// Ends the current block. What is written next is unreachable.
    pub fn exit(&mut self, exit: Exit) {
        let next = self.block();
        self.exit_to(exit, next);
    }

    pub fn call(&mut self, callee: Callee, arguments: Vec<Expr>) -> Expr {
        let (result, next) = (self.temporary(), self.block());
        self.exit_to(Exit::Call { callee, arguments, result, next }, next);
        Expr::Register(result)
    }

    /// Starts the code that runs only if `condition` holds. Pass the result to [`join`](Self::join).
    pub fn when(&mut self, condition: Expr) -> BlockId {
        let (then, after) = (self.block(), self.block());
        self.exit_to(Exit::Branch(condition, then, after), then);
        after
    }

    pub fn join(&mut self, after: BlockId) {
        self.exit_to(Exit::Goto(after), after);
    }

    pub fn exit_if(&mut self, condition: Expr, exit: Exit) {
        let after = self.when(condition);
        self.exit_to(exit, after);
    }

    /// Starts a loop that counts from zero up to `limit`. Pass it to [`repeat`](Self::repeat).
    pub fn count(&mut self, sort: Sort, limit: Expr) -> Counting {
        let (counter, head) = (self.register(), self.block());
        self.assign(counter, Expr::Value(sort.zero()));
        self.join(head);
        Counting { sort, counter, head, after: self.when(Expr::Register(counter).below(limit)) }
    }

    pub fn repeat(&mut self, counting: Counting) {
        self.assign(counting.counter, counting.index().binary(Op::Add, Expr::Value(counting.sort.value(1))));
        self.exit_to(Exit::Goto(counting.head), counting.after);
    }

    pub fn finish(self, name: Arc<str>, file: Option<Arc<str>>) -> Function {
        let mut blocks = layout::arrange(self.blocks);
        layout::find_live(&mut blocks, self.registers);
        Function { name, file, registers: self.registers, blocks }
    }
}

pub struct Counting {
    sort: Sort,
    counter: Register,
    head: BlockId,
    after: BlockId,
}

impl Counting {
    pub fn index(&self) -> Expr {
        Expr::Register(self.counter)
    }
}
