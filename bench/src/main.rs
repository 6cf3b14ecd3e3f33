//! Times the workloads plain, under JaCoCo and under each recorder.

mod configuration;
mod figures;
mod measure;
mod pin;
mod replay;
mod subject;
mod table;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use wiretap_tests::{Jdk, Product, Size};

use crate::configuration::Configuration;
use crate::figures::{Report, Summary};
use crate::measure::Bench;
use crate::subject::Subject;

/// Times the workloads plain, under JaCoCo and under each recorder.
///
/// The default recording is also replayed, and made again with classes=omit to find how fast its history grows
/// from the tiny size to the chosen one. jetty and h2-file get only that configuration.
///
/// Output goes to TMPDIR and is deleted after each run. It can reach several GB.
#[derive(Parser)]
struct Options {
    /// tiny, small or large
    #[arg(long, default_value = "small")]
    size: Size,
    /// Workloads to run, jetty and h2-file among them [default: all]
    #[arg(long, value_delimiter = ',')]
    workloads: Vec<String>,
    /// What to compare with the plain run: jacoco, reachable, reachable-jdk, analyzer, callgraph, facts, pointsto, history, history-parallel, default
    /// [default: all]
    #[arg(long, value_delimiter = ',')]
    configs: Vec<Configuration>,
    /// Runs of each configuration, of which the fastest counts; hello gets ten times as many
    #[arg(long, default_value = "3")]
    runs: NonZeroUsize,
    /// Pin every run to one core, the plain ones too
    #[arg(long)]
    pin: bool,
    /// The JDK to run on [default: JDK 17, or else the newest]
    #[arg(long, value_name = "HOME")]
    jdk: Option<PathBuf>,
    /// Measure the agent and wiretap-tools in this folder instead of building them
    #[arg(long, value_name = "DIR")]
    build_dir: Option<PathBuf>,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let subjects = select(&options.workloads, options.size)?;
    let configurations = if options.configs.is_empty() { Configuration::all() } else { options.configs };
    let jdk = options.jdk.as_deref().map(Jdk::at).transpose()?;
    let product = options.build_dir.as_deref().map(Product::at).transpose()?;
    let bench = Bench {
        jdk: jdk.as_ref().unwrap_or_else(|| Jdk::primary()),
        product: product.as_ref().map_or_else(|| Product::current(), Ok)?,
        runs: options.runs.get(),
    };
    if options.pin {
        pin::to_one_core()?;
    }

    let mut summaries: Vec<_> = configurations.iter().map(Summary::new).collect();
    for subject in &subjects {
        let applies = |configuration: &Configuration| {
            matches!(subject, Subject::Workload(_)) || *configuration == Configuration::DEFAULT
        };
        let (chosen, summaries): (Vec<Configuration>, Vec<_>) = configurations
            .iter()
            .copied()
            .zip(&mut summaries)
            .filter(|(configuration, _)| applies(configuration))
            .unzip();
        if !chosen.is_empty() {
            let (plain, traced) = bench.measure(subject, &chosen)?;
            for (summary, traced) in summaries.into_iter().zip(&traced) {
                summary.add(subject, &plain, traced);
            }
        }
    }
    let report = Report {
        jdk: bench.jdk.release,
        size: options.size.to_string(),
        runs: bench.runs,
        pinned: options.pin,
        configurations: summaries,
    };
    if options.json {
        println!("{}", serde_json::to_string_pretty(&report)?);
    } else {
        table::print(&report);
    }
    Ok(())
}

fn select(names: &[String], size: Size) -> Result<Vec<Subject>> {
    if names.is_empty() {
        Subject::all(size)
    } else {
        names.iter().map(|name| Subject::named(name, size)).collect()
    }
}
