//! Seeds, and the `record` and `replay` commands.

use std::collections::HashSet;
use std::fs;

use anyhow::Result;
use wiretap_history::Note;
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{HISTORY, Jdk, Program, Recorder, Run, Sandbox};

use crate::set_up;

/// How many different results these recordings of a race have.
fn distinct_results(options: [&str; 4]) -> Result<usize> {
    let (sandbox, race) = set_up("Race")?;
    let results = options.into_iter().map(|options| Ok(sandbox.traced(options, &race).succeed()?.stdout));
    Ok(results.collect::<Result<HashSet<_>>>()?.len())
}

#[test]
fn a_seed_repeats_its_schedule() -> Result<()> {
    assert_eq!(distinct_results(["seed=7"; 4])?, 1);
    Ok(())
}

#[test]
fn different_seeds_give_different_schedules() -> Result<()> {
    assert_eq!(distinct_results(["seed=1", "seed=2", "seed=3", "seed=4"])?, 4);
    Ok(())
}

#[test]
fn schedules_vary_without_a_seed() -> Result<()> {
    assert!(distinct_results([""; 4])? > 1);
    Ok(())
}

#[test]
fn only_the_wider_scope_preempts_between_plain_reads() -> Result<()> {
    let (sandbox, rereads) = set_up("Rereads")?;
    assert_eq!(sandbox.traced("seed=1", &rereads).succeed()?.stdout, "torn: false\n");
    assert_eq!(sandbox.traced("seed=1,points=all", &rereads).succeed()?.stdout, "torn: true\n");
    assert_eq!(sandbox.expansion("expanded").succeed()?.stdout, "torn: true\n");
    Ok(())
}

#[test]
fn a_history_holds_only_the_variables_that_were_read() -> Result<()> {
    let (sandbox, reads_variable) = set_up("ReadsVariable")?;
    sandbox.traced("", &reads_variable).env("WANTED", "shown").env("UNWANTED", "a secret").succeed()?;
    let notes = wiretap_history::History::open(&sandbox.path(HISTORY))?.notes()?;
    let variables =
        notes.iter().filter(|note| matches!(note, Note::Variable { .. } | Note::WholeEnvironment));
    let wanted = Note::Variable { name: "WANTED".into(), value: Some("shown".into()) };
    assert_eq!(Vec::from_iter(variables), [&wanted]);
    assert_eq!(sandbox.tools(&["replay", HISTORY]).succeed()?.stdout, "shown\n");
    Ok(())
}

#[test]
fn record_and_replay_exit_as_the_program_does() -> Result<()> {
    let (sandbox, exit_with) = set_up("ExitWith")?;
    let recorded =
        sandbox.launch("record", &[], &exit_with.with_arguments(&["42"])).run()?.with_status(42)?;
    assert_eq!(recorded.stdout, "exiting with 42\n");
    assert_eq!(sandbox.tools(&["replay", HISTORY]).run()?.with_status(42)?.stdout, recorded.stdout);
    Ok(())
}

#[test]
fn record_takes_recorders_and_a_folder() -> Result<()> {
    let (sandbox, greeter) = set_up("Greeter")?;
    sandbox
        .launch(
            "record",
            &["--recorder", "ReachableMethods,BinaryHistoryLogger", "--out", "results"],
            &greeter,
        )
        .succeed()?;
    assert!(sandbox.lines("results/reachable.txt")?.contains(&"Greeter.flush:()V".to_owned()));
    let events = sandbox.tools(&["count", "results", "--json"]).succeed()?.json_member("events")?;
    assert!(events.as_u64() > Some(0), "{events} events");
    assert!(!sandbox.path("_wiretap").exists());
    Ok(())
}

#[test]
fn replay_never_changes_its_history() -> Result<()> {
    let (sandbox, race) = set_up("Race")?;
    sandbox.traced(Recorder::Default.options(), &race).succeed()?;
    let recorded = fs::read(sandbox.path(HISTORY))?;

    sandbox.tools(&["replay", HISTORY]).succeed()?;
    sandbox.expansion("expanded").succeed()?;
    sandbox.expansion("_wiretap").run()?.with_status(GAVE_UP)?;
    assert!(fs::read(sandbox.path(HISTORY))? == recorded, "the history changed");
    Ok(())
}

#[test]
fn a_parallel_history_is_not_replayed() -> Result<()> {
    let (sandbox, greeter) = set_up("Greeter")?;
    sandbox.traced(Recorder::HistoryParallel.options(), &greeter).succeed()?;
    let replay = sandbox.tools(&["replay", HISTORY]).run()?.with_status(GAVE_UP)?;
    assert!(replay.stdout.is_empty() && replay.stderr.contains("parallel"), "{replay}");
    Ok(())
}

#[test]
fn the_count_of_points_does_not_depend_on_the_compilers() -> Result<()> {
    for jdk in Jdk::all() {
        let (sandbox, program) = (Sandbox::new(jdk)?, Program::named(jdk, "LongLoops")?);
        sandbox.traced("", &Program { jvm_options: vec!["-Xbatch".into()], ..program }).succeed()?;
        assert_eq!(
            sandbox.tools(&["info", "--json", HISTORY]).succeed()?.json_member("points")?,
            800_000,
            "{jdk}"
        );
    }
    Ok(())
}
