//! Tests under JUnit, Maven and Gradle. A build takes seconds for each run, so those are run only on request.

use std::fs;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use serde_json::Value;
use wiretap_tests::debian::{CONSOLE_LAUNCHER, JUPITER, MAVEN_TEST};
use wiretap_tests::{Program, Sandbox, repository, settings};

use crate::{report, trial};

const GRADLE_TEST: [&str; 5] = ["gradle", "--offline", "cleanTest", "test", "--tests"];

pub fn trials() -> Vec<Trial> {
    let maven = trial("maven", |sandbox| build(sandbox, &MAVEN_TEST, "-Dtest=TillTest#"));
    let gradle = trial("gradle", |sandbox| build(sandbox, &GRADLE_TEST, "TillTest."));
    let builds = [maven, gradle].map(|trial| trial.with_ignored_flag(true));
    [trial("timeouts_of_jupiter_hold", timeouts_hold)].into_iter().chain(builds).collect()
}

fn timeouts_hold(sandbox: &Sandbox) -> Result<()> {
    let tests = Program::of_project(sandbox.jdk, "explored", "Timeouts", JUPITER)?;
    let main_class = CONSOLE_LAUNCHER.into();
    let console =
        Program { main_class, ..tests.with_arguments(&["--fail-if-no-tests", "--select-class", "Timeouts"]) };
    report(sandbox, &["--runs", &(2 * settings::repeats()).to_string()], &console, 0).map(drop)
}

/// `selector` is what goes before a test's name.
fn build(sandbox: &Sandbox, command: &[&str], selector: &str) -> Result<()> {
    let projects = repository().join("tests/projects");
    fs::create_dir_all(sandbox.path("src/test/java"))?;
    fs::copy(projects.join("explored/TillTest.java"), sandbox.path("src/test/java/TillTest.java"))?;
    for file in ["pom.xml", "build.gradle"] {
        fs::copy(projects.join("shop").join(file), sandbox.path(file))?;
    }
    let explore = |test: &str, runs: &str, status| -> Result<Value> {
        let mut explore =
            sandbox.tools(&["explore", "--json", "--seed", "1", "--shrink-runs", "4", "--runs", runs, "--"]);
        explore
            .args(command)
            .arg(format!("{selector}{test}"))
            .env("GRADLE_USER_HOME", sandbox.path("gradle"));
        sandbox.run(explore)?.with_status(status)?.json()
    };
    explore("waitsAllNight", "1", 0)?;
    for (test, kind) in [("losesMoney", "test"), ("neverWakes", "deadlock")] {
        let report = explore(test, "30", 1)?;
        ensure!(report["failure"]["kind"] == kind && report["replays"] == true, "{report:#}");
        ensure!(report["preemptions"].is_array(), "{report:#}");
    }
    Ok(())
}
