//! What went wrong in a run, by its notes.

use wiretap_history::{Error, History, Note, TestState, ThreadId, Threads};

use crate::timeline::{Span, Timeline};
use crate::{Survey, ThreadNames, deadlock};

/// The notes of `history`, with one for a deadlock that only its events show.
pub fn notes_of(history: &History, survey: Option<&Survey>) -> Result<Vec<Note>, Error> {
    let mut notes = history.notes()?;
    let is_serial = history.header().threads == Threads::Serial;
    if let Some(survey) = survey.filter(|_| is_serial && deadlock::among(&notes).is_none()) {
        let noted = deadlock::among(&survey.notes).map(|(point, cycle)| (point, cycle.to_vec()));
        let found = noted.or_else(|| deadlock::cycle_of_requests(survey));
        notes.extend(found.map(|(point, threads)| Note::Deadlock { point, threads }));
    }
    Ok(notes)
}

/// An uncaught exception, a failed test, a deadlock, or a doubt about replay.
pub struct Trouble<'a> {
    pub title: String,
    pub detail: String,
    pub point: u64,
    pub threads: &'a [ThreadId],
    note: &'a Note,
}

impl<'a> Trouble<'a> {
    pub fn of(note: &'a Note, names: &ThreadNames) -> Option<Trouble<'a>> {
        let one = std::slice::from_ref;
        let (title, detail, &point, threads) = match note {
            Note::Uncaught { thread, point, exception } => (
                format!("Uncaught exception in {}", names.label(*thread)),
                exception.to_string(),
                point,
                one(thread),
            ),
            Note::Test { thread, point, name, state: TestState::Failed, exception } => {
                let detail = exception.as_ref().map(ToString::to_string).unwrap_or_default();
                (format!("Failed test {name}"), detail, point, one(thread))
            }
            Note::Deadlock { point, threads } => {
                let cycle: Vec<_> =
                    threads.iter().chain(threads.first()).map(|&it| names.label(it)).collect();
                let detail =
                    if cycle.is_empty() { "Every thread waits for good".into() } else { cycle.join(" → ") };
                ("Deadlock".into(), detail, point, &threads[..])
            }
            Note::Inexact { point, reason } => {
                ("A replay may diverge".into(), reason.clone(), point, &[][..])
            }
            _ => return None,
        };
        Some(Trouble { title, detail, point, threads, note })
    }

    /// Whether `--stop-at failure` can stop at this.
    pub fn is_exception(&self) -> bool {
        matches!(self.note, Note::Uncaught { .. } | Note::Test { .. })
    }

    /// About when it struck each of its threads that `timeline` has.
    pub fn times(&self, timeline: &Timeline) -> impl Iterator<Item = (ThreadId, u64)> {
        self.threads.iter().filter_map(|&thread| {
            let lane = timeline.lanes.get(&thread)?;
            let micros = match self.note {
                Note::Deadlock { .. } => {
                    lane.spans.iter().rfind(|it| it.point <= self.point).map(|it| it.start)
                }
                Note::Uncaught { .. } => lane.spans.last().map(Span::end),
                _ => lane.time_at(self.point),
            };
            Some((thread, micros?))
        })
    }
}
