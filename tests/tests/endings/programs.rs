//! Finds the programs, and records those that never end by themselves.

use std::time::Duration;
use std::{fs, io, thread};

use anyhow::{Result, ensure};
use rustix::process::Signal;
use wiretap_tests::{Jdk, Outcome, Program, Run, Sandbox, copy_files, source_file};

pub const LATE_LOAD: &str = "LateLoad";
/// Time for a program to get from its last line into its wait. No test needs it to be enough.
const SETTLING: Duration = Duration::from_millis(150);

/// A thread, and the place that its stack must show, spelled like `Deadlocks.java:12`.
pub struct Mark {
    pub thread: String,
    pub place: String,
}

fn source(name: &str) -> Result<String> {
    Ok(fs::read_to_string(source_file(&format!("endings/{name}.java")))?)
}

pub fn program(name: &str, arguments: &[&str]) -> Result<Program> {
    Ok(Program::named(Jdk::oldest(), &format!("endings/{name}"))?.with_arguments(arguments))
}

/// The lines of a program that end in the comment `<label>: <thread>`.
pub fn marks(name: &str, label: &str) -> Result<Vec<Mark>> {
    let comment = format!(" // {label}: ");
    let mark = |(line, number): (&str, usize)| {
        let (_, thread) = line.split_once(&comment)?;
        Some(Mark { thread: thread.to_owned(), place: format!("{name}.java:{number}") })
    };
    let marks: Vec<_> = source(name)?.lines().zip(1..).filter_map(mark).collect();
    ensure!(!marks.is_empty(), "{name} has no line marked '{label}'");
    Ok(marks)
}

/// Records until the program prints `ready`, and ends it with a signal. Its input stays open and silent.
pub fn record_until(signal: Signal, sandbox: &Sandbox, program: &Program) -> Result<Outcome> {
    let (stdin, _silent) = io::pipe()?;
    let jvm = sandbox.traced("", program).stdin(stdin).start()?;
    jvm.await_output("ready\n")?;
    thread::sleep(SETTLING);
    jvm.signal(signal)?;
    jvm.finish()?.with_status(128 + signal.as_raw())
}

/// Records `LateLoad` without its class files, and then changes the one that it loads last.
pub fn record_and_recompile(sandbox: &Sandbox) -> Result<Outcome> {
    let (mut program, classes) = (program(LATE_LOAD, &[])?, sandbox.path("classes"));
    copy_files(program.classes(), &classes)?;
    program.class_path[0].clone_from(&classes);
    let recorded = sandbox.run(sandbox.traced("classes=omit", &program))?.with_status(0)?;
    let edited = source(LATE_LOAD)?.replace("first edition", "second edition");
    copy_files(Program::compile(Jdk::oldest(), LATE_LOAD, &edited, &[])?.classes(), &classes)?;
    Ok(recorded)
}

/// Requires the recorded output up to `ready`. A kill may fall between that line and its entry in the history.
pub fn require_output_until_ready(replayed: &Outcome, recorded: &Outcome) -> Result<()> {
    let certain = recorded.stdout.split("ready\n").next().unwrap_or_default();
    ensure!(
        replayed.stdout.starts_with(certain) && recorded.stdout.starts_with(&replayed.stdout),
        "the replay printed something else\n{replayed}\nthe recording:\n{recorded}"
    );
    Ok(())
}
