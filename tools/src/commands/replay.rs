use std::path::PathBuf;

use anyhow::{Result, ensure};
use wiretap_history::History;
use wiretap_history::steering::Steered;
use wiretap_tools::debug::{self, Address, Session, StopAt};
use wiretap_tools::launch::{Agent, Changes, Expansion, Replay};

use super::{Status, exec};
use crate::console;
use crate::recording::exit_like;
use crate::source::Source;

/// Run a recorded program again, exactly as it ran
///
/// This runs the command stored in the history, so trust a history as you would a script. Exits as the
/// program does, or with 123 at the end of a cut history, and 125 if the replay diverges
/// or cannot start.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wiretap-tools replay _wiretap --recorder BinaryHistoryLogger --out events\n  \
                  wiretap-tools replay _wiretap --debug 5005 --stop-at failure"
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
    /// Wait for a JDWP debugger, on loopback unless a host is given; port 0 picks a free one
    #[arg(long, value_name = "[HOST:]PORT")]
    debug: Option<Address>,
    /// Stop at a position (120.3), a point (120), a share of the run (50%) or `failure`; without --debug,
    /// print the stack there
    #[arg(long, value_name = "POSITION")]
    stop_at: Option<StopAt>,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { source, recorder, out, java, debug, stop_at } = arguments;
    ensure!(
        debug.is_some() || stop_at.is_none() || out.is_none(),
        "--stop-at without --debug ends the replay early, so it cannot run recorders"
    );
    let (history, java) = (source.open()?, java.as_deref());
    let session = debug.as_ref().map(Session::listen).transpose()?;
    let find_failure = || {
        let search = debug::prepare_search(&history, Changes { java, ..Changes::default() })?;
        search.announcements().for_each(console::tell);
        debug::find_failure(search, |text| console::tell(text))
    };
    let stop = stop_at.map(|stop| stop.for_agent(&history, find_failure)).transpose()?;

    let request: Vec<_> = session.iter().map(|_| debug::WITH_DEBUGGER).chain(stop.as_deref()).collect();
    let expansion = out.as_deref().map(|folder| Expansion { recorders: &recorder, folder });
    let debugger = session.as_ref().map(Session::jvm_option).transpose()?;
    let mut replay = prepare(&history, &request, Changes { expansion, java, debugger: debugger.as_deref() })?;
    match session {
        Some(session) => {
            let stops =
                stop.is_some() || Steered::among(&history.notes()?).is_some_and(|steered| steered.is_race);
            exit_like(session.run(&mut replay.command, stops, |text| console::tell(text))?)
        }
        None => Err(exec(replay.command)),
    }
}

/// Prepares a replay, and announces it. `request` is the words of the agent's option `debug`.
fn prepare(history: &History, request: &[&str], changes: Changes) -> Result<Replay> {
    let mut agent = Agent::find()?;
    if !request.is_empty() {
        agent.set("debug", request.join("+"));
    }
    let replay = Replay::prepare(history, agent, changes)?;
    replay.announcements().for_each(console::tell);
    Ok(replay)
}
