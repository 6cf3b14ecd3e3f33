//! The marks that each test framework leaves in a history.

use anyhow::Result;
use serde_json::{Value, json};
use wiretap_tests::debian::{CONSOLE_LAUNCHER, JUNIT_4, JUPITER};
use wiretap_tests::{Jdk, Program, Run, Sandbox};

use crate::{info, outcomes};

const CORE: &str = "org.junit.runner.JUnitCore";

const JUNIT_3_OUTCOMES: [&str; 3] = [
    "Junit3Cases#testFails failed junit.framework.AssertionFailedError no",
    "Junit3Cases#testPasses passed",
    "Junit3Cases#testThrows failed java.lang.IllegalStateException",
];
const JUNIT_4_OUTCOMES: [&str; 5] = [
    "Junit4Cases$Broken failed java.lang.IllegalStateException no server",
    "Junit4Cases$Plain#assumes skipped org.junit.AssumptionViolatedException elsewhere",
    "Junit4Cases$Plain#fails failed org.junit.ComparisonFailure expected:<left> but was:<right>",
    "Junit4Cases$Plain#ignored skipped",
    "Junit4Cases$Plain#passes passed",
];

/// Records the class `cases` under `runner`, which is a main class and its options, and returns its `info`.
fn record_cases(sandbox: &Sandbox, runner: &str, cases: &str, jars: &[&str]) -> Result<Value> {
    let mut arguments: Vec<_> = runner.split(' ').chain([cases]).collect();
    let main_class = arguments.remove(0).to_owned();
    let program = Program::of_project(sandbox.jdk, "frameworks", cases, jars)?.with_arguments(&arguments);
    sandbox.traced("", &Program { main_class, ..program }).run()?;
    info(sandbox)
}

fn outcomes_of(runner: &str, cases: &str, jars: &[&str]) -> Result<Vec<String>> {
    Ok(outcomes(&record_cases(&Sandbox::primary()?, runner, cases, jars)?))
}

fn platform_outcomes_of(cases: &str) -> Result<Vec<String>> {
    let jars = [JUPITER, JUNIT_4, &["junit-vintage-engine"]].concat();
    outcomes_of(&format!("{CONSOLE_LAUNCHER} --select-class"), cases, &jars)
}

#[test]
fn junit_3() -> Result<()> {
    assert_eq!(outcomes_of("junit.textui.TestRunner", "Junit3Cases", &["junit"])?, JUNIT_3_OUTCOMES);
    Ok(())
}

#[test]
fn junit_4_on_every_jdk_has_the_same_marks_in_a_replay() -> Result<()> {
    for jdk in Jdk::all() {
        let sandbox = Sandbox::new(jdk)?;
        let recorded = record_cases(&sandbox, CORE, "Junit4Cases", JUNIT_4)?;
        assert_eq!(outcomes(&recorded), JUNIT_4_OUTCOMES, "{jdk}");
        sandbox.expansion("events").run()?.with_status(1)?;
        let replayed = sandbox.tools(&["info", "events", "--json"]).succeed()?.json_member("tests")?;
        assert_eq!(replayed, recorded["tests"], "{jdk}");
        let passed = replayed.as_array().into_iter().flatten().find(|test| test["outcome"] == "passed");
        assert!(passed.is_some_and(
            |test| Some(0) < test["start"].as_u64() && test["start"].as_u64() < test["end"].as_u64()
        ));
    }
    Ok(())
}

#[test]
fn jupiter() -> Result<()> {
    let expected = [
        "JupiterCases#assumes skipped org.opentest4j.TestAbortedException Assumption failed: elsewhere",
        "JupiterCases#disabled skipped",
        "JupiterCases#failsLater(RepetitionInfo)[1] passed",
        "JupiterCases#failsLater(RepetitionInfo)[2] failed org.opentest4j.AssertionFailedError expected: <1> but was: <2>",
        "JupiterCases#passes passed",
    ];
    assert_eq!(platform_outcomes_of("JupiterCases")?, expected);
    Ok(())
}

#[test]
fn testng() -> Result<()> {
    let expected = [
        "TestNgCases#fails failed java.lang.AssertionError no",
        "TestNgCases#passes passed",
        "TestNgCases#tearDown failed java.lang.IllegalStateException no server",
    ];
    let found = outcomes_of("org.testng.TestNG -testclass", "TestNgCases", &["testng", "jcommander"])?;
    // Its reason quotes the test instance.
    assert!(found[0].starts_with("TestNgCases#depends skipped"), "{found:?}");
    assert_eq!(found[1..], expected);
    Ok(())
}

#[test]
fn a_test_that_one_framework_runs_for_another_is_marked_once() -> Result<()> {
    assert_eq!(outcomes_of(CORE, "Junit3Cases", JUNIT_4)?, JUNIT_3_OUTCOMES);
    assert_eq!(platform_outcomes_of("Junit4Cases")?, JUNIT_4_OUTCOMES);
    Ok(())
}

#[test]
fn an_uncaught_exception_is_marked_without_running_its_code() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    let mut program = Program::of_project(sandbox.jdk, "runs", "Uncaught", &[])?;
    program.jvm_options.push("-Xcheck:jni".into());
    sandbox.traced("", &program).run()?.require_same_as(&sandbox.java(None, &program).run()?)?;
    let info = info(&sandbox)?;
    let [uncaught] = &info["uncaught"].as_array().expect("a list")[..] else { panic!("{info}") };
    assert_eq!(uncaught["exception"], json!({"class": "Uncaught$Counting", "message": "\x1b[2J"}));
    let worker = json!({"thread": uncaught["thread"], "name": "Thread-0"});
    assert!(info["threads"].as_array().expect("a list").contains(&worker), "{info}");
    Ok(())
}
