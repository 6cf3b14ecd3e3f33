//! The README's first command.

use std::time::Duration;

use anyhow::Result;
use wiretap_tests::{Jdk, Run, repository};

#[test]
fn the_bank_transfer_is_recorded_and_replayed() -> Result<()> {
    // The script starts with a release build, which may have to begin from nothing.
    let script = Jdk::primary().command(repository().join("examples/run")).start()?;
    let run = script.finish_within(Duration::from_secs(900))?.with_status(0)?;
    let reports: Vec<_> =
        run.stdout.split("\n$ ").filter_map(|step| Some(&step[step.find("Balances")?..])).collect();
    let [recorded, replayed] = reports[..] else { panic!("expected two reports from the bank\n{run}") };
    assert_eq!(recorded, replayed);
    Ok(())
}
