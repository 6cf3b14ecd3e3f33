//! Checks a program from its start.

use anyhow::Result;
use wiretap_classpath::Method;

use super::detached::Detached;
use super::entry;
use super::machine::World;
use super::program::Program;
use crate::{Catalogue, Report};

/// Checks every run that begins with `entry`.
pub fn check_program(catalogue: &Catalogue, entry: Method, allows_unfinished: bool) -> Result<Report> {
    let program = Program::new(catalogue);
    catalogue.protocol(entry.class);
    let mut detached = Detached::default();
    // The static fields of detached code cannot be followed, and that may detach more code.
    let start = loop {
        let shared = detached.statics();
        let notes = entry::check(&program, World::Closed(&shared), entry, allows_unfinished);
        detached.add(&program, notes.detached.iter().copied());
        if detached.statics().difference(&shared).all(|field| !notes.statics.contains(field)) {
            break notes;
        }
    };
    let mut apart: Vec<_> = detached.methods().filter(|&method| program.touches(method)).collect();
    apart.sort_by_key(|method| (method.class.name(), method.index));
    let others =
        apart.into_iter().map(|method| entry::check(&program, World::Detached, method, allows_unfinished));
    let (mut violations, mut unchecked) = (Vec::new(), Vec::new());
    for notes in [start].into_iter().chain(others) {
        unchecked.extend(notes.unchecked());
        for finding in notes.findings {
            match finding.lock {
                Some(_) => unchecked.push(finding.into_doubt()),
                None => violations.push(finding.violation),
            }
        }
    }
    Ok(Report::new(violations, unchecked, catalogue.finish()?))
}
