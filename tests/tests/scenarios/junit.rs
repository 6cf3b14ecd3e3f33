//! A test run in which two other agents rewrite classes: JaCoCo's from the start, and Mockito's once it attaches.

use std::fs;

use anyhow::{Result, ensure};
use wiretap_tests::{Sandbox, debian, jacoco_agent};

use crate::repetition;

const A_TEST_FAILED: i32 = 1;

pub fn with_two_agents(sandbox: &Sandbox) -> Result<()> {
    fs::copy(jacoco_agent(sandbox.jdk)?, sandbox.path("jacoco.jar"))?;
    let mut program = debian::mocking_tests(sandbox)?;
    program.jvm_options.push("-javaagent:jacoco.jar=includes=MockingTests*".to_owned());

    let recorded = sandbox.run(sandbox.traced("", &program))?.with_status(A_TEST_FAILED)?;
    ensure!(recorded.stdout.contains(" 2 tests successful"), "mocking failed\n{recorded}");
    ensure!(fs::metadata(sandbox.path("jacoco.exec"))?.len() > 0, "JaCoCo wrote nothing");
    repetition::require_without_files(sandbox, &recorded).map(drop)
}
