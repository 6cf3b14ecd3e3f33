//! The quiet replay that finds where a run's failure is thrown. The agent's `debug/throws.rs` is its other half.

use anyhow::{Result, bail};
use wiretap_history::History;

use super::Tell;
use crate::launch::{Agent, Changes, GAVE_UP, Replay, run_quietly};

/// The agent's option `debug` for that replay.
const SEARCH: &str = "search";

/// A replay for [`find_failure`].
pub fn prepare_search(history: &History, changes: Changes) -> Result<Replay> {
    let mut agent = Agent::find()?;
    agent.set("debug", SEARCH);
    Replay::prepare(history, agent, changes)
}

/// Runs `search`, and returns the agent's word for the stop.
pub fn find_failure(mut search: Replay, tell: Tell) -> Result<String> {
    tell("replaying once, quietly, to find the failure");
    let (mut finding, mut complaint) = (None, None);
    let status = run_quietly(&mut search.command, |message| match message.strip_prefix("failure ") {
        Some(found) => finding = Some(found.to_owned()),
        None => complaint = Some(message.to_owned()),
    })?;
    match (finding.as_deref().and_then(|finding| finding.split_once(": ")), complaint) {
        (Some(("found", word)), _) => Ok(word.to_owned()),
        (Some((_, exception)), _) => bail!("cannot stop at the failure: the program never threw {exception}"),
        (None, Some(complaint)) if status.code() == Some(GAVE_UP) => {
            bail!("cannot look for the failure: {complaint}")
        }
        (None, _) if status.code().is_none() => {
            bail!("cannot look for the failure: the JVM ended with {status}")
        }
        (None, _) => {
            bail!("this run has no failure to stop at: no test fails, and no exception goes uncaught")
        }
    }
}
