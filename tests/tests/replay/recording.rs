//! One recorded run of a case, and what its replays must do.

use anyhow::{Context, Result};
use tempfile::TempDir;
use wiretap_tests::{Case, HISTORY, Jdk, Outcome, Sandbox};

use crate::classes::Classes;
use crate::surroundings;
use crate::witness::ExceptionLog;

pub struct Recording<'a> {
    case: &'a Case,
    log: ExceptionLog,
    pub classes: Classes,
    pub sandbox: Sandbox<'a>,
    pub outcome: Outcome,
}

impl<'a> Recording<'a> {
    pub fn make(case: &'a Case, jdk: &'a Jdk, agent_options: &str) -> Result<Self> {
        let (log, sandbox) = (ExceptionLog::new()?, Sandbox::new(jdk)?);
        let mut program = case.compile(jdk)?;
        let classes = Classes::copy_of(program.classes())?;
        program.class_path[0] = classes.path().to_owned();
        program.jvm_options.extend(log.jvm_options(jdk));
        program.jvm_options.push(format!("-Djava.io.tmpdir={}", sandbox.root().display()));

        let java = surroundings::with_new_input(case, &sandbox, sandbox.traced(agent_options, &program))?;
        let outcome = sandbox
            .run(java)
            .and_then(|outcome| outcome.with_status(case.status))
            .with_context(|| format!("recording with the options '{agent_options}'"))?;
        log.require_computed(&outcome)?;
        Ok(Self { case, log, classes, sandbox, outcome })
    }

    pub fn replay(&self, options: &[&str]) -> Result<Outcome> {
        self.log.clear()?;
        let replay = self.sandbox.tools(&[&["replay", HISTORY], options].concat());
        self.sandbox.run_without_effects(surroundings::with_new_input(self.case, &self.sandbox, replay)?)
    }

    /// Requires that a replay computes the recorded output again.
    pub fn require_repetition(&self) -> Result<()> {
        self.require_repetition_with(&[])
    }

    /// Requires the same of a replay under BinaryHistoryLogger, and returns the digest of its events.
    pub fn require_expansion(&self) -> Result<serde_json::Value> {
        let folder = TempDir::new()?;
        let out = folder.path().to_string_lossy();
        self.require_repetition_with(&["--recorder", "BinaryHistoryLogger", "--out", &out])?;
        self.sandbox.digest(&out)
    }

    fn require_repetition_with(&self, options: &[&str]) -> Result<()> {
        let replayed = self.replay(options)?;
        replayed.require_replay_of(&self.outcome)?;
        self.log.require_computed(&replayed)
    }
}
