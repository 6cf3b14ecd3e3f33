//! What a check found, as text, JSON and SARIF.

use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value};
use wiretap_findings::printable::{Printable, write_row};
use wiretap_findings::sarif::{self, Entry, Level, Rule};
use wiretap_findings::{Frame, Sources};
use wiretap_history::{Position, ThreadId};

use crate::{Protocol, StateId};

const RULES: [Rule; 3] = [
    Rule { id: "illegal-call", description: "An object is called in a state that does not allow the call." },
    Rule { id: "unfinished", description: "An object is left before its protocol has ended." },
    Rule { id: "unchecked", description: "Part of the program could not be checked." },
];

/// The most frames of a call chain that are kept.
pub(crate) const LONGEST_CHAIN: usize = 32;

/// The result of a check.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// One for each line and kind.
    pub violations: Vec<Violation>,
    /// What could hide more.
    pub unchecked: Vec<Unchecked>,
    /// Doubts about the protocols themselves.
    pub warnings: Vec<String>,
    /// For a library, how many of its methods were decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub methods: Option<Coverage>,
}

/// How a protocol was broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ViolationKind {
    /// The state does not allow the call.
    IllegalCall,
    /// The object was left in a state that is not finished.
    Unfinished,
}

/// A place at which a protocol is, or can be, broken.
#[derive(Clone, Debug, Serialize)]
pub struct Violation {
    /// How it is broken.
    pub kind: ViolationKind,
    /// Whether it was found only among objects that could not be told apart, so that it may well be false.
    pub possible: bool,
    /// The source file of the call, or for an unfinished object of its `new`.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
    /// That line's text, if the source was found.
    pub source: Option<String>,
    /// The object's class.
    pub class: String,
    /// The method that was called.
    pub method: Option<String>,
    /// What the method returned, if the fault is that the protocol has no choice for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    /// What was left of the protocol.
    pub state: String,
    /// The methods that the state allows.
    pub allowed: Vec<String>,
    /// Where the object was made, if that is known.
    pub allocation: Option<Frame>,
    /// Innermost first. It starts at `file` and `line`.
    pub call_chain: Vec<Frame>,
    /// In a history, the position for `replay --stop-at`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<String>,
    /// In a history, the thread's number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<u32>,
}

/// Something that the check could not follow.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Unchecked {
    /// Where, if anywhere in particular.
    pub at: Option<Frame>,
    /// Why.
    pub reason: String,
}

/// How much of a library was checked.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Coverage {
    /// The methods that have code and can be reached.
    pub total: usize,
    /// Those from which nothing went unchecked.
    pub decided: usize,
}

impl Violation {
    /// A call of `method` in `state`, or with no method an object left in it.
    pub(crate) fn new(
        class: String,
        (protocol, state): (Protocol, StateId),
        method: Option<&str>,
        call_chain: Vec<Frame>,
    ) -> Self {
        Self {
            kind: if method.is_some() { ViolationKind::IllegalCall } else { ViolationKind::Unfinished },
            possible: false,
            file: call_chain.first().and_then(|frame| frame.file.clone()),
            line: call_chain.first().and_then(|frame| frame.line),
            source: None,
            class,
            method: method.map(Into::into),
            result: None,
            state: protocol.spell(state),
            allowed: protocol.allowed(state).into_iter().map(Into::into).collect(),
            allocation: None,
            call_chain,
            position: None,
            thread: None,
        }
    }

    pub(crate) fn seen_at(self, position: Position, thread: ThreadId) -> Self {
        Self { position: Some(position.to_string()), thread: Some(thread), ..self }
    }

    /// What is wrong, in a sentence.
    pub fn headline(&self) -> String {
        let class = &self.class;
        match (&self.method, &self.result) {
            (Some(method), Some(result)) => {
                format!("{class}.{method} returns {result}, for which there is no choice")
            }
            (Some(method), None) if self.possible => format!("{class}.{method} may not be allowed here"),
            (None, _) if self.possible => format!("this {class} may be left unfinished"),
            (Some(method), None) => format!("{class}.{method} is not allowed here"),
            (None, _) => format!("this {class} is left unfinished"),
        }
    }

    /// The allowed calls, as a phrase.
    pub fn allowed_calls(&self) -> String {
        if self.allowed.is_empty() { "nothing".into() } else { self.allowed.join(", ") }
    }

