//! What is left after `kill -9`.

use anyhow::Result;
use wiretap_tests::status::CUT;
use wiretap_tests::{HISTORY, REACHABLE, Recorder, Run, Sandbox};

use crate::set_up;

fn killed_under(recorder: Recorder) -> Result<Sandbox<'static>> {
    let (sandbox, lingerer) = set_up("Lingerer")?;
    let jvm = sandbox.traced(recorder.options(), &lingerer).start()?;
    jvm.await_output("ready")?;
    jvm.kill()?.with_status(128 + libc::SIGKILL)?;
    Ok(sandbox)
}

#[test]
fn reachable_methods_survive() -> Result<()> {
    let lines = killed_under(Recorder::Reachable)?.lines(REACHABLE)?;
    assert_eq!(lines, ["Lingerer.main:([Ljava/lang/String;)V", "Lingerer.announce:()V"]);
    Ok(())
}

#[test]
fn check_reports_the_history_as_cut() -> Result<()> {
    for recorder in [Recorder::Default, Recorder::History] {
        let check = killed_under(recorder)?.tools(&["check", HISTORY]).run()?.with_status(3)?;
        assert!(check.stdout.contains("cut") || check.stderr.contains("cut"), "{check}");
    }
    Ok(())
}

#[test]
fn replay_stops_at_the_cut_with_status_123() -> Result<()> {
    let replay = killed_under(Recorder::Default)?.tools(&["replay", HISTORY]).run()?.with_status(CUT)?;
    assert!("ready\n".starts_with(&replay.stdout), "{replay}");
    Ok(())
}
