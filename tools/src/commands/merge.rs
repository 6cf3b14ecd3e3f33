use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wiretap_datasets::Run;
use wiretap_datasets::dataset::{Dataset, RowCounts};

use super::Status;
use super::export::Written;
use crate::console;
use crate::ground_truth::{Need, Reading};

/// Unite runs, or datasets
///
/// Runs give an output folder with every method, edge and fact, and the sums of the counts. Datasets, such as the
/// shards of a corpus, give one with all of their programs.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools merge run-1 run-2 --out both\n  \
                        wiretap-tools merge shard-* --out dataset")]
pub struct Arguments {
    /// Output folders and histories, or datasets
    #[arg(required = true)]
    sources: Vec<PathBuf>,
    /// The folder to write
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    reading: Reading,
    /// Print what was written as a JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { sources, out, reading, json } = arguments;
    let datasets: Vec<_> = sources.iter().filter_map(|source| Dataset::at(source)).collect();
    let rows = if datasets.is_empty() || reading.program.is_some() {
        let mut all = Run::default();
        for source in &sources {
            all.unite(reading.read(source, Need::AnyTable)?);
            let is_out = out.canonicalize().ok() == Some(source.canonicalize()?);
            ensure!(!is_out, "{} is one of the runs; give --out another folder", out.display());
        }
        all.write(&out)?;
        RowCounts::of(&all)
    } else {
        for source in &sources {
            let fault =
                || format!("{} has no runs.parquet, and only datasets merge with datasets", source.display());
            Dataset::at(source).with_context(fault)?;
        }
        Dataset::merge(&datasets, &out)?
    };
    console::report(&Written { out: out.display().to_string(), rows: Some(rows) }, json)?;
    Ok(Status::Clean)
}
