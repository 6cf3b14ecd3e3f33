//! A test run in which two other agents rewrite classes: JaCoCo's from the start, and Mockito's once it attaches.

use std::fs;

use anyhow::{Result, ensure};
use wiretap_tests::{Case, Program, Sandbox, jacoco_agent};

use crate::{repetition, source_file};

const A_TEST_FAILED: i32 = 1;

pub fn with_two_agents(sandbox: &Sandbox) -> Result<()> {
    let extensions = sandbox.path("resources/mockito-extensions");
    fs::create_dir_all(&extensions)?;
    fs::write(extensions.join("org.mockito.plugins.MockMaker"), "mock-maker-inline")?;
    fs::copy(jacoco_agent(sandbox.jdk)?, sandbox.path("jacoco.jar"))?;

    // Debian's JaCoCo and Mockito cannot rewrite newer class files.
    let mut javac = sandbox.jdk.command(sandbox.jdk.tool("javac"));
    javac.args(["--release", "8", "-proc:none"]);
    let source = source_file("MockingTests.java");
    let tests = Program::compile_with(javac, &source, &Case::load(&source)?.jars)?;
    let mut program = tests.with_arguments(&["--select-class", "MockingTests", "--disable-ansi-colors"]);
    program.main_class = "org.junit.platform.console.ConsoleLauncher".to_owned();
    program.class_path.push(sandbox.path("resources"));
    program.jvm_options.push("-Dnet.bytebuddy.experimental=true".to_owned());
    program.jvm_options.push("-javaagent:jacoco.jar=includes=MockingTests*".to_owned());

    let recorded = sandbox.run(sandbox.traced("", &program))?.with_status(A_TEST_FAILED)?;
    ensure!(recorded.stdout.contains(" 2 tests successful"), "mocking failed\n{recorded}");
    ensure!(fs::metadata(sandbox.path("jacoco.exec"))?.len() > 0, "JaCoCo wrote nothing");
    repetition::require_without_files(sandbox, &recorded).map(drop)
}
