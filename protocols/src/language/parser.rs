//! Reads a protocol by recursive descent. `docs/protocols.md` has the grammar.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Malformed;
use super::term::{Action, Behaviour, END, MAX_MOVES, Next, Term, TermId, Terms};

const MAX_NESTING: usize = 1_000;
const MAX_LENGTH: usize = 1 << 20;
const MAX_NAME: usize = 1_000;

type Result<T> = std::result::Result<T, Malformed>;

pub(super) struct Parsed {
    pub terms: Terms,
    pub start: TermId,
    /// The name of each [`Action`].
    pub actions: Vec<Rc<str>>,
    pub is_partial: bool,
}

pub(super) fn parse(text: &str) -> Result<Parsed> {
    let mut parser = Parser {
        text,
        rest: text.trim_start(),
        terms: Terms::new(),
        actions: FxHashMap::from_iter([("$EXCEPTION", Action::EXCEPTION)]),
        binders: Vec::new(),
        depth: 0,
        moves: 0,
    };
    if text.len() > MAX_LENGTH {
        return Err(parser.fault(format!("the protocol is longer than {MAX_LENGTH} bytes")));
    }
    let is_partial = parser.accept("partial");
    let start = parser.term()?;
    if !parser.rest.is_empty() {
        return Err(parser.expected("the end of the protocol"));
    }
    let mut actions: Vec<_> = parser.actions.into_iter().collect();
    actions.sort_by_key(|(_, action)| action.0);
    let actions = actions.into_iter().map(|(name, _)| name.into()).collect();
    Ok(Parsed { terms: parser.terms, start, actions, is_partial })
}

struct Parser<'a> {
    text: &'a str,
    /// Starts at the next token.
    rest: &'a str,
    terms: Terms,
    actions: FxHashMap<&'a str, Action>,
    binders: Vec<(&'a str, TermId)>,
    depth: usize,
    /// A list of names repeats what follows it, so a short text can have many.
    moves: usize,
}

impl<'a> Parser<'a> {
    fn term(&mut self) -> Result<TermId> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(self.fault(format!("terms are nested more than {MAX_NESTING} deep")));
        }
        let mut term = self.atom()?;
        for (operator, combine) in [(";", Term::Sequence as fn(_, _) -> _), ("|", Term::Parallel)] {
            if self.accept(operator) {
                let right = self.term()?;
                term = self.terms.add(combine(term, right));
            }
        }
        self.depth -= 1;
        Ok(term)
    }

    fn atom(&mut self) -> Result<TermId> {
        if self.accept("end") {
            Ok(END)
        } else if self.accept("{") {
            self.branch()
        } else if self.accept("(") {
            let term = self.term()?;
            self.expect(")").map(|()| term)
        } else if self.accept("rec") {
            self.recursion()
        } else if self.accept("try") {
            let body = self.term()?;
            self.expect("except")?;
            let handler = self.term()?;
            Ok(self.terms.add(Term::Try(body, handler)))
        } else {
            self.variable()
        }
    }

    fn recursion(&mut self) -> Result<TermId> {
        let name = self.name("a variable")?;
        self.expect(".")?;
        let binder = self.terms.all.len();
        self.terms.all.push(Term::End);
        self.binders.push((name, binder));
        let body = self.term()?;
        self.binders.pop();
        self.terms.all[binder] = Term::Rec { name: name.into(), body };
        Ok(binder)
    }

    fn variable(&mut self) -> Result<TermId> {
        let offset = self.offset();
        let name = self.name("a term")?;
        match self.binders.iter().rfind(|(bound, _)| *bound == name) {
            Some(&(_, binder)) => Ok(self.terms.add(Term::Variable { binder, offset })),
            None => Err(Malformed::at(self.text, offset, format!("no `rec` binds the variable {name}"))),
        }
    }

    fn branch(&mut self) -> Result<TermId> {
        let (mut moves, mut is_finished, mut seen) = (Vec::new(), false, FxHashSet::default());
        while !self.accept("}") {
            // A method may be called `end`.
            if self.token() == "end" && !self.after_token().starts_with([';', ',']) {
                is_finished = self.accept("end");
                continue;
            }
            let mut names = vec![self.new_name("a method or `}`", &mut seen)?];
            while self.accept(",") {
                names.push(self.new_name("a method", &mut seen)?);
            }
            self.expect(";")?;
            let next = self.next()?;
            self.moves += names.len() * next.size();
            if self.moves > MAX_MOVES {
                return Err(self.fault(format!("the protocol has more than {MAX_MOVES} transitions")));
            }
            for name in names {
                let fresh = Action(self.actions.len() as u32);
                moves.push((*self.actions.entry(name).or_insert(fresh), next.clone()));
            }
        }
        Ok(if moves.is_empty() {
            END
        } else {
            self.terms.add(Term::Branch(Behaviour { moves, is_finished }))
        })
    }

    fn next(&mut self) -> Result<Next<TermId>> {
        let mut arms = Vec::new();
        if self.accept("[") {
            for (label, closer) in [("true", ","), ("false", "]")] {
                arms.push((label.into(), self.term()?));
                self.expect(closer)?;
            }
        } else if self.accept("<") {
            let mut seen = FxHashSet::default();
            while !self.accept(">") {
                let label = self.new_name("an enum constant or `>`", &mut seen)?;
                self.expect(":")?;
                arms.push((label.into(), self.term()?));
            }
        } else {
            return self.term().map(Next::Always);
        }
        Ok(Next::ByResult(arms))
    }

    fn new_name(&mut self, what: &str, seen: &mut FxHashSet<&'a str>) -> Result<&'a str> {
        if !seen.insert(self.token()) {
            return Err(self.fault(format!("{} is named twice", self.token())));
        }
        self.name(what)
    }

    fn name(&mut self, what: &str) -> Result<&'a str> {
        let token = self.token();
        if !token.starts_with(|first: char| is_in_name(first) && !first.is_numeric()) {
            return Err(self.expected(what));
        }
        if token.len() > MAX_NAME {
            return Err(self.fault(format!("a name is longer than {MAX_NAME} bytes")));
        }
        self.rest = self.after_token();
        Ok(token)
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.accept(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn accept(&mut self, token: &str) -> bool {
        let found = self.token() == token;
        if found {
            self.rest = self.after_token();
        }
        found
    }

    /// The longest name, or else one character. Empty at the end.
    fn token(&self) -> &'a str {
        let name = self.rest.find(|it| !is_in_name(it)).unwrap_or(self.rest.len());
        &self.rest[..name.max(self.rest.chars().next().map_or(0, char::len_utf8))]
    }

    fn after_token(&self) -> &'a str {
        self.rest[self.token().len()..].trim_start()
    }

    fn offset(&self) -> usize {
        if self.rest.is_empty() { self.text.trim_end().len() } else { self.text.len() - self.rest.len() }
    }

    fn expected(&self, what: &str) -> Malformed {
        self.fault(match self.token() {
            "" => format!("expected {what}, but the protocol ends"),
            token => format!("expected {what}, not `{token}`"),
        })
    }

    fn fault(&self, problem: String) -> Malformed {
        Malformed::at(self.text, self.offset(), problem)
    }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}
