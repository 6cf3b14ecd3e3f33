//! Terms, and the steps that they can take.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

/// A method that a protocol names, or the entry of an exception handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Action(pub(super) u32);

impl Action {
    /// An exception reached a handler.
    pub const EXCEPTION: Self = Self(0);
}

/// What follows an action.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Next<T> {
    /// This, whatever the call returns.
    Always(T),
    /// One of these, by the call's result: `true`, `false` or the name of an enum constant.
    ByResult(Vec<(Rc<str>, T)>),
}

impl<T: Copy> Next<T> {
    /// Everything that may follow.
    pub fn all(&self) -> Vec<T> {
        match self {
            Self::Always(only) => vec![*only],
            Self::ByResult(arms) => arms.iter().map(|&(_, arm)| arm).collect(),
        }
    }

    /// What follows this result, unless the choice leaves it out.
    pub fn after(&self, result: &str) -> Option<T> {
        match self {
            Self::Always(only) => Some(*only),
            Self::ByResult(arms) => arms.iter().find(|(label, _)| **label == *result).map(|&(_, arm)| arm),
        }
    }

    /// How many things may follow, and at least 1.
    pub(super) fn size(&self) -> usize {
        if let Self::ByResult(arms) = self { arms.len().max(1) } else { 1 }
    }

    pub(super) fn map<U>(&self, mut convert: impl FnMut(T) -> U) -> Next<U> {
        match self {
            Self::Always(only) => Next::Always(convert(*only)),
            Self::ByResult(arms) => {
                Next::ByResult(arms.iter().map(|(label, arm)| (label.clone(), convert(*arm))).collect())
            }
        }
    }
}

pub(super) type TermId = usize;

pub(super) const END: TermId = 0;

/// Recursion is a cycle among terms, so nothing is ever substituted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    End,
    Branch(Behaviour<TermId>),
    Rec { name: Rc<str>, body: TermId },
    Variable { binder: TermId, offset: usize },
    Sequence(TermId, TermId),
    Parallel(TermId, TermId),
    Try(TermId, TermId),
}

/// What a term or a state can do next.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Behaviour<T> {
    pub moves: Vec<(Action, Next<T>)>,
    pub is_finished: bool,
}

/// Why a term has no behaviour.
pub(super) enum Fault {
    /// The variable can be reached from its binder without a step.
    Unguarded {
        binder: TermId,
        offset: usize,
    },
    TooLarge,
}

/// Bounds on the work that one protocol may cost: its terms' moves, each result apart, and how deep they lie.
pub(super) const MAX_MOVES: usize = 2_000_000;
const MAX_DEPTH: usize = 2_000;

/// The terms of one protocol. Equal terms have one id.
#[derive(Debug)]
pub(super) struct Terms {
    pub all: Vec<Term>,
    ids: FxHashMap<Term, TermId>,
    /// `None` while it is being worked out.
    behaviours: FxHashMap<TermId, Option<Rc<Behaviour<TermId>>>>,
    moves: usize,
}

impl Terms {
    pub fn new() -> Self {
        Self { all: vec![Term::End], ids: FxHashMap::default(), behaviours: FxHashMap::default(), moves: 0 }
    }

    pub fn add(&mut self, term: Term) -> TermId {
        match term {
            Term::End => END,
            Term::Sequence(END, rest) | Term::Parallel(END, rest) | Term::Parallel(rest, END) => rest,
            // An exception picks the outermost handler, so recursion through `try` need not pile them up.
            Term::Try(body, handler) if let Term::Try(inner, _) = self.all[body] => {
                self.add(Term::Try(inner, handler))
            }
            _ => *self.ids.entry(term).or_insert_with_key(|term| {
                self.all.push(term.clone());
                self.all.len() - 1
            }),
        }
    }

    /// The term that a variable stands for, or else `term` itself.
    pub fn resolved(&self, term: TermId) -> TermId {
        if let Term::Variable { binder, .. } = self.all[term] { binder } else { term }
    }

    pub fn behaviour(&mut self, term: TermId, depth: usize) -> Result<Rc<Behaviour<TermId>>, Fault> {
        if let Term::Variable { binder, offset } = self.all[term] {
            return match self.behaviours.get(&binder) {
                Some(None) => Err(Fault::Unguarded { binder, offset }),
                _ => self.behaviour(binder, depth),
            };
        }
        if let Some(Some(known)) = self.behaviours.get(&term) {
            return Ok(known.clone());
        }
        if self.moves > MAX_MOVES || depth > MAX_DEPTH {
            return Err(Fault::TooLarge);
        }
        self.behaviours.insert(term, None);
        let behaviour = Rc::new(self.derive(term, depth + 1)?);
        self.moves += behaviour.moves.iter().map(|(_, next)| next.size()).sum::<usize>();
        self.behaviours.insert(term, Some(behaviour.clone()));
        Ok(behaviour)
    }

