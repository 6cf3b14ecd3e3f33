//! What a finished run leaves.

use std::fs;

use anyhow::Result;
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{HISTORY, Run};

use crate::{ORIGINAL, set_up};

#[test]
fn a_run_passes_check_with_fewer_descriptors_than_threads() -> Result<()> {
    let (sandbox, handover) = set_up("Handover")?;
    let run =
        sandbox.script(r#"ulimit -n 100 && exec "$@""#, &sandbox.traced(ORIGINAL, &handover)).succeed()?;
    assert_eq!((&*run.stdout, &*run.stderr), ("300\n", ""));

    assert!(sandbox.run_tools("check _wiretap", 0)?.stdout.starts_with("Right (Consistency"));
    assert!(sandbox.run_tools("count _wiretap", 0)?.stdout.contains("forks = 301, joins = 301,"));
    assert!(!sandbox.path("_wiretap/deadlocks.txt").exists());
    let listing = sandbox.run_tools("parse -h _wiretap", 0)?;
    assert_eq!(listing.stderr, "");
    let lines: Vec<_> = listing.stdout.lines().collect();
    let events: Vec<_> =
        lines.chunks(2).map(|pair| (pair[0].split_once(' ').unwrap().1, pair[1].trim())).collect();
    let position = |start| events.iter().position(|(event, _)| event.starts_with(start)).unwrap();
    for event in ["write value i64!f122334455667788", "fork", "join"] {
        assert!(events[position(event)].1.starts_with("Handover.main:"), "{event}");
    }
    let (before_entry, at) = events[position("enter r!0 Handover.finish") - 1];
    assert_eq!((&before_entry[..7], at), ("acquire", "Handover.finish:()V!-1"));
    let is_wait =
        |(event, at): &(&str, &str)| event.starts_with("release") && at.starts_with("Handover.pause");
    assert!(events.windows(2).any(|pair| pair.iter().all(is_wait)));
    Ok(())
}

#[test]
fn the_files_go_where_the_options_say() -> Result<()> {
    let (sandbox, handover) = set_up("Handover")?;
    let options = format!("{ORIGINAL},historyfile=kept/run.hist,instfolder=kept/streams");
    for _ in 0..2 {
        sandbox.traced(&options, &handover).succeed()?;
    }
    assert!(!sandbox.path(HISTORY).exists() && !sandbox.path("_wiretap/instructions").exists());
    let listing = sandbox.run_tools("parse -P _wiretap kept/run.hist", 0)?;
    assert_eq!(listing.stderr, "");
    let of_main = listing.stdout.lines().filter(|line| line.starts_with("t0.")).count();
    assert_eq!(fs::read(sandbox.path("kept/streams/0"))?.len(), 4 * of_main);
    Ok(())
}

#[test]
fn parallel_threads_are_refused() -> Result<()> {
    let (sandbox, handover) = set_up("Handover")?;
    let run = sandbox.traced(&format!("{ORIGINAL},threads=parallel"), &handover).run()?;
    run.with_status(GAVE_UP)?.require_mention_of(&["needs threads=serial"])
}
