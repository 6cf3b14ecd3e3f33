//! Replays under a real `jdb`, and replays that stop.

mod attaching;
mod jdb;
mod stopping;
mod undisturbed;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use wiretap_tests::{HISTORY, Jdk, Outcome, Program, Run, Sandbox, files_under, repository};

const JUNIT: [&str; 2] = ["/usr/share/java/junit4.jar", "/usr/share/java/hamcrest.jar"];

fn sources() -> PathBuf {
    repository().join("tests/programs/debugging")
}

/// A program that every JDK runs. Unlike other tests' programs, it has the names of its locals.
fn program(main_class: &str) -> Program {
    static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
        let (jdk, classes) = (&Jdk::all()[0], Path::new(env!("CARGO_TARGET_TMPDIR")).join("debugging"));
        fs::create_dir_all(&classes).unwrap();
        let mut javac = jdk.command(jdk.tool("javac"));
        javac.args(["-g", "-Xlint:all", "-Werror", "-cp", &JUNIT.join(":"), "-d"]).arg(&classes);
        javac.args(files_under(&sources()).unwrap()).succeed().unwrap();
        classes
    });
    Program {
        jvm_options: Vec::new(),
        class_path: [CLASSES.clone()].into_iter().chain(JUNIT.map(PathBuf::from)).collect(),
        main_class: main_class.into(),
        arguments: Vec::new(),
    }
}

/// The number of the line of `class` that ends in this comment.
fn line(class: &str, comment: &str) -> Result<usize> {
    let source = fs::read_to_string(sources().join(format!("{class}.java")))?;
    let index = source.lines().position(|line| line.ends_with(&format!("// {comment}")));
    Ok(index.with_context(|| format!("{class} has no comment '{comment}'"))? + 1)
}

/// A recorded run.
struct Recording {
    sandbox: Sandbox<'static>,
    outcome: Outcome,
}

impl Recording {
    fn of(jdk: &'static Jdk, program: &Program, agent_options: &str) -> Result<Recording> {
        let sandbox = Sandbox::new(jdk)?;
        let outcome = sandbox.traced(agent_options, program).run()?;
        Ok(Recording { sandbox, outcome })
    }

    fn replay(&self, options: &[&str]) -> Result<Outcome> {
        self.sandbox.tools(&["replay", HISTORY]).args(options).run()
    }

    /// Requires the recorded output and status, whatever Wiretap said meanwhile.
    fn require_repeated_by(&self, replay: &Outcome) -> Result<()> {
        let is_ours = |line: &&str| line.starts_with("wiretap: ") || line.starts_with("wiretap-tools: ");
        let stderr = replay.stderr.split_inclusive('\n').filter(|line| !is_ours(line)).collect();
        Outcome { stderr, ..replay.clone() }
            .require_same_as(&self.outcome)
            .with_context(|| replay.to_string())
    }
}

/// Runs `test` on each JDK.
fn on_every_jdk(test: impl Fn(&'static Jdk) -> Result<()>) -> Result<()> {
    Jdk::all().iter().try_for_each(|jdk| test(jdk).with_context(|| jdk.to_string()))
}
