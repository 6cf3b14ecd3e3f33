//! `--stop-at`, with a debugger and without.

use anyhow::{Context, Result};
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{HISTORY, Jdk, Outcome, Program, Run};

use crate::jdb::{Debuggee, Jdb};
use crate::{Recording, line, program};

/// The frames that a replay prints at its stop.
fn stack(stopped: &Outcome) -> Result<Vec<&str>> {
    let (_, report) =
        stopped.stderr.split_once("wiretap: stopped at ").with_context(|| stopped.to_string())?;
    Ok(report.lines().filter_map(|line| line.strip_prefix("\tat ")).collect())
}

#[test]
fn a_debugger_sees_the_program_at_a_point_and_goes_on() -> Result<()> {
    Jdk::each(|jdk| {
        let recording = Recording::of(jdk, &program("Ledger"), "")?;
        let stopped = recording.replay(&["--stop-at", "50%"])?.with_status(0)?;
        assert_eq!(stopped.stdout, "");

        let debuggee = Debuggee::start(&recording.sandbox, &["--stop-at", "50%"])?;
        let mut jdb = Jdb::attach(&recording.sandbox, &debuggee)?;
        jdb.go("cont", "Step completed")?;
        let top = jdb.top_frame()?.replace(' ', "");
        assert!(top.starts_with("Ledger.") && top == stack(&stopped)?[0], "{top}\n{stopped}");
        assert!((1..=301).contains(&jdb.print("amount")?.parse::<i32>()?));
        assert!(jdb.print("Ledger.sum()")?.parse::<i32>()? > 0);
        jdb.go("stepi", "Step completed")?;
        assert_eq!(jdb.top_frame()?.split(' ').next(), top.split('(').next());
        jdb.run_to_exit()?;
        recording.require_repeated_by(&debuggee.finish()?)
    })
}

/// The lines that `parse` prints for a recording's events.
fn events(recording: &Recording) -> Result<String> {
    recording.sandbox.expansion("events").run()?;
    Ok(recording.sandbox.tools(&["parse", "events"]).succeed()?.stdout)
}

fn position(event: &str) -> &str {
    event.split(' ').next().unwrap_or_default()
}

#[test]
fn a_debugger_sees_the_program_between_two_events() -> Result<()> {
    Jdk::each(|jdk| {
        let recording = Recording::of(jdk, &program("Ledger"), "")?;
        let events = events(&recording)?;
        let write =
            events.lines().find(|event| event.contains("write-field") && event.contains("Ledger.audits"));
        let debuggee =
            Debuggee::start(&recording.sandbox, &["--stop-at", position(write.context("a write")?)])?;
        let mut jdb = Jdb::attach(&recording.sandbox, &debuggee)?;
        assert!(jdb.go("cont", "Step completed")?.contains("thread=main"));
        assert_eq!(jdb.top_frame()?, format!("Ledger.audit (Ledger.java:{})", line("Ledger", "the count")?));
        assert_eq!(jdb.print("Ledger.audits")?, "1");
        assert_eq!(jdb.print("Ledger.sum()")?, (300 * 301).to_string());
        jdb.run_to_exit()?;
        recording.require_repeated_by(&debuggee.finish()?)
    })
}

#[test]
fn positions_are_those_that_parse_prints() -> Result<()> {
    let recording = Recording::of(Jdk::primary(), &program("Ledger"), "seed=1")?;
    let events = events(&recording)?;
    let events: Vec<_> = events.lines().filter(|event| event.contains("(Ledger.java:")).collect();
    let thread = |event: &str| event.split(' ').nth(1).map(str::to_owned);
    let hand_overs = events.windows(2).filter(|pair| thread(pair[0]) != thread(pair[1])).take(4).flatten();
    for event in events.iter().step_by(events.len() / 4).chain(hand_overs) {
        let stopped = recording.replay(&["--stop-at", position(event)])?.with_status(0)?;
        let name = match thread(event).as_deref() {
            Some("t0") => "main",
            Some("t1") => "first",
            _ => "second",
        };
        stopped.require_mention_of(&[&format!("in the thread {name:?}")])?;
        let (_, source) = stack(&stopped)?[0].split_once('(').context("a source line")?;
        assert!(event.contains(source), "{event}\n{stopped}");
    }
    let start = recording.replay(&["--stop-at", "0%"])?.with_status(0)?;
    assert!(stack(&start)?[0].starts_with("Ledger.<clinit>"), "{start}");
    recording
        .replay(&["--stop-at", "1.1000"])?
        .with_status(GAVE_UP)?
        .require_mention_of(&["point 1 is followed by"])
}

