//! What ended a wait in the recording ends it in the replay, which would otherwise hit its time limit.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use rustix::process::Signal;
use wiretap_tests::suite::sandboxed;
use wiretap_tests::{Jdk, Sandbox};

use crate::programs::{program, record_until};

pub fn trials(jdk: &'static Jdk) -> Vec<Trial> {
    let mut trials = vec![sandboxed("long_waits", jdk, long_waits)];
    for activity in ["sleep", "read", "spin"] {
        let trial = sandboxed(&format!("ctrl_c::{activity}"), jdk, move |sandbox| ctrl_c(sandbox, activity));
        trials.push(trial.with_ignored_flag(jdk != Jdk::primary() && activity != "sleep"));
    }
    trials
}

fn ctrl_c(sandbox: &Sandbox, activity: &str) -> Result<()> {
    let recorded = record_until(Signal::INT, sandbox, &program("Ending", &[activity])?)?;
    ensure!(recorded.stdout.contains("hook after"), "the shutdown hook did not run\n{recorded}");
    sandbox.replay()?.require_replay_of(&recorded)
}

fn long_waits(sandbox: &Sandbox) -> Result<()> {
    let recorded = sandbox.run(sandbox.traced("", &program("LongWaits", &[])?))?.with_status(0)?;
    sandbox.replay()?.require_replay_of(&recorded)
}
