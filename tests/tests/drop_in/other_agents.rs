//! The jar beside JaCoCo's agent and Mockito's.

use std::fs;

use anyhow::Result;
use wiretap_tests::{Jdk, REACHABLE, Run, Sandbox, debian, jacoco_agent};

use crate::launching::surroundings;
use crate::{REACHABLE_METHODS, jar_flag, java};

fn jacoco_flag(sandbox: &Sandbox) -> Result<String> {
    Ok(format!("-javaagent:{}=includes=Greeter*,sessionid=s,append=false", jacoco_agent(sandbox.jdk)?))
}

/// JaCoCo's id, name and probes for each class. The id is a checksum of the bytes that JaCoCo was shown.
fn take_coverage(sandbox: &Sandbox) -> Result<Vec<u8>> {
    /// The file's header, and then the session's tag, name and two times.
    const PREAMBLE: usize = 5 + 1 + 3 + 2 * 8;
    let mut data = fs::read(sandbox.path("jacoco.exec"))?;
    fs::remove_file(sandbox.path("jacoco.exec"))?;
    Ok(data.split_off(PREAMBLE))
}

#[test]
fn beside_jacoco_in_either_order_both_get_what_they_get_alone() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    let program = debian::compile_for_agents(sandbox.jdk, "Greeter.java")?;
    let (ours, jacoco) = (&*jar_flag()?, &*jacoco_flag(&sandbox)?);
    let plain = java(&sandbox, &[jacoco], &program).succeed()?;
    let coverage = take_coverage(&sandbox)?;
    assert!(String::from_utf8_lossy(&coverage).contains("Greeter$Audience"));
    java(&sandbox, &[ours, REACHABLE_METHODS], &program).succeed()?;
    let reachable = sandbox.lines(REACHABLE)?;

    for [first, second] in [[jacoco, ours], [ours, jacoco]] {
        java(&sandbox, &[first, second, REACHABLE_METHODS], &program).run()?.require_same_as(&plain)?;
        assert_eq!(take_coverage(&sandbox)?, coverage, "with {first} first");
        // JaCoCo's own code runs too, and so does the method that it adds to each class.
        let mut found = sandbox.lines(REACHABLE)?;
        found.retain(|method| method.starts_with("Greeter") && !method.contains("$jacocoInit"));
        assert_eq!(found, reachable, "with {first} first");
    }
    Ok(())
}

#[test]
fn what_an_earlier_agent_has_opened_is_not_leaked() -> Result<()> {
    let (sandbox, program) = Sandbox::with_program(Jdk::primary(), "drop_in/Surroundings")?;
    let jacoco = jacoco_flag(&sandbox)?;
    let under = |ours: &str| surroundings(&sandbox, &[&jacoco, ours, REACHABLE_METHODS], &program);
    under(&jar_flag()?)?.require_same_as(&under(&sandbox.product.agent_flag(""))?)
}

#[test]
fn beside_mockito_attached_or_named_first_mocks_work_and_are_traced() -> Result<()> {
    const A_TEST_FAILED: i32 = 1;
    let sandbox = Sandbox::primary()?;
    let mut program = debian::mocking_tests(&sandbox)?;
    program.jvm_options.push(REACHABLE_METHODS.into());

    let ours = &*jar_flag()?;
    for agents in [&[ours][..], &["-javaagent:/usr/share/java/byte-buddy-agent.jar", ours]] {
        let outcome = java(&sandbox, agents, &program).run()?.with_status(A_TEST_FAILED)?;
        assert!(outcome.stdout.contains(" 2 tests successful"), "{outcome}");
        // Only the spy calls this, after Mockito has retransformed its class.
        let reachable = sandbox.lines(REACHABLE)?;
        assert_eq!(reachable.iter().filter(|method| *method == "MockingTests$Till.add:(I)V").count(), 1);
    }
    Ok(())
}
