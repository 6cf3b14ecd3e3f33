//! The redundant traversals, with their access graphs.

use anyhow::Result;
use wiretap_findings::drawing;
use wiretap_report::{Finding, Outcome, Step};
use wiretap_traversals::Findings;

use super::analyses::{Found, Subject};
use crate::commands::traversals::analyse_history;

/// Laying out a graph takes a while, and the page may not have room for the later findings at all.
const MOST_DRAWINGS: usize = 20;
const LEGEND: &str = "The graph leads from variables to the contexts that read them, by their ids in aec.json: \
                      grey ones traverse, and black ones do so redundantly.";

pub fn findings(subject: &Subject) -> Result<Found> {
    let analysis = analyse_history(subject.history, subject.expander)?;
    let findings = Findings::of(&analysis).redundant.into_iter().enumerate().map(|(rank, found)| {
        let graph = analysis.graphs.get(&found.function).filter(|_| rank < MOST_DRAWINGS);
        let drawing = graph.and_then(|dot| drawing::svg(dot).ok());
        Finding {
            title: format!("Redundant traversal of {}", found.structure),
            status: format!("{} reads wasted", found.reads),
            description: drawing.as_ref().map_or("", |_| LEGEND).into(),
            columns: vec![analysis.place(found.function).to_string()],
            steps: vec![Step {
                text: format!("makes {} scans of up to {} cells", found.scans, found.longest),
                stack: found.frames,
                is_fault: true,
                ..Step::default()
            }],
            drawing,
            ..Finding::default()
        }
    });
    let outcome = match subject.history.ending() {
        Some(_) => Outcome::Complete,
        None => Outcome::Undecided("the history was cut before the run ended".into()),
    };
    Ok((outcome, findings.collect()))
}
