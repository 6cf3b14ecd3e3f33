//! Where the jar cannot work, it says why before the program starts.

use std::fs;

use anyhow::Result;
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{Jdk, Product, Run, Sandbox};

use crate::{command, jar_flag, java};

#[test]
fn a_jar_for_another_platform() -> Result<()> {
    let (sandbox, program) = Sandbox::with_program(Jdk::primary(), "Greeter")?;
    let jar_tool = || sandbox.command(sandbox.jdk.tool("jar"));
    jar_tool().arg("xf").arg(Product::current_jar()?).args(["META-INF", "wiretap/launcher"]).succeed()?;
    fs::create_dir_all(sandbox.path("wiretap/native/Plan 9-mips"))?;
    fs::write(sandbox.path("wiretap/native/Plan 9-mips/libwiretap.so"), "foreign code")?;
    jar_tool().args(["cfm", "foreign.jar", "META-INF/MANIFEST.MF", "wiretap"]).succeed()?;

    let refused = java(&sandbox, &["-javaagent:foreign.jar"], &program).run()?.with_status(GAVE_UP)?;
    assert_eq!((&*refused.stdout, refused.stderr.lines().count()), ("", 1), "{refused}");
    refused.require_mention_of(&["foreign.jar was built for Plan 9-mips, and this JVM runs on Linux-"])
}

#[test]
fn an_argument_file_that_is_a_pipe() -> Result<()> {
    let (sandbox, program) = Sandbox::with_program(Jdk::primary(), "Greeter")?;
    let mut shell = command(&sandbox, "sh");
    shell.args(["-c", r#"echo -ea | "$@""#, "sh"]).arg(sandbox.jdk.tool("java"));
    let refused = shell.args([&jar_flag()?, "@/dev/stdin"]).args(program.command_line()).run()?;
    refused.with_status(GAVE_UP)?.require_mention_of(&["@/dev/stdin cannot be read twice", "-agentpath:"])
}

#[test]
fn a_security_manager_from_the_start() -> Result<()> {
    let (sandbox, program) = Sandbox::with_program(Jdk::oldest(), "Greeter")?;
    let refused = java(&sandbox, &[&jar_flag()?, "-Djava.security.manager"], &program).run()?;
    refused.with_status(GAVE_UP)?.require_mention_of(&["security manager", "-agentpath"])
}

#[test]
fn a_jvm_inside_another_program() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    let server = sandbox.jdk.tool("../lib/server");
    sandbox.cc("drop_in/Embedder.c").arg(server.join("libjvm.so")).args(["-o", "host"]).succeed()?;

    let mut host = command(&sandbox, sandbox.path("host"));
    let refused = host.env("LD_LIBRARY_PATH", server).env("JAVA_TOOL_OPTIONS", jar_flag()?).run()?;
    assert_eq!(refused.stdout, "host started\n");
    refused.with_status(GAVE_UP)?.require_mention_of(&["this JVM is embedded in", "-agentpath:"])
}
