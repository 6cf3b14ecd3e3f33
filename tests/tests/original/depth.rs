//! `loggingdepth` stops the logging, and nothing else.

use anyhow::Result;
use wiretap_tests::Run;

use crate::{ORIGINAL, set_up, tools};

#[test]
fn the_originals_format_ends_one_event_after_the_depth() -> Result<()> {
    let (sandbox, handover) = set_up("Handover")?;
    assert_eq!(sandbox.traced(&format!("{ORIGINAL},loggingdepth=50"), &handover).succeed()?.stdout, "300\n");
    let size = tools(&sandbox, "size _wiretap")?;
    assert_eq!((&*size.stdout, &*size.stderr), ("51\n", ""));
    tools(&sandbox, "check _wiretap").map(drop)
}

#[test]
fn wiretaps_format_says_that_it_has_the_first_events_and_replays_whole() -> Result<()> {
    let (sandbox, handover) = set_up("Handover")?;
    let recorded = sandbox.traced("recorder=BinaryHistoryLogger,loggingdepth=50", &handover).succeed()?;
    assert!(tools(&sandbox, "info")?.stdout.contains("only the first 51: loggingdepth"));
    assert!(tools(&sandbox, "check _wiretap")?.stdout.contains("sound for the first 51 events"));
    assert_eq!(tools(&sandbox, "check _wiretap --json")?.json_member("first_events_only")?, true);

    sandbox.expansion("all").succeed()?.require_replay_of(&recorded)?;
    let (first, all) = (tools(&sandbox, "parse _wiretap")?, tools(&sandbox, "parse all")?);
    first.require_mention_of(&["only the first 51 events"])?;
    assert_eq!((first.stdout.lines().count(), &*all.stderr), (51, ""));
    assert!(all.stdout.starts_with(&first.stdout) && all.stdout.lines().count() > 1000);
    Ok(())
}
