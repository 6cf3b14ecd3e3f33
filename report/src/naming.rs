//! What a run and its threads are called.

use rustc_hash::FxHashMap;
use wiretap_history::{History, Note, ThreadId};

/// The launcher's options whose value is the next argument.
const WITH_VALUE: [&str; 10] = [
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--add-modules",
    "--add-opens",
    "--add-exports",
    "--add-reads",
    "--patch-module",
];

/// The main class or the jar.
pub fn program_name(history: &History) -> String {
    let launch = &history.header().launch;
    let mut arguments = launch.arguments.iter().map(|argument| argument.to_string_lossy());
    while let Some(argument) = arguments.next() {
        if WITH_VALUE.contains(&&*argument) {
            arguments.next();
        } else if !argument.starts_with(['-', '@']) {
            return argument.rsplit('/').next().unwrap_or_default().into();
        }
    }
    launch.executable.file_name().unwrap_or_default().to_string_lossy().into()
}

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
