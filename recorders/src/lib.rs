//! The [`Recorder`] trait, and the recorders that ship with Wiretap.
//!
//! Nothing here knows of the JVM, so a recorder runs just as well over a stored history or in a unit test.
//! A new recorder is one file and one line in [`RECORDERS`].

mod binary_history_logger;
mod chain;
mod combined;
mod folder;
mod points_to;
mod reachable_methods;
#[cfg(test)]
mod testing;

use std::io;

pub use chain::{Chain, Only, Stage};
pub use combined::Combined;
pub use folder::{Folder, MANIFEST};
use wiretap_history::{Batch, Kind, Kinds, Names, Writer};

/// Consumes the events of a run.
pub trait Recorder: Send {
    /// The kinds of event that it wants. Only the wiretaps that emit them are installed.
    fn accepts(&self) -> Kinds;

    /// Whether it looks at the object of an `Enter`. Giving every receiver an id takes time.
    fn needs_receivers(&self) -> bool {
        self.accepts().contains(Kind::Enter)
    }

    /// Takes some of one thread's events. A slow recorder slows the program; no event is dropped.
    ///
    /// After an error, the recorder is not called again.
    fn record(&mut self, batch: Batch, names: &Names) -> io::Result<()>;

    /// Writes out whatever is buffered, as the JVM exits.
    fn finish(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What a recorder may write to.
pub struct Outputs<'a> {
    /// The output folder.
    pub folder: &'a Folder,
    /// The run's history, if it has one.
    pub history: Option<&'a Writer>,
    /// The kinds of event that the history's header promises.
    pub history_kinds: Kinds,
}

/// A recorder that users can name.
pub struct Registration {
    /// Its name in the `recorder` option.
    pub name: &'static str,
    /// Whether it puts events into `wiretap.hist`.
    pub writes_history: bool,
    /// Makes one.
    pub create: fn(&Outputs) -> io::Result<Box<dyn Recorder>>,
}

/// Every recorder that users can name.
pub const RECORDERS: &[Registration] = &[
    Registration { name: "ReachableMethods", writes_history: false, create: reachable_methods::create },
    Registration { name: "PointsTo", writes_history: false, create: points_to::create },
    Registration { name: "BinaryHistoryLogger", writes_history: true, create: binary_history_logger::create },
];
