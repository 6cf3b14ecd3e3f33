//! What one path, or several merged ones, has computed.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::oracle::Path;
use crate::ir::{FieldId, FunctionId, InputKind, Register};
use crate::proof::Atom;
use crate::term::{Op, Term, Terms};

/// The number in a reference to the object.
pub type ObjectId = i64;

/// The object whose fields are the static fields.
pub const STATICS: ObjectId = 1;

/// What has been written to an object.
#[derive(Clone, Default)]
pub struct Content {
    pub fields: BTreeMap<FieldId, Term>,
    /// Elements at constant indices. They hide those of `rest`.
    pub cells: BTreeMap<i64, Term>,
    pub rest: Option<Term>,
}

impl Content {
    pub fn array(elements: Term) -> Self {
        Self { rest: Some(elements), ..Self::default() }
    }

    /// All the elements as one term.
    pub fn elements(&self, terms: &mut Terms) -> Term {
        self.cells.iter().fold(self.rest.unwrap_or(Term::FALSE), |array, (&index, &element)| {
            let index = terms.index(index);
            terms.apply(Op::Store, &[array, index, element])
        })
    }
}

/// A place that holds a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    Register(Register),
    Field(ObjectId, FieldId),
    Cell(ObjectId, i64),
    Elements(ObjectId),
}

/// A line of the user's program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Position {
    /// The source file.
    pub file: Arc<str>,
    /// The method.
    pub method: Arc<str>,
    /// A Java method's descriptor.
    #[serde(skip)]
    pub descriptor: Arc<str>,
    /// Counted from 1; 0 if it is not known.
    pub line: u32,
}

/// An input that was taken if `guard` holds.
#[derive(Clone, PartialEq)]
pub struct Taken {
    pub guard: Term,
    pub value: Term,
    pub kind: InputKind,
    pub tag: u8,
    pub place: Place,
}

/// A [`Position`] that is cheap to copy.
pub type Place = Option<(FunctionId, u32)>;

#[derive(Clone, Default)]
pub struct State {
    pub path: Path,
    /// Those of the running function only. A function leaves its result in the first.
    pub registers: Vec<Term>,
    /// The objects that this state allocated or wrote to.
    pub heap: Rc<FxHashMap<ObjectId, Rc<Content>>>,
    pub inputs: Rc<Vec<Taken>>,
    /// How many values the path has drawn. The next one is the same variable on every path, so that
    /// answers are found again in the cache.
    pub draws: u32,
    pub place: Place,
    pub depth: u64,
    /// Branches at which both sides were feasible.
    pub forks: u64,
    /// Loop iterations and recursive calls.
    pub laps: u64,
    /// In a proof: the invariants and summaries that the state relies on.
    pub premises: Vec<Atom>,
    /// In a proof: field, reference and value of what was last seen in objects that are not known.
    pub glimpses: Vec<(FieldId, Term, Term)>,
}
