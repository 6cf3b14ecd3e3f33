//! Times the workloads plain, under JaCoCo and under each recorder, and then each subcommand.

mod commands;
mod configuration;
mod figures;
mod measure;
mod pin;
mod replay;
mod subject;
mod table;

use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use wiretap_tests::{Jdk, Product, Size};

use crate::configuration::{Configuration, Way};
use crate::figures::{Setting, Summary, Table};
use crate::measure::Bench;
use crate::subject::Subject;

/// Times the workloads plain, under JaCoCo and under each recorder, and then each subcommand on each workload.
///
/// With no option it times everything, which takes days on two cores; each option narrows it. A default recording is
/// also replayed, and made again with classes=omit to find how fast its history grows from the tiny size to the chosen
/// one. Output goes to TMPDIR and is deleted after each run; it can reach tens of GB.
///
/// The variables WIRETAP_JDKS and WIRETAP_BUILD_DIR name other JDKs, and a build to measure instead of a fresh one.
#[derive(Parser)]
struct Options {
    /// What to time
    #[arg(long, value_delimiter = ',', default_value = "recorders,commands")]
    parts: Vec<Part>,
    /// The releases of the JDK to run on
    #[arg(long, value_delimiter = ',', default_value = "8,17,21,25")]
    jdks: Vec<u32>,
    /// Of tiny, small and large
    #[arg(long, value_delimiter = ',', default_value = "small,large")]
    sizes: Vec<Size>,
    /// Workloads by name, jetty and h2-file among them, or by group: tuning, control, io [default: all]
    #[arg(long, value_delimiter = ',')]
    workloads: Vec<String>,
    /// What to compare with the plain run: jacoco, reachable, reachable-jdk, analyzer, callgraph, facts, pointsto,
    /// history, history-parallel, detailed, default [default: all]
    #[arg(long, value_delimiter = ',')]
    configs: Vec<Configuration>,
    /// How to load Wiretap
    #[arg(long, value_delimiter = ',', default_value = "agentpath,javaagent,record")]
    ways: Vec<Way>,
    /// Runs of each configuration, of which the fastest counts; hello gets ten times as many
    #[arg(long, default_value = "3")]
    runs: NonZeroUsize,
    /// Pin every run to one core, the plain ones too
    #[arg(long)]
    pin: bool,
    /// Print each table as a line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Recorders,
    Commands,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let installed = |release: &u32| {
        let found = Jdk::all().iter().find(|jdk| jdk.release == *release);
        found.with_context(|| format!("JDK {release} is not installed: run tests/install"))
    };
    let jdks = options.jdks.iter().map(installed).collect::<Result<Vec<_>>>()?;
    let product = Product::current()?;
    commands::require_a_line_for_each(product)?;
    if options.pin {
        pin::to_one_core()?;
    }
    for &size in &options.sizes {
        for &jdk in &jdks {
            let bench = Bench { jdk, product, runs: options.runs.get() };
            let mut subjects = Subject::select(&options.workloads, size)?;
            subjects.retain(|subject| subject.runs_on(jdk));
            let setting = Setting { jdk: jdk.release, size: size.to_string(), is_pinned: options.pin };
            let print = |table: Table| table::print(&setting, &table, options.json);

            if options.parts.contains(&Part::Recorders) {
                recorders(&bench, &subjects, &options)?.into_iter().map(Summary::into_table).for_each(print);
            }
            if options.parts.contains(&Part::Commands) {
                for workload in subjects.iter().filter_map(Subject::as_replayable_workload) {
                    print(commands::on_workload(&bench, workload)?);
                }
                if size == options.sizes[0] {
                    print(commands::alone(&bench)?);
                }
            }
        }
    }
    Ok(())
}

fn recorders(bench: &Bench, subjects: &[Subject], options: &Options) -> Result<Vec<Summary>> {
    let agents = if options.configs.is_empty() { Configuration::all() } else { options.configs.clone() };
    let configurations: Vec<_> = agents.iter().flat_map(|agent| agent.through(&options.ways)).collect();
    let mut summaries: Vec<_> = configurations.iter().map(Summary::new).collect();
    for subject in subjects {
        let pairs = configurations.iter().zip(&mut summaries);
        let (chosen, summaries): (Vec<Configuration>, Vec<_>) =
            pairs.filter(|(configuration, _)| subject.runs_under(**configuration)).unzip();
        if !chosen.is_empty() {
            let (plain, traced) = bench.measure(subject, &chosen)?;
            for (summary, traced) in summaries.into_iter().zip(&traced) {
                summary.add(subject, &plain, traced);
            }
        }
    }
    Ok(summaries)
}
