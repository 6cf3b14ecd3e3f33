//! The [`Recorder`] trait, and the recorders that ship with Wiretap.
//!
//! Nothing here knows of the JVM, so a recorder runs just as well over a stored history or in a unit test.
//! A new recorder is one file and one line in [`RECORDERS`].

mod binary_history_logger;
mod call_graph;
mod chain;
mod combined;
mod findings;
mod folder;
mod points_to;
mod reachable_methods;
mod route;
pub mod rows;
mod settings;
mod table;
#[cfg(test)]
mod testing;
mod unsoundness;
mod write_behind;

use std::io;

pub use chain::{Chain, Only, Stage};
pub use combined::Combined;
pub use findings::{Entry, Finding, Frame, Wanted};
pub use folder::{DRAFT_PREFIX, Folder, MANIFEST, TABLES_PREFIX};
pub use route::Route;
pub use settings::Settings;
pub use table::Table;
pub use unsoundness::read_method_list;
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
    fn record(&mut self, _batch: Batch, _names: &Names) -> io::Result<()> {
        Ok(())
    }

    /// As [`record`](Self::record), for a `FirstEntry` on the thread that makes it, which `entry` can ask about.
    fn record_entry(&mut self, batch: Batch, names: &Names, _entry: &dyn Entry) -> io::Result<()> {
        self.record(batch, names)
    }

    /// The findings that it wants. They cost far less than the events from which they could be worked out.
    fn wants(&self) -> Wanted {
        Wanted::default()
    }

    /// Takes a finding, on the thread that made it. It may be one that only another recorder wants.
    fn found(&mut self, _finding: Finding) -> io::Result<()> {
        Ok(())
    }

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
    /// What the user asked for.
    pub settings: &'a Settings,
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

impl Registration {
    /// A recorder that writes files of its own.
    pub const fn new(name: &'static str, create: fn(&Outputs) -> io::Result<Box<dyn Recorder>>) -> Self {
        Self { name, writes_history: false, create }
    }
}

/// The recorders that every agent has.
pub const RECORDERS: &[Registration] = &[
    Registration::new("ReachableMethods", reachable_methods::create),
    Registration::new("ReachableMethodsAnalyzer", reachable_methods::create_analyzer),
    Registration::new("CallGraph", call_graph::create),
    Registration::new("PointsTo", points_to::create),
    Registration { name: "BinaryHistoryLogger", writes_history: true, create: binary_history_logger::create },
];
