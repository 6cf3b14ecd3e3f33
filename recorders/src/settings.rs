//! The options that concern recorders.

use std::path::PathBuf;

/// What the user asked of the recorders. The names are those of the agent's options.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// A list of the methods that a static analysis holds reachable.
    pub overapproximation: Option<PathBuf>,
    /// A list of the methods that it could see.
    pub world: Option<PathBuf>,
    /// Where to report on the methods that it missed, if not in `unsoundness/`.
    pub unsoundnessfolder: Option<PathBuf>,
    /// Whether PointsTo leaves out its call trace.
    pub omits_call_trace: bool,
    /// Whether PointsTo leaves out its facts.
    pub omits_facts: bool,
    /// Whether the history is in the original agent's format. The recorder then writes it, and not the agent.
    pub is_original_format: bool,
    /// Where the history goes, if not in `wiretap.hist`.
    pub historyfile: Option<PathBuf>,
    /// Where the original format's instruction streams go, if not in `instructions/`.
    pub instfolder: Option<PathBuf>,
    /// The history ends after one event more than this.
    pub loggingdepth: Option<u64>,
}
