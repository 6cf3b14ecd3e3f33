//! The quiet replay that finds where a run's failure is thrown. The agent's `debug/throws.rs` is its other half.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

/// The agent's option `debug` for that replay.
pub const SEARCH: &str = "search";

/// What starts the agent's messages, perhaps in the middle of a line of the program's.
const AGENT: &str = "wiretap: ";
const LONGEST_LINE: u64 = 1 << 20;
/// The exit status of a replay that the agent has given up.
const GAVE_UP: i32 = 125;

/// Runs `search`, a replay with [`SEARCH`], and returns the agent's word for the stop.
pub fn find_failure(search: &mut Command) -> Result<String> {
    search.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut jvm =
        search.spawn().with_context(|| format!("cannot start {}", search.get_program().display()))?;
    let mut errors = BufReader::new(jvm.stderr.take().expect("it is piped"));
    let (mut line, mut finding, mut complaint) = (Vec::new(), None, None);
    while errors.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
        if let Some((_, message)) = String::from_utf8_lossy(&line).trim_end().split_once(AGENT) {
            match message.strip_prefix("failure ") {
                Some(found) => finding = Some(found.to_owned()),
                None => complaint = Some(message.to_owned()),
            }
        }
        line.clear();
    }
    let status = jvm.wait()?;
    match (finding.as_deref().and_then(|finding| finding.split_once(": ")), complaint) {
        (Some(("found", word)), _) => Ok(word.to_owned()),
        (Some((_, exception)), _) => bail!("cannot stop at the failure: the program never threw {exception}"),
        (None, Some(complaint)) if status.code() == Some(GAVE_UP) => {
            bail!("cannot look for the failure: {complaint}")
        }
        (None, _) if status.code().is_none() => {
            bail!("cannot look for the failure: the JVM ended with {status}")
        }
        (None, _) => {
            bail!("this run has no failure to stop at: no test fails, and no exception goes uncaught")
        }
    }
}
