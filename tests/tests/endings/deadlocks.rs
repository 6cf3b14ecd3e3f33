//! A recorded deadlock replays to the deadlock, which is then reported.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use rustix::process::Signal;
use wiretap_tests::status::DEADLOCKED;
use wiretap_tests::suite::sandboxed;
use wiretap_tests::{Jdk, Sandbox};

use crate::programs::{Mark, marks, program, record_until, require_output_until_ready};

/// The program's argument, and the label of the lines at which its threads are then stuck.
const KINDS: [(&str, &str); 4] =
    [("monitors", "monitors"), ("locks", "locks"), ("mixed", "mixed"), ("ticking", "monitors")];
const SIGNALS: [(&str, Signal); 2] = [("killed", Signal::KILL), ("terminated", Signal::TERM)];

/// To save time, the JDKs other than the primary one take the signals in turn.
pub fn trials(jdk: &'static Jdk) -> Vec<Trial> {
    let mut trials = vec![sandboxed("deadlock::among_daemons", jdk, among_daemons)];
    for (row, (kind, label)) in KINDS.into_iter().enumerate() {
        for (column, (ending, signal)) in SIGNALS.into_iter().enumerate() {
            let in_turn = (row + jdk.release as usize) % SIGNALS.len() == column;
            let test = move |sandbox: &Sandbox| is_reported(sandbox, kind, label, signal);
            let trial = sandboxed(&format!("deadlock::{kind}::{ending}"), jdk, test);
            trials.push(trial.with_ignored_flag(jdk != Jdk::primary() && !in_turn));
        }
    }
    trials
}

fn is_reported(sandbox: &Sandbox, kind: &str, label: &str, signal: Signal) -> Result<()> {
    let recorded = record_until(signal, sandbox, &program("Deadlocks", &[kind])?)?;
    let replayed = sandbox.replay()?.with_status(DEADLOCKED)?;
    require_output_until_ready(&replayed, &recorded)?;
    replayed.require_mention_of(&["deadlock"])?;
    for Mark { thread, place } in marks("Deadlocks", label)? {
        replayed.require_mention_of(&[&thread, &place])?;
    }
    Ok(())
}

fn among_daemons(sandbox: &Sandbox) -> Result<()> {
    let recorded = sandbox.run(sandbox.traced("", &program("Deadlocks", &["daemons"])?))?.with_status(0)?;
    ensure!(recorded.stdout.ends_with("ready\n"), "the threads did not deadlock\n{recorded}");
    sandbox.replay()?.require_replay_of(&recorded)
}
