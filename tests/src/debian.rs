//! What the tests use of Debian's Java packages.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::{Case, Jdk, Program, Sandbox, source_file};

/// Runs a project's tests, offline.
pub const MAVEN_TEST: [&str; 5] =
    ["mvn", "--offline", "--batch-mode", "-Dmaven.repo.local=/usr/share/maven-repo", "test"];
/// The main class of the JUnit Platform.
pub const CONSOLE_LAUNCHER: &str = "org.junit.platform.console.ConsoleLauncher";
/// The jars of JUnit 4.
pub const JUNIT_4: &[&str] = &["junit4", "hamcrest"];
/// Those of the JUnit Platform, with the Jupiter engine.
pub const JUPITER: &[&str] = &[
    "apiguardian-api",
    "junit-jupiter-api",
    "junit-jupiter-engine",
    "junit-platform-commons",
    "junit-platform-console",
    "junit-platform-engine",
    "junit-platform-launcher",
    "junit-platform-reporting",
    "opentest4j",
    "opentest4j-reporting-events",
    "opentest4j-reporting-schema",
    "picocli",
];

/// The paths of the jars with these names.
pub fn jars(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| format!("/usr/share/java/{name}.jar")).collect()
}

/// Compiles a Kotlin or Scala file. `compiler` is a command and its options.
pub fn compile(compiler: &[&str], file: &Path, jars: &[String]) -> Result<Program> {
    let mut command = Command::new(compiler[0]);
    // These compilers are made for Debian's default JDK, whichever one is being tested.
    command.env_remove("JAVA_HOME").arg("-J-XX:TieredStopAtLevel=1").args(&compiler[1..]);
    Program::compile_with(command, file, jars)
}

/// Compiles a file of `tests/programs` for Java 8, since JaCoCo and Mockito cannot rewrite newer class files.
pub fn compile_for_agents(jdk: &Jdk, name: &str) -> Result<Program> {
    let (mut javac, file) = (jdk.javac(), source_file(name));
    javac.args(["--release", "8"]);
    Program::compile_with(javac, &file, &Case::load(&file)?.jars)
}

/// Tests that make Mockito attach its agent. Two pass and one fails. Their settings go into the sandbox.
pub fn mocking_tests(sandbox: &Sandbox) -> Result<Program> {
    let extensions = sandbox.path("resources/mockito-extensions");
    fs::create_dir_all(&extensions)?;
    fs::write(extensions.join("org.mockito.plugins.MockMaker"), "mock-maker-inline")?;
    let tests = compile_for_agents(sandbox.jdk, "scenarios/MockingTests.java")?;
    let mut program = tests.with_arguments(&["--select-class", "MockingTests", "--disable-ansi-colors"]);
    program.main_class = CONSOLE_LAUNCHER.into();
    program.class_path.push(sandbox.path("resources"));
    program.jvm_options.push("-Dnet.bytebuddy.experimental=true".into());
    Ok(program)
}
