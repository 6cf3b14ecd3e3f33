//! The findings of `bugs`, as interleavings.

use std::env;
use std::path::Path;

use anyhow::Result;
use wiretap_predict::report::{self as predicted, Deed, HeldLock, Side, Status};
use wiretap_predict::{Limits, Prover};
use wiretap_report::{Finding, Outcome, Step};
use wiretap_tools::printable::shell_word;

use super::analyses::{Found, Subject};
use crate::prediction::{Job, recorded};

pub fn findings(subject: &Subject) -> Result<Found> {
    let job = Job {
        races: true,
        deadlocks: true,
        prover: Prover::SyncP,
        shows_undecided: false,
        limits: Limits::default(),
    };
    let flags = recorded::Flags { confirm: false, tries: recorded::TRIES, expander: subject.expander };
    let report = recorded::report(subject.history, job, &flags)?;

    let mut gaps = report.incomplete.clone();
    if let Some(cycles @ 1..) = report.deadlocks.as_ref().map(|deadlocks| deadlocks.undecided_cycles) {
        gaps.push(format!("lock cycles neither shown to deadlock nor ruled out: {cycles}"));
    }
    let mut groups = report.groups();
    groups.sort_by_key(|group| (group[0].status, group[0].is_race()));
    let findings = groups.iter().map(|group| interleaving(group[0], subject)).collect();
    Ok((if gaps.is_empty() { Outcome::Complete } else { Outcome::Undecided(gaps.join("; ")) }, findings))
}

/// Every thread takes its locks, in the recorded order, and then each comes to the fault.
fn interleaving(found: &predicted::Finding, subject: &Subject) -> Finding {
    let sides = || found.sides.iter().enumerate();
    let mut takes: Vec<_> =
        sides().flat_map(|(column, side)| side.holds.iter().map(move |held| taking(column, held))).collect();
    takes.sort_by_key(|step| {
        step.position.as_deref().and_then(|it| it.split('.').next()?.parse::<u64>().ok())
    });
    let faults = sides().map(|(column, side)| Step {
        column,
        text: deed(found, column, side),
        stack: side.stack.clone(),
        position: Some(side.position.clone()),
        is_fault: true,
    });

    let is_recorded =
        found.history.as_ref().is_some_and(|history| Path::new(history) == subject.history.path());
    let command = match &found.history {
        Some(history) => Some(format!("wiretap-tools replay {}", shell_word(from_here(history)))),
        None => found
            .sides
            .last()
            .map(|it| format!("wiretap-tools replay {} --stop-at {}", subject.path, it.position)),
    };
    let mut title = found.title();
    title[..1].make_ascii_uppercase();
    let description = match (found.status, found.is_race()) {
        _ if is_recorded => "The recorded run came to this.",
        (Status::Confirmed, _) => {
            "A replay was steered into this schedule, and the command below repeats it."
        }
        (Status::Predicted, true) => {
            "In another schedule, nothing orders these two accesses. The command stops at the second, in the recorded run."
        }
        (Status::Predicted, false) => {
            "In another schedule, these threads wait for each other. The command stops at the last step, in the recorded run."
        }
        (Status::Unconfirmed, _) => "No schedule is known to lead here, so this may be a false alarm.",
    };
    Finding {
        title,
        status: found.status.word().into(),
        description: description.into(),
        columns: found.sides.iter().map(|side| side.thread.clone()).collect(),
        steps: takes.into_iter().chain(faults).collect(),
        command,
        drawing: None,
        is_recorded_deadlock: is_recorded && !found.is_race(),
    }
}

/// The page's other commands are relative to the working directory too.
fn from_here(path: &str) -> &Path {
    let path = Path::new(path);
    env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path)
}

fn taking(column: usize, HeldLock { lock, shared, stack, position, .. }: &HeldLock) -> Step {
    let text = format!("takes {}{}", if *shared { "a share of " } else { "" }, lock.name);
    Step { column, text, stack: stack.clone(), position: Some(position.clone()), is_fault: false }
}

fn deed(found: &predicted::Finding, number: usize, side: &Side) -> String {
    match &found.subject {
        predicted::Subject::Locks { locks } => format!("waits for {}", locks[number].name),
        predicted::Subject::Variable { field, object, .. } => {
            let verb = if side.action == Deed::Write { "writes" } else { "reads" };
            let owner = object.as_ref().map(|object| format!(" in {object}")).unwrap_or_default();
            format!("{verb} {field}{owner}{}", if side.holds.is_empty() { ", holding no lock" } else { "" })
        }
    }
}
