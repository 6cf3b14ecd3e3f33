//! The analyses' findings, with the source lines around each step.

use serde_json::{Value, json};
use wiretap_findings::{Frame, Sources};

use super::{Budget, name, text};
use crate::{Analysis, Finding, Outcome, Step};

/// Shared evenly between the analyses.
const FINDINGS: usize = 1_600_000;
const LARGEST_DRAWING: usize = 200_000;
/// A longer finding keeps its last steps, which lead to the fault.
const MOST_STEPS: usize = 60;
const MOST_FRAMES: usize = 24;

pub fn data(analyses: &[Analysis], sources: &Sources) -> Value {
    let section = |analysis: &Analysis| {
        let mut budget = Budget(FINDINGS / analyses.len());
        let shown = analysis.findings.iter().map_while(|it| budget.admit(|| finding(it, sources)));
        let (outcome, reason) = match &analysis.outcome {
            Outcome::Complete => ("complete", ""),
            Outcome::Undecided(reason) => ("undecided", reason.as_str()),
            Outcome::NotRun(reason) => ("not-run", reason.as_str()),
        };
        json!({
            "title": analysis.title,
            "command": analysis.command,
            "outcome": outcome,
            "reason": text(reason),
            "findings": { "total": analysis.findings.len(), "items": shown.collect::<Vec<_>>() },
        })
    };
    analyses.iter().map(section).collect()
}

fn finding(finding: &Finding, sources: &Sources) -> Value {
    let skipped = finding.steps.len().saturating_sub(MOST_STEPS);
    json!({
        "title": text(&finding.title),
        "status": name(&finding.status),
        "description": text(&finding.description),
        "columns": finding.columns.iter().map(|column| name(column)).collect::<Vec<_>>(),
        "skippedSteps": skipped,
        "steps": finding.steps[skipped..].iter().map(|it| step(it, sources)).collect::<Vec<_>>(),
        "command": finding.command,
        "drawing": finding.drawing.as_ref().filter(|drawing| drawing.len() <= LARGEST_DRAWING),
    })
}

fn step(step: &Step, sources: &Sources) -> Value {
    let quoted = step.stack.iter().find_map(|frame| Some((frame, excerpt(frame, sources)?)));
    json!({
        "column": step.column,
        "text": text(&step.text),
        "place": quoted.as_ref().map(|(frame, _)| *frame).or(step.stack.first()).map(|it| name(&it.to_string())),
        "source": quoted.map(|(_, excerpt)| excerpt),
        "stack": step.stack.iter().take(MOST_FRAMES).map(|frame| name(&frame.to_string())).collect::<Vec<_>>(),
        "depth": step.stack.len(),
        "position": step.position,
        "isFault": step.is_fault,
    })
}

/// The frame's line with its neighbours, less the indentation that they share.
fn excerpt(frame: &Frame, sources: &Sources) -> Option<Value> {
    let (file, line) = (sources.file(frame)?, frame.line?);
    file.line(line)?;
    let first = line.saturating_sub(1).max(1);
    let lines = (first..=line.saturating_add(1)).map_while(|number| file.line(number));
    let lines: Vec<String> = lines.map(|line| line.trim_end().replace('\t', "    ")).collect();
    let indentation = |line: &String| line.find(|c| c != ' ');
    let shared = lines.iter().filter_map(indentation).min().unwrap_or(0);
    let lines: Vec<_> = lines.iter().map(|line| name(line.get(shared..).unwrap_or_default())).collect();
    Some(json!({ "first": first, "line": line, "lines": lines }))
}
