//! A report for people, after ThreadSanitizer's.

use std::fmt::{self, Display, Formatter};

use wiretap_findings::printable::{Printable, counted, shell_path};
use wiretap_findings::{Frame, Sources};

use super::{Finding, Report, Subject};

const RULE: &str = "==================";
/// How many frames of a stack are shown. The JSON has them all.
const MOST_FRAMES: usize = 16;

/// Displays a report.
pub struct Text<'a> {
    /// The report.
    pub report: &'a Report,
    /// Where its lines are quoted from.
    pub sources: &'a Sources,
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let groups = self.report.groups();
        for group in &groups {
            writeln!(f, "{RULE}")?;
            self.finding(f, group[0])?;
            if group.len() > 1 {
                writeln!(f, "\n  And {} more at the same sites; --json lists them.", group.len() - 1)?;
            }
        }
        if !groups.is_empty() {
            writeln!(f, "{RULE}")?;
        }
        let races = self.report.races.as_ref().map(|report| match report.racy_events {
            0 => counted(report.races.len() as u64, "data race"),
            events => format!(
                "{} ({})",
                counted(report.races.len() as u64, "data race"),
                counted(events, "racy event")
            ),
        });
        let deadlocks =
            self.report.deadlocks.as_ref().map(|report| counted(report.deadlocks.len() as u64, "deadlock"));
        writeln!(f, "{}", races.into_iter().chain(deadlocks).collect::<Vec<_>>().join(", "))
    }
}

impl Text<'_> {
    fn finding(&self, f: &mut Formatter<'_>, finding: &Finding) -> fmt::Result {
        writeln!(f, "WARNING: {} ({})", Printable(finding.title()), finding.status.word())?;
        for (number, side) in finding.sides.iter().enumerate() {
            let mut caption = finding.caption(number);
            caption[..1].make_ascii_uppercase();
            let holding = if side.holds.is_empty() { ", holding no lock" } else { "" };
            writeln!(f, "\n  {} at {}{holding}:", Printable(caption), Printable(&side.position))?;
            self.stack(f, &side.site, &side.stack, MOST_FRAMES)?;
            for held in &side.holds {
                let (share, lock) =
                    (if held.shared { "a share of " } else { "" }, Printable(&held.lock.name));
                writeln!(f, "  It holds {share}{lock}, taken at {}:", Printable(&held.position))?;
                self.stack(f, &held.site, &held.stack, if finding.is_race() { 1 } else { MOST_FRAMES })?;
            }
        }
        match &finding.subject {
            Subject::Variable { object: None, allocated: None, .. } => {}
            Subject::Variable { object, allocated: None, .. } => {
                writeln!(f, "\n  It is in {}.", Printable(object.as_deref().unwrap_or_default()))?;
            }
            Subject::Variable { object, allocated: Some(frame), .. } => {
                self.allocation(f, &format!("It is in {}", object.as_deref().unwrap_or("an object")), frame)?;
            }
            Subject::Locks { locks } => {
                for (lock, frame) in
                    locks.iter().filter_map(|lock| Some((&lock.name, lock.allocated.as_ref()?)))
                {
                    self.allocation(f, &format!("Lock {lock}"), frame)?;
                }
            }
        }
        match &finding.history {
            Some(history) => {
                writeln!(f, "\n  To see it happen: wiretap-tools replay {}", Printable(shell_path(history)))
            }
            None => Ok(()),
        }
    }

    fn allocation(&self, f: &mut Formatter<'_>, what: &str, frame: &Frame) -> fmt::Result {
        writeln!(f, "\n  {}, allocated at:", Printable(what))?;
        self.stack(f, "", std::slice::from_ref(frame), 1)
    }

    /// Quotes the innermost line whose source is found.
    fn stack(&self, f: &mut Formatter<'_>, site: &str, stack: &[Frame], most: usize) -> fmt::Result {
        if stack.is_empty() {
            return writeln!(f, "    location {}", Printable(site));
        }
        let mut has_quoted = false;
        for (number, frame) in stack.iter().take(most).enumerate() {
            match frame.line {
                None if number == 0 && !site.is_empty() => writeln!(f, "    #0 {}", Printable(site))?,
                _ => writeln!(f, "    #{number} {}", Printable(frame))?,
            }
            if !has_quoted && let Some(line) = self.sources.quote(frame) {
                writeln!(f, "         {}", Printable(line))?;
                has_quoted = true;
            }
        }
        if most > 1 && stack.len() > most {
            writeln!(f, "    and {}", counted((stack.len() - most) as u64, "more frame"))?;
        }
        Ok(())
    }
}
