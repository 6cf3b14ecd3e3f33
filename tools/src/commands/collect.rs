use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wiretap_datasets::batch::{Shard, Store};
use wiretap_datasets::corpus::{self, Corpus, Defaults};
use wiretap_datasets::dataset::{self, Table};
use wiretap_recorders::RECORDERS;
use wiretap_tools::launch::find_library;
use wiretap_tools::printable::write_row;

use super::Status;
use crate::console;
use crate::recording::batch::{self, Batch, Outcome, Settings, Slurm};

const METHODS: &str = "ReachableMethods";

/// Run each program of a corpus, and write a dataset of Parquet tables
///
/// Running the command again skips the programs that have finished, unless their inputs changed. Exits 0 if
/// every program succeeded, 1 if some did not, and 3 if some have no outcome yet.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wiretap-tools collect corpus.toml --out dataset --recorder CallGraph --jobs 8\n  \
                        wiretap-tools collect njr-1 --out /shared/dataset --slurm --sbatch=--time=30\n\n\
                        A manifest:\n  [[program]]\n  name = \"app\"\n  args = [\"-jar\", \"app.jar\"]\n  timeout = 60\n  \
                        # Also: jdk, stdin, directory, memory, inputs"
)]
pub struct Arguments {
    /// A TOML file with a [[program]] table for each program, or a folder in NJR's layout
    manifest: PathBuf,
    /// The folder for the dataset and for each program's results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Recorders to run beside ReachableMethods: CallGraph for call edges, PointsTo for points-to facts
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    recorder: Vec<String>,
    /// Any other option of the agent; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    option: Vec<String>,
    /// How many programs run at a time [default: one for each processor, or as many as Slurm allows]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The time limit of programs for which the manifest has none
    #[arg(long, value_name = "SECONDS", default_value = "600")]
    timeout: f64,
    /// Likewise their memory limit, such as 2G
    #[arg(long, value_name = "SIZE", value_parser = corpus::memory_limit)]
    memory: Option<u64>,
    /// Likewise their JDK [default: JAVA_HOME, or the java on PATH]
    #[arg(long, value_name = "DIR")]
    jdk: Option<PathBuf>,
    /// Also run again the programs that finished badly
    #[arg(long)]
    retry: bool,
    /// Run only every Nth program, from the Ith; `merge` unites the datasets
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run the programs as a Slurm job array, and wait for it. The nodes must share the folders
    #[arg(long)]
    slurm: bool,
    #[command(flatten)]
    cluster: Slurm,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct WorkerArguments {
    #[arg(long, requires = "shard")]
    plan: Option<PathBuf>,
    #[arg(long)]
    shard: Option<Shard>,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_row(f, "programs", format_args!("{} run, {} finished before", self.ran, self.skipped))?;
        let statuses = self.statuses.iter().map(|(status, count)| format!("{count} {status}"));
        let missing = (self.missing > 0).then(|| format!("{} without results", self.missing));
        let statuses = Vec::from_iter(statuses.chain(missing)).join(", ");
        write_row(f, "statuses", if statuses.is_empty() { "none" } else { &statuses })?;
        write_row(f, "rows", &self.rows)
    }
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { manifest, out, recorder, option, timeout, memory, jdk, retry, .. } = arguments;
    let java = jdk.map(|jdk| corpus::launcher(&jdk)).transpose()?.or_else(corpus::default_launcher);
    let corpus = Corpus::open(&manifest, Defaults { java, timeout: corpus::time_limit(timeout)?, memory })?;
    let recorders = recorders(&recorder)?;
    let options = agent_options(&recorders, &option)?;
    let tables = [("CallGraph", Table::Calls), ("CallGraph", Table::Lookups), ("PointsTo", Table::Facts)];
    let tables = tables.into_iter().filter(|(name, _)| recorders.contains(name)).map(|(_, table)| table);
    let batch = Batch {
        corpus,
        shard: arguments.shard.unwrap_or(Shard::ALL),
        settings: Settings { library: find_library()?, store: Store::open(&out)?, options, retries: retry },
        tables: tables.collect(),
    };
    if !option.is_empty() {
        batch.try_options()?;
    }
    let slurm = arguments.slurm.then_some(&arguments.cluster);
    let outcome = batch.collect(arguments.jobs.map(NonZeroUsize::get), slurm)?;
    console::report(&outcome, arguments.json)?;
    Ok(if outcome.missing > 0 || outcome.statuses.contains_key(&dataset::Status::Interrupted) {
        Status::Undecided
    } else if outcome.statuses.keys().all(|&status| status == dataset::Status::Ok) {
        Status::Clean
    } else {
        Status::Findings
    })
}

/// The recorders of these names and one that lists methods, in a fixed order.
fn recorders(names: &[String]) -> Result<Vec<&'static str>> {
    let known = || RECORDERS.iter().map(|recorder| recorder.name);
    let names: Vec<_> = names.iter().flat_map(|name| name.split('+')).map(str::trim).collect();
    for name in &names {
        let is_known = known().any(|known| known.eq_ignore_ascii_case(name));
        ensure!(
            is_known,
            "unknown recorder '{name}'; the valid ones are {}",
            Vec::from_iter(known()).join(", ")
        );
    }
    let is_named = |known: &&str| names.iter().any(|name| known.eq_ignore_ascii_case(name));
    let mut chosen: Vec<_> = known().filter(|known| *known != METHODS).filter(is_named).collect();
    // The analyzer lists them too.
    if !chosen.iter().any(|name| name.starts_with(METHODS)) {
        chosen.insert(0, METHODS);
    }
    Ok(chosen)
}

fn agent_options(recorders: &[&str], given: &[String]) -> Result<Vec<String>> {
    let pairs = given.iter().map(|option| option.split_once('=')).collect::<Option<Vec<_>>>();
    let pairs = pairs.context("--option takes KEY=VALUE")?;
    let has = |key| pairs.iter().any(|(given, _)| given.eq_ignore_ascii_case(key));
    ensure!(!has("outfolder") && !has("recorder"), "use --out and --recorder, and not those options");
    let mut options = vec![format!("recorder={}", recorders.join("+"))];
    if recorders.contains(&"PointsTo") && !has("pointsto") {
        options.push("pointsto=facts".into());
    }
    options.extend_from_slice(given);
    Ok(options)
}

pub fn work(arguments: WorkerArguments) -> Result<Status> {
    match arguments.plan.zip(arguments.shard) {
        Some((plan, shard)) => batch::run_array_task(&plan, shard)?,
        None => batch::serve()?,
    }
    Ok(Status::Clean)
}
