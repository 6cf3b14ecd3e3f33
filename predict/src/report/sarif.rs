//! A report for code hosts.

use serde_json::{Map, Value};
use wiretap_findings::Sources;
use wiretap_findings::sarif::{self, Entry, Level, Rule};

use super::{Finding, Report, Status, Subject};

const RACE: Rule = Rule {
    id: "data-race",
    description: "Two threads can access one variable at the same time, and one of them writes it.",
};
const DEADLOCK: Rule =
    Rule { id: "deadlock", description: "Threads can each wait for a lock that the next one holds." };

impl Report {
    /// A SARIF log, with a result for each group of findings.
    pub fn sarif(&self, sources: &Sources) -> Value {
        let entries: Vec<Entry> = self.groups().iter().map(|group| entry(group[0], group.len())).collect();
        sarif::log(&[RACE, DEADLOCK], &entries, sources, self.incomplete.is_empty())
    }
}

fn entry(finding: &Finding, count: usize) -> Entry {
    let sides = || finding.sides.iter().enumerate().map(|(number, side)| (finding.caption(number), side));
    let places = sides().map(|(caption, side)| match side.stack.first() {
        Some(frame) => format!("{caption} at {frame}"),
        None => format!("{caption} at location {}", side.site),
    });
    let mut related = Vec::new();
    for (caption, side) in sides() {
        related.extend(side.stack.first().map(|frame| (caption, frame.clone())));
        related.extend(side.holds.iter().filter_map(|held| {
            Some((
                format!("thread \"{}\" takes {}", side.thread, held.lock.name),
                held.stack.first()?.clone(),
            ))
        }));
    }
    if let Subject::Variable { allocated: Some(frame), .. } = &finding.subject {
        related.push(("the object is allocated".to_owned(), frame.clone()));
    }
    let properties = [("status", finding.status.word().into()), ("count", count.into())];
    let history = finding.history.as_deref().map(|history| ("history", Value::from(history)));
    Entry {
        rule: if finding.is_race() { RACE.id } else { DEADLOCK.id },
        level: if finding.status == Status::Unconfirmed { Level::Warning } else { Level::Error },
        message: format!("A {}: {}.", finding.title(), places.collect::<Vec<_>>().join("; ")),
        frame: finding.sides.last().and_then(|side| side.stack.first()).cloned(),
        related,
        stacks: sides()
            .filter(|(_, side)| !side.stack.is_empty())
            .map(|(caption, side)| (caption, side.stack.clone()))
            .collect(),
        properties: Map::from_iter(
            properties.into_iter().chain(history).map(|(key, value)| (key.to_owned(), value)),
        ),
    }
}
