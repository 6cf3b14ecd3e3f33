//! Tests under JUnit, Maven and Gradle. A build takes seconds for each run, so those are run only on request.

use std::fs;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use serde_json::Value;
use wiretap_tests::{Program, Sandbox, repository, settings};

use crate::{program, report, trial};

const JUPITER: &str = "apiguardian-api junit-jupiter-api junit-jupiter-engine junit-platform-commons \
                       junit-platform-console junit-platform-engine junit-platform-launcher junit-platform-reporting \
                       opentest4j opentest4j-reporting-events opentest4j-reporting-schema picocli";

/// Each with the words that select a test, at the end.
const BUILDS: [(&str, &str); 2] = [
    ("maven", "mvn --offline --batch-mode -Dmaven.repo.local=/usr/share/maven-repo test -Dtest=TillTest#"),
    ("gradle", "gradle --offline cleanTest test --tests TillTest."),
];

pub fn trials() -> Vec<Trial> {
    let builds = BUILDS.map(|(name, command)| trial(name, move |sandbox| build(sandbox, command)));
    let builds = builds.map(|trial| trial.with_ignored_flag(true));
    [trial("timeouts_of_jupiter_hold", timeouts_hold)].into_iter().chain(builds).collect()
}

fn timeouts_hold(sandbox: &Sandbox) -> Result<()> {
    let tests = program(sandbox, "Timeouts", &JUPITER.split(' ').collect::<Vec<_>>())?;
    let main_class = "org.junit.platform.console.ConsoleLauncher".into();
    let console =
        Program { main_class, ..tests.with_arguments(&["--fail-if-no-tests", "--select-class", "Timeouts"]) };
    report(sandbox, &["--runs", &(2 * settings::repeats()).to_string()], &console, 0).map(drop)
}

fn build(sandbox: &Sandbox, command: &str) -> Result<()> {
    let projects = repository().join("tests/projects");
    fs::create_dir_all(sandbox.path("src/test/java"))?;
    fs::copy(projects.join("explored/TillTest.java"), sandbox.path("src/test/java/TillTest.java"))?;
    for file in ["pom.xml", "build.gradle"] {
        fs::copy(projects.join("shop").join(file), sandbox.path(file))?;
    }
    let explore = |test: &str, runs: &str, status| -> Result<Value> {
        let mut explore =
            sandbox.tools(&["explore", "--json", "--seed", "1", "--shrink-runs", "4", "--runs", runs, "--"]);
        explore.args(format!("{command}{test}").split(' ')).env("GRADLE_USER_HOME", sandbox.path("gradle"));
        Ok(serde_json::from_str(&sandbox.run(explore)?.with_status(status)?.stdout)?)
    };
    explore("waitsAllNight", "1", 0)?;
    for (test, kind) in [("losesMoney", "test"), ("neverWakes", "deadlock")] {
        let report = explore(test, "30", 1)?;
        ensure!(report["failure"]["kind"] == kind && report["replays"] == true, "{report:#}");
        ensure!(report["preemptions"].is_array(), "{report:#}");
    }
    Ok(())
}
