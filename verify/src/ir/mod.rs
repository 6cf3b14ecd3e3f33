//! The intermediate form that OOX and bytecode are both lowered to.
//!
//! Nothing in it fails by itself: a front end spells out each check of its language as a branch.

mod builder;
mod dot;
mod layout;

use std::sync::Arc;

use fixedbitset::FixedBitSet;

pub use builder::Builder;
pub use dot::dot;

use crate::term::{Op, Sort, Value};

pub type Register = usize;
pub type BlockId = usize;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub usize);
    )*};
}
ids!(FunctionId, ClassId, FieldId, SelectorId, ConstantId);

/// A program, which may lower its functions only when they are called.
pub trait Program {
    /// The sort of array lengths and indices.
    fn index_sort(&self) -> Sort;
    /// Takes no arguments, and throws nothing.
    fn entry(&mut self) -> FunctionId;
    fn function(&mut self, id: FunctionId) -> Arc<Function>;
    fn field(&self, id: FieldId) -> Field;
    /// The type of the elements, if the class is that of an array.
    fn element(&self, class: ClassId) -> Option<Type>;
    fn is_subclass(&mut self, class: ClassId, ancestor: ClassId) -> bool;
    /// What a virtual call runs, unless no such call can have a receiver of this class.
    fn dispatch(&mut self, class: ClassId, selector: SelectorId) -> Option<FunctionId>;
    fn constant(&self, id: ConstantId) -> Constant;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Scalar(Sort),
    Reference(ClassId),
}

impl Type {
    pub fn sort(self) -> Sort {
        match self {
            Self::Scalar(sort) => sort,
            Self::Reference(_) => Sort::Ref,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// None for a static field.
    pub owner: Option<ClassId>,
    pub holds: Type,
}

/// An object that exists from the start.
#[derive(Clone, Debug)]
pub struct Constant {
    pub class: ClassId,
    pub fields: Vec<(FieldId, Expr)>,
    pub elements: Vec<Value>,
    /// Why its fields cannot be used, if they are not modelled.
    pub unmodelled: Option<Arc<str>>,
}

#[derive(Clone, Debug)]
pub enum Expr {
    Register(Register),
    Value(Value),
    Object(ConstantId),
    Apply(Op, Vec<Expr>),
}

/// What the program can be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// An object may be null, and an array may not. Nothing else refers to either.
    Of(Type),
    /// An array of this class that holds UTF-16, with the low byte first if it is of bytes.
    Text(ClassId),
}

#[derive(Clone, Debug)]
pub enum Statement {
    /// Starts a statement or a line of the source, and counts towards the depth.
    Line(u32),
    Assign(Register, Expr),
    /// The tag is the front end's own, and comes back in a counterexample.
    Input {
        to: Register,
        kind: InputKind,
        tag: u8,
    },
    /// Any value, which a replay does not control.
    Arbitrary(Register, Sort),
    Assume(Expr),
    /// A program that can get here is not proved, for this reason, though it may still be refuted.
    Doubt(Arc<str>),
    New(Register, ClassId),
    NewArray {
        to: Register,
        class: ClassId,
        length: Expr,
    },
    /// Without an object, the field is static.
    Get {
        to: Register,
        object: Option<Expr>,
        field: FieldId,
    },
    Put {
        object: Option<Expr>,
        field: FieldId,
        value: Expr,
    },
    Length {
        to: Register,
        array: Expr,
    },
    /// The sort is that of the elements, save that an array of single bits may stand for one of bytes.
    Load {
        to: Register,
        array: Expr,
        index: Expr,
        sort: Sort,
    },
    /// Narrows the value to the sort of the elements.
    Store {
        array: Expr,
        index: Expr,
        value: Expr,
        sort: Sort,
    },
    /// Source, its start, target, its start, count.
    Copy([Expr; 5], Sort),
    InstanceOf {
        to: Register,
        object: Expr,
        class: ClassId,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Direct(FunctionId),
    /// Chosen by the class of the first argument, which is not null.
    Virtual(SelectorId),
}

#[derive(Clone, Debug)]
pub enum Exit {
    Goto(BlockId),
    Branch(Expr, BlockId, BlockId),
    Call {
        callee: Callee,
        arguments: Vec<Expr>,
        result: Register,
        next: BlockId,
    },
    Return(Expr),
    Throw(Expr),
    /// The program ends, without fault.
    Halt,
    /// The property is violated.
    Fail(Arc<str>),
    /// What happens next is not modelled.
    Unsupported(Arc<str>),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub exit: Exit,
    /// Where an exception goes, and the register that receives it.
    pub handler: Option<(BlockId, Register)>,
    /// If a loop starts here, the block just past its last.
    pub loop_end: Option<BlockId>,
    /// Whether more than one block leads here, or a call, which may end in several states.
    pub is_join: bool,
    /// The registers that matter on entry.
    pub live: FixedBitSet,
}

/// Arguments arrive in the first registers. Blocks are in an order in which each loop is a range, and
/// the only jumps backwards are to the first block of a loop.
#[derive(Debug)]
pub struct Function {
    pub name: Arc<str>,
    /// The source file, if the function is the user's and not a library's.
    pub file: Option<Arc<str>>,
    pub registers: usize,
    pub blocks: Vec<Block>,
}

impl Expr {
    pub const NULL: Self = Self::Value(Value::Ref(0));
    /// What a function without a result returns.
    pub const NOTHING: Self = Self::truth(false);

    pub const fn truth(truth: bool) -> Self {
        Self::Value(Value::Bool(truth))
    }

    pub fn unary(self, op: Op) -> Self {
        Self::Apply(op, vec![self])
    }

    pub fn binary(self, op: Op, other: Self) -> Self {
        Self::Apply(op, vec![self, other])
    }

    pub fn negated(self) -> Self {
        self.unary(Op::Not)
    }

    pub fn and(self, other: Self) -> Self {
        self.binary(Op::And, other)
    }

    pub fn or(self, other: Self) -> Self {
        self.binary(Op::Or, other)
    }

    pub fn equals(self, other: Self) -> Self {
        self.binary(Op::Eq, other)
    }

    pub fn is_null(&self) -> Self {
        self.clone().equals(Self::NULL)
    }

    pub fn below(self, other: Self) -> Self {
        self.binary(Op::Lt, other)
    }

    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        Self::Apply(Op::Ite, vec![self, then, otherwise])
    }
}
