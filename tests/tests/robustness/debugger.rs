//! A debugger stops a recorded program, which then goes on as if nothing had happened.

use std::io::{self, Write};

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;
use wiretap_tests::{Jdk, Recorder, Run, Sandbox};

use crate::{in_rotation, program};

const DEBUGGER: &str = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:0";

pub fn trials() -> Vec<Trial> {
    let jdks: Vec<_> = Jdk::all().iter().collect();
    let before =
        in_rotation("debugger::loaded_before", 2, &jdks, |jdk, recorders| breakpoint(jdk, recorders, true));
    let after =
        in_rotation("debugger::loaded_after", 4, &jdks, |jdk, recorders| breakpoint(jdk, recorders, false));
    before.into_iter().chain(after).collect()
}

fn breakpoint(jdk: &Jdk, recorders: &[Recorder], is_first: bool) -> Result<()> {
    let (sandbox, mixed) = (Sandbox::new(jdk)?, program("Mixed")?);
    let plain = sandbox.java(None, &mixed).succeed()?;
    Recorder::each(recorders, |recorder| {
        let mut agents = [&*sandbox.product.agent_flag(recorder.options()), DEBUGGER].map(String::from);
        agents.rotate_left(is_first.into());
        let java = sandbox.command(jdk.tool("java")).args(agents).args(mixed.command_line()).start()?;
        java.await_output("\n")?;
        let address = format!("127.0.0.1:{}", java.printed()?.split_whitespace().last().context("no port")?);

        let (typed, mut keyboard) = io::pipe()?;
        let jdb =
            sandbox.command(jdk.tool("jdb")).args(["-J-Xint", "-attach", &address]).stdin(typed).start()?;
        for (awaited, commands) in
            [("main[1]", "stop in Mixed.waits\ncont"), ("bci=", "where"), ("[2] Mixed.main", "cont")]
        {
            jdb.await_output(awaited)?;
            writeln!(keyboard, "{commands}")?;
        }
        let debugged = java.finish()?.with_status(0)?;
        ensure!(debugged.stdout.contains(&plain.stdout) && debugged.stderr.is_empty(), "{debugged}");
        if recorder.is_serial() && !is_first {
            sandbox.replay()?.require_replay_of(&plain)?;
        }
        sandbox.require_results_of(recorder)
    })
}
