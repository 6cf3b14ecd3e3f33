//! The deadlock that the recorded run itself came to, as a finding.

use std::collections::BTreeSet;

use wiretap_history::{Note, Position, ThreadId};

use crate::frames::{self, Spot};
use crate::{Finding, Step, Survey, ThreadNames};

/// How many threads are shown if all of them wait, in no cycle.
const MOST_WAITING: usize = 8;

/// The point at which a deadlock was seen, and the threads of its cycle, if it has one. Each waits for the next.
pub fn among(notes: &[Note]) -> Option<(u64, &[ThreadId])> {
    notes.iter().rev().find_map(|note| match note {
        Note::Deadlock { point, threads } => Some((*point, &threads[..])),
        _ => None,
    })
}

/// The agent notes a cycle only after a while, so a run that was killed soon may show it by its requests alone.
pub fn cycle_of_requests(survey: &Survey) -> Option<(u64, Vec<ThreadId>)> {
    let wanting: BTreeSet<ThreadId> = survey
        .strands
        .keys()
        .copied()
        .filter(|&thread| survey.monitors.wanted_by(thread).is_some())
        .collect();
    let owners: rustc_hash::FxHashMap<_, _> = (wanting.iter())
        .flat_map(|&thread| {
            survey.monitors.entered_by(thread).iter().map(move |entry| (entry.object, thread))
        })
        .collect();
    let mut unvisited = wanting;
    while let Some(&first) = unvisited.first() {
        let (mut path, mut next) = (Vec::new(), Some(first));
        while let Some(thread) = next.filter(|thread| unvisited.remove(thread)) {
            path.push(thread);
            let owner = survey.monitors.wanted_by(thread).and_then(|wanted| owners.get(&wanted.object));
            next = owner.copied().filter(|&owner| owner != thread);
        }
        if let Some(start) = path.iter().position(|&thread| Some(thread) == next) {
            let cycle = path.split_off(start);
            return Some((cycle.iter().map(|thread| survey.strands[thread].position.point).max()?, cycle));
        }
    }
    None
}

/// `replay` is the command that replays the run.
pub fn finding(
    point: u64,
    cycle: &[ThreadId],
    survey: Option<&Survey>,
    names: &ThreadNames,
    replay: &str,
) -> Finding {
    let mut threads = cycle.to_vec();
    if let ([], Some(survey)) = (cycle, survey) {
        threads.extend(BTreeSet::from_iter(survey.strands.keys()).into_iter().take(MOST_WAITING));
    }
    let columns: Vec<_> = threads.iter().map(|&thread| names.label(thread)).collect();
    let mut steps = Vec::new();
    for (column, &thread) in threads.iter().enumerate() {
        let other = (!cycle.is_empty()).then(|| columns[(column + 1) % cycle.len()].as_str());
        let own = survey.map(|survey| steps_of(thread, other, point, survey)).unwrap_or_default();
        steps.extend(own.into_iter().map(|(position, step)| (position, Step { column, ..step })));
    }
    steps.sort_by_key(|&(position, _)| position);
    let (title, description) = match cycle {
        [] => (
            "Every thread waits for good".into(),
            "None has a time limit, and no thread is left to wake one.",
        ),
        _ => (
            format!("Deadlock between {}", columns.join(" and ")),
            "Each of these threads waits for the next, and none of them can go on.",
        ),
    };
    Finding {
        title,
        status: "happened".into(),
        description: description.into(),
        command: Some(match steps.last() {
            Some((position, _)) => format!("{replay} --stop-at {position}"),
            None => replay.into(),
        }),
        steps: steps.into_iter().map(|(at, step)| Step { position: Some(at.to_string()), ..step }).collect(),
        columns,
        drawing: None,
        is_recorded_deadlock: true,
    }
}

/// What `thread` holds and where it is stuck; nothing if it got past the deadlock, as by an interrupt.
fn steps_of(thread: ThreadId, other: Option<&str>, point: u64, survey: &Survey) -> Vec<(Position, Step)> {
    let Some(strand) = survey.strands.get(&thread).filter(|it| it.position.point <= point) else {
        return vec![];
    };
    let mut held = BTreeSet::new();
    let outermost = survey.monitors.entered_by(thread).iter().filter(|entry| held.insert(entry.object));
    let takes = outermost.map(|entry| {
        let stack = frames::of_site(entry.site, &survey.names).into_iter().collect();
        (
            entry.position,
            Step { text: format!("takes the monitor of #{}", entry.object), stack, ..Step::default() },
        )
    });
    let call = frames::callee(&strand.stack, &survey.names)
        .map(|callee| format!(" in {callee}"))
        .unwrap_or_default();
    let text = match (survey.monitors.wanted_by(thread), other) {
        (Some(wanted), Some(other)) => {
            format!("waits for the monitor of #{}, which {other} holds", wanted.object)
        }
        (Some(wanted), None) => format!("waits for the monitor of #{}", wanted.object),
        (None, Some(other)) => format!("waits for {other}{call}"),
        (None, None) => format!("waits{call}"),
    };
    let spot = survey.stuck_at(thread).map_or(Spot::Unknown, Spot::Site);
    let stack = frames::of_stack(&strand.stack, spot, &survey.names);
    let last = Position { ordinal: strand.position.ordinal.saturating_sub(1), ..strand.position };
    takes.chain([(last, Step { text, stack, is_fault: true, ..Step::default() })]).collect()
}
