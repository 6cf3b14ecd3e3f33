use std::path::PathBuf;

use anyhow::Result;
use wiretap_tools::launch::{Agent, Changes, Expansion, Replay, find_library};

use super::{Status, exec};
use crate::console;
use crate::source::Source;

/// Run a recorded program again, exactly as it ran
///
/// This runs the command stored in the history, so trust a history as you would a script. Exits as the
/// program does, or with 123 at the end of a cut history, and 125 if the replay diverges
/// or cannot start.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wiretap-tools replay _wiretap --recorder BinaryHistoryLogger --out events"
)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Recorders to run over the replay
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "out")]
    recorder: Vec<String>,
    /// The folder for their results, which must not be the history's own
    #[arg(long, value_name = "DIR", requires = "recorder")]
    out: Option<PathBuf>,
    /// The `java` to run, which must be of the recorded build [default: the recorded one, or one like it]
    #[arg(long, value_name = "PATH")]
    java: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let history = arguments.source.open()?;
    let expansion =
        arguments.out.as_deref().map(|folder| Expansion { recorders: &arguments.recorder, folder });
    let changes = Changes { expansion, java: arguments.java.as_deref(), debugger: None };
    let replay = Replay::prepare(&history, Agent::new(&find_library()?)?, changes)?;
    replay.announcements().for_each(console::tell);
    Err(exec(replay.command))
}
