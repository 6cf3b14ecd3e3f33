//! An empty working directory, and the commands that run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::{Jdk, Outcome, Product, Program, Recorder, Run, Size, Snapshot, settings, source_file};

/// Where the agent puts the history.
pub const HISTORY: &str = "_wiretap/wiretap.hist";
/// Where ReachableMethods lists the methods that ran.
pub const REACHABLE: &str = "_wiretap/reachable.txt";

/// A temporary working directory for one JDK and one build of Wiretap.
pub struct Sandbox<'a> {
    folder: TempDir,
    time_limit: Duration,
    /// The JDK that runs programs here.
    pub jdk: &'a Jdk,
    /// The build that traces them.
    pub product: &'a Product,
}

impl<'a> Sandbox<'a> {
    /// A sandbox for quick programs under the current build.
    pub fn new(jdk: &'a Jdk) -> Result<Self> {
        Self::with(jdk, Product::current()?, Size::Tiny)
    }

    /// The same on the primary JDK.
    pub fn primary() -> Result<Self> {
        Self::new(Jdk::primary())
    }

    /// A sandbox and the program of this [name](Program::named), both for `jdk`.
    pub fn with_program(jdk: &'a Jdk, name: &str) -> Result<(Self, Program)> {
        Ok((Self::new(jdk)?, Program::named(jdk, name)?))
    }

    /// A sandbox whose time limit suits workloads of this size.
    pub fn with(jdk: &'a Jdk, product: &'a Product, size: Size) -> Result<Self> {
        let keep = settings::keep_folders();
        let folder = tempfile::Builder::new().prefix("wiretap-").disable_cleanup(keep).tempdir()?;
        if keep {
            eprintln!("{} keeps {}", thread::current().name().unwrap_or("a test"), folder.path().display());
        }
        Ok(Self { folder, time_limit: settings::time_limit(size), jdk, product })
    }

    /// The working directory.
    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    /// A path in the working directory.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root().join(relative)
    }

    /// The lines of a UTF-8 file.
    pub fn lines(&self, relative: impl AsRef<Path>) -> Result<Vec<String>> {
        let path = self.path(relative);
        let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(text.lines().map(str::to_owned).collect())
    }

    /// Any command, set to run here.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.jdk.command(program);
        command.current_dir(self.root());
        command
    }

    /// `java`, with the flag that loads some agent or with none.
    pub fn java(&self, agent_flag: Option<&str>, program: &Program) -> Command {
        let mut java = self.command(self.jdk.tool("java"));
        java.args(agent_flag).args(program.command_line());
        java
    }

    /// `java` with our agent and these comma-separated options.
    pub fn traced(&self, options: &str, program: &Program) -> Command {
        self.java(Some(&self.product.agent_flag(options)), program)
    }

    /// `wiretap-tools`.
    pub fn tools(&self, arguments: &[&str]) -> Command {
        let mut tools = self.command(&self.product.tools);
        tools.args(arguments);
        tools
    }

    /// `wiretap-tools` with a command, such as `record`, that starts `program`.
    pub fn launch(&self, command: &str, options: &[&str], program: &Program) -> Command {
        let mut tools = self.tools(&[command]);
        tools.args(options).arg("--").arg(self.jdk.tool("java")).args(program.command_line());
        tools
    }

    /// Runs `wiretap-tools` with the words of `line`, and requires this status.
    pub fn run_tools(&self, line: &str, status: i32) -> Result<Outcome> {
        self.run(self.tools(&Vec::from_iter(line.split_whitespace())))?.with_status(status)
    }

    /// A shell script in which `"$@"` is the program and the arguments of `command`.
    pub fn script(&self, script: &str, command: &Command) -> Command {
        let mut shell = self.command("sh");
        shell.args(["-c", script, "sh"]).arg(command.get_program()).args(command.get_args());
        shell
    }

    /// `cc` with the JDK's headers, for a file in `tests/programs`.
    pub fn cc(&self, file: &str) -> Command {
        let (mut cc, include) = (self.command("cc"), self.jdk.tool("../include"));
        cc.args(["-O2", "-Wall", "-Werror", "-I"]).arg(&include).arg("-I").arg(include.join("linux"));
        cc.arg(source_file(file));
        cc
    }

    /// Compiles a C file in `tests/programs` to a shared library here.
    pub fn build_library(&self, file: &str, library: &str) -> Result<PathBuf> {
        self.cc(file).args(["-shared", "-fPIC", "-pthread", "-o", library]).succeed()?;
        Ok(self.path(library))
    }

    /// `wiretap-tools replay`, writing every event to a new history in the folder `out`.
    pub fn expansion(&self, out: &str) -> Command {
        self.tools(&["replay", HISTORY, "--recorder", "BinaryHistoryLogger", "--out", out])
    }

    /// Replays the recording that was made here, which must leave everything here as it is.
    pub fn replay(&self) -> Result<Outcome> {
        self.run_without_effects(self.tools(&["replay", HISTORY]))
    }

    /// Runs a command to its end, within this sandbox's time limit.
    pub fn run(&self, mut command: Command) -> Result<Outcome> {
        command.start()?.finish_within(self.time_limit)
    }

    /// Runs a command that must not make, change or remove anything here.
    pub fn run_without_effects(&self, command: Command) -> Result<Outcome> {
        let before = Snapshot::of(self.root())?;
        let outcome = self.run(command)?;
        before.require_unchanged().with_context(|| format!("a side effect of\n{outcome}\n"))?;
        Ok(outcome)
    }

    /// Removes everything but the agent's output.
    pub fn remove_all_but_the_recording(&self) -> Result<()> {
        for entry in fs::read_dir(self.root())? {
            let entry = entry?;
            if !entry.file_type()?.is_dir() {
                fs::remove_file(entry.path())?;
            } else if !Path::new(HISTORY).starts_with(entry.file_name()) {
                fs::remove_dir_all(entry.path())?;
            }
        }
        Ok(())
    }

    /// Checks a history, and returns the hash over the site, object and value of each of its events.
    pub fn digest(&self, history: &str) -> Result<serde_json::Value> {
        self.run(self.tools(&["check", history, "--json"]))?.with_status(0)?.json_member("digest")
    }

    /// Requires that `recorder` has left its results here, and that a history is sound.
    pub fn require_results_of(&self, recorder: Recorder) -> Result<()> {
        let file = match recorder {
            Recorder::Reachable | Recorder::ReachableJdk => REACHABLE,
            Recorder::Analyzer => "_wiretap/unsoundness/methods.txt",
            Recorder::CallGraph => "_wiretap/calls.tsv",
            Recorder::Facts => "_wiretap/facts.tsv",
            Recorder::PointsTo => "_wiretap/pointsto/0.bin",
            Recorder::History | Recorder::HistoryParallel | Recorder::Detailed | Recorder::Default => HISTORY,
        };
        ensure!(
            fs::metadata(self.path(file)).is_ok_and(|found| found.len() > 0),
            "{file} is missing or empty"
        );
        if file == HISTORY {
            self.run(self.tools(&["check", HISTORY]))?.with_status(0)?;
        }
        Ok(())
    }
}
