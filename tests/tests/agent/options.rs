//! Loading the agent and choosing its options.

use anyhow::Result;
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{REACHABLE, Recorder, Run};

use crate::set_up;

/// Requires that the JVM stops before `main`, with a message that has all these words.
fn assert_refused(options: &str, words: &[&str]) -> Result<()> {
    let (sandbox, greeter) = set_up("Greeter")?;
    let run = sandbox.traced(options, &greeter).run()?.with_status(GAVE_UP)?;
    assert!(!run.stdout.contains("Hello"), "main ran\n{run}");
    run.require_mention_of(words)
}

#[test]
fn an_unknown_option_is_named_with_the_valid_ones() -> Result<()> {
    assert_refused("colour=red", &["colour", "recorder", "outfolder", "seed", "threads"])
}

#[test]
fn an_unknown_recorder_is_named_with_the_valid_ones() -> Result<()> {
    assert_refused(
        "recorder=Gramophone",
        &["Gramophone", "ReachableMethods", "PointsTo", "BinaryHistoryLogger"],
    )
}

#[test]
fn a_wrong_value_is_named_with_its_option() -> Result<()> {
    assert_refused("seed=sunflower", &["seed", "sunflower"])?;
    assert_refused("threads=tangled", &["threads", "tangled", "parallel"])
}

#[test]
fn the_bare_library_name_is_found_on_the_library_path() -> Result<()> {
    let (sandbox, greeter) = set_up("Greeter")?;
    let mut jar = sandbox.command(sandbox.jdk.tool("jar"));
    jar.args(["cfe", "app.jar", "Greeter", "-C"]).arg(greeter.classes()).arg(".").succeed()?;

    let run = sandbox
        .command(sandbox.jdk.tool("java"))
        .args(["-agentpath:libwiretap.so=recorder=ReachableMethods", "-jar", "app.jar"])
        .env("LD_LIBRARY_PATH", sandbox.product.agent.with_file_name(""))
        .succeed()?;
    assert_eq!((&*run.stdout, &*run.stderr), ("Hello, world\n", ""));
    assert!(sandbox.lines(REACHABLE)?.contains(&"Greeter.main:([Ljava/lang/String;)V".to_owned()));
    Ok(())
}

#[test]
fn options_are_also_read_from_system_properties() -> Result<()> {
    let (sandbox, mut greeter) = set_up("Greeter")?;
    greeter.jvm_options.push("-Dwiretap.recorder=ReachableMethods".to_owned());
    sandbox.traced("", &greeter).succeed()?;
    sandbox.require_results_of(Recorder::Reachable)
}

#[test]
fn recorders_combine() -> Result<()> {
    let (sandbox, greeter) = set_up("Greeter")?;
    sandbox.traced("recorder=ReachableMethods+PointsTo+BinaryHistoryLogger", &greeter).succeed()?;
    [Recorder::Reachable, Recorder::PointsTo, Recorder::History]
        .into_iter()
        .try_for_each(|recorder| sandbox.require_results_of(recorder))
}
