//! Questions about a run that are answered by seeking in its events.

mod answer;
mod filter;
mod lookup;
mod moment;
mod stacks;
mod writes;

use std::num::NonZero;
use std::{panic, thread};

use anyhow::Result;
use wiretap_history::Section;

pub use answer::Answer;
pub use filter::{Criteria, Filter, object_id};
pub use lookup::FieldChoice;
pub use moment::Moment;
pub use stacks::Stacks;
pub use writes::{Write, WriteSearch};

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
