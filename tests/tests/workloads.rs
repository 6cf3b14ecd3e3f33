//! Real programs print their checksums under each recorder, and replay to the same events.
//!
//! To save time, the JDKs take the programs and the recorders in rotation. `--include-ignored` runs the rest.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use wiretap_tests::{HISTORY, Jdk, Product, Recorder, Sandbox, Workload, settings, suite};

fn main() -> Result<ExitCode> {
    let mut trials = Vec::new();
    for (row, workload) in Workload::all(settings::size())?.iter().enumerate() {
        for (column, jdk) in Jdk::all().iter().enumerate() {
            let primary = jdk == Jdk::primary() && !workload.is_control();
            let in_rotation = Recorder::ALL[(row + 2 * column) % Recorder::ALL.len()];
            let has_turn = suite::on_one_jdk(row, workload.min_jdk(), jdk)
                || !workload.is_control() && suite::on_one_jdk(row + 2, workload.min_jdk(), jdk);
            for recorder in Recorder::ALL {
                let is_due = has_turn && recorder == in_rotation
                    || primary && recorder == [Recorder::CallGraph, Recorder::Facts][row % 2];
                let trial = trial(workload, jdk, "checksum", recorder, prints_its_checksum);
                trials.push(trial.with_ignored_flag(!is_due));
            }
            for (turn, recorder) in [Recorder::History, Recorder::Default].into_iter().enumerate() {
                let is_due = primary && row % 2 == turn;
                trials.push(trial(workload, jdk, "replay", recorder, replays).with_ignored_flag(!is_due));
            }
        }
    }
    suite::run(trials)
}

type Test = fn(&Workload, &Jdk, Recorder) -> Result<()>;

fn trial(workload: &Workload, jdk: &'static Jdk, kind: &str, recorder: Recorder, test: Test) -> Trial {
    let name = format!("{kind}::{recorder}::{}::{jdk}", workload.name);
    let workload = workload.clone();
    suite::trial(name, jdk, workload.min_jdk(), move || test(&workload, jdk, recorder))
}

fn prints_its_checksum(workload: &Workload, jdk: &Jdk, recorder: Recorder) -> Result<()> {
    (0..settings::repeats()).try_for_each(|_| record(workload, jdk, recorder)?.require_results_of(recorder))
}

/// A default recording holds no events, so its first replay sets the digest for the later ones.
fn replays(workload: &Workload, jdk: &Jdk, recorder: Recorder) -> Result<()> {
    let sandbox = record(workload, jdk, recorder)?;
    let mut digest = (recorder == Recorder::History).then(|| sandbox.digest(HISTORY)).transpose()?;
    for replay in 1..=settings::repeats() {
        workload.require_checksum(&sandbox.run(sandbox.expansion("expanded"))?)?;
        let found = sandbox.digest("expanded")?;
        let expected = digest.get_or_insert_with(|| found.clone());
        ensure!(found == *expected, "the events of replay {replay} have the digest {found}, not {expected}");
    }
    Ok(())
}

fn record<'a>(workload: &Workload, jdk: &'a Jdk, recorder: Recorder) -> Result<Sandbox<'a>> {
    // The drivers target Java 8, so one compilation serves every JDK.
    let program = workload.program(Jdk::primary())?;
    let sandbox = Sandbox::with(jdk, Product::current()?, workload.size)?;
    workload.require_checksum(&sandbox.run(sandbox.traced(recorder.options(), &program))?)?;
    Ok(sandbox)
}