    fn rule(&self) -> &'static str {
        RULES[self.kind as usize].id
    }

    /// Violations with the same key are reported once. Without line numbers, that is once for each method.
    fn key(&self) -> impl Ord + use<> {
        let frame = self.call_chain.first();
        let file = frame.map(|frame| frame.relative_path().unwrap_or_else(|| frame.class.clone()));
        (file, self.line, frame.filter(|_| self.line.is_none()).cloned(), self.kind)
    }

    fn to_sarif(&self) -> Entry {
        let mut properties = Map::new();
        properties.insert("state".into(), self.state.clone().into());
        properties.insert("allowed".into(), self.allowed.clone().into());
        properties.extend(self.position.clone().map(|position| ("position".into(), position.into())));
        Entry {
            rule: self.rule(),
            level: if self.possible { Level::Warning } else { Level::Error },
            message: format!("{}. Allowed: {}.", self.headline(), self.allowed_calls()),
            frame: self.call_chain.first().cloned(),
            related: self
                .allocation
                .iter()
                .map(|frame| ("The object is made here.".into(), frame.clone()))
                .collect(),
            stacks: vec![("The call chain".into(), self.call_chain.clone())],
            properties,
        }
    }
}

impl Report {
    /// Sorts what was found, and keeps the first of each.
    pub(crate) fn new(
        mut violations: Vec<Violation>,
        mut unchecked: Vec<Unchecked>,
        warnings: Vec<String>,
    ) -> Self {
        violations.sort_by_cached_key(Violation::key);
        violations.dedup_by(|later, earlier| later.key() == earlier.key());
        unchecked.sort();
        unchecked.dedup();
        Self { violations, unchecked, warnings, methods: None }
    }

    /// Adds the text of each violation's line.
    pub fn quote(&mut self, sources: &Sources) {
        for violation in &mut self.violations {
            violation.source = violation.call_chain.first().and_then(|frame| sources.quote(frame));
        }
    }

    /// The report as a SARIF log, in which what went unchecked is a note.
    pub fn to_sarif(&self, sources: &Sources) -> Value {
        let notes = self.unchecked.iter().map(|unchecked| Entry {
            rule: RULES[2].id,
            level: Level::Note,
            message: unchecked.reason.clone(),
            frame: unchecked.at.clone(),
            ..Entry::default()
        });
        let entries: Vec<_> = self.violations.iter().map(Violation::to_sarif).chain(notes).collect();
        sarif::log(&RULES, &entries, sources, self.unchecked.is_empty())
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let class = self.call_chain.first().map(|frame| &frame.class);
        let file = self.file.as_ref().or(class).map_or("unknown", String::as_str);
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        writeln!(f, "{}", Printable(format_args!("{file}{line}: {}: {}", self.rule(), self.headline())))?;
        if let Some(source) = &self.source {
            writeln!(f, "    {}", Printable(source))?;
        }
        write_row(f, "  state", &self.state)?;
        write_row(f, "  allowed", self.allowed_calls())?;
        if let Some(allocation) = &self.allocation {
            write_row(f, "  made at", allocation)?;
        }
        for (index, frame) in self.call_chain.iter().enumerate() {
            write_row(f, if index == 0 { "  chain" } else { "" }, frame)?;
        }
        if let (Some(position), Some(thread)) = (&self.position, self.thread) {
            write_row(
                f,
                "  position",
                format_args!("{position}, in thread {thread}: replay --stop-at {position}"),
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for violation in &self.violations {
            writeln!(f, "{violation}")?;
        }
        for Unchecked { at, reason } in &self.unchecked {
            let place = at.as_ref().map(|frame| format!("{frame}: ")).unwrap_or_default();
            writeln!(f, "not checked: {}{}", Printable(place), Printable(reason))?;
        }
        match self.violations.len() {
            0 if self.unchecked.is_empty() => write!(f, "no violations")?,
            0 => write!(f, "no violations found")?,
            1 => write!(f, "1 violation")?,
            count => write!(f, "{count} violations")?,
        }
        let possible = self.violations.iter().filter(|violation| violation.possible).count();
        if possible > 0 {
            write!(f, ", {possible} only possible")?;
        }
        if !self.unchecked.is_empty() {
            write!(f, "; {} not checked", self.unchecked.len())?;
        }
        if let Some(Coverage { total, decided }) = self.methods {
            write!(f, "; {decided} of {total} methods decided")?;
        }
        writeln!(f)
    }
}
