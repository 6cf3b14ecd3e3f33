//! The ways to run the agent that are tested and timed.

use std::fmt;

use anyhow::{Result, ensure};

/// A choice of recorder, with its options. It displays as the name used in test names and by the benchmark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recorder {
    /// ReachableMethods.
    Reachable,
    /// ReachableMethods, with the JDK traced too.
    ReachableJdk,
    /// ReachableMethodsAnalyzer, with a static analysis that has missed everything.
    Analyzer,
    /// CallGraph.
    CallGraph,
    /// PointsTo's facts.
    Facts,
    /// PointsTo's call trace.
    PointsTo,
    /// BinaryHistoryLogger, with threads taking turns.
    History,
    /// BinaryHistoryLogger with `threads=parallel`.
    HistoryParallel,
    /// BinaryHistoryLogger with every `detail`.
    Detailed,
    /// No recorder named: just enough to replay.
    Default,
}

impl Recorder {
    /// Every choice.
    pub const ALL: [Self; 10] = [
        Self::Reachable,
        Self::ReachableJdk,
        Self::Analyzer,
        Self::CallGraph,
        Self::Facts,
        Self::PointsTo,
        Self::History,
        Self::HistoryParallel,
        Self::Detailed,
        Self::Default,
    ];

    /// Which recorders fail says much about the cause, so all of them get their turn at `check`.
    pub fn each(recorders: &[Self], check: impl Fn(Self) -> Result<()>) -> Result<()> {
        let failure = |&recorder| check(recorder).err().map(|error| format!("[{recorder}] {error:#}"));
        let failures: Vec<_> = recorders.iter().filter_map(failure).collect();
        ensure!(failures.is_empty(), "{}", failures.join("\n"));
        Ok(())
    }

    /// Whether threads take turns under it, so that its runs can be replayed.
    pub fn is_serial(self) -> bool {
        matches!(self, Self::History | Self::Detailed | Self::Default)
    }

    /// What follows `=` in `-agentpath`.
    pub fn options(self) -> &'static str {
        match self {
            Self::Reachable => "recorder=ReachableMethods",
            Self::ReachableJdk => "recorder=ReachableMethods,ignoredprefixes=",
            Self::Analyzer => "recorder=ReachableMethodsAnalyzer,overapproximation=/dev/null",
            Self::CallGraph => "recorder=CallGraph",
            Self::Facts => "recorder=PointsTo,pointsto=facts",
            Self::PointsTo => "recorder=PointsTo,pointsto=trace",
            Self::History => "recorder=BinaryHistoryLogger",
            Self::HistoryParallel => "recorder=BinaryHistoryLogger,threads=parallel",
            Self::Detailed => {
                "recorder=BinaryHistoryLogger,detail=references+results+collections+synchronisation"
            }
            Self::Default => "",
        }
    }
}

impl fmt::Display for Recorder {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Reachable => "reachable",
            Self::ReachableJdk => "reachable-jdk",
            Self::Analyzer => "analyzer",
            Self::CallGraph => "callgraph",
            Self::Facts => "facts",
            Self::PointsTo => "pointsto",
            Self::History => "history",
            Self::HistoryParallel => "history-parallel",
            Self::Detailed => "detailed",
            Self::Default => "default",
        })
    }
}
