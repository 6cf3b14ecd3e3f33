//! PointsTo's call trace.

use anyhow::Result;
use wiretap_tests::{Recorder, Run, call_trace};

use crate::set_up;

#[test]
fn calls_are_closed_by_exceptions_too() -> Result<()> {
    let (sandbox, program) = set_up("ThrowingCalls")?;
    sandbox.traced(Recorder::PointsTo.options(), &program).succeed()?;
    call_trace::require(
        &sandbox,
        "_wiretap",
        0,
        "
        ThrowingCalls.main:([Ljava/lang/String;)V
          > ThrowingCalls.main:([Ljava/lang/String;)V!0
            ThrowingCalls.relay:()V
              > ThrowingCalls.relay:()V!0
                ThrowingCalls.fail:()V
                  > ThrowingCalls.fail:()V!4
                  < ThrowingCalls.fail:()V!4
              < ThrowingCalls.relay:()V!0
          < ThrowingCalls.main:([Ljava/lang/String;)V!0
          > ThrowingCalls.main:([Ljava/lang/String;)V!11
            ThrowingCalls$Derived.<init>:()V
              > ThrowingCalls$Derived.<init>:()V!1
                ThrowingCalls$Base.<init>:()V
                  > ThrowingCalls$Base.<init>:()V!1
                  < ThrowingCalls$Base.<init>:()V!1
                  > ThrowingCalls$Base.<init>:()V!4
                    ThrowingCalls.fail:()V
                      > ThrowingCalls.fail:()V!4
                      < ThrowingCalls.fail:()V!4
                  < ThrowingCalls$Base.<init>:()V!4
              < ThrowingCalls$Derived.<init>:()V!1
          < ThrowingCalls.main:([Ljava/lang/String;)V!11
          > ThrowingCalls.main:([Ljava/lang/String;)V!19
            ThrowingCalls.done:()V
          < ThrowingCalls.main:([Ljava/lang/String;)V!19
        ",
    )
}

#[test]
fn each_thread_has_its_own_file_and_invokedynamic_is_no_call() -> Result<()> {
    let (sandbox, program) = set_up("TwoThreads")?;
    sandbox.traced(Recorder::PointsTo.options(), &program).succeed()?;
    call_trace::require(
        &sandbox,
        "_wiretap",
        0,
        "
        TwoThreads.main:([Ljava/lang/String;)V
          > TwoThreads.main:([Ljava/lang/String;)V!9
          < TwoThreads.main:([Ljava/lang/String;)V!9
          > TwoThreads.main:([Ljava/lang/String;)V!12
          < TwoThreads.main:([Ljava/lang/String;)V!12
        ",
    )?;
    call_trace::require(&sandbox, "_wiretap", 1, "TwoThreads.work:()V")
}
