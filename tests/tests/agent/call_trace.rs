//! PointsTo's call trace, read the way the original Wiretap's users read it.

use std::fs;

use anyhow::{Context, Result, bail};
use wiretap_tests::{Recorder, Run, Sandbox};

use crate::set_up;

/// The records of one thread, each a tag and a big-endian line number in a name table, as text.
fn decode(sandbox: &Sandbox, thread: u32) -> Result<Vec<String>> {
    let methods = sandbox.lines("_wiretap/methods.txt")?;
    let instructions = sandbox.lines("_wiretap/instructions.txt")?;
    let bytes = fs::read(sandbox.path(format!("_wiretap/pointsto/{thread}.bin")))?;
    let (records, rest) = bytes.as_chunks::<5>();
    assert!(rest.is_empty(), "the trace ends inside a record");
    let describe = |&[tag, id @ ..]: &[u8; 5]| {
        let (kind, names) = match tag {
            0 => ("before", &instructions),
            1 => ("after", &instructions),
            2 => ("enter", &methods),
            _ => bail!("unknown tag {tag}"),
        };
        let id = u32::from_be_bytes(id);
        Ok(format!("{kind} {}", names.get(id as usize).with_context(|| format!("no name for {kind} {id}"))?))
    };
    records.iter().map(describe).collect()
}

fn assert_trace(sandbox: &Sandbox, thread: u32, expected: &str) -> Result<()> {
    let expected: Vec<_> = expected.trim().lines().map(str::trim).collect();
    let found = decode(sandbox, thread)?;
    assert!(found == expected, "thread {thread} has the trace\n{}", found.join("\n"));
    Ok(())
}

#[test]
fn calls_are_closed_by_exceptions_too() -> Result<()> {
    let (sandbox, program) = set_up("ThrowingCalls")?;
    sandbox.traced(Recorder::PointsTo.options(), &program).succeed()?;
    assert_trace(
        &sandbox,
        0,
        "
        enter ThrowingCalls.main:([Ljava/lang/String;)V
          before ThrowingCalls.main:([Ljava/lang/String;)V!0
            enter ThrowingCalls.relay:()V
              before ThrowingCalls.relay:()V!0
                enter ThrowingCalls.fail:()V
                  before ThrowingCalls.fail:()V!4
                  after ThrowingCalls.fail:()V!4
              after ThrowingCalls.relay:()V!0
          after ThrowingCalls.main:([Ljava/lang/String;)V!0
          before ThrowingCalls.main:([Ljava/lang/String;)V!11
            enter ThrowingCalls$Derived.<init>:()V
              before ThrowingCalls$Derived.<init>:()V!1
                enter ThrowingCalls$Base.<init>:()V
                  before ThrowingCalls$Base.<init>:()V!1
                  after ThrowingCalls$Base.<init>:()V!1
                  before ThrowingCalls$Base.<init>:()V!4
                    enter ThrowingCalls.fail:()V
                      before ThrowingCalls.fail:()V!4
                      after ThrowingCalls.fail:()V!4
                  after ThrowingCalls$Base.<init>:()V!4
              after ThrowingCalls$Derived.<init>:()V!1
          after ThrowingCalls.main:([Ljava/lang/String;)V!11
          before ThrowingCalls.main:([Ljava/lang/String;)V!19
            enter ThrowingCalls.done:()V
          after ThrowingCalls.main:([Ljava/lang/String;)V!19
        ",
    )
}

#[test]
fn each_thread_has_its_own_file_and_invokedynamic_is_no_call() -> Result<()> {
    let (sandbox, program) = set_up("TwoThreads")?;
    sandbox.traced(Recorder::PointsTo.options(), &program).succeed()?;
    assert_trace(
        &sandbox,
        0,
        "
        enter TwoThreads.main:([Ljava/lang/String;)V
          before TwoThreads.main:([Ljava/lang/String;)V!9
          after TwoThreads.main:([Ljava/lang/String;)V!9
          before TwoThreads.main:([Ljava/lang/String;)V!12
          after TwoThreads.main:([Ljava/lang/String;)V!12
        ",
    )?;
    assert_trace(&sandbox, 1, "enter TwoThreads.work:()V")
}
