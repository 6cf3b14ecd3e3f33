//! Every command's SARIF follows the standard's own schema, which `tests/install` fetches.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::Value;
use wiretap_tests::{
    Jdk, Outcome, Product, Program, Run, Sandbox, cache_dir, copy_files, repository, source_file,
};

/// The Python that sees Debian's packages.
const PYTHON: &str = "/usr/bin/python3";

fn validate(sandbox: &Sandbox, log: &Value) -> Result<Outcome> {
    fs::write(sandbox.path("log.sarif"), log.to_string())?;
    let schema = cache_dir().join("wiretap-sarif/schema.json");
    sandbox.command(PYTHON).args(["-m", "jsonschema", "--instance", "log.sarif"]).arg(schema).run()
}

/// Requires that a command's log is valid, and has results for just these rules.
fn require_valid(sandbox: &Sandbox, line: &str, rules: &[&str]) -> Result<Value> {
    let log = sandbox.run_tools(&format!("{line} --sarif"), (!rules.is_empty()).into())?.json()?;
    let results = log["runs"][0]["results"].as_array().into_iter().flatten();
    let mut found: Vec<_> = results.filter_map(|result| result["ruleId"].as_str()).collect();
    found.sort_unstable();
    found.dedup();
    ensure!(found == rules, "{line} has results for {found:?}");
    validate(sandbox, &log)?.with_status(0)?;
    Ok(log)
}

#[test]
fn races_and_deadlocks_of_a_run() -> Result<()> {
    let (sandbox, till) = Sandbox::with_program(Jdk::primary(), "prediction/Till")?;
    sandbox.script(r#"echo 7 | "$@""#, &sandbox.traced("", &till)).succeed()?;
    fs::copy(source_file("prediction/Till.java"), sandbox.path("Till.java"))?;
    require_valid(&sandbox, "bugs _wiretap", &["data-race", "deadlock"]).map(drop)
}

#[test]
fn a_trace_with_no_stacks_and_one_with_no_findings() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    fs::write(sandbox.path("trace"), "A|w(x)|1\nB|w(x)|2\n")?;
    require_valid(&sandbox, "deadlocks trace", &[])?;
    let mut log = require_valid(&sandbox, "dataraces trace", &["data-race"])?;

    log["runs"][0]["results"][0]["level"] = "dire".into();
    validate(&sandbox, &log)?.with_status(1)?.require_mention_of(&["'dire' is not one of"])
}

#[test]
fn protocol_violations_and_what_was_not_checked() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    let source = fs::read_to_string(repository().join("tests/cases/protocols/library/Shelf.java"))?;
    let jars = [Product::current_jar()?.display().to_string()];
    copy_files(Program::compile(sandbox.jdk, "Shelf", &source, &jars)?.classes(), sandbox.root())?;
    let rules = ["illegal-call", "unchecked", "unfinished"];
    require_valid(&sandbox, "protocols --class-path . --all --jdk-protocols", &rules).map(drop)
}
