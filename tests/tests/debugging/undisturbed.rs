//! What a debugger does leaves the run as it was recorded, or is reported.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{HISTORY, Jdk};

use crate::jdb::{Debuggee, Jdb};
use crate::{Recording, line, program};

/// Stops in both clerks and in `main`, and steps, inspects and evaluates before the program takes any hash.
fn look_around(recording: &Recording, options: &[&str]) -> Result<()> {
    let debuggee = Debuggee::start(&recording.sandbox, options)?;
    let mut jdb = Jdb::attach(&recording.sandbox, &debuggee)?;
    let (filing, audit) = (line("Ledger", "the filing")?, line("Ledger", "the audit")?);
    jdb.ask(&format!("stop at Ledger:{filing}"), "Deferring")?;
    jdb.ask(&format!("stop at Ledger:{audit}"), "Deferring")?;
    for _ in 0..4 {
        jdb.go("cont", "Breakpoint hit")?;
        jdb.ask("dump entry", "previous")?;
        assert!(jdb.print("entry")?.contains("Ledger$Entry@"));
    }
    jdb.ask(&format!("clear Ledger:{filing}"), "Removed")?;
    for _ in 0..8 {
        let place = jdb.go("step", "Step completed")?;
        assert!(place.contains("Ledger"), "{place}");
    }
    jdb.send("where all", "main:")?;

    assert!(jdb.go("cont", "Breakpoint hit")?.contains("thread=main"));
    assert_eq!(jdb.print("Ledger.sum()")?, (300 * 301).to_string());
    jdb.ask("dump last.previous.history", "{")?;
    assert!(jdb.go("next", "Step completed")?.ends_with(&format!("line={}", line("Ledger", "the hashing")?)));
    jdb.run_to_exit()?;

    let replay = debuggee.finish()?;
    replay.require_mention_of(&["the debugger runs code in the program"])?;
    recording.require_repeated_by(&replay)
}

#[test]
fn breakpoints_steps_and_evaluations_change_no_output_and_no_event() -> Result<()> {
    Jdk::each(|jdk| {
        let recording = Recording::of(jdk, &program("Ledger"), "recorder=BinaryHistoryLogger")?;
        look_around(&recording, &["--recorder", "BinaryHistoryLogger", "--out", "events"])?;
        assert_eq!(recording.sandbox.digest("events")?, recording.sandbox.digest(HISTORY)?);
        look_around(&recording, &[])
    })
}

#[test]
fn the_watchdog_waits_out_a_long_pause() -> Result<()> {
    /// Longer than the watchdog lets a thread of a replay stand still.
    const PAUSE: Duration = Duration::from_secs(12);
    let recording = Recording::of(Jdk::primary(), &program("Ledger"), "")?;
    let debuggee = Debuggee::start(&recording.sandbox, &[])?;
    let mut jdb = Jdb::attach(&recording.sandbox, &debuggee)?;
    // An ordinary breakpoint would suspend the watchdog too.
    jdb.ask("stop thread in Ledger.audit", "Deferring")?;
    jdb.send("cont", " bci=")?;
    thread::sleep(PAUSE);
    jdb.send("resume", "The application ")?;
    recording.require_repeated_by(&debuggee.finish()?)
}

#[test]
fn setting_a_value_is_reported_and_so_is_its_effect() -> Result<()> {
    let recording = Recording::of(Jdk::primary(), &program("Ledger"), "")?;
    let debuggee = Debuggee::start(&recording.sandbox, &[])?;
    let mut jdb = Jdb::attach(&recording.sandbox, &debuggee)?;
    jdb.ask("stop in Ledger.audit", "Deferring")?;
    jdb.go("cont", "Breakpoint hit")?;
    jdb.ask("set Ledger.total = -1", "= -1")?;
    jdb.run_to_exit()?;
    let replay = debuggee.finish()?.with_status(GAVE_UP)?;
    assert_eq!(replay.stdout, "");
    replay.require_mention_of(&["the debugger sets a value", "replay diverged"])
}
