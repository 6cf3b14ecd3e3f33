//! Runs a replay that the user does not watch.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result};

use super::cannot_start;

/// What starts the agent's messages, perhaps in the middle of a line of the program's.
const AGENT: &str = "wiretap: ";
const LONGEST_LINE: u64 = 1 << 20;

/// Runs `replay` without our stdin, drops what the program prints, and gives `hear` the agent's messages.
pub fn run_quietly(replay: &mut Command, mut hear: impl FnMut(&str)) -> Result<ExitStatus> {
    replay.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut jvm = replay.spawn().with_context(|| cannot_start(replay))?;
    let mut errors = BufReader::new(jvm.stderr.take().expect("it is piped"));
    let mut line = Vec::new();
    while errors.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
        if let Some((_, message)) = String::from_utf8_lossy(&line).trim_end().split_once(AGENT) {
            hear(message);
        }
        line.clear();
    }
    Ok(jvm.wait()?)
}
