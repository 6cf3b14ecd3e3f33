//! What a history says about its run, gathered without decoding an event.

use std::fmt;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use serde::Serialize;
use wiretap_history::{History, Kind, Note, ThreadId, Threads};

use crate::census::event_kinds;
use crate::launch::Marks;
use crate::printable::{shell_word, write_row};

/// How many threads the text names; the JSON has them all.
const THREADS_SHOWN: usize = 12;

/// The facts that `info` prints. `docs/commands.md` describes each.
#[derive(Debug, Serialize)]
pub struct Summary {
    history: String,
    recording: String,
    replayed: bool,
    writer: String,
    command: Vec<String>,
    directory: String,
    jvm: String,
    started: String,
    mode: &'static str,
    replayable: bool,
    seed: u64,
    point_scope: &'static str,
    kinds: Vec<&'static str>,
    events: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    first_events_only: bool,
    bytes: u64,
    bytes_per_event: Option<f64>,
    threads: Vec<NamedThread>,
    hand_overs: u64,
    points: u64,
    inputs: u64,
    /// How many of the bytes hold inputs, and kept files.
    input_bytes: u64,
    kept_bytes: u64,
    cut: bool,
    exit_status: Option<i32>,
    inexact: Vec<Inexact>,
    skipped: u64,
    halted: bool,
    #[serde(flatten)]
    marks: Marks,
}

#[derive(Debug, Serialize)]
struct NamedThread {
    thread: ThreadId,
    name: String,
}

#[derive(Debug, Serialize)]
struct Inexact {
    point: u64,
    reason: String,
}

/// The word for how threads ran, as the agent's `threads` option spells it.
pub fn mode_name(threads: Threads) -> &'static str {
    match threads {
        Threads::Serial => "serial",
        Threads::Parallel => "parallel",
    }
}

/// How many events a history holds, with a remark if its run had more.
pub fn count_of_events(events: u64, first_events_only: bool) -> String {
    match first_events_only {
        true => format!("only the first {events}: loggingdepth stopped the logging"),
        false => events.to_string(),
    }
}

impl Summary {
    /// Reads the header, the notes, the schedule and the inputs.
    pub fn of(history: &History) -> Result<Summary> {
        let header = history.header();
        let launch = &header.launch;
        let arguments = launch.arguments.iter().map(|argument| argument.display().to_string());
        let kinds: Vec<_> = event_kinds(header.kinds).iter().map(Kind::name).collect();
        let events = (!kinds.is_empty()).then(|| history.event_count());
        let notes = history.notes()?;
        let mut summary = Summary {
            history: history.path().display().to_string(),
            recording: format!("{:032x}", header.recording),
            replayed: header.replayed,
            writer: header.writer.clone(),
            command: [launch.executable.display().to_string()].into_iter().chain(arguments).collect(),
            directory: launch.directory.display().to_string(),
            jvm: header.jvm.clone(),
            started: utc_timestamp(header.started),
            mode: mode_name(header.threads),
            replayable: header.threads == Threads::Serial,
            seed: header.seed,
            point_scope: header.points.name(),
            kinds,
            events,
            first_events_only: history.has_first_events_only(),
            bytes: history.size(),
            bytes_per_event: events
                .filter(|&count| count > 0)
                .map(|count| history.size() as f64 / count as f64),
            threads: Vec::new(),
            hand_overs: 0,
            points: 0,
            inputs: 0,
            input_bytes: history.size_of_inputs()?,
            kept_bytes: history.size_of_kept()?,
            cut: history.ending().is_none(),
            exit_status: history.ending().and_then(|ending| ending.status),
            inexact: Vec::new(),
            skipped: 0,
            halted: notes.contains(&Note::Halted),
            marks: Marks::among(&notes),
        };
        for note in notes {
            match note {
                Note::Thread { thread, name } => summary.threads.push(NamedThread { thread, name }),
                Note::Inexact { point, reason } => summary.inexact.push(Inexact { point, reason }),
                Note::Skipped { .. } => summary.skipped += 1,
                _ => {}
            }
        }
        for hand_over in history.schedule() {
            summary.points = hand_over?.point;
            summary.hand_overs += 1;
        }
        let mut inputs = history.inputs();
        while inputs.next()?.is_some() {
            summary.inputs += 1;
        }
        Ok(summary)
    }

