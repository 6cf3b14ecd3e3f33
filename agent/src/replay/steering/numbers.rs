//! Gives the threads of a steered run the numbers that they had in the recording, though some never start.

use std::collections::VecDeque;
use std::sync::OnceLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wiretap_history::steering::Course;
use wiretap_history::{Note, ThreadId};

use crate::replay::SCHEDULED;
use crate::replay::visits::VISITORS;

/// Who gets a number.
#[derive(PartialEq, Eq, Hash)]
enum Claimant {
    /// In the replay of a steered run, which numbers its threads in the same order.
    Next,
    ChildOf(ThreadId),
    /// A thread that the JVM starts.
    Named(String),
}

pub struct Numbering {
    numbers: FxHashMap<Claimant, VecDeque<ThreadId>>,
    visitor: Option<ThreadId>,
    unused: ThreadId,
}

static NUMBERING: OnceLock<Mutex<Numbering>> = OnceLock::new();

impl Numbering {
    /// `notes` are those of the history that is replayed, and steered if there is a `course`.
    pub fn start(notes: &[Note], course: Option<&Course>) {
        let parents: FxHashMap<_, _> =
            course.iter().flat_map(|course| &course.forks).map(|&(parent, child)| (child, parent)).collect();
        let mut numbering = Numbering { numbers: FxHashMap::default(), visitor: None, unused: 0 };
        for note in notes {
            let &Note::Thread { thread, ref name } = note else { continue };
            let claimant = match parents.get(&thread) {
                Some(&parent) => Claimant::ChildOf(parent),
                None if course.is_some() => Claimant::Named(name.clone()),
                None => Claimant::Next,
            };
            if claimant == Claimant::Named(VISITORS.into()) {
                numbering.visitor = Some(thread);
            }
            numbering.numbers.entry(claimant).or_default().push_back(thread);
            numbering.unused = numbering.unused.max(thread.saturating_add(1));
        }
        NUMBERING.get_or_init(|| Mutex::new(numbering));
    }

    /// The number of a thread that the current one starts or meets; `None` if threads are numbered as they come.
    pub fn next(name: &str) -> Option<ThreadId> {
        let mut numbering = NUMBERING.get()?.lock();
        let claimants = [
            Some(Claimant::Next),
            Some(Claimant::Named(name.into())),
            SCHEDULED.get().map(Claimant::ChildOf),
        ];
        let known = claimants.iter().flatten().find_map(|it| numbering.numbers.get_mut(it)?.pop_front());
        Some(known.unwrap_or_else(|| {
            numbering.unused += 1;
            numbering.unused - 1
        }))
    }

    pub fn is_visitor(thread: ThreadId) -> bool {
        NUMBERING.get().is_some_and(|numbering| numbering.lock().visitor == Some(thread))
    }
}
