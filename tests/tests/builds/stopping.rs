//! `record --timeout`, and signals.

use std::fs;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, test_kill_process};
use wiretap_tests::status::CUT;
use wiretap_tests::{Program, Run, Sandbox};

use crate::{info, printed_replay, record_script};

/// Long enough for a JVM to start on a busy machine.
const TIMEOUT: [&str; 2] = ["--timeout", "5"];

fn hanging() -> Result<(Sandbox<'static>, Program)> {
    let sandbox = Sandbox::primary()?;
    let program = Program::of_project(sandbox.jdk, "runs", "Hangs", &[])?;
    Ok((sandbox, program))
}

/// The process whose id a script wrote to the file `pid`.
fn noted_process(sandbox: &Sandbox) -> Result<Pid> {
    Pid::from_raw(fs::read_to_string(sandbox.path("pid"))?.trim().parse()?).context("a process id")
}

#[test]
fn a_timeout_lets_hooks_run_and_leaves_a_history_that_replays() -> Result<()> {
    let (sandbox, program) = hanging()?;
    let outcome = sandbox.launch("record", &TIMEOUT, &program).run()?.with_status(124)?;
    assert_eq!(outcome.stdout, "ready\nstopping\n");
    assert!(outcome.stderr.contains("timed out after 5 s"), "{outcome}");
    assert_eq!(printed_replay(&sandbox, &outcome.stderr).run()?.with_status(143)?.stdout, outcome.stdout);
    Ok(())
}

#[test]
fn a_timeout_kills_an_orphan_that_will_not_stop() -> Result<()> {
    let (sandbox, program) = hanging()?;
    let script = r#"("$@" & echo $! >pid); sleep 1000"#;
    let mut record = record_script(&sandbox, &TIMEOUT, script, &program.with_arguments(&["stubborn"]));
    let outcome = record.run()?.with_status(124)?;
    assert!(test_kill_process(noted_process(&sandbox)?).is_err());
    assert_eq!(info(&sandbox)?["cut"], true);
    assert_eq!(
        printed_replay(&sandbox, &outcome.stderr).run()?.with_status(CUT)?.stdout,
        "ready\nstopping\n"
    );
    Ok(())
}

#[test]
fn a_signal_reaches_the_program_and_ends_the_runs() -> Result<()> {
    let (sandbox, program) = hanging()?;
    let script = r#"exec "$@""#;
    let running = record_script(&sandbox, &["--until-failure", "9"], script, &program).start()?;
    running.await_output("ready")?;
    running.signal(Signal::TERM)?;
    let outcome = running.finish()?.with_status(143)?;
    assert_eq!(outcome.stdout, "ready\nstopping\n");
    assert!(outcome.stderr.ends_with("interrupted in run 1 of 9\n"), "{outcome}");
    Ok(())
}

#[test]
fn record_dies_of_its_programs_signal_and_leaves_an_ignored_one_ignored() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    let arguments = ["record", "--", "sh", "-c", "kill -HUP $$"];
    let status = sandbox.tools(&arguments).output()?.status;
    assert_eq!(std::os::unix::process::ExitStatusExt::signal(&status), Some(Signal::HUP.as_raw()));
    sandbox.command("nohup").arg(&sandbox.product.tools).args(arguments).succeed().map(drop)
}
