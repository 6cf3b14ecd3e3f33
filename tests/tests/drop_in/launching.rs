//! The jar gives what `-agentpath` gives, and the program cannot tell them apart.

use std::fs::{self, File};

use anyhow::{Context, Result};
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{HISTORY, Jdk, Outcome, Product, Program, REACHABLE, Recorder, Run, Sandbox};

use crate::{REACHABLE_METHODS, command, jar_flag, java};

/// Runs `Surroundings` with an extra descriptor, an ignored signal and two blocked ones, and takes off its pid.
pub fn surroundings(sandbox: &Sandbox, options: &[&str], program: &Program) -> Result<Outcome> {
    const SCRIPT: &str = r#"echo $$; exec env --ignore-signal=HUP --block-signal=USR1,TERM "$@" 7<input"#;
    fs::write(sandbox.path("input"), "first line\n")?;
    let mut shell = command(sandbox, "sh");
    shell.args(["-c", SCRIPT, "sh"]).arg(sandbox.jdk.tool("java")).args(options).args(program.command_line());
    let mut outcome = shell.stdin(File::open(sandbox.path("input"))?).run()?.with_status(42)?;

    let pid = outcome.stdout.lines().next().context("the shell prints its pid")?.to_owned();
    let rest = outcome.stdout.strip_prefix(&format!("{pid}\n{pid}\n"));
    outcome.stdout = rest.with_context(|| format!("the pid has changed\n{outcome}"))?.to_owned();
    for folder in fs::read_dir("/tmp")?.flatten() {
        let is_perf_data = folder.file_name().to_string_lossy().starts_with("hsperfdata_");
        assert!(!is_perf_data || !folder.path().join(&pid).exists(), "perf data is left\n{outcome}");
    }
    Ok(outcome)
}

#[test]
fn on_every_jdk_the_program_sees_what_it_sees_under_agentpath() -> Result<()> {
    for jdk in Jdk::all() {
        let (sandbox, program) = Sandbox::with_program(jdk, "drop_in/Surroundings")?;
        fs::create_dir(sandbox.path("a folder"))?;
        fs::copy(Product::current_jar()?, sandbox.path("a folder/renamed.jar"))?;
        let jar = "-javaagent:a folder/renamed.jar=recorder=Ignored";
        let program = program.with_arguments(&[jar, "", "two words"]);
        // The original needed -noverify, of which later JDKs warn.
        let options = |agent| ["-noverify", agent, REACHABLE_METHODS];

        let agent = sandbox.product.agent_flag("");
        let direct = surroundings(&sandbox, &options(&agent), &program)?;
        let reachable = sandbox.lines(REACHABLE)?;
        fs::remove_file(sandbox.path(REACHABLE))?;
        surroundings(&sandbox, &options(jar), &program)?.require_same_as(&direct)?;
        assert_eq!(sandbox.lines(REACHABLE)?, reachable, "{jdk}");
        assert!(direct.stdout.contains("input first line") && reachable.len() == 2, "{direct}");
    }
    Ok(())
}

#[test]
fn the_first_jvms_log_and_listening_sockets_are_not_leaked() -> Result<()> {
    let (sandbox, program) = Sandbox::with_program(Jdk::oldest(), "drop_in/Surroundings")?;
    let debugger = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0";
    let under = |ours: &str| {
        surroundings(&sandbox, &[debugger, "-Xrs", "-Xloggc:gc.log", ours, REACHABLE_METHODS], &program)
    };
    under(&jar_flag()?)?.require_same_as(&under(&sandbox.product.agent_flag(""))?)
}

#[test]
fn what_the_jvm_prints_as_it_starts_appears_once() -> Result<()> {
    let (sandbox, program) = Sandbox::with_program(Jdk::primary(), "Greeter")?;
    let options = ["-XX:+PrintVMOptions", &jar_flag()?, REACHABLE_METHODS];
    let outcome = java(&sandbox, &options, &program).env("_JAVA_OPTIONS", "-ea").succeed()?;
    assert_eq!(outcome.stdout, "VM option '+PrintVMOptions'\nHello, world\n");
    assert_eq!(outcome.stderr, "Picked up _JAVA_OPTIONS: -ea\n");
    Ok(())
}

#[test]
fn every_recorder_runs() -> Result<()> {
    for recorder in Recorder::ALL {
        let (sandbox, program) = Sandbox::with_program(Jdk::primary(), "Greeter")?;
        let mut options = vec![jar_flag()?];
        options.extend(recorder.options().split_terminator(',').map(|option| format!("-Dwiretap.{option}")));
        let options: Vec<_> = options.iter().map(String::as_str).collect();
        let outcome = java(&sandbox, &options, &program).succeed()?;
        assert_eq!((&*outcome.stdout, &*outcome.stderr), ("Hello, world\n", ""), "{recorder}");
        sandbox.require_results_of(recorder)?;
    }
    Ok(())
}

#[test]
fn on_every_jdk_a_recording_replays_without_the_jar() -> Result<()> {
    for jdk in Jdk::all() {
        let (sandbox, program) = Sandbox::with_program(jdk, "Race")?;
        fs::copy(Product::current_jar()?, sandbox.path("wiretap.jar"))?;
        let recorded = java(&sandbox, &["-javaagent:wiretap.jar"], &program).succeed()?;
        sandbox.remove_all_but_the_recording()?;
        sandbox.replay()?.require_replay_of(&recorded)?;
    }
    Ok(())
}

#[test]
fn the_jar_replays_too() -> Result<()> {
    let (sandbox, program) = Sandbox::with_program(Jdk::primary(), "Race")?;
    let recorded = java(&sandbox, &[&jar_flag()?], &program).succeed()?;
    let replay = java(&sandbox, &[&jar_flag()?, &format!("-Dwiretap.replay={HISTORY}")], &program);
    sandbox.run_without_effects(replay)?.require_same_as(&recorded)
}

#[test]
fn a_wrong_option_is_reported_by_the_native_agent() -> Result<()> {
    let (sandbox, program) = Sandbox::with_program(Jdk::primary(), "Greeter")?;
    let outcome = java(&sandbox, &[&jar_flag()?, "-Dwiretap.recorder=Nonsense"], &program).run()?;
    outcome.with_status(GAVE_UP)?.require_mention_of(&["Nonsense", "ReachableMethods"])?;
    assert!(!sandbox.path(REACHABLE).exists());
    Ok(())
}
