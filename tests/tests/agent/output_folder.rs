//! No run destroys the results of another, or a user's files.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::Result;
use wiretap_tests::{HISTORY, Program, REACHABLE, Recorder, Run, Sandbox, files_under};

use crate::set_up;

const BOTH: &str = "recorder=ReachableMethods+BinaryHistoryLogger";

/// The one sub-folder of `_wiretap` in which another run left its history.
fn sub_folder(sandbox: &Sandbox) -> Result<PathBuf> {
    let mut histories = files_under(&sandbox.path("_wiretap"))?;
    histories.retain(|file| file.ends_with("wiretap.hist") && *file != sandbox.path(HISTORY));
    assert_eq!(histories.len(), 1, "expected one history in a sub-folder: {histories:?}");
    Ok(histories[0].with_file_name(""))
}

/// Requires a sound history in `folder`, and a list of reachable methods that are all of `class`.
fn assert_results_of(class: &str, sandbox: &Sandbox, folder: PathBuf) -> Result<()> {
    let methods = sandbox.lines(folder.join("reachable.txt"))?;
    assert!(!methods.is_empty() && methods.iter().all(|method| method.starts_with(class)), "{methods:#?}");
    sandbox.tools(&["check"]).arg(folder).succeed()?;
    Ok(())
}

#[test]
fn a_rerun_replaces_only_the_agents_own_files() -> Result<()> {
    let (sandbox, greeter) = set_up("Greeter")?;
    sandbox.traced(BOTH, &greeter).succeed()?;
    fs::write(sandbox.path("_wiretap/notes.txt"), "mine")?;

    sandbox.traced(BOTH, &Program::named(sandbox.jdk, "ExitWith")?.with_arguments(&["0"])).succeed()?;
    assert_eq!(sandbox.lines("_wiretap/notes.txt")?, ["mine"]);
    assert_eq!(failed_histories(&sandbox)?, [] as [PathBuf; 0]);
    assert_results_of("ExitWith", &sandbox, "_wiretap".into())
}

#[test]
fn outfolder_may_be_a_folder_that_is_in_use_for_other_things() -> Result<()> {
    let (sandbox, greeter) = set_up("Greeter")?;
    fs::write(sandbox.path("thesis.tex"), "mine")?;
    sandbox.traced(&format!("{BOTH},outfolder=."), &greeter).succeed()?;
    assert_eq!(sandbox.lines("thesis.tex")?, ["mine"]);
    assert_results_of("Greeter", &sandbox, ".".into())
}

fn failed_histories(sandbox: &Sandbox) -> Result<Vec<PathBuf>> {
    let mut files = files_under(&sandbox.path("_wiretap"))?;
    files.retain(|file| {
        let name = file.file_name().and_then(|name| name.to_str());
        let number = name.and_then(|name| name.strip_prefix("wiretap.failed-")?.strip_suffix(".hist"));
        number.is_some_and(|number| number.parse::<u32>().is_ok())
    });
    Ok(files)
}

#[test]
fn each_history_that_ended_in_failure_is_set_aside() -> Result<()> {
    let (sandbox, exit_with) = set_up("ExitWith")?;
    // The launcher turns an exception in `main` into status 1 only after the JVM has shut down.
    for (argument, status) in [("3", 3), ("not a number", 1), ("0", 0), ("0", 0)] {
        sandbox.traced("", &exit_with.with_arguments(&[argument])).run()?.with_status(status)?;
    }
    let replays =
        failed_histories(&sandbox)?.into_iter().map(|kept| sandbox.tools(&["replay"]).arg(kept).run());
    assert_eq!(replays.map(|replay| Ok(replay?.status)).collect::<Result<Vec<_>>>()?, [3, 1]);
    Ok(())
}

#[test]
fn a_second_live_jvm_takes_a_sub_folder() -> Result<()> {
    let (sandbox, lingerer) = set_up("Lingerer")?;
    let first = sandbox.traced(BOTH, &lingerer).start()?;
    first.await_output("ready")?;
    sandbox.traced(BOTH, &Program::named(sandbox.jdk, "Greeter")?).succeed()?;
    fs::write(sandbox.path("release"), "")?;
    first.finish()?.with_status(0)?;

    assert!(sandbox.lines(REACHABLE)?.contains(&"Lingerer.released:()V".to_owned()));
    assert_results_of("Lingerer", &sandbox, "_wiretap".into())?;
    assert_results_of("Greeter", &sandbox, sub_folder(&sandbox)?)
}

#[test]
fn a_jvm_that_gets_the_agent_from_the_environment_takes_a_sub_folder() -> Result<()> {
    let (sandbox, exit_with) = set_up("ExitWith")?;
    sandbox.traced(BOTH, &exit_with.with_arguments(&["0"])).succeed()?;
    sandbox
        .java(None, &Program::named(sandbox.jdk, "Greeter")?)
        .env("JAVA_TOOL_OPTIONS", sandbox.product.agent_flag(BOTH))
        .succeed()?;

    assert_results_of("ExitWith", &sandbox, "_wiretap".into())?;
    assert_results_of("Greeter", &sandbox, sub_folder(&sandbox)?)
}

#[test]
fn replay_replaces_an_agent_that_came_from_the_environment() -> Result<()> {
    let (sandbox, race) = set_up("Race")?;
    let recorded =
        sandbox.java(None, &race).env("JAVA_TOOL_OPTIONS", sandbox.product.agent_flag("")).succeed()?;
    let folder = sub_folder(&sandbox)?;
    assert_eq!(sandbox.tools(&["replay"]).arg(&folder).succeed()?.stdout, recorded.stdout);
    assert_eq!(sub_folder(&sandbox)?, folder);
    Ok(())
}

#[test]
fn only_its_owner_may_read_a_history() -> Result<()> {
    let (sandbox, greeter) = set_up("Greeter")?;
    sandbox.traced(Recorder::Default.options(), &greeter).succeed()?;
    sandbox.expansion("expanded").succeed()?;
    for history in [HISTORY, "expanded/wiretap.hist"] {
        assert_eq!(fs::metadata(sandbox.path(history))?.permissions().mode() & 0o777, 0o600, "{history}");
    }
    Ok(())
}
