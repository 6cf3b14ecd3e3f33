//! The text of the option `debug`, which `wiretap-tools replay` writes: words joined by `+`.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result};
use wiretap_history::Position;

use super::throws::Throw;

#[derive(Debug, Default, PartialEq)]
pub struct Request {
    /// `jdwp`: the next agent is the JDWP agent.
    pub has_debugger: bool,
    pub target: Option<Target>,
    /// `search`: say which throw leads to the run's failure.
    pub searches: bool,
}

/// Where to stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// `point:12`
    Point(u64),
    /// `event:12.3`
    Event(Position),
    /// `throw:12.0`
    Throw(Throw),
}

impl FromStr for Request {
    type Err = Error;

    fn from_str(text: &str) -> Result<Request> {
        let mut request = Request::default();
        for word in text.split('+') {
            match word {
                "jdwp" => request.has_debugger = true,
                "search" => request.searches = true,
                _ => {
                    let unknown = || format!("unknown value '{word}' for the option 'debug'");
                    request.target = Some(Target::parse(word).with_context(unknown)?);
                }
            }
        }
        Ok(request)
    }
}

impl Target {
    fn parse(word: &str) -> Option<Target> {
        let pair = |text: &str| {
            let (point, ordinal) = text.split_once('.')?;
            point.parse().ok().zip(ordinal.parse().ok())
        };
        match word.split_once(':')? {
            ("point", point) => point.parse().ok().map(Target::Point),
            ("event", text) => pair(text).map(|(point, ordinal)| Target::Event(Position { point, ordinal })),
            ("throw", text) => pair(text).map(|(point, ordinal)| Target::Throw(Throw { point, ordinal })),
            _ => None,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Target::Point(point) => write!(out, "point {point}"),
            Target::Event(position) => write!(out, "position {position}"),
            Target::Throw(throw) => write!(out, "the failure after point {}", throw.point),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_combine() {
        let target = Some(Target::Event(Position { point: 12, ordinal: 3 }));
        let expected = Request { has_debugger: true, target, searches: false };
        assert_eq!("jdwp+event:12.3".parse::<Request>().unwrap(), expected);
    }

    #[test]
    fn a_bad_word_is_named() {
        for word in ["", "point", "point:1.2", "event:1", "throw:1.-2", "line:3"] {
            let message = format!("jdwp+{word}").parse::<Request>().unwrap_err().to_string();
            assert!(message.contains(&format!("'{word}'")), "{message}");
        }
    }
}
