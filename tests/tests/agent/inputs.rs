//! Inputs that the one-file cases cannot set up: native code, named pipes, large reads, and `inputs=checked`.

use std::fs;

use anyhow::Result;
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{HISTORY, Jdk, Program, Recorder, Run, Sandbox};

use crate::set_up;

#[test]
fn unforeseen_blocking_marks_the_history_and_never_hangs() -> Result<()> {
    for jdk in Jdk::all() {
        let sandbox = Sandbox::new(jdk)?;
        sandbox.build_library("NativeWait.c", "libwait.so")?;
        let traced =
            sandbox.traced(Recorder::History.options(), &Program::named(jdk, "NativeWait")?).succeed()?;
        assert_eq!(traced.stdout, "released\n");
        assert!(sandbox.tools(&["info"]).succeed()?.stdout.contains("blocked in native code"));
        sandbox.digest(HISTORY)?;

        // The history keeps the library, and the thread blocks in it again.
        fs::remove_file(sandbox.path("libwait.so"))?;
        let replayed = sandbox.replay()?.with_status(0)?;
        assert!(replayed.stdout == traced.stdout && replayed.stderr.contains("inexact"), "{replayed}");
    }
    Ok(())
}

#[test]
fn a_divergence_names_the_programs_native_code() -> Result<()> {
    let (sandbox, prints_its_id) = set_up("NativeId")?;
    sandbox.build_library("NativeId.c", "libid.so")?;
    sandbox.traced("", &prints_its_id).succeed()?;
    sandbox.replay()?.with_status(GAVE_UP)?.require_mention_of(&["diverged", "native code, as in NativeId"])
}

#[test]
fn waiting_to_open_a_named_pipe_is_exact() -> Result<()> {
    let (sandbox, opens_a_fifo) = set_up("OpensAFifo")?;
    sandbox.command("mkfifo").arg("fifo").succeed()?;
    let traced = sandbox.traced("", &opens_a_fifo).succeed()?;
    assert_eq!(traced.stdout, "42\n");
    fs::remove_file(sandbox.path("fifo"))?;
    sandbox.replay()?.require_replay_of(&traced)
}

#[test]
fn one_read_may_exceed_the_largest_block() -> Result<()> {
    let (sandbox, copies) = set_up("CopiesAFile")?;
    fs::write(sandbox.path("in"), b"0123456789".repeat(4 << 20))?;
    let traced = sandbox.traced("", &copies).succeed()?;
    assert!(traced.stdout.starts_with("41943040 bytes"), "{traced}");
    sandbox.remove_all_but_the_recording()?;
    sandbox.replay()?.require_replay_of(&traced)
}

#[test]
fn checked_inputs_are_read_again_and_must_not_change() -> Result<()> {
    let (sandbox, copies) = set_up("CopiesAFile")?;
    fs::write(sandbox.path("in"), "a secret")?;
    let traced = sandbox.traced("inputs=checked", &copies).succeed()?;
    assert!(!fs::read(sandbox.path(HISTORY))?.windows(8).any(|bytes| bytes == b"a secret"));

    fs::remove_file(sandbox.path("out"))?;
    sandbox.run_without_effects(sandbox.tools(&["size"]))?.with_status(3)?.require_mention_of(&["--run"])?;
    let replayed = sandbox.tools(&["replay"]).succeed()?;
    assert!(replayed.stdout == traced.stdout && replayed.stderr.contains("does it again"), "{replayed}");
    assert_eq!(fs::read(sandbox.path("out"))?, b"a secret");

    fs::write(sandbox.path("in"), "a change")?;
    sandbox.tools(&["replay"]).run()?.with_status(GAVE_UP)?.require_mention_of(&["a read from a file"])
}
