//! What an analysis gives the page. It says nothing of any one analysis, so that each can use it.

use wiretap_findings::Frame;

/// The result of one analysis.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// A heading, such as `Races and deadlocks`.
    pub title: String,
    /// The command that prints all of it, or that would get it.
    pub command: String,
    /// How far it got.
    pub outcome: Outcome,
    /// The most important first, since the page has room for only so many.
    pub findings: Vec<Finding>,
}

/// Whether an analysis' findings are all there are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It examined the whole run.
    Complete,
    /// It gave up on a part, for this reason.
    Undecided(String),
    /// It did not run, for this reason.
    NotRun(String),
}

/// One race, deadlock or other fault. Everything but the drawing is plain text.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    /// Such as `Data race on Account.balance`.
    pub title: String,
    /// A word or two on how sure it is, such as `predicted` or `confirmed`.
    pub status: String,
    /// A sentence or two, or nothing.
    pub description: String,
    /// The headings of the columns, which are usually threads.
    pub columns: Vec<String>,
    /// In the order in which they happen.
    pub steps: Vec<Step>,
    /// The `replay` command that stops there.
    pub command: Option<String>,
    /// An SVG document. It is shown as an image, so it can run and fetch nothing.
    pub drawing: Option<String>,
    /// Whether this is the deadlock that the run itself came to, which the page then need not add.
    pub is_recorded_deadlock: bool,
}

/// One row of a finding.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// An index into [`Finding::columns`].
    pub column: usize,
    /// What happens, such as `writes balance`.
    pub text: String,
    /// Innermost first. The page quotes the source of the first frame that has any.
    pub stack: Vec<Frame>,
    /// Where it lies in the recorded run, as `--stop-at` takes it.
    pub position: Option<String>,
    /// Whether this is the fault itself, and not a step on the way.
    pub is_fault: bool,
}
