//! One recorded run of a case, and what its replays must do.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use wiretap_tests::{Case, HISTORY, Jdk, Outcome, Program, Recorder, Sandbox, files_under};

use crate::surroundings;
use crate::witness::ExceptionLog;

const DIVERGED: i32 = 125;

pub struct Recording<'a> {
    case: &'a Case,
    /// A copy of the case's classes, which may be changed.
    classes: TempDir,
    log: ExceptionLog,
    pub sandbox: Sandbox<'a>,
    pub outcome: Outcome,
}

impl<'a> Recording<'a> {
    pub fn make(case: &'a Case, jdk: &'a Jdk, recorder: Recorder) -> Result<Self> {
        let (classes, log, sandbox) = (TempDir::new()?, ExceptionLog::new()?, Sandbox::new(jdk)?);
        let mut program = case.compile(jdk)?;
        copy_classes(&program, classes.path())?;
        program.class_path[0] = classes.path().to_owned();
        program.jvm_options.extend(log.jvm_options(jdk));

        let outcome = surroundings::run_afresh(case, &sandbox, sandbox.traced(recorder.options(), &program))
            .and_then(|outcome| outcome.with_status(case.status))
            .with_context(|| format!("recording with {recorder}"))?;
        log.require_computed(&outcome)?;
        Ok(Self { case, classes, log, sandbox, outcome })
    }

    pub fn replay(&self) -> Result<Outcome> {
        self.rerun(self.sandbox.tools(&["replay", HISTORY]))
    }

    /// Runs a command that replays this recording.
    pub fn rerun(&self, replay: Command) -> Result<Outcome> {
        self.log.clear()?;
        surroundings::run_afresh(self.case, &self.sandbox, replay)
    }

    /// Puts another program under the case's name.
    pub fn replace_main_class(&self) -> Result<()> {
        let name = &self.case.name;
        let source = format!(
            r#"public class {name} {{
                public static void main(String[] args) {{ System.out.println("another program"); }}
            }}"#
        );
        // Every JDK can load what the oldest compiles, so one compilation serves all.
        copy_classes(&Program::compile(&Jdk::all()[0], name, &source, &[])?, self.classes.path())
    }

    /// Requires that the latest replay computed the recorded output again.
    pub fn require_repetition(&self, replayed: &Outcome) -> Result<()> {
        replayed.require_same_as(&self.outcome)?;
        self.log.require_computed(replayed)
    }

    /// Requires that a replay stopped, and before it showed anything that never happened.
    pub fn require_divergence(&self, replayed: &Outcome) -> Result<()> {
        ensure!(
            replayed.status == DIVERGED && replayed.stderr.contains("diverged"),
            "expected status {DIVERGED} and a message that the replay diverged\n{replayed}"
        );
        ensure!(
            self.outcome.stdout.starts_with(&replayed.stdout),
            "the replay printed what the recording did not\n{replayed}\nthe recording:\n{}",
            self.outcome
        );
        Ok(())
    }
}

fn copy_classes(program: &Program, to: &Path) -> Result<()> {
    for file in files_under(program.classes())? {
        fs::copy(&file, to.join(file.strip_prefix(program.classes())?))?;
    }
    Ok(())
}
