//! Recorders in series: a stage filters or transforms events for the next.

use std::io;

use wiretap_history::{Batch, Event, Kind, Kinds, Names};

use crate::{Finding, Recorder, Wanted};

/// A step in front of a recorder.
pub trait Stage: Send + Sized {
    /// The kinds that it must be given, so that the next recorder gets those `wanted`.
    fn accepts(&self, wanted: Kinds) -> Kinds {
        wanted
    }

    /// Whether the stage itself looks at the object of an `Enter`.
    fn needs_receivers(&self) -> bool {
        self.accepts(Kinds::NONE).contains(Kind::Enter)
    }

    /// Appends to `out` what the next recorder should see of `batch`.
    fn pass_on(&mut self, batch: Batch, names: &Names, out: &mut Vec<Event>);

    /// The recorder that is this stage followed by `next`, which may be a chain itself.
    fn then(self, next: Box<dyn Recorder>) -> Chain<Self> {
        Chain { stage: self, next, passed: Vec::new() }
    }
}

/// A [`Stage`] and the recorder behind it.
pub struct Chain<S> {
    stage: S,
    next: Box<dyn Recorder>,
    passed: Vec<Event>,
}

impl<S: Stage> Recorder for Chain<S> {
    fn accepts(&self) -> Kinds {
        self.stage.accepts(self.next.accepts())
    }

    fn needs_receivers(&self) -> bool {
        self.stage.needs_receivers() || self.next.needs_receivers()
    }

    fn record(&mut self, batch: Batch, names: &Names) -> io::Result<()> {
        self.passed.clear();
        self.stage.pass_on(batch, names, &mut self.passed);
        if self.passed.is_empty() {
            return Ok(());
        }
        self.next.record(Batch { thread: batch.thread, events: &self.passed }, names)
    }

    fn wants(&self) -> Wanted {
        self.next.wants()
    }

    fn found(&mut self, finding: Finding) -> io::Result<()> {
        self.next.found(finding)
    }

    fn finish(&mut self) -> io::Result<()> {
        self.next.finish()
    }
}

/// The stage that passes on only these kinds.
pub struct Only(pub Kinds);

impl Stage for Only {
    fn pass_on(&mut self, batch: Batch, _: &Names, out: &mut Vec<Event>) {
        out.extend(batch.events.iter().filter(|event| self.0.contains(event.kind())));
    }
}

#[cfg(test)]
mod tests {
    use wiretap_history::Kind::*;

    use super::*;
    use crate::testing::Collector;

    /// Shows exits by exception as ordinary exits.
    struct AnyExit;

    impl Stage for AnyExit {
        fn accepts(&self, wanted: Kinds) -> Kinds {
            wanted.union(Kinds::of(&[Unwind]))
        }

        fn pass_on(&mut self, batch: Batch, _: &Names, out: &mut Vec<Event>) {
            let plain = |e: &Event| if e.kind() == Unwind { Event::new(Exit, e.subject()) } else { *e };
            out.extend(batch.events.iter().map(plain));
        }
    }

    #[test]
    fn stages_transform_and_filter_in_order() {
        let last = Collector::of(Kinds::of(&[Exit]));
        let mut chain = AnyExit.then(Box::new(Only(Kinds::of(&[Exit])).then(Box::new(last.clone()))));
        assert_eq!(chain.accepts(), Kinds::of(&[Exit, Unwind]));

        let events = [Event::new(Enter, 1), Event::new(Unwind, 1), Event::new(Exit, 2)];
        chain.record(Batch { thread: 0, events: &events }, &Names::default()).unwrap();
        assert_eq!(last.events(), [Event::new(Exit, 1), Event::new(Exit, 2)]);
    }
}
