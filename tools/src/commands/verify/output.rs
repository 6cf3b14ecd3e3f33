//! A verdict as text.

use std::fmt;

use serde::Serialize;
use wiretap_tools::printable::{Printable, write_row};
use wiretap_verify::{Report, Statistics, Verdict};

const LABELS: [&str; 9] =
    ["depth", "coverage", "time", "paths", "pruned", "prune rate", "merges", "cache hits", "SMT calls"];

fn figures(statistics: &Statistics) -> [String; 9] {
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    [
        statistics.depth.to_string(),
        percent(statistics.coverage),
        format!("{:.3} s", statistics.seconds),
        statistics.paths_explored.to_string(),
        statistics.paths_pruned.to_string(),
        percent(statistics.prune_probability),
        statistics.merges.to_string(),
        statistics.cache_hits.to_string(),
        statistics.smt_calls.to_string(),
    ]
}

#[derive(Serialize)]
pub struct Summary<'a>(pub &'a Report);

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { verdict, statistics } = self.0;
        LABELS.iter().zip(figures(statistics)).try_for_each(|(label, figure)| write_row(f, label, figure))?;
        write_row(f, "verdict", verdict)?;
        match verdict {
            Verdict::True { proof } => write_row(f, "proof", proof),
            Verdict::Unknown { reason } => write_row(f, "reason", reason),
            Verdict::False { counterexample } => {
                write_row(f, "failure", &counterexample.failure)?;
                write_row(f, "at", &counterexample.position)?;
                let assignments =
                    counterexample.inputs.iter().map(|input| format!("{} -> {}", input.name, input.value));
                let java = counterexample.java.iter().flat_map(|run| {
                    let nondet =
                        Some(run.nondet()).filter(|values| !values.is_empty() || run.call.is_empty());
                    nondet
                        .map(|values| format!("nondet={values}"))
                        .into_iter()
                        .chain(run.call.iter().cloned())
                });
                assignments.chain(java).try_for_each(|line| writeln!(f, "{}", Printable(line)))
            }
        }
    }
}

/// A line of `bench`.
#[derive(Serialize)]
pub struct Row {
    pub limit: u64,
    #[serde(flatten)]
    pub report: Report,
    #[serde(skip)]
    pub is_first: bool,
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = |cells: [&str; 9]| cells.map(|cell| format!("{cell:>12}")).concat();
        if self.is_first {
            writeln!(f, "limit{}  verdict", columns(LABELS))?;
        }
        let figures = figures(&self.report.statistics);
        writeln!(
            f,
            "{:5}{}  {}",
            self.limit,
            columns(figures.each_ref().map(String::as_str)),
            self.report.verdict
        )
    }
}
