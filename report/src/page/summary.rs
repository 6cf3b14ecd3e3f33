//! How the run was started, and how it ended.

use serde_json::{Value, json};
use wiretap_findings::printable::shell_word;
use wiretap_history::{History, Note, TestState, Threads};

use super::{Budget, name, text};
use crate::trouble::Trouble;
use crate::{Survey, ThreadNames, deadlock, program_name};

const TROUBLES: usize = 200_000;
const UNTRACED: usize = 100_000;

pub fn data(history: &History, survey: Option<&Survey>, notes: &[Note]) -> Value {
    let (header, launch) = (history.header(), &history.header().launch);
    let words =
        [launch.executable.as_os_str()].into_iter().chain(launch.arguments.iter().map(|it| it.as_os_str()));
    let count = |wanted: &dyn Fn(&Note) -> bool| notes.iter().filter(|note| wanted(note)).count();
    let tests = |wanted| count(&|note| matches!(note, Note::Test { state, .. } if *state == wanted));
    let names = ThreadNames::among(notes);

    let troubles: Vec<_> =
        notes.iter().filter_map(|note| Some(trouble(&Trouble::of(note, &names)?))).collect();
    // A replay for the events has more probes, so it may have had to skip more.
    let untraced: Vec<_> = (survey.map_or(notes, |survey| &survey.notes).iter())
        .filter_map(|note| match note {
            Note::Skipped { what, reason } => Some(json!([text(what), text(reason)])),
            _ => None,
        })
        .collect();
    json!({
        "program": name(&program_name(history)),
        "command": text(&words.map(shell_word).collect::<Vec<_>>().join(" ")),
        "directory": text(&launch.directory.to_string_lossy()),
        "jvm": name(&header.jvm),
        "started": header.started,
        "recording": format!("{:032x}", header.recording),
        "seed": header.seed.to_string(),
        "isSerial": header.threads == Threads::Serial,
        "isCut": history.ending().is_none(),
        "isHalted": notes.contains(&Note::Halted),
        "isDeadlocked": deadlock::among(notes).is_some(),
        "status": history.ending().and_then(|ending| ending.status),
        "threads": count(&|note| matches!(note, Note::Thread { .. })),
        "events": survey.map(|survey| survey.events),
        "passed": tests(TestState::Passed),
        "failed": tests(TestState::Failed),
        "uncaught": count(&|note| matches!(note, Note::Uncaught { .. })),
        "troubles": listing(troubles, TROUBLES),
        "untraced": listing(untraced, UNTRACED),
    })
}

/// The first items, with the number of all.
fn listing(items: Vec<Value>, budget: usize) -> Value {
    let (total, mut budget) = (items.len(), Budget(budget));
    json!({ "total": total, "items": items.into_iter().map_while(|item| budget.admit(|| item)).collect::<Vec<_>>() })
}

pub fn trouble(trouble: &Trouble) -> Value {
    let Trouble { title, detail, point, .. } = trouble;
    json!({ "title": name(title), "detail": text(detail), "point": point, "isException": trouble.is_exception() })
}
