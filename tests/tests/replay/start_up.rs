//! What the JVM does for itself as it starts and warms up does not reach a replay.

use std::fs;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use wiretap_tests::{HISTORY, Jdk, Outcome, Product, Program, Run, Sandbox, suite};

/// Without class-data sharing, JDK 17 starts in one of two ways about equally often.
const REPLAYS: usize = 5;

pub fn trials() -> [Trial; 2] {
    [
        suite::sandboxed("the_agent_may_be_replaced", Jdk::oldest(), the_agent_may_be_replaced),
        suite::sandboxed("early_classes_keep_their_hashes", Jdk::primary(), early_classes_keep_their_hashes),
    ]
}

fn program(jdk: &Jdk, jvm_option: &str) -> Result<Program> {
    let mut program = Program::named(jdk, "StartsUp")?;
    program.jvm_options.push(jvm_option.into());
    Ok(program)
}

fn the_agent_may_be_replaced(sandbox: &Sandbox) -> Result<()> {
    let (built, agent) = (&Product::current()?.agent, sandbox.path("libwiretap.so"));
    let size = fs::copy(built, &agent)?;
    let flag = format!("-agentpath:{}", agent.display());
    let recorded = sandbox.java(Some(&flag), &program(sandbox.jdk, "-Xbatch")?).succeed()?;

    fs::remove_file(&agent)?;
    fs::copy(built, &agent)?;
    require_same(&recorded, &sandbox.tools(&["replay", HISTORY]).env("WIRETAP_AGENT", &agent).succeed()?)?;
    ensure!(sandbox.path(HISTORY).metadata()?.len() < size / 10, "the history holds the agent");
    Ok(())
}

fn early_classes_keep_their_hashes(sandbox: &Sandbox) -> Result<()> {
    let recorded = sandbox.traced("", &program(sandbox.jdk, "-Xshare:off")?).succeed()?;
    (0..REPLAYS).try_for_each(|_| require_same(&recorded, &sandbox.replay()?))
}

fn require_same(recorded: &Outcome, replayed: &Outcome) -> Result<()> {
    ensure!(replayed.stdout == recorded.stdout, "recorded: {recorded}\nreplayed: {replayed}");
    Ok(())
}
