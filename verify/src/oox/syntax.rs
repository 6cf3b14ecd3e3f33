//! The syntax tree. Positions are byte offsets in the source.

use std::fmt;

use num_bigint::BigInt;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub at: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Int,
    Bool,
    /// The type of the literal.
    Null,
    Class(String),
    Array(Box<Type>),
}

pub struct Class {
    pub name: Name,
    pub fields: Vec<(Type, Name)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MethodKind {
    Static,
    Instance,
    Constructor,
}

pub struct Method {
    pub class: String,
    pub name: Name,
    pub kind: MethodKind,
    pub result: Type,
    pub parameters: Vec<(Type, Name)>,
    pub requires: Vec<Claim>,
    pub ensures: Vec<Claim>,
    pub body: Vec<Statement>,
}

#[derive(Default)]
pub struct Unit {
    pub classes: Vec<Class>,
    pub methods: Vec<Method>,
}

pub struct Statement {
    pub kind: StatementKind,
    pub at: usize,
}

pub enum StatementKind {
    Declare(Type, Name, Option<Source>),
    Assign(Place, Source),
    Call(Call),
    Block(Vec<Statement>),
    Return(Option<Expr>),
    If(Expr, Box<Statement>, Option<Box<Statement>>),
    While(Expr, Box<Statement>),
    Assert(Claim),
    Assume(Claim),
}

pub enum Place {
    Variable(Name),
    Field(Name, Name),
    Element(Name, Expr),
}

/// The right-hand side of an assignment.
pub enum Source {
    Value(Expr),
    Read(Place),
    Call(Call),
    /// The call's target and method are both the class.
    New(Call),
    NewArray(Type, Expr),
}

pub struct Call {
    pub target: Name,
    pub method: Name,
    pub arguments: Vec<Expr>,
}

/// A condition under any number of quantifiers, outermost first.
pub struct Claim {
    pub quantifiers: Vec<Quantifier>,
    pub body: Expr,
}

pub struct Quantifier {
    pub is_universal: bool,
    pub array: Name,
    pub index: Name,
    pub element: Name,
}

pub struct Expr {
    pub kind: ExprKind,
    pub at: usize,
}

pub enum ExprKind {
    Variable(Name),
    Length(Name),
    Int(BigInt),
    Bool(bool),
    Null,
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Implies,
    Or,
    And,
    Equal,
    Unequal,
    Less,
    Greater,
    AtMost,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// A fault in the source.
#[derive(Debug)]
pub struct Fault {
    pub at: usize,
    pub message: String,
}

pub fn fault<T>(at: usize, message: impl Into<String>) -> Result<T, Fault> {
    Err(Fault { at, message: message.into() })
}

impl Type {
    pub fn is_reference(&self) -> bool {
        matches!(self, Self::Null | Self::Class(_) | Self::Array(_))
    }

    pub fn accepts(&self, other: &Self) -> bool {
        self == other || self.is_reference() && *other == Self::Null
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Int => f.write_str("int"),
            Self::Bool => f.write_str("bool"),
            Self::Null => f.write_str("null"),
            Self::Class(name) => f.write_str(name),
            Self::Array(element) => write!(f, "{element}[]"),
        }
    }
}