    fn derive(&mut self, term: TermId, depth: usize) -> Result<Behaviour<TermId>, Fault> {
        let mut whole = Behaviour { moves: Vec::new(), is_finished: true };
        let mut include =
            |terms: &mut Self, part: &Behaviour<TermId>, wrap: &dyn Fn(TermId) -> Option<Term>| {
                let taken = FxHashSet::from_iter(whole.moves.iter().map(|&(action, _)| action));
                for (action, next) in &part.moves {
                    if !taken.contains(action) {
                        let next = next.map(|arm| {
                            let arm = terms.resolved(arm);
                            let wrapped = wrap(arm).map_or(arm, |term| terms.add(term));
                            terms.resolved(wrapped)
                        });
                        whole.moves.push((*action, next));
                    }
                }
                whole.is_finished &= part.is_finished;
            };
        match self.all[term].clone() {
            Term::End | Term::Variable { .. } => {}
            Term::Branch(branch) => include(self, &branch, &|_| None),
            Term::Rec { body, .. } => return Ok((*self.behaviour(body, depth)?).clone()),
            Term::Sequence(first, second) => {
                let start = self.behaviour(first, depth)?;
                include(self, &start, &|rest| Some(Term::Sequence(rest, second)));
                if start.is_finished {
                    let then = self.behaviour(second, depth)?;
                    include(self, &then, &|_| None);
                }
            }
            Term::Parallel(left, right) => {
                let sides = (self.behaviour(left, depth)?, self.behaviour(right, depth)?);
                include(self, &sides.0, &|rest| Some(Term::Parallel(rest, right)));
                include(self, &sides.1, &|rest| Some(Term::Parallel(left, rest)));
            }
            Term::Try(body, handler) => {
                let caught = vec![(Action::EXCEPTION, Next::Always(handler))];
                include(self, &Behaviour { moves: caught, is_finished: true }, &|_| None);
                let body = self.behaviour(body, depth)?;
                include(self, &body, &|rest| Some(Term::Try(rest, handler)));
            }
        }
        Ok(whole)
    }

    pub fn binder_name(&self, binder: TermId) -> &str {
        if let Term::Rec { name, .. } = &self.all[binder] { name } else { "" }
    }

    /// `term` in the protocol language, cut off after about `limit` bytes.
    pub fn spell(&self, term: TermId, actions: &[Rc<str>], limit: usize) -> String {
        let mut speller = Speller { terms: self, actions, limit, text: String::new(), open: Vec::new() };
        if speller.term(term).is_none() {
            speller.text.push_str("...");
        }
        speller.text
    }
}

/// Its methods return `None` once the text is full.
struct Speller<'a> {
    terms: &'a Terms,
    actions: &'a [Rc<str>],
    limit: usize,
    text: String,
    /// The binders around what is being written.
    open: Vec<TermId>,
}

impl Speller<'_> {
    fn put(&mut self, pieces: &[&str]) -> Option<()> {
        (self.text.len() < self.limit).then(|| self.text.extend(pieces.iter().copied()))
    }

    fn term(&mut self, term: TermId) -> Option<()> {
        let (terms, term) = (self.terms, self.terms.resolved(term));
        match &terms.all[term] {
            Term::End | Term::Variable { .. } => self.put(&["end"]),
            Term::Rec { name, .. } if self.open.contains(&term) => self.put(&[name]),
            Term::Rec { name, body } => {
                self.put(&["rec ", name, ". "])?;
                self.open.push(term);
                self.term(*body)?;
                self.open.pop().map(drop)
            }
            Term::Branch(branch) => self.branch(branch),
            Term::Sequence(first, second) => self.pair("", *first, "; ", *second),
            Term::Parallel(left, right) => self.pair("", *left, " | ", *right),
            Term::Try(body, handler) => self.pair("try ", *body, " except ", *handler),
        }
    }

    fn pair(&mut self, prefix: &str, left: TermId, infix: &str, right: TermId) -> Option<()> {
        let is_atom = matches!(self.terms.all[left], Term::End | Term::Branch(_));
        self.put(&[prefix, if is_atom { "" } else { "(" }])?;
        self.term(left)?;
        self.put(&[if is_atom { "" } else { ")" }, infix])?;
        self.term(right)
    }

    fn branch(&mut self, branch: &Behaviour<TermId>) -> Option<()> {
        self.put(&["{"])?;
        for (index, (action, next)) in branch.moves.iter().enumerate() {
            self.put(&[if index > 0 { " " } else { "" }, &self.actions[action.0 as usize]])?;
            if branch.moves.get(index + 1).is_some_and(|(_, following)| following == next) {
                self.put(&[","])?;
            } else {
                self.put(&["; "])?;
                self.next(next)?;
            }
        }
        self.put(&[if branch.is_finished { " end}" } else { "}" }])
    }

    fn next(&mut self, next: &Next<TermId>) -> Option<()> {
        match (next, next.after("true").zip(next.after("false"))) {
            (Next::Always(term), _) => self.term(*term),
            (_, Some((yes, no))) => {
                self.put(&["["])?;
                self.term(yes)?;
                self.put(&[", "])?;
                self.term(no)?;
                self.put(&["]"])
            }
            (Next::ByResult(arms), None) => {
                self.put(&["<"])?;
                for (index, (label, arm)) in arms.iter().enumerate() {
                    self.put(&[if index > 0 { " " } else { "" }, label, ": "])?;
                    self.term(*arm)?;
                }
                self.put(&[">"])
            }
        }
    }
}
