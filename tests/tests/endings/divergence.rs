//! What a replay says before it starts, and when it cannot go on.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use wiretap_tests::{HISTORY, Jdk, Outcome, Run, Sandbox, copy_files};

use crate::programs::{Mark, compile, marks, program, source};
use crate::trial;

const DIVERGED: i32 = 125;
const PROGRAM: &str = "LateLoad";

pub fn trials() -> Vec<Trial> {
    let primary = Jdk::primary();
    let mut trials = vec![trial("command_comes_first", primary, command_comes_first)];
    for jdk in Jdk::all() {
        trials.push(trial("divergence::is_located", jdk, is_located));
        if jdk != primary {
            let name = format!("divergence::replayed_on_{jdk}");
            trials.push(trial(&name, primary, move |sandbox| other_jdk(sandbox, jdk)));
        }
    }
    trials
}

fn command_comes_first(sandbox: &Sandbox) -> Result<()> {
    let program = program(PROGRAM, &["an-argument"])?;
    sandbox.run(sandbox.traced("", &program))?.with_status(0)?;
    // One stream for both, to show the order.
    let mut shell = sandbox.command("sh");
    shell.args(["-c", r#"exec "$0" replay "$1" 2>&1"#]).arg(&sandbox.product.tools).arg(HISTORY);
    let merged = shell.succeed()?;
    let first = merged.stdout.lines().next().unwrap_or_default();
    for word in [&sandbox.jdk.tool("java").to_string_lossy(), PROGRAM, "an-argument"] {
        ensure!(first.contains(word), "the first line lacks '{word}'\n{merged}");
    }
    sandbox.replay()?.require_mention_of(&["an-argument"])
}

fn is_located(sandbox: &Sandbox) -> Result<()> {
    let (mut program, classes) = (program(PROGRAM, &[])?, sandbox.path("classes"));
    copy_files(program.classes(), &classes)?;
    program.class_path[0].clone_from(&classes);
    let recorded = sandbox.run(sandbox.traced("classes=omit", &program))?.with_status(0)?;
    let edited = compile(PROGRAM, &source(PROGRAM)?.replace("first edition", "second edition"))?;
    copy_files(edited.classes(), &classes)?;

    let replayed = sandbox.replay()?.with_status(DIVERGED)?;
    ensure!(replayed.stdout.trim_end() == build(&recorded), "expected just the first line\n{replayed}");
    replayed.require_mention_of(&["expected", "found", "LateLoad$Late"])?;
    for Mark { thread, place } in marks(PROGRAM, "loads")? {
        replayed.require_mention_of(&[&thread, &place])?;
    }
    Ok(())
}

fn other_jdk(sandbox: &Sandbox, other: &Jdk) -> Result<()> {
    let (program, java) = (program(PROGRAM, &[])?, other.tool("java"));
    let recorded = sandbox.run(sandbox.traced("", &program))?.with_status(0)?;
    let plain = other.command(&java).args(program.command_line()).succeed()?;
    let replay = sandbox.tools(&["replay", HISTORY, "--java", &java.to_string_lossy()]);
    let replayed = sandbox.run_without_effects(replay)?.with_status(DIVERGED)?;
    ensure!(!replayed.stdout.contains("edition"), "the program ran\n{replayed}");
    replayed.require_mention_of(&[build(&recorded), build(&plain)])
}

fn build(run: &Outcome) -> &str {
    run.stdout.lines().next().unwrap_or("(no build was printed)")
}
