//! `record` around Debian's Maven, Gradle and Ant, offline.

use std::fs;

use anyhow::{Context, Result};
use wiretap_tests::debian::MAVEN_TEST;
use wiretap_tests::{Outcome, Run, Sandbox, copy_files, repository};

use crate::{histories, info, outcomes, printed_replay};

/// A copy of the project in `tests/projects/shop`, one of whose tests fails.
pub fn shop() -> Result<Sandbox<'static>> {
    let sandbox = Sandbox::primary()?;
    copy_files(&repository().join("tests/projects/shop"), sandbox.root())?;
    Ok(sandbox)
}

fn record_build(command: &[&str]) -> Result<(Sandbox<'static>, Outcome)> {
    let sandbox = shop()?;
    let mut record = sandbox.tools(&["record", "--out", "it's here", "--"]);
    let outcome =
        record.args(command).env("GRADLE_USER_HOME", sandbox.path("gradle")).run()?.with_status(1)?;
    Ok((sandbox, outcome))
}

/// Requires that the test JVM alone was recorded and its failure printed. Returns the failure's message.
fn require_one_failure(sandbox: &Sandbox, outcome: &Outcome) -> Result<String> {
    let tests = outcomes(&info(sandbox)?);
    assert_eq!(tests[1..], ["ShopTest#opens passed"], "{outcome}");
    let message = tests[0].strip_prefix("ShopTest#countsStock failed java.lang.AssertionError ");
    let message = message.with_context(|| tests[0].clone())?;
    let report = format!("failed ShopTest#countsStock: java.lang.AssertionError: {message}\n");
    assert!(outcome.stderr.contains(&report), "{outcome}");
    assert!(outcome.stderr.contains("wiretap.hist' --debug 5005 --stop-at failure\n"), "{outcome}");
    Ok(message.to_owned())
}

#[test]
fn a_surefire_fork_is_recorded_and_replays_after_a_clean() -> Result<()> {
    let (sandbox, outcome) = record_build(&[&MAVEN_TEST[..], &["-Dmaven.compiler.fork"]].concat())?;
    let message = require_one_failure(&sandbox, &outcome)?;
    assert!(
        outcome.stdout.contains("Tests run: 2, Failures: 1") && !outcome.stdout.contains("Corrupted"),
        "{outcome}"
    );

    fs::remove_dir_all(sandbox.path("target"))?;
    // A fork reports its failures on stdout, and exits with 0 all the same.
    let replay = printed_replay(&sandbox, &outcome.stderr).succeed()?;
    assert!(replay.stdout.contains(&message), "{replay}");
    assert!(!sandbox.path("target").exists());
    Ok(())
}

#[test]
fn tests_inside_mavens_own_jvm_are_said_to_be_unrecorded() -> Result<()> {
    let (sandbox, outcome) = record_build(&[&MAVEN_TEST[..], &["-DforkCount=0"]].concat())?;
    assert!(outcome.stdout.contains("Tests run: 2, Failures: 1"), "{outcome}");
    assert!(
        outcome.stderr.contains("no JVM was recorded") && outcome.stderr.contains("forkCount"),
        "{outcome}"
    );
    assert!(histories(&sandbox)?.is_empty());
    Ok(())
}

#[test]
fn of_gradles_jvms_only_the_test_worker_is_recorded() -> Result<()> {
    let (sandbox, outcome) = record_build(&["gradle", "--offline", "test"])?;
    require_one_failure(&sandbox, &outcome)?;
    printed_replay(&sandbox, &outcome.stderr).succeed().map(drop)
}

#[test]
fn of_ants_jvms_only_the_test_runner_is_recorded() -> Result<()> {
    let (sandbox, outcome) = record_build(&["ant"])?;
    require_one_failure(&sandbox, &outcome).map(drop)
}
