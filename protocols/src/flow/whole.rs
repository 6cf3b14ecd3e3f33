//! Checks a program from its start.

use anyhow::Result;
use wiretap_classpath::Method;

use super::detached::{Detached, Fact};
use super::entry;
use super::machine::World;
use super::pools::Pools;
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
        if notes.has_run_out
            || detached.statics().difference(&shared).all(|field| !notes.statics.contains(field))
        {
            break notes;
        }
    };
    // A program with too many paths is checked a method at a time. For ready protocols, `--all` does that better.
    let is_split = start.has_run_out && catalogue.has_own_protocols();
    detached.add(&program, is_split.then_some(Fact::Runs(entry)).into_iter());
    let mut apart: Vec<_> = detached.methods().filter(|&method| program.touches(method)).collect();
    apart.sort_by_key(|method| (method.class.name(), method.index));
    let others = apart.into_iter().map(|method| {
        let mut notes = entry::check(&program, World::Detached, method, allows_unfinished);
        if notes.has_run_out {
            notes.pools.add_unfollowed(&program, method);
        }
        notes
    });
    let (mut violations, mut unchecked, mut pools) = (Vec::new(), Vec::new(), Pools::default());
    pools.has_met_limit = is_split;
    for notes in [start].into_iter().chain(others) {
        unchecked.extend(notes.unchecked());
        pools.merge(notes.pools);
        for finding in notes.findings {
            match finding.lock {
                Some(_) => unchecked.push(finding.into_doubt()),
                None => violations.push(finding.violation),
            }
        }
    }
    violations.extend(pools.violations(allows_unfinished));
    Ok(Report::new(violations, unchecked, catalogue.finish()?))
}
