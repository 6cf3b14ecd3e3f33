//! What a run's threads are called.

use rustc_hash::FxHashMap;
use wiretap_history::{Note, ThreadId};

/// The name that each thread had when it started.
pub struct ThreadNames<'a>(FxHashMap<ThreadId, &'a str>);

impl<'a> ThreadNames<'a> {
    /// Picks them out of a history's notes.
    pub fn among(notes: &'a [Note]) -> ThreadNames<'a> {
        let named = notes.iter().filter_map(|note| match note {
            Note::Thread { thread, name } => Some((*thread, name.as_str())),
            _ => None,
        });
        ThreadNames(named.collect())
    }

    /// The thread's name, which may be empty.
    pub fn get(&self, thread: ThreadId) -> &'a str {
        self.0.get(&thread).copied().unwrap_or_default()
    }

    /// The thread's name, or its number if it has none.
    pub fn label(&self, thread: ThreadId) -> String {
        match self.get(thread) {
            "" => format!("t{thread}"),
            name => name.into(),
        }
    }

    /// The threads of this name.
    pub fn find(&self, name: &str) -> impl Iterator<Item = ThreadId> {
        self.0.iter().filter(move |&(_, &known)| known == name).map(|(&thread, _)| thread)
    }
}
