//! What every scenario asks of a replay.

use anyhow::{Context, Result};
use wiretap_tests::{Outcome, Sandbox, files_under};

/// Deletes all that the recorded run read and wrote in its folder, and requires that a replay repeats it.
pub fn require_without_files(sandbox: &Sandbox, recorded: &Outcome) -> Result<Outcome> {
    sandbox.remove_all_but_the_recording()?;
    // `record` gives each JVM a folder of its own, unless the command is `java`.
    let files = files_under(sandbox.root())?;
    let history = files.iter().find(|file| file.ends_with("wiretap.hist")).context("there is no history")?;
    let replayed = sandbox.run_without_effects(sandbox.tools(&["replay", &history.to_string_lossy()]))?;
    require_same_results(&replayed, recorded)?;
    Ok(replayed)
}

/// Standard error is left out, since the JVM itself warns there of agents and of options that it picked up.
pub fn require_same_results(replayed: &Outcome, recorded: &Outcome) -> Result<()> {
    replayed
        .require_same_as(&Outcome { stderr: replayed.stderr.clone(), ..recorded.clone() })
        .context("replay")
}
