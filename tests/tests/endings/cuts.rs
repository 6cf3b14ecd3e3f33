//! A recording that was cut short replays up to its last moment.

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;
use rustix::process::Signal;
use wiretap_tests::status::CUT;
use wiretap_tests::suite::sandboxed;
use wiretap_tests::{Jdk, Outcome, Sandbox};

use crate::programs::{program, record_until, require_output_until_ready};

const HALTED: i32 = 42;
const ABORTED: i32 = 128 + libc::SIGABRT;
/// The unit of `ulimit -f`.
const BLOCK: usize = 512;
const KIB: usize = 1024;

pub fn trials(jdk: &'static Jdk) -> Vec<Trial> {
    let mut trials = vec![
        sandboxed("halt", jdk, halt),
        sandboxed("crash", jdk, crash),
        sandboxed("full_disk::midway", jdk, full_midway),
    ];
    for activity in ["sleep", "read", "spin"] {
        trials.push(sandboxed(&format!("killed::{activity}"), jdk, move |sandbox| killed(sandbox, activity)));
    }
    if jdk == Jdk::primary() {
        trials.push(sandboxed("full_disk::at_start_up", jdk, full_at_start_up));
        trials.push(sandboxed("full_disk::from_the_outset", jdk, full_from_the_outset));
    }
    trials
}

fn halt(sandbox: &Sandbox) -> Result<()> {
    let recorded = sandbox.run(sandbox.traced("", &program("Ending", &["halt"])?))?.with_status(HALTED)?;
    let replayed = sandbox.replay()?.with_status(HALTED)?;
    ensure!(replayed.stdout == recorded.stdout, "expected {:?}\n{replayed}", recorded.stdout);
    require_remark(&replayed, "halt")
}

fn killed(sandbox: &Sandbox, activity: &str) -> Result<()> {
    let recorded = record_until(Signal::KILL, sandbox, &program("Ending", &[activity])?)?;
    require_output_until_ready(&replay_to_the_cut(sandbox)?, &recorded)
}

/// A second crash would leave a report in the working directory, which no replay may change.
fn crash(sandbox: &Sandbox) -> Result<()> {
    let recorded = record_with_limit(sandbox, "-c 0", "crash")?.with_status(ABORTED)?;
    let (printed, _) = recorded.stdout.split_once("#\n").context("the JVM reported no crash")?;
    let replayed = replay_to_the_cut(sandbox)?;
    ensure!(replayed.stdout == printed, "expected {printed:?}\n{replayed}");
    Ok(())
}

fn full_midway(sandbox: &Sandbox) -> Result<()> {
    let replayed = replay_of_a_full_disk(sandbox, 8 * KIB * KIB)?;
    // There was room for half of the program's 64 rounds, less what the agent needs for itself.
    ensure!(replayed.stdout.contains("\n15 "), "the replay stopped long before the cut\n{replayed}");
    Ok(())
}

fn full_at_start_up(sandbox: &Sandbox) -> Result<()> {
    replay_of_a_full_disk(sandbox, 84 * KIB).map(drop)
}

/// There may be no room even for the command, so the replay only has to fail.
fn full_from_the_outset(sandbox: &Sandbox) -> Result<()> {
    record_on_a_full_disk(sandbox, KIB)?;
    let replayed = sandbox.replay()?;
    ensure!(replayed.status != 0 && !replayed.stderr.contains("panicked"), "expected a refusal\n{replayed}");
    Ok(())
}

fn replay_of_a_full_disk(sandbox: &Sandbox, room: usize) -> Result<Outcome> {
    let recorded = record_on_a_full_disk(sandbox, room)?;
    let replayed = replay_to_the_cut(sandbox)?;
    ensure!(
        recorded.stdout.starts_with(&replayed.stdout),
        "the replay printed what the recording did not\n{replayed}\nthe recording:\n{recorded}"
    );
    Ok(replayed)
}

fn record_on_a_full_disk(sandbox: &Sandbox, room: usize) -> Result<Outcome> {
    let recorded = record_with_limit(sandbox, &format!("-f {}", room / BLOCK), "consume")?.with_status(0)?;
    ensure!(recorded.stdout.ends_with("hook after 64\n"), "the program did not carry on\n{recorded}");
    Ok(recorded)
}

fn record_with_limit(sandbox: &Sandbox, limit: &str, ending: &str) -> Result<Outcome> {
    let mut program = program("Ending", &[ending])?;
    // The JVM's own file of counters would hit the limit too.
    program.jvm_options.push("-XX:-UsePerfData".to_owned());
    sandbox.run(sandbox.script(&format!(r#"ulimit {limit} && exec "$@""#), &sandbox.traced("", &program)))
}

fn replay_to_the_cut(sandbox: &Sandbox) -> Result<Outcome> {
    let replayed = sandbox.replay()?.with_status(CUT)?;
    require_remark(&replayed, "cut")?;
    Ok(replayed)
}

/// Requires a word on stderr, outside the echoed command, whose paths and arguments may hold it too.
fn require_remark(replayed: &Outcome, word: &str) -> Result<()> {
    let mut remarks = replayed.stderr.lines().filter(|line| !line.contains(" -cp "));
    ensure!(remarks.any(|line| line.contains(word)), "stderr does not say '{word}'\n{replayed}");
    Ok(())
}
