//! Recorders side by side, each given only the kinds that it accepts.

use std::io;

use parking_lot::Mutex;
use wiretap_history::{Batch, Kind, Kinds, Names};

use crate::{Entry, Finding, Only, Recorder, Stage, Wanted};

/// The kinds that reach recorders at once, on the program's own thread.
const IMMEDIATE: Kinds = Kinds::of(&[Kind::FirstEntry]);

/// Several recorders, fed from any thread. One that fails is dropped, and the others carry on.
pub struct Combined {
    members: Vec<Member>,
    accepts: Kinds,
    needs_receivers: bool,
    wants: Wanted,
}

struct Member {
    name: &'static str,
    accepts: Kinds,
    wants_findings: bool,
    /// A lock each, so that a first entry need not wait for another recorder's batch.
    recorder: Mutex<Option<Box<dyn Recorder>>>,
}

impl Combined {
    /// Combines recorders. Their names go into their errors.
    pub fn new(recorders: Vec<(&'static str, Box<dyn Recorder>)>) -> Combined {
        let all = recorders.iter().fold(Kinds::NONE, |all, (_, recorder)| all.union(recorder.accepts()));
        let needs_receivers = recorders.iter().any(|(_, recorder)| recorder.needs_receivers());
        let wants =
            recorders.iter().fold(Wanted::default(), |all, (_, recorder)| all.union(recorder.wants()));
        let member = |(name, recorder): (_, Box<dyn Recorder>)| {
            let (accepts, wants_findings) = (recorder.accepts(), recorder.wants() != Wanted::default());
            let takes_whole_batches = all.without(accepts).without(IMMEDIATE) == Kinds::NONE
                || accepts.without(IMMEDIATE) == Kinds::NONE;
            let recorder =
                if takes_whole_batches { recorder } else { Box::new(Only(accepts).then(recorder)) };
            Member { name, accepts, wants_findings, recorder: Mutex::new(Some(recorder)) }
        };
        Combined {
            members: recorders.into_iter().map(member).collect(),
            accepts: all,
            needs_receivers,
            wants,
        }
    }

    /// The kinds that any of them accepts.
    pub fn accepts(&self) -> Kinds {
        self.accepts
    }

    /// Whether any of them looks at the object of an `Enter`.
    pub fn needs_receivers(&self) -> bool {
        self.needs_receivers
    }

    /// Of those, the kinds that travel through buffers.
    pub fn accepts_buffered(&self) -> Kinds {
        self.accepts.without(IMMEDIATE)
    }

    /// Delivers a batch, which holds either buffered kinds or immediate ones.
    pub fn record(&self, batch: Batch, names: &Names) -> io::Result<()> {
        let Some(first) = batch.events.first() else { return Ok(()) };
        let group = if IMMEDIATE.contains(first.kind()) { IMMEDIATE } else { self.accepts_buffered() };
        self.each(|member| member.accepts.intersects(group), false, |recorder| recorder.record(batch, names))
    }

    /// Delivers a first entry while it happens.
    pub fn record_entry(&self, batch: Batch, names: &Names, entry: &dyn Entry) -> io::Result<()> {
        self.each(
            |member| member.accepts.intersects(IMMEDIATE),
            false,
            |recorder| recorder.record_entry(batch, names, entry),
        )
    }

    /// The findings that any of them wants.
    pub fn wants(&self) -> Wanted {
        self.wants
    }

    /// Delivers a finding.
    pub fn found(&self, finding: Finding) -> io::Result<()> {
        self.each(|member| member.wants_findings, false, |recorder| recorder.found(finding))
    }

    /// Finishes each recorder. Later batches are ignored.
    pub fn finish(&self) -> io::Result<()> {
        self.each(|_| true, true, |recorder| recorder.finish())
    }

    fn each(
        &self,
        is_concerned: impl Fn(&Member) -> bool,
        is_last: bool,
        work: impl Fn(&mut dyn Recorder) -> io::Result<()>,
    ) -> io::Result<()> {
        let concerned = self.members.iter().filter(|member| is_concerned(member));
        concerned.map(|member| member.call(is_last, &work)).fold(Ok(()), Result::and)
    }
}

impl Member {
    fn call(&self, is_last: bool, work: impl FnOnce(&mut dyn Recorder) -> io::Result<()>) -> io::Result<()> {
        let mut slot = self.recorder.lock();
        // Taken out for the call, so that a recorder which panics is not called again either.
        let Some(mut recorder) = slot.take() else { return Ok(()) };
        work(&mut *recorder)
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", self.name)))?;
        *slot = (!is_last).then_some(recorder);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use wiretap_history::Event;
    use wiretap_history::Kind::*;

    use super::*;
    use crate::testing::Collector;

    fn combine(collectors: &[Collector]) -> Combined {
        Combined::new(collectors.iter().map(|collector| ("Test", Box::new(collector.clone()) as _)).collect())
    }

    fn give(combined: &Combined, events: &[Event]) -> io::Result<()> {
        combined.record(Batch { thread: 0, events }, &Names::default())
    }

    #[test]
    fn each_gets_only_what_it_accepts() {
        let collectors =
            [&[Enter][..], &[Enter, Exit], &[FirstEntry]].map(|kinds| Collector::of(Kinds::of(kinds)));
        let combined = combine(&collectors);
        let [enter, exit, first] = [Enter, Exit, FirstEntry].map(|kind| Event::new(kind, 1));
        give(&combined, &[first]).unwrap();
        give(&combined, &[enter, exit]).unwrap();
        assert_eq!(collectors.map(|c| c.events()), [vec![enter], vec![enter, exit], vec![first]]);
    }

    #[test]
    fn a_failure_is_reported_once_and_spares_the_others() {
        let collectors = [Enter, Exit].map(|kind| Collector::of(Kinds::of(&[kind])));
        let combined = combine(&collectors);
        let events = [Event::new(Enter, 13), Event::new(Exit, 1)];
        assert_eq!(give(&combined, &events).unwrap_err().to_string(), "Test: unlucky");
        give(&combined, &events).unwrap();
        assert_eq!(collectors[1].events(), [events[1]; 2]);
    }
}
