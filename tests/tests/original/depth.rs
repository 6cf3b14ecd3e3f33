//! `loggingdepth` stops the logging, and nothing else.

use anyhow::Result;
use wiretap_tests::Run;

use crate::{ORIGINAL, set_up};

#[test]
fn the_originals_format_ends_one_event_after_the_depth() -> Result<()> {
    let (sandbox, handover) = set_up("Handover")?;
    assert_eq!(sandbox.traced(&format!("{ORIGINAL},loggingdepth=50"), &handover).succeed()?.stdout, "300\n");
    let size = sandbox.run_tools("size _wiretap", 0)?;
    assert_eq!((&*size.stdout, &*size.stderr), ("51\n", ""));
    sandbox.run_tools("check _wiretap", 0).map(drop)
}

#[test]
fn wiretaps_format_says_that_it_has_the_first_events_and_replays_whole() -> Result<()> {
    let (sandbox, handover) = set_up("Handover")?;
    let recorded = sandbox.traced("recorder=BinaryHistoryLogger,loggingdepth=50", &handover).succeed()?;
    assert!(sandbox.run_tools("info", 0)?.stdout.contains("only the first 51: loggingdepth"));
    assert!(sandbox.run_tools("check _wiretap", 0)?.stdout.contains("sound for the first 51 events"));
    assert_eq!(sandbox.run_tools("check _wiretap --json", 0)?.json_member("first_events_only")?, true);

    sandbox.expansion("all").succeed()?.require_replay_of(&recorded)?;
    let (first, all) = (sandbox.run_tools("parse _wiretap", 0)?, sandbox.run_tools("parse all", 0)?);
    first.require_mention_of(&["only the first 51 events"])?;
    assert_eq!((first.stdout.lines().count(), &*all.stderr), (51, ""));
    assert!(all.stdout.starts_with(&first.stdout) && all.stdout.lines().count() > 1000);
    Ok(())
}
