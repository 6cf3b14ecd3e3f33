//! A replay that waits for a debugger, and a `jdb` to type at.

use std::fs;
use std::io::{self, PipeWriter, Write};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use wiretap_tests::{HISTORY, Outcome, Run, Running, Sandbox, await_that};

/// A file that a running command writes, read as it grows.
struct Transcript {
    path: PathBuf,
    read: usize,
}

impl Transcript {
    /// A command that runs `program`, and sends one of its descriptors to a new transcript.
    fn of(sandbox: &Sandbox, program: PathBuf, descriptor: u8) -> Result<(Command, Transcript)> {
        let path = tempfile::NamedTempFile::new_in(sandbox.root())?.keep()?.1;
        let mut shell = sandbox.command("sh");
        shell.args(["-c", &format!("exec \"$@\" {descriptor}>\"$0\"")]).arg(&path).arg(program);
        Ok((shell, Transcript { path, read: 0 }))
    }

    /// Waits for `end`, and returns the new text before it.
    fn until(&mut self, end: &str) -> Result<String> {
        let mut text = String::new();
        let arrival = await_that("it comes", || {
            text = fs::read_to_string(&self.path)?;
            Ok(text[self.read..].contains(end))
        });
        arrival.with_context(|| format!("no {end:?} came after\n{text}"))?;
        let before = text[self.read..].split(end).next().unwrap_or_default();
        self.read += before.len() + end.len();
        Ok(before.to_owned())
    }
}

/// `wiretap-tools replay --debug 0`.
pub struct Debuggee {
    running: Running,
    stderr: Transcript,
    pub address: String,
}

impl Debuggee {
    pub fn start(sandbox: &Sandbox, options: &[&str]) -> Result<Debuggee> {
        let (mut tools, mut stderr) = Transcript::of(sandbox, sandbox.product.tools.clone(), 2)?;
        let running = tools.args(["replay", HISTORY, "--debug", "0"]).args(options).start()?;
        stderr.until("waiting for a debugger on ")?;
        Ok(Debuggee { running, address: stderr.until("\n")?, stderr })
    }

    pub fn await_message(&mut self, text: &str) -> Result<()> {
        self.stderr.until(text).map(drop)
    }

    pub fn finish(self) -> Result<Outcome> {
        let outcome = self.running.finish()?;
        Ok(Outcome { stderr: fs::read_to_string(self.stderr.path)?, ..outcome })
    }
}

pub struct Jdb {
    _running: Running,
    keyboard: PipeWriter,
    screen: Transcript,
}

/// The end of the prompt while a thread is stopped in its top frame.
const STOPPED: &str = "[1] ";

impl Jdb {
    /// Returns with the JVM suspended at its start.
    pub fn attach(sandbox: &Sandbox, debuggee: &Debuggee) -> Result<Jdb> {
        let (mut jdb, mut screen) = Transcript::of(sandbox, sandbox.jdk.tool("jdb"), 1)?;
        let (input, keyboard) = io::pipe()?;
        jdb.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-Duser.language=en"]);
        // jdb would run the commands in a `.jdbrc` there.
        jdb.arg(format!("-J-Duser.home={}", sandbox.root().display()));
        let running = jdb.args(["-attach", &debuggee.address]).stdin(input).start()?;
        screen.until("No frames on the current call stack")?;
        screen.until(STOPPED)?;
        Ok(Jdb { _running: running, keyboard, screen })
    }

    /// Types a command, and waits for `answer`.
    pub fn send(&mut self, command: &str, answer: &str) -> Result<String> {
        writeln!(self.keyboard, "{command}")?;
        self.screen.until(answer)
    }

    /// Types a command, and waits for `answer` and then for a stopped thread's prompt. Returns the text between.
    pub fn ask(&mut self, command: &str, answer: &str) -> Result<String> {
        self.send(command, answer)?;
        self.screen.until(STOPPED)
    }

    /// Lets the program go until `event`, and returns jdb's words for the thread and the place.
    pub fn go(&mut self, command: &str, event: &str) -> Result<String> {
        // Another of jdb's threads may print a prompt between these parts.
        self.send(command, event)?;
        let place = self.screen.until(" bci=")?;
        self.screen.until(STOPPED)?;
        Ok(place)
    }

    /// The value of an expression.
    pub fn print(&mut self, expression: &str) -> Result<String> {
        let answer = self.ask(&format!("print {expression}"), &format!("{expression} = "))?;
        Ok(answer.lines().next().unwrap_or_default().to_owned())
    }

    /// The current thread's top frame, as `Class.method (File.java:12)`.
    pub fn top_frame(&mut self) -> Result<String> {
        self.send("where", "  [1] ")?;
        let frame = self.screen.until("\n")?;
        self.screen.until(STOPPED)?;
        Ok(frame)
    }

    pub fn run_to_exit(mut self) -> Result<()> {
        self.send("cont", "The application ").map(drop)
    }
}
