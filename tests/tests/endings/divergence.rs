//! What a replay says before it starts, and when it cannot go on.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::suite::sandboxed;
use wiretap_tests::{HISTORY, Jdk, Outcome, Run, Sandbox};

use crate::programs::{LATE_LOAD, Mark, marks, program, record_and_recompile};

pub fn trials() -> Vec<Trial> {
    let primary = Jdk::primary();
    let mut trials = vec![sandboxed("command_comes_first", primary, command_comes_first)];
    for jdk in Jdk::all() {
        trials.push(sandboxed("divergence::is_located", jdk, is_located));
        if jdk != primary {
            let name = format!("divergence::replayed_on_{jdk}");
            trials.push(sandboxed(&name, primary, move |sandbox| other_jdk(sandbox, jdk)));
        }
    }
    trials
}

fn command_comes_first(sandbox: &Sandbox) -> Result<()> {
    let program = program(LATE_LOAD, &["an-argument"])?;
    sandbox.run(sandbox.traced("", &program))?.with_status(0)?;
    // One stream for both, to show the order.
    let merged = sandbox.script(r#"exec "$@" 2>&1"#, &sandbox.tools(&["replay", HISTORY])).succeed()?;
    let first = merged.stdout.lines().next().unwrap_or_default();
    for word in [&sandbox.jdk.tool("java").to_string_lossy(), LATE_LOAD, "an-argument"] {
        ensure!(first.contains(word), "the first line lacks '{word}'\n{merged}");
    }
    sandbox.replay()?.require_mention_of(&["an-argument"])
}

fn is_located(sandbox: &Sandbox) -> Result<()> {
    let recorded = record_and_recompile(sandbox)?;
    let replayed = sandbox.replay()?.with_status(GAVE_UP)?;
    ensure!(replayed.stdout.trim_end() == build(&recorded), "expected just the first line\n{replayed}");
    replayed.require_mention_of(&["expected", "found", "LateLoad$Late"])?;
    for Mark { thread, place } in marks(LATE_LOAD, "loads")? {
        replayed.require_mention_of(&[&thread, &place])?;
    }
    Ok(())
}

fn other_jdk(sandbox: &Sandbox, other: &Jdk) -> Result<()> {
    let (program, java) = (program(LATE_LOAD, &[])?, other.tool("java"));
    let recorded = sandbox.run(sandbox.traced("", &program))?.with_status(0)?;
    let plain = other.command(&java).args(program.command_line()).succeed()?;
    let replay = sandbox.tools(&["replay", HISTORY, "--java", &java.to_string_lossy()]);
    let replayed = sandbox.run_without_effects(replay)?.with_status(GAVE_UP)?;
    ensure!(!replayed.stdout.contains("edition"), "the program ran\n{replayed}");
    replayed.require_mention_of(&[build(&recorded), build(&plain)])
}

fn build(run: &Outcome) -> &str {
    run.stdout.lines().next().unwrap_or("(no build was printed)")
}
