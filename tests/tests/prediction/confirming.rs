//! The histories in which findings happen.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use wiretap_tests::status::DEADLOCKED;
use wiretap_tests::{Outcome, Sandbox, marked_line};

use crate::{Check, list, program};

pub const TESTS: [(&str, Check); 6] = [
    ("a_findings_object_is_not_mistaken_for_another", objects_of_findings),
    ("a_confirmed_race_replays_to_its_accesses", confirmed_race),
    ("an_undecided_cycle_is_tried_and_replays_to_its_deadlock", undecided_cycle),
    ("a_cycle_that_a_file_orders_is_not_confirmed", ordered_by_a_file),
    ("a_deadlock_that_happened_is_its_own_proof", recorded_deadlock),
    ("a_history_with_no_schedule_is_undecided", parallel_history),
];

/// Records `Till`, and removes all that it read and wrote.
fn record_till(sandbox: &Sandbox, options: &str) -> Result<()> {
    fs::write(sandbox.path("input"), "7\n")?;
    let java = sandbox.traced(options, &program("Till")?);
    sandbox.run(sandbox.script(r#"exec "$@" <input"#, &java))?.with_status(0)?;
    sandbox.remove_all_but_the_recording()
}

/// The one finding of a command, and the replay of its history.
fn proof(sandbox: &Sandbox, command: &[&str], key: &str) -> Result<(Value, Outcome)> {
    let found = sandbox.run(sandbox.tools(&[command, &["_wiretap", "--json"]].concat()))?.with_status(1)?;
    let [finding] = &list(&found, key)?[..] else { anyhow::bail!("expected one finding\n{found}") };
    ensure!(finding["status"] == "confirmed", "it is not confirmed\n{found}");
    ensure!(!sandbox.path("opened").exists(), "a steered run wrote a file");
    let history = finding["history"].as_str().context("it has no history")?;
    Ok((finding.clone(), sandbox.run_without_effects(sandbox.tools(&["replay", history]))?))
}

fn confirmed_race(sandbox: &Sandbox) -> Result<()> {
    record_till(sandbox, "")?;
    let (race, replayed) = proof(sandbox, &["dataraces", "--confirm"], "races")?;
    let lines = [marked_line("prediction/Till", "the write")?, marked_line("prediction/Till", "the read")?];
    let side = |at: usize| json!([race["sides"][at]["thread"], race["sides"][at]["stack"][0]["line"]]);
    ensure!([side(0), side(1)] == [json!(["early", lines[0]]), json!(["late", lines[1]])], "{race}");

    let replayed = replayed.with_status(0)?;
    ensure!(replayed.stdout == "price 7\n", "the program did not run\n{replayed}");
    let places = lines.map(|line| format!("(Till.java:{line})"));
    replayed.require_mention_of(&[
        "stopped at a data race",
        "\"early\"",
        "\"late\"",
        &places[0],
        &places[1],
    ])?;
    let history = race["history"].as_str().unwrap_or_default();
    let writes = sandbox.run(sandbox.tools(&["parse", history, "--field", "Till.cash"]))?.with_status(0)?;
    ensure!(writes.stdout.contains("= 93"), "the new history gives no events\n{writes}");
    Ok(())
}

fn objects_of_findings(sandbox: &Sandbox) -> Result<()> {
    record_till(sandbox, "")?;
    let (deadlock, _) = proof(sandbox, &["deadlocks"], "deadlocks")?;
    let [first, second] = [0, 1].map(|side| deadlock["locks"][side]["name"].as_str()?.strip_prefix("Till"));
    ensure!(first != second, "two locks have one name: {deadlock}");
    let refused = sandbox.run(sandbox.tools(&["parse", "--object", first.context("it is no Till")?]))?;
    refused.with_status(2)?.require_mention_of(&["parse --from P --to P"])?;

    let at = deadlock["sides"][0]["position"].as_str().context("it has no position")?;
    let listed = sandbox.run(sandbox.tools(&["parse", "--from", at, "--to", at]))?.with_status(0)?;
    ensure!(listed.stdout.contains(" acquire #"), "the lock is not at its position\n{listed}");
    Ok(())
}

fn undecided_cycle(sandbox: &Sandbox) -> Result<()> {
    record_till(sandbox, "")?;
    let untried = sandbox.run(sandbox.tools(&["deadlocks", "_wiretap", "--tries", "0"]))?.with_status(3)?;
    untried.require_mention_of(&["not tried"])?;
    let (_, replayed) = proof(sandbox, &["deadlocks"], "deadlocks")?;
    replayed.with_status(DEADLOCKED)?.require_mention_of(&[
        "\"early\" waits",
        "\"late\" waits",
        "Till.receive",
    ])
}

fn ordered_by_a_file(sandbox: &Sandbox) -> Result<()> {
    sandbox.run(sandbox.traced("", &program("FileOrdered")?))?.with_status(0)?;
    let found = sandbox.run(sandbox.tools(&["deadlocks", "_wiretap", "--json"]))?.with_status(0)?;
    ensure!(found.json_member("undecided_cycles")? == 1, "there was no cycle to try\n{found}");
    Ok(())
}

fn recorded_deadlock(sandbox: &Sandbox) -> Result<()> {
    sandbox.run(sandbox.traced("deadlock=stop", &program("Greeters")?))?.with_status(DEADLOCKED)?;
    let (deadlock, replayed) = proof(sandbox, &["deadlocks"], "deadlocks")?;
    ensure!(deadlock["history"] == "_wiretap/wiretap.hist", "{deadlock}");
    ensure!(deadlock["sides"][0]["stack"][0]["method"] == "answer", "{deadlock}");
    replayed.with_status(DEADLOCKED)?;

    let alone = program("Greeters")?.with_arguments(&["alone"]);
    sandbox.run(sandbox.traced("deadlock=stop", &alone))?.with_status(DEADLOCKED)?;
    sandbox
        .run(sandbox.tools(&["deadlocks", "_wiretap"]))?
        .with_status(3)?
        .require_mention_of(&["itself deadlocked"])
}

fn parallel_history(sandbox: &Sandbox) -> Result<()> {
    record_till(sandbox, "recorder=BinaryHistoryLogger,threads=parallel")?;
    sandbox
        .run(sandbox.tools(&["bugs", "_wiretap"]))?
        .with_status(3)?
        .require_mention_of(&["threads=parallel"])
}
