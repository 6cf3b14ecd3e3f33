//! Times the workloads plain, under JaCoCo and under each recorder.

mod configuration;
mod figures;
mod measure;
mod pin;
mod table;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use wiretap_tests::{Jdk, Product, Size, Workload};

use crate::configuration::Configuration;
use crate::figures::{Report, Summary};
use crate::measure::Bench;

/// Times the workloads plain, under JaCoCo and under each recorder.
///
/// Output goes to TMPDIR and is deleted after each run. It can reach several GB.
#[derive(Parser)]
struct Options {
    /// tiny, small or large
    #[arg(long, default_value = "small")]
    size: Size,
    /// Workloads to run [default: all]
    #[arg(long, value_delimiter = ',')]
    workloads: Vec<String>,
    /// What to compare with the plain run: jacoco, reachable, pointsto, history, history-parallel, default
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
    let workloads = select(Workload::all(options.size)?, &options.workloads)?;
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
    for workload in &workloads {
        let (plain, traced) = bench.measure(workload, &configurations)?;
        for (summary, traced) in summaries.iter_mut().zip(&traced) {
            summary.add(workload, &plain, traced);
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

fn select(all: Vec<Workload>, names: &[String]) -> Result<Vec<Workload>> {
    if names.is_empty() {
        return Ok(all);
    }
    let find = |name: &String| {
        all.iter().find(|workload| workload.name == *name).cloned().with_context(|| {
            let known: Vec<_> = all.iter().map(|workload| workload.name.as_str()).collect();
            format!("no workload is called '{name}'; there are {}", known.join(", "))
        })
    };
    names.iter().map(find).collect()
}
