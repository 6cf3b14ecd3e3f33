//! What is left when a signal ends a deadlocked program.

use anyhow::Result;
use rustix::process::Signal;
use wiretap_tests::{Run, Sandbox};

use crate::{ORIGINAL, set_up};

fn ended_by(signal: Signal, count: &str) -> Result<Sandbox<'static>> {
    let (sandbox, stuck) = set_up("Stuck")?;
    let jvm = sandbox.traced(ORIGINAL, &stuck.with_arguments(&[count])).start()?;
    jvm.await_output("ready")?;
    jvm.signal(signal)?;
    jvm.finish()?.with_status(128 + signal.as_raw())?;
    Ok(sandbox)
}

#[test]
fn sigterm_leaves_a_whole_history_and_the_deadlock() -> Result<()> {
    let sandbox = ended_by(Signal::TERM, "1000")?;
    assert!(sandbox.run_tools("check _wiretap", 0)?.stdout.contains("Integer 1000))"));
    let (deadlocks, instructions) =
        (sandbox.lines("_wiretap/deadlocks.txt")?, sandbox.lines("_wiretap/instructions.txt")?);
    let listing = sandbox.run_tools("parse -h _wiretap", 0)?.stdout;
    assert_eq!(deadlocks.len(), 2);
    for (thread, instruction) in deadlocks.iter().map(|line| line.split_once(' ').unwrap()) {
        let (_, last) = listing.rsplit_once(&format!("\nt{thread}.")).unwrap();
        let last: Vec<_> = last.lines().take(2).collect();
        assert!(last[0].contains(" request "), "{last:?}");
        assert_eq!(last[1].trim(), instructions[instruction.parse::<usize>()?]);
    }
    Ok(())
}

#[test]
fn sigkill_leaves_a_readable_history_that_is_known_to_be_cut() -> Result<()> {
    // More events than the agent's buffers hold, so some have been written whatever the timing.
    let sandbox = ended_by(Signal::KILL, "420000")?;
    let check = sandbox.tools(&["check", "_wiretap"]).run()?.with_status(3)?;
    check.require_mention_of(&["was cut"])?;
    assert!(check.stdout.contains("operation = Write (Static"), "{check}");
    Ok(())
}
