//! The language in which protocols are written, and the automata that they compile to.

mod automaton;
mod drawing;
mod parser;
mod term;
#[cfg(test)]
mod tests;

pub use automaton::{Automaton, StateId};
pub use term::Next;

/// A fault in the text of a protocol.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}column {column}: {problem}", if *.line > 1 { format!("line {}, ", .line) } else { String::new() })]
pub struct Malformed {
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// What is wrong there.
    pub problem: String,
}

impl Malformed {
    fn at(text: &str, offset: usize, problem: String) -> Self {
        let before = &text[..offset];
        let column = before.chars().rev().take_while(|&it| it != '\n').count() + 1;
        Self { line: before.matches('\n').count() + 1, column, problem }
    }
}
