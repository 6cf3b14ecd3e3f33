//! What the JVM does for itself, as it starts, compiles and collects, does not reach a replay.

use std::fs;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use wiretap_tests::{HISTORY, Jdk, Product, Program, Run, Sandbox, suite};

/// Without class-data sharing, JDK 17 starts in one of two ways about equally often.
const REPLAYS: usize = 5;

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        suite::sandboxed("the_agent_may_be_replaced", Jdk::oldest(), the_agent_may_be_replaced),
        suite::sandboxed("early_classes_keep_their_hashes", Jdk::primary(), early_classes_keep_their_hashes),
    ];
    let with_locked_queues = Jdk::all().iter().filter(|jdk| (19..24).contains(&jdk.release));
    trials.extend(
        with_locked_queues.map(|jdk| suite::sandboxed("polling_never_parks", jdk, polling_never_parks)),
    );
    trials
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
    sandbox.tools(&["replay", HISTORY]).env("WIRETAP_AGENT", &agent).run()?.require_replay_of(&recorded)?;
    ensure!(sandbox.path(HISTORY).metadata()?.len() < size / 10, "the history holds the agent");
    Ok(())
}

fn early_classes_keep_their_hashes(sandbox: &Sandbox) -> Result<()> {
    let recorded = sandbox.traced("", &program(sandbox.jdk, "-Xshare:off")?).succeed()?;
    (0..REPLAYS).try_for_each(|_| sandbox.replay()?.require_replay_of(&recorded))
}

fn polling_never_parks(sandbox: &Sandbox) -> Result<()> {
    let recorded = sandbox.traced("", &Program::named(sandbox.jdk, "PollsAQueue")?).succeed()?;
    sandbox.replay()?.require_replay_of(&recorded)
}
