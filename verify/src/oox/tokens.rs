//! Splits the source into words, numbers and symbols.

use super::syntax::{Fault, Name, fault};

/// Longer ones first.
const SYMBOLS: [&str; 27] = [
    "==>", ":=", "==", "!=", "<=", ">=", "&&", "||", "<", ">", "+", "-", "*", "/", "%", "!", "#", "(", ")",
    "{", "}", "[", "]", ",", ";", ":", ".",
];

const KEYWORDS: [&str; 19] = [
    "class", "static", "void", "int", "bool", "requires", "ensures", "return", "if", "else", "while",
    "assert", "assume", "new", "forall", "exists", "true", "false", "null",
];

pub struct Tokens<'a> {
    /// Each token's text and offset. The last is empty, and stands for the end.
    tokens: Vec<(&'a str, usize)>,
    next: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Result<Self, Fault> {
        let (mut tokens, mut rest) = (Vec::new(), source.trim_start());
        while let Some(first) = rest.chars().next() {
            let at = source.len() - rest.len();
            let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
            let length = match first {
                '/' if rest.starts_with("//") => until(|c| c == '\n' || c == '\r'),
                '0'..='9' => until(|c| !c.is_ascii_digit()),
                'a'..='z' | 'A'..='Z' | '_' => until(|c| !c.is_ascii_alphanumeric() && c != '_'),
                '=' if !rest.starts_with("==") => {
                    return fault(at, "unexpected `=`: assign with `:=`, compare with `==`");
                }
                _ => match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
                    Some(symbol) => symbol.len(),
                    None => return fault(at, format!("unexpected character {first:?}")),
                },
            };
            tokens.extend((!rest.starts_with("//")).then_some((&rest[..length], at)));
            rest = rest[length..].trim_start();
        }
        tokens.push(("", source.trim_end().len()));
        Ok(Self { tokens, next: 0 })
    }

    pub fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.next + ahead).map_or("", |token| token.0)
    }

    pub fn at(&self) -> usize {
        self.tokens[self.next].1
    }

    pub fn take(&mut self) -> &'a str {
        let token = self.peek(0);
        self.next += usize::from(!token.is_empty());
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek(0) == token && self.take() == token
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Fault> {
        if self.eat(token) {
            return Ok(());
        }
        let mut unexpected = self.unexpected(&format!("`{token}`"));
        // A forgotten semicolon belongs to the line before the token that shows it up.
        if let (Err(fault), ";", Some((text, at))) = (&mut unexpected, token, self.tokens[..self.next].last())
        {
            fault.at = at + text.len();
        }
        unexpected
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Result<T, Fault> {
        match self.peek(0) {
            "" => fault(self.at(), format!("expected {wanted}, but the file ends")),
            found => fault(self.at(), format!("expected {wanted}, found `{found}`")),
        }
    }

    pub fn is_name(&self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && !KEYWORDS.contains(&token)
    }

    pub fn name(&mut self) -> Result<Name, Fault> {
        if self.is_name(0) {
            Ok(Name { at: self.at(), text: self.take().into() })
        } else {
            self.unexpected("a name")
        }
    }
}
