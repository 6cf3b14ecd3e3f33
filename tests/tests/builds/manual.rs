//! The lines that `docs/builds.md` has users put into their build files.

use std::fs;

use anyhow::{Context, Result};
use wiretap_tests::debian::MAVEN_TEST;
use wiretap_tests::{Run, Sandbox, files_under, repository};

use crate::build_tools::shop;

fn snippet(language: &str) -> Result<String> {
    let manual = fs::read_to_string(repository().join("docs/builds.md"))?;
    let block = manual.split("```").find_map(|block| block.strip_prefix(language));
    Ok(block.with_context(|| format!("the manual has no block of {language}"))?.to_owned())
}

fn require_traced_tests(sandbox: &Sandbox, command: &[&str]) -> Result<()> {
    let mut build = sandbox.command(command[0]);
    build.env("WIRETAP_AGENT", &sandbox.product.agent).env("GRADLE_USER_HOME", sandbox.path("gradle"));
    build.args(&command[1..]).run()?.with_status(1)?;
    let mut lists = files_under(&sandbox.path("_wiretap"))?;
    lists.retain(|file| file.ends_with("reachable.txt"));
    assert_eq!(lists.len(), 1, "{lists:?}");
    assert!(sandbox.lines(&lists[0])?.contains(&"ShopTest.countsStock:()V".to_owned()));
    Ok(())
}

#[test]
fn surefires_configuration_traces_the_tests() -> Result<()> {
    let sandbox = shop()?;
    let pom = fs::read_to_string(sandbox.path("pom.xml"))?;
    fs::write(
        sandbox.path("pom.xml"),
        pom.replace("</configuration>", &(snippet("xml")? + "</configuration>")),
    )?;
    require_traced_tests(&sandbox, &MAVEN_TEST)
}

#[test]
#[ignore = "takes long, and other tests run Gradle"]
fn gradles_configuration_traces_the_tests() -> Result<()> {
    let sandbox = shop()?;
    let script = fs::read_to_string(sandbox.path("build.gradle"))?;
    fs::write(sandbox.path("build.gradle"), script + &snippet("groovy")?)?;
    require_traced_tests(&sandbox, &["gradle", "--offline", "--no-daemon", "test"])
}
