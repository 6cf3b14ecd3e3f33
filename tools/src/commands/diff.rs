use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;
use wiretap_datasets::comparison::{Call, Comparison, Rules, Score};
use wiretap_datasets::graph::Graph;
use wiretap_tools::printable::write_row;

use super::Status;
use crate::console::{self, tell};
use crate::ground_truth::{Need, Reading};

/// Compare a run with a static call graph, or with another run
///
/// Prints recall, precision and what was missed. Exits 1 if the other side lacks something that the run has, or
/// if two runs differ at all.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools diff _wiretap last-analysis/CallGraphEdge.csv\n  \
                        wiretap-tools diff run-1 run-2 --sites --json")]
pub struct Arguments {
    /// The ground truth: an output folder, a history or a dataset
    truth: PathBuf,
    /// Another of those, or a call graph: JCG's JSON, Doop's CallGraphEdge.csv or its folder, or CSV
    other: PathBuf,
    /// Tell edges apart by the call's bytecode offset too
    #[arg(long)]
    sites: bool,
    /// The packages that the run traced, if it had the option `include`
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    include: Vec<String>,
    #[command(flatten)]
    reading: Reading,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    /// That of the edges or, if none were compared, of the methods.
    recall: Option<f64>,
    precision: Option<f64>,
    #[serde(flatten)]
    comparison: Comparison,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { truth: first, other, sites, include, reading, json } = arguments;
    ensure!(
        Reading::is_run(&first)?,
        "{} is not a run; name the run first, and then the graph",
        first.display()
    );
    let rules = Rules { by_site: sites, include: &include };
    let need = if sites { Need::Calls } else { Need::AnyTable };
    let (comparison, has_calls) = if Reading::is_run(&other)? {
        let (truth, other) = (reading.read(&first, need)?, reading.read(&other, need)?);
        (Comparison::of_runs(&truth, &other, rules), truth.calls.is_some() || other.calls.is_some())
    } else {
        let graph = Graph::read(&other)?;
        ensure!(
            !sites || graph.has_offsets(),
            "--sites needs bytecode offsets, and {} has none",
            other.display()
        );
        let truth = reading.read(&first, need)?;
        (Comparison::with_graph(&truth, &graph, rules), truth.calls.is_some() || graph.has_calls())
    };
    if has_calls && comparison.edges.is_none() {
        tell("only one side has call edges, so they are not compared; the recorder CallGraph finds them");
    }
    let Some(Score { recall, precision, .. }) = comparison.edges.or(comparison.methods).or(comparison.facts)
    else {
        tell("the two have no table in common");
        return Ok(Status::Undecided);
    };
    let status = if comparison.has_findings() { Status::Findings } else { Status::Clean };
    console::report(&Report { recall, precision, comparison }, json)?;
    Ok(status)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let it = &self.comparison;
        for (label, score) in [("methods", it.methods), ("facts", it.facts), ("edges", it.edges)] {
            if let Some(Score { expected, found, claimed, confirmed, .. }) = score {
                let (recall, precision) = (share(found, expected), share(confirmed, claimed));
                write_row(f, label, format_args!("recall {recall}, precision {precision}"))?;
            }
        }
        for (kind, tally) in &it.kinds {
            write_row(
                f,
                &format!("  {kind}"),
                format_args!("recall {}", share(tally.found, tally.expected)),
            )?;
        }
        let sides =
            [("missed", &it.missed_methods, &it.missed_edges), ("extra", &it.extra_methods, &it.extra_edges)];
        for (label, methods, edges) in sides {
            methods.iter().try_for_each(|method| write_row(f, label, method))?;
            edges.iter().try_for_each(|edge| write_row(f, label, described(edge)))?;
        }
        Ok(())
    }
}

fn share(part: usize, whole: usize) -> String {
    // Rounded down, so that 100% means all.
    let permille = (part * 1000).checked_div(whole);
    permille.map_or("undefined".into(), |it| format!("{}.{}% ({part} of {whole})", it / 10, it % 10))
}

fn described(Call { caller, offset, line, callee, kind }: &Call) -> String {
    let caller = if caller.is_empty() { "JVM" } else { caller };
    let offset = offset.map(|offset| format!("!{offset}")).unwrap_or_default();
    let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
    format!("{caller}{offset} -> {callee} ({kind}{line})")
}
