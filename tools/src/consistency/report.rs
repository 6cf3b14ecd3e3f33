//! What a check did and did not prove.

use std::fmt;

use serde::Serialize;
use wiretap_history::{Kind, Kinds, Threads};

use super::{Reads, Violation};
use crate::printable::{counted, write_row};
use crate::summary::{count_of_events, mode_name};

/// Something that a check can prove.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "`statement` explains each")]
pub enum Claim {
    Checksums,
    LocksNest,
    LocksExclude,
    ThreadsEnd,
    ForkJoinOrder,
    ReadsSeeLastWrite,
}

impl Claim {
    pub(super) const ALL: [Claim; 6] = {
        use Claim::*;
        [Checksums, LocksNest, LocksExclude, ThreadsEnd, ForkJoinOrder, ReadsSeeLastWrite]
    };

    /// The kinds of event that the claim is about.
    pub(super) fn evidence(self) -> Kinds {
        use Kind::*;
        Kinds::of(match self {
            Claim::Checksums => &[],
            Claim::LocksNest => &[Acquire, Release, Wait, Wake],
            Claim::LocksExclude => &[Acquire, Release, Wait, Wake, Notify, NotifyAll],
            Claim::ThreadsEnd => &[End],
            Claim::ForkJoinOrder => &[Fork, Begin, End, Join],
            Claim::ReadsSeeLastWrite => &[ReadField, WriteField, ReadElement, WriteElement],
        })
    }

    /// Whether a history with these threads and kinds of event can prove or refute the claim.
    pub(super) fn is_decidable(self, threads: Threads, recorded: Kinds) -> bool {
        let spans_threads =
            matches!(self, Claim::LocksExclude | Claim::ForkJoinOrder | Claim::ReadsSeeLastWrite);
        self.evidence().without(recorded) == Kinds::NONE && (threads == Threads::Serial || !spans_threads)
    }

    fn statement(self) -> &'static str {
        match self {
            Claim::Checksums => "every block matches its checksum",
            Claim::LocksNest => "each thread's locks nest",
            Claim::LocksExclude => "no two threads own a monitor at once",
            Claim::ThreadsEnd => "no thread goes on after its end",
            Claim::ForkJoinOrder => "forks precede begins, and ends precede joins",
            Claim::ReadsSeeLastWrite => "every read saw the last write",
        }
    }
}

/// A check's result in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The history is whole, and every checked claim holds.
    Sound,
    /// Some event cannot have happened.
    Violated,
    /// The history is sound as far as it goes.
    Cut,
}

impl Verdict {
    /// A violation counts whether or not the history is cut.
    pub fn of(is_violated: bool, is_cut: bool) -> Verdict {
        match (is_violated, is_cut) {
            (true, _) => Verdict::Violated,
            (false, true) => Verdict::Cut,
            (false, false) => Verdict::Sound,
        }
    }
}

/// The findings of a [`Checker`](super::Checker).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Report {
    /// The result.
    pub verdict: Verdict,
    /// `serial` or `parallel`.
    pub mode: &'static str,
    /// Whether the history lacks the end of its run.
    pub cut: bool,
    /// Whether `loggingdepth` stopped the logging before the run ended.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub first_events_only: bool,
    /// The claims that were checked.
    pub checked: Vec<Claim>,
    /// The claims that the history lacks the events or the order to decide.
    pub unchecked: Vec<Claim>,
    /// How many events were read; `None` if none were recorded.
    pub events: Option<u64>,
    /// The position after the last event, if the events have a total order.
    pub end: Option<String>,
    /// A hash of the events in hexadecimal, if they have a total order.
    pub digest: Option<String>,
    /// What the reads saw, if they were checked.
    pub reads: Option<Reads>,
    /// How many events break a rule.
    pub violations: u64,
    /// The first few of them.
    pub first_violations: Vec<Violation>,
}

impl Report {
    fn conclusion(&self) -> String {
        let cut = if self.cut { "; the history was also cut" } else { "" };
        match (self.verdict, self.events, &self.end) {
            (Verdict::Violated, ..) => counted(self.violations, "violation") + cut,
            (Verdict::Sound, None, _) => {
                "the file is whole; it holds only the schedule and inputs".to_owned()
            }
            (Verdict::Sound, Some(events), _) if self.first_events_only => {
                format!("sound for the first {events} events")
            }
            (Verdict::Sound, ..) => "sound".to_owned(),
            (Verdict::Cut, None, _) => "cut before the run ended; undamaged as far as it goes".to_owned(),
            (Verdict::Cut, _, Some(end)) => format!("cut before the run ended; sound up to position {end}"),
            (Verdict::Cut, Some(events), _) => format!("cut before the run ended; sound for {events} events"),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = |label: &str, value: &dyn fmt::Display| write_row(f, label, value);
        if self.mode == mode_name(Threads::Parallel) {
            row("mode", &"parallel: promises only per-thread and lock order")?;
        }
        let success = if self.violations == 0 { "proved" } else { "checked" };
        for (label, claims) in [(success, &self.checked), ("not checked", &self.unchecked)] {
            claims.iter().try_for_each(|claim| row(label, &claim.statement()))?;
        }
        if let Some(events) = self.events {
            row("events", &count_of_events(events, self.first_events_only))?;
        }
        if let Some(Reads { confirmed, first_seen, written_by_untraced_code: untraced }) = self.reads {
            row("reads", &format_args!("{confirmed} saw the last known value"))?;
            row("", &format_args!("{first_seen} first seen"))?;
            for (count, places) in [
                (untraced.array_elements, "array elements"),
                (untraced.untraced_classes, "fields of untraced classes"),
                (untraced.exposed_classes, "fields open to reflection or native code"),
                (untraced.unrecorded_writes, "fields with unrecorded writes"),
            ] {
                row("", &format_args!("{count} written by untraced code: {places}"))?;
            }
        }
        if let Some(digest) = &self.digest {
            row("digest", digest)?;
        }
        self.first_violations.iter().try_for_each(|violation| row("violation", violation))?;
        row("verdict", &self.conclusion())
    }
}
