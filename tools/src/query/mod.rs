//! Questions about a run that are answered by seeking in its events.

mod filter;
mod lookup;
mod moment;
mod stacks;
mod writes;

use std::num::NonZero;
use std::{panic, thread};

use anyhow::Result;
use rustc_hash::FxHashMap;
use wiretap_history::{Note, Section, ThreadId};

pub use filter::{Criteria, Filter, object_id};
pub use lookup::FieldChoice;
pub use moment::Moment;
pub use stacks::Stacks;
pub use writes::{Write, WriteSearch};

/// The name that each thread had when it started.
pub fn thread_names(notes: &[Note]) -> FxHashMap<ThreadId, &str> {
    let named = notes.iter().filter_map(|note| match note {
        Note::Thread { thread, name } => Some((*thread, name.as_str())),
        _ => None,
    });
    named.collect()
}

/// What `read` makes of each section, in their order. A few are read at once, but none far ahead of the caller.
fn read_each<T: Send>(
    sections: &[Section],
    read: impl Fn(&Section) -> Result<T> + Sync,
) -> impl Iterator<Item = Result<T>> {
    let at_once = thread::available_parallelism().map_or(1, NonZero::get);
    sections.chunks(at_once).flat_map(move |sections| {
        thread::scope(|scope| {
            let readers: Vec<_> = sections.iter().map(|section| scope.spawn(|| read(section))).collect();
            let results = readers.into_iter().map(|reader| reader.join());
            results
                .map(|result| result.unwrap_or_else(|panic| panic::resume_unwind(panic)))
                .collect::<Vec<_>>()
        })
    })
}