#[test]
fn a_failure_stops_where_its_exception_is_first_thrown() -> Result<()> {
    Jdk::each(|jdk| {
        let recording = Recording::of(jdk, &program("Rethrows"), "")?;
        let debuggee = Debuggee::start(&recording.sandbox, &["--stop-at", "failure"])?;
        let mut jdb = Jdb::attach(&recording.sandbox, &debuggee)?;
        assert!(jdb.go("cont", "Step completed")?.contains("thread=worker"));
        assert_eq!(
            jdb.top_frame()?,
            format!("Rethrows.check (Rethrows.java:{})", line("Rethrows", "the throw")?)
        );
        assert_eq!(jdb.print("round")?, "3");
        // jdb itself stops at the two uncaught exceptions.
        jdb.go("cont", "Exception occurred: java.lang.IllegalStateException")?;
        jdb.go("cont", "Exception occurred: java.lang.UnsupportedOperationException")?;
        jdb.run_to_exit()?;
        let replay = debuggee.finish()?;
        replay.require_mention_of(&["which throws java.lang.IllegalStateException: no luck"])?;
        recording.require_repeated_by(&replay)
    })
}

#[test]
fn a_failing_test_comes_before_an_earlier_uncaught_exception() -> Result<()> {
    let junit = Program { arguments: vec!["FailingTest".into()], ..program("org.junit.runner.JUnitCore") };
    let assertion = format!("FailingTest.counts(FailingTest.java:{})", line("FailingTest", "the assertion")?);
    Jdk::each(|jdk| {
        let stopped = Recording::of(jdk, &junit, "")?.replay(&["--stop-at", "failure"])?.with_status(0)?;
        let stack = stack(&stopped)?;
        assert!(stack[0].starts_with("org.junit.Assert.fail(") && stack.contains(&&*assertion), "{stopped}");
        Ok(())
    })
}

#[test]
fn a_stop_that_the_run_lacks_is_explained() -> Result<()> {
    let recording = Recording::of(Jdk::primary(), &program("Ledger"), "")?;
    let points = recording.sandbox.tools(&["info", HISTORY, "--json"]).succeed()?.json_member("points")?;
    let past = (points.as_u64().context("a count")? + 1).to_string();
    recording
        .replay(&["--stop-at", "100%"])?
        .with_status(0)?
        .require_mention_of(&[&format!("point {points} ")])?;
    for (options, message) in [
        (&["--stop-at", "failure"][..], "this run has no failure"),
        (&["--stop-at", &past, "--debug", "0"], &format!("the run ends at point {points}")),
        (&["--stop-at", "1.2.3"], "expected a position such as"),
        (&["--stop-at", "1", "--recorder", "PointsTo", "--out", "calls"], "cannot run recorders"),
    ] {
        let refused = recording.replay(options)?.with_status(GAVE_UP)?;
        assert_eq!(refused.stdout, "");
        refused.require_mention_of(&[message])?;
    }
    Ok(())
}

#[test]
fn a_debugger_sees_both_threads_of_a_confirmed_race() -> Result<()> {
    let recording = Recording::of(Jdk::primary(), &program("Overdraft"), "")?;
    let found =
        recording.sandbox.tools(&["dataraces", HISTORY, "--confirm", "--json"]).run()?.with_status(1)?;
    let history = found.json_member("races")?[0]["history"].as_str().map(|path| recording.sandbox.path(path));
    std::fs::rename(history.context("the race was not confirmed")?, recording.sandbox.path(HISTORY))?;

    let debuggee = Debuggee::start(&recording.sandbox, &[])?;
    let mut jdb = Jdb::attach(&recording.sandbox, &debuggee)?;
    assert!(jdb.go("cont", "Step completed")?.contains("thread=main"));
    assert_eq!(
        jdb.top_frame()?,
        format!("Overdraft.main (Overdraft.java:{})", line("Overdraft", "the second")?)
    );
    assert_eq!(jdb.print("Overdraft.balance")?, "0");
    jdb.send(
        "where all",
        &format!("Overdraft.withdraw (Overdraft.java:{})", line("Overdraft", "the first")?),
    )?;
    Ok(())
}
