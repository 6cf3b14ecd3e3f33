//! How a launched program fared, by the marks in its history.

use rustc_hash::FxHashMap;
use serde::Serialize;
use wiretap_history::{Exception, Note, TestState, ThreadId};

/// A run's tests, uncaught exceptions and deadlock.
#[derive(Debug, Default, Serialize)]
pub struct Marks {
    tests: Vec<Test>,
    uncaught: Vec<Uncaught>,
    deadlock: Option<Deadlock>,
}

#[derive(Debug, Serialize)]
struct Test {
    name: String,
    outcome: TestState,
    thread: ThreadId,
    start: Option<u64>,
    end: Option<u64>,
    exception: Option<Exception>,
}

#[derive(Debug, Serialize)]
struct Uncaught {
    thread: ThreadId,
    point: u64,
    exception: Exception,
}

#[derive(Debug, Serialize)]
struct Deadlock {
    point: u64,
    threads: Vec<ThreadId>,
}

/// A label, and what it applies to.
type Row = (&'static str, String);

impl Marks {
    /// Picks the marks out of a history's notes, and pairs each test's outcome with its start.
    pub fn among(notes: &[Note]) -> Marks {
        let mut marks = Marks::default();
        let mut running: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for note in notes {
            match *note {
                Note::Test { thread, point, ref name, state, ref exception } => {
                    let namesakes = running.entry(name).or_default();
                    let (name, exception) = (name.clone(), exception.clone());
                    let test = Test { name, outcome: state, thread, start: None, end: None, exception };
                    if state == TestState::Started {
                        namesakes.push(marks.tests.len());
                        marks.tests.push(Test { start: Some(point), ..test });
                    } else {
                        marks.conclude(Test { end: Some(point), ..test }, namesakes);
                    }
                }
                Note::Uncaught { thread, point, ref exception } => {
                    marks.uncaught.push(Uncaught { thread, point, exception: exception.clone() });
                }
                Note::Deadlock { point, ref threads } => {
                    marks.deadlock = Some(Deadlock { point, threads: threads.clone() });
                }
                _ => {}
            }
        }
        marks
    }

    /// `running` has the indices of the unfinished tests of this name, as one may run on several threads.
    fn conclude(&mut self, ended: Test, running: &mut Vec<usize>) {
        let same_thread = running.iter().rposition(|&index| self.tests[index].thread == ended.thread);
        match same_thread.map(|place| running.remove(place)).or_else(|| running.pop()) {
            Some(index) => {
                let started = &mut self.tests[index];
                *started = Test { thread: started.thread, start: started.start, ..ended };
            }
            None => self.tests.push(ended),
        }
    }

    /// Whether a test failed.
    pub fn has_failed_test(&self) -> bool {
        self.tests.iter().any(|test| test.outcome == TestState::Failed)
    }

    /// Whether there is a place for `replay --stop-at failure` to stop.
    pub fn has_exception(&self) -> bool {
        self.has_failed_test() || !self.uncaught.is_empty()
    }

    /// Every mark, for `info`.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let tests = self.tests.iter().map(|test| (label(test.outcome), test.describe(&test.place())));
        self.totals().into_iter().chain(tests).chain(self.accidents())
    }

    /// The marks that may explain a failure.
    pub fn troubles(&self) -> impl Iterator<Item = Row> {
        let tests =
            self.tests.iter().filter(|test| matches!(test.outcome, TestState::Failed | TestState::Started));
        tests.map(|test| (label(test.outcome), test.describe(""))).chain(self.accidents())
    }

    fn totals(&self) -> Option<Row> {
        let total = |&state: &TestState| {
            let count = self.tests.iter().filter(|test| test.outcome == state).count();
            (count > 0).then(|| format!("{count} {}", label(state)))
        };
        let totals: Vec<_> = TestState::ALL.iter().filter_map(total).collect();
        (!totals.is_empty()).then(|| ("tests", totals.join(", ")))
    }

    fn accidents(&self) -> impl Iterator<Item = Row> {
        let uncaught = self.uncaught.iter().map(|Uncaught { thread, point, exception }| {
            ("uncaught", format!("in t{thread} at point {point}: {exception}"))
        });
        uncaught.chain(self.deadlock.iter().map(|Deadlock { point, threads }| {
            let cycle: Vec<_> =
                threads.iter().chain(threads.first()).map(|thread| format!("t{thread}")).collect();
            let who = if cycle.is_empty() { "every thread waits".into() } else { cycle.join(" waits for ") };
            ("deadlock", format!("at point {point}: {who}"))
        }))
    }
}

impl Test {
    fn place(&self) -> String {
        let thread = self.thread;
        match (self.start, self.end) {
            (Some(start), Some(end)) => format!(" (t{thread}, points {start} to {end})"),
            (start, end) => format!(" (t{thread}, point {})", start.or(end).unwrap_or_default()),
        }
    }

    fn describe(&self, place: &str) -> String {
        match &self.exception {
            Some(exception) => format!("{}{place}: {exception}", self.name),
            None => format!("{}{place}", self.name),
        }
    }
}

fn label(state: TestState) -> &'static str {
    match state {
        TestState::Started => "unfinished",
        TestState::Passed => "passed",
        TestState::Failed => "failed",
        TestState::Skipped => "skipped",
    }
}
