//! The places where the jar's flag can be: variables, files of options, other launchers, and several at once.

use std::fs;

use anyhow::Result;
use wiretap_history::OPTION_VARIABLES;
use wiretap_tests::{Jdk, REACHABLE, Run, Sandbox, source_file};

use crate::{GREETER_MAIN, REACHABLE_METHODS, command, jar_flag, java, reachable_by_jvm};

#[test]
fn from_a_variable_children_inherit_the_native_agent() -> Result<()> {
    for variable in OPTION_VARIABLES {
        let (sandbox, program) = Sandbox::with_program(Jdk::primary(), "drop_in/StartsAChild")?;
        let value = format!("-Da='b c' '{}=ignored' {REACHABLE_METHODS}", jar_flag()?);
        let mut parent = java(&sandbox, &[], &program);
        if variable == OPTION_VARIABLES[0] {
            parent.env("XDG_CACHE_HOME", sandbox.path("it's \"here\""));
        }
        let outcome = parent.env(variable, &value).succeed()?;

        let inherited = outcome.stdout.trim_end();
        assert!(inherited.starts_with("-Da='b c' -agentpath:"), "{outcome}");
        assert!(inherited.ends_with(&format!("/libwiretap.so {REACHABLE_METHODS}")), "{outcome}");
        let notes: Vec<_> = outcome.stderr.lines().map(|line| line.trim_start_matches("NOTE: ")).collect();
        assert_eq!(notes, [&*value, inherited].map(|value| format!("Picked up {variable}: {value}")));
        let mut counts: Vec<_> = reachable_by_jvm(&sandbox)?.iter().map(Vec::len).collect();
        counts.sort();
        assert_eq!(counts, [1, 2], "{variable}");
    }
    Ok(())
}

#[test]
fn the_agent_is_not_moved_to_a_variable_that_the_jdk_does_not_read() -> Result<()> {
    let (sandbox, program) = Sandbox::with_program(Jdk::oldest(), "Greeter")?;
    let mut java = java(&sandbox, &[&jar_flag()?, REACHABLE_METHODS], &program);
    let outcome = java.env("JDK_JAVA_OPTIONS", jar_flag()?).succeed()?;
    assert_eq!(outcome.stdout, "Hello, world\n");
    assert!(sandbox.path("_wiretap").exists());
    Ok(())
}

#[test]
fn a_flag_in_a_file_traces_and_replays() -> Result<()> {
    let newest = Jdk::newest();
    for (jdk, option) in
        [(Jdk::primary(), "@options"), (newest, "@options"), (newest, "-XX:VMOptionsFile=options")]
    {
        let (sandbox, program) = Sandbox::with_program(jdk, "Race")?;
        fs::write(sandbox.path("options"), format!("\"{}\"\n", jar_flag()?))?;
        let recorders = "-Dwiretap.recorder=ReachableMethods,BinaryHistoryLogger";
        let recorded = java(&sandbox, &[option, recorders], &program).succeed()?;
        assert_eq!(recorded.stderr, "");
        assert!(sandbox.lines(REACHABLE)?.contains(&"Race.run:()V".to_owned()), "{recorded}");
        sandbox.replay()?.require_replay_of(&recorded)?;
    }
    Ok(())
}

#[test]
fn the_jar_may_be_named_twice_or_beside_the_native_agent() -> Result<()> {
    let (sandbox, program) = Sandbox::with_program(Jdk::primary(), "Greeter")?;
    let (jar, agent) = (&*jar_flag()?, &*sandbox.product.agent_flag(""));
    for [first, second] in [[jar, jar], [jar, agent], [agent, jar]] {
        let outcome = java(&sandbox, &[first, second, REACHABLE_METHODS], &program).succeed()?;
        assert_eq!((&*outcome.stdout, &*outcome.stderr), ("Hello, world\n", ""));
        assert!(sandbox.lines(REACHABLE)?.contains(&GREETER_MAIN.to_owned()), "{outcome}");
        fs::remove_file(sandbox.path(REACHABLE))?;
    }
    Ok(())
}

#[test]
fn the_jdks_other_launchers_take_it_after_j() -> Result<()> {
    let (sandbox, _) = Sandbox::with_program(Jdk::primary(), "Greeter")?;
    let mut jar_tool = command(&sandbox, sandbox.jdk.tool("jar"));
    jar_tool.args([&jar_flag()?, REACHABLE_METHODS].map(|option| format!("-J{option}")));
    jar_tool.args(["cf", "made.jar"]).arg(source_file("Greeter.java")).succeed()?;
    assert!(sandbox.path("made.jar").exists() && sandbox.path(REACHABLE).exists());
    Ok(())
}