    fn thread_list(&self) -> String {
        let shown = self.threads.iter().take(THREADS_SHOWN);
        let mut names: Vec<_> = shown.map(|named| format!("t{} {}", named.thread, named.name)).collect();
        names.extend((self.threads.len() > THREADS_SHOWN).then(|| "...".to_owned()));
        if names.is_empty() {
            "0".to_owned()
        } else {
            format!("{}: {}", self.threads.len(), names.join(", "))
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = |label: &str, value: &dyn fmt::Display| write_row(f, label, value);
        row("history", &self.history)?;
        let origin = if self.replayed { " (this history is from a replay of it)" } else { "" };
        row("recording", &format_args!("{}{origin}", self.recording))?;
        row("written by", &self.writer)?;
        row("command", &self.command.iter().map(shell_word).collect::<Vec<_>>().join(" "))?;
        row("directory", &self.directory)?;
        row("JVM", &self.jvm)?;
        row("started", &self.started)?;
        let promise = match self.replayable {
            true => "threads ran one at a time, and the run can be replayed",
            false => "promises only per-thread and lock order, and cannot be replayed",
        };
        row("mode", &format_args!("{}: {promise}", self.mode))?;
        row("seed", &self.seed)?;
        row("point scope", &self.point_scope)?;
        match self.events {
            Some(events) => {
                row("kinds", &self.kinds.join(", "))?;
                row("events", &count_of_events(events, self.first_events_only))?;
            }
            None => row("events", &"not recorded: holds only the schedule and inputs")?,
        }
        let density = self.bytes_per_event.map(|bytes| format!(", {bytes:.2} an event")).unwrap_or_default();
        row("size", &format_args!("{} bytes{density}", self.bytes))?;
        row("threads", &self.thread_list())?;
        row("hand-overs", &self.hand_overs)?;
        row("points", &self.points)?;
        row("inputs", &format_args!("{}, in {} bytes", self.inputs, self.input_bytes))?;
        row("kept files", &format_args!("{} bytes", self.kept_bytes))?;
        match self.exit_status {
            Some(status) if self.halted => row("exit status", &format_args!("{status}, by Runtime.halt"))?,
            Some(status) => row("exit status", &status)?,
            None if self.halted => row("exit status", &"unknown: Runtime.halt ended the run")?,
            None if self.cut => row("exit status", &"none: the history was cut before the run ended")?,
            None => row("exit status", &"unknown")?,
        }
        for Inexact { point, reason } in &self.inexact {
            row("inexact", &format_args!("from point {point}: {reason}"))?;
        }
        match self.skipped {
            0 => row("skipped", &"nothing")?,
            count => row("skipped", &format_args!("{count} of the classes and methods; see skipped.txt"))?,
        }
        self.marks.rows().try_for_each(|(label, text)| row(label, &text))
    }
}

/// Milliseconds since 1970 in the form of RFC 3339.
fn utc_timestamp(millis: u64) -> String {
    // The form ends with the year 9999, whatever the header claims.
    const LATEST: u64 = 253_402_300_799_000;
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(millis.min(LATEST))).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_follow_the_calendar() {
        assert_eq!(utc_timestamp(0), "1970-01-01T00:00:00Z");
        assert_eq!(utc_timestamp(951_868_799_999), "2000-02-29T23:59:59Z");
        assert_eq!(utc_timestamp(4_107_542_400_000), "2100-03-01T00:00:00Z");
        assert_eq!(utc_timestamp(u64::MAX), "9999-12-31T23:59:59Z");
    }
}
