//! Replays under a real `jdb`, and replays that stop.

mod attaching;
mod jdb;
mod stopping;
mod undisturbed;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use wiretap_tests::debian::JUNIT_4;
use wiretap_tests::{
    HISTORY, Jdk, Outcome, Program, Run, Sandbox, debian, files_under, marked_line, source_file,
};

/// A program that every JDK runs. Unlike other tests' programs, it has the names of its locals.
fn program(main_class: &str) -> Program {
    static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
        let (jdk, classes) = (Jdk::oldest(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("debugging"));
        fs::create_dir_all(&classes).unwrap();
        let mut javac = jdk.javac();
        javac
            .args(["-g", "-Xlint:all", "-Werror", "-cp", &debian::jars(JUNIT_4).join(":"), "-d"])
            .arg(&classes);
        javac.args(files_under(&source_file("debugging")).unwrap()).succeed().unwrap();
        classes
    });
    Program {
        jvm_options: Vec::new(),
        class_path: [CLASSES.clone()]
            .into_iter()
            .chain(debian::jars(JUNIT_4).into_iter().map(PathBuf::from))
            .collect(),
        main_class: main_class.into(),
        arguments: Vec::new(),
    }
}

fn line(class: &str, label: &str) -> Result<usize> {
    marked_line(&format!("debugging/{class}"), label)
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
