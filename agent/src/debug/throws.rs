//! Numbers a run's throws, and finds the one that leads to its failure.
//!
//! That is known only afterwards. So one replay searches, and tells `wiretap-tools` where a second must stop.

use parking_lot::Mutex;

use crate::jvm::{Env, Object, Weak};
use crate::marks::describe;
use crate::replay::points;
use crate::{stop, tell};

/// A throw, by how many came before it since the latest point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Throw {
    pub point: u64,
    pub ordinal: u64,
}

/// Holds the number of the next throw, if no point comes first.
#[derive(Default)]
pub struct Counter(Mutex<Throw>);

impl Counter {
    pub fn next(&self, env: Env) -> Throw {
        let (point, mut next) = (points(env), self.0.lock());
        let throw = if next.point == point { *next } else { Throw { point, ordinal: 0 } };
        *next = Throw { point, ordinal: throw.ordinal + 1 };
        throw
    }
}

#[derive(Default)]
pub struct Search(Mutex<Thrown>);

#[derive(Default)]
struct Thrown {
    /// Oldest first.
    exceptions: Vec<(Weak, Throw)>,
    has_reported: bool,
}

/// How far back to look for the same exception, to keep one that is thrown over and over from filling the list.
const RECENT: usize = 4;

impl Search {
    pub fn note(&self, env: Env, exception: Object, throw: Throw) {
        let exceptions = &mut self.0.lock().exceptions;
        if exceptions.iter().rev().take(RECENT).any(|(known, _)| known.is(env, exception)) {
            return;
        }
        if exceptions.len() == exceptions.capacity() {
            exceptions.retain(|(known, _)| !known.is_cleared(env));
            exceptions.reserve(exceptions.len());
        }
        exceptions.push((Weak::new(env, exception), throw));
    }

    /// The last report counts. An uncaught exception's stands only until a test fails.
    pub fn report(&self, env: Env, exception: Object, in_test: bool) {
        let mut thrown = self.0.lock();
        if std::mem::replace(&mut thrown.has_reported, true) && !in_test {
            return;
        }
        let report = match thrown.exceptions.iter().find(|(known, _)| known.is(env, exception)) {
            Some((_, Throw { point, ordinal })) => format!("failure found: throw:{point}.{ordinal}"),
            None => format!("failure never thrown: {}", describe(env, exception)),
        };
        if in_test { stop(0, report) } else { tell(report) }
    }
}
