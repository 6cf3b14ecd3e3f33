//! Runs that are watched to their end: builds, scripts, batches, and runs that repeat or have a time limit.

pub mod batch;
mod jvm;
mod process_tree;
mod results;
mod supervisor;

use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use wiretap_tools::printable::counted;

use self::jvm::Jvm;
pub use self::process_tree::end_with_us;
pub use self::results::{Results, is_jvm_folder};
use self::supervisor::Supervisor;
pub use self::supervisor::{End, exit_like, interrupts};
use crate::console::tell;

pub const NOTHING_RECORDED: [&str; 2] = [
    "no JVM was recorded: the command started none, or only a build tool's own, or it replaced JAVA_TOOL_OPTIONS",
    "tests must run in a JVM of their own: Maven needs a forkCount above 0, Ant fork=\"true\", and sbt \
     `Test / fork := true`. Gradle skips tests that are up to date, unless you run `cleanTest test`",
];

/// Which recordings stay.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Keep {
    All,
    Failed,
}

/// How often and how long a command runs, and what is left of it.
pub struct Plan {
    pub until_failure: Option<u32>,
    pub keep: Keep,
    pub timeout: Option<Duration>,
}

impl Plan {
    /// Runs `command`, whose JVMs write to `results`, and tells how its last run ended.
    pub fn run(&self, mut command: Command, results: &Results) -> Result<End> {
        let mut supervisor = Supervisor::new(self.timeout)?;
        let mut run = 0;
        loop {
            run += 1;
            let earlier = results.survey()?;
            let end = supervisor.run(&mut command)?;
            let jvms = results.added_since(&earlier)?;
            let failed = !end.is_success() || jvms.iter().any(Jvm::has_failed_test);
            if jvms.is_empty() && !results.is_for_one_jvm() {
                NOTHING_RECORDED.into_iter().for_each(tell);
            }
            self.sort_out(&jvms, failed);

            let Some(most) = self.until_failure else { return Ok(end) };
            if supervisor.was_interrupted() {
                tell(format_args!("interrupted in run {run} of {most}"));
            } else if failed {
                tell(format_args!("run {run} of {most} failed"));
            } else if jvms.is_empty() {
                tell(format_args!("stopped after run {run} of {most}, which recorded nothing"));
            } else if run == most {
                tell(format_args!("no failure in {}", counted(most.into(), "run")));
            } else {
                continue;
            }
            return Ok(end);
        }
    }

    /// Reports the JVMs that are to blame for a failed run, and discards the others if asked to.
    fn sort_out(&self, jvms: &[Jvm], failed: bool) {
        // A script may fail on the output of a JVM that saw nothing wrong.
        let suspects_all = !jvms.iter().any(Jvm::ended_badly);
        for jvm in jvms {
            if failed && (suspects_all || jvm.ended_badly()) {
                jvm.report().into_iter().for_each(tell);
            } else if self.keep == Keep::Failed
                && let Err(error) = jvm.discard()
            {
                tell(format_args!("{error:#}"));
            }
        }
    }
}
