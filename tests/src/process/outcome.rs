//! What a finished command did, and the comparisons that tests make of it.

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

/// How many lines of each stream a failure message shows, and how many characters of each line.
const EXCERPT_LINES: usize = 25;
const EXCERPT_WIDTH: usize = 300;
const TOOLS_PREFIX: &str = "wiretap-tools: ";

/// What a finished command did. `Display` gives a report fit for a failure message.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The command line.
    pub command: String,
    /// The exit status, or 128 plus the fatal signal.
    pub status: i32,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
    /// The time from start to exit.
    pub wall_time: Duration,
    /// The time on all processors, in user and in system mode.
    pub cpu_time: Duration,
    /// The largest resident set, in bytes.
    pub peak_rss: u64,
}

impl Outcome {
    /// Passes the outcome on if it has this status.
    pub fn with_status(self, expected: i32) -> Result<Self> {
        ensure!(self.status == expected, "expected status {expected}\n{self}");
        Ok(self)
    }

    /// Requires the status, standard output and standard error of `model`.
    pub fn require_same_as(&self, model: &Self) -> Result<()> {
        ensure!(self.status == model.status, "expected status {}\n{self}", model.status);
        for (stream, expected, found) in
            [("stdout", &model.stdout, &self.stdout), ("stderr", &model.stderr, &self.stderr)]
        {
            if let Some(difference) = first_difference(expected, found) {
                bail!("{stream} differs {difference}\n{self}");
            }
        }
        Ok(())
    }

    /// Requires what `recorded` printed and its status, after the one line in which a replay shows its command.
    pub fn require_replay_of(&self, recorded: &Self) -> Result<()> {
        let announced = self.stderr.strip_prefix(TOOLS_PREFIX).and_then(|rest| rest.split_once('\n'));
        let stderr = announced.map_or(&*self.stderr, |(_, rest)| rest).to_owned();
        Self { stderr, ..self.clone() }.require_same_as(recorded)
    }

    /// Requires that standard error holds each of these texts.
    pub fn require_mention_of(&self, texts: &[&str]) -> Result<()> {
        for text in texts {
            ensure!(self.stderr.contains(text), "stderr does not mention {text:?}\n{self}");
        }
        Ok(())
    }

    /// The JSON on standard output.
    pub fn json(&self) -> Result<serde_json::Value> {
        serde_json::from_str(&self.stdout).with_context(|| format!("stdout is not JSON\n{self}"))
    }

    /// One member of the JSON object on standard output.
    pub fn json_member(&self, key: &str) -> Result<serde_json::Value> {
        let object = self.json()?;
        let member = object.get(key).filter(|member| !member.is_null());
        member.cloned().with_context(|| format!("the JSON has no '{key}'\n{self}"))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "  command: {}\n  status: {}", self.command, self.status)?;
        for (stream, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            for line in text.lines().take(EXCERPT_LINES) {
                write!(out, "\n  {stream}: {line:.EXCERPT_WIDTH$}")?;
            }
            if let more @ 1.. = text.lines().skip(EXCERPT_LINES).count() {
                write!(out, "\n  {stream}: ({more} more lines)")?;
            }
        }
        Ok(())
    }
}

fn first_difference(expected: &str, found: &str) -> Option<String> {
    (expected != found).then(|| {
        let lines = |text| str::split_inclusive(text, '\n');
        let alike = lines(expected).zip(lines(found)).take_while(|(a, b)| a == b).count();
        let [expected, found] = [expected, found].map(|text| lines(text).nth(alike).unwrap_or("(the end)"));
        format!("at line {}\n  expected: {expected:?}\n     found: {found:?}", alike + 1)
    })
}
