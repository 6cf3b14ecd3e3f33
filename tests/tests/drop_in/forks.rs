//! A Maven build under `JAVA_TOOL_OPTIONS`, whose four test JVMs run at once.

use anyhow::Result;
use wiretap_tests::debian::MAVEN_TEST;
use wiretap_tests::{Product, Run, Sandbox, copy_files, repository};

use crate::{REACHABLE_METHODS, command, jar_flag, reachable_by_jvm};

fn require_results_of_every_fork(agent_flag: &str) -> Result<()> {
    let sandbox = Sandbox::primary()?;
    copy_files(&repository().join("tests/projects/forks"), sandbox.root())?;
    let mut maven = command(&sandbox, MAVEN_TEST[0]);
    maven.args(&MAVEN_TEST[1..]);
    maven.env("JAVA_TOOL_OPTIONS", format!("{agent_flag} {REACHABLE_METHODS} -XX:TieredStopAtLevel=1"));
    let outcome = maven.succeed()?;
    assert!(outcome.stdout.contains("Tests run: 4, Failures: 0"), "{outcome}");

    let mut tests_by_jvm = reachable_by_jvm(&sandbox)?;
    tests_by_jvm.iter_mut().for_each(|methods| methods.retain(|method| method.contains(".meets:")));
    tests_by_jvm.sort();
    assert_eq!(
        tests_by_jvm,
        ["East", "North", "South", "West"].map(|test| [format!("{test}Test.meets:()V")])
    );
    Ok(())
}

#[test]
fn none_is_lost_with_the_jar() -> Result<()> {
    require_results_of_every_fork(&jar_flag()?)
}

#[test]
fn none_is_lost_with_agentpath() -> Result<()> {
    require_results_of_every_fork(&Product::current()?.agent_flag(""))
}
