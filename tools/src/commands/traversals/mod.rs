mod drawings;
mod lookups;

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::{env, io};

use anyhow::{Result, bail, ensure};
use wiretap_datasets::output::Output;
use wiretap_findings::SourcePath;
use wiretap_history::{FILE_NAME, History};
use wiretap_tools::launch::{Agent, is_java, recording_command};
use wiretap_traversals::travioli::{self, Trace};
use wiretap_traversals::{Analysis, Findings, files, jvm};

use self::lookups::Lookup;
use super::Status;
use crate::console;
use crate::expansion::{Expander, Request};
use crate::recording::{Keep, Plan, Results};
use crate::source::{self, DEFAULT_FOLDER};

const TRAVIOLI_FOLDER: &str = ".travioli";
/// Holds the results, beside the history or the trace.
const RESULTS_FOLDER: &str = "traversals";
/// Holds the history of a command, among the results.
const RECORDING_FOLDER: &str = "recording";

/// Find the traversals of data structures, and the redundant ones that make code quadratic
///
/// Reads a history, or a folder that Travioli has recorded. Given two runs on inputs of different size, shows
/// which redundant traversals grow faster than linearly. Exits 1 if any traversal is redundant.
#[derive(clap::Args)]
#[command(
    disable_help_subcommand = true,
    after_help = "Example:\n  wiretap-tools traversals -- java -jar app.jar\n  \
                  wiretap-tools traversals small-run large-run\n  wiretap-tools traversals .travioli --out results"
)]
pub struct Arguments {
    /// A history, its folder, or Travioli's folder; or two of them [default: _wiretap, or else .travioli]
    #[arg(value_name = "RUN", num_args = 0..=2, conflicts_with = "command")]
    runs: Vec<PathBuf>,
    /// The folder for traversals.out, aec.json and the access graphs [default: traversals, in the run's folder]
    #[arg(long, value_name = "DIR", global = true)]
    out: Option<PathBuf>,
    /// Print a JSON object
    #[arg(long, global = true)]
    json: bool,
    /// How many redundant traversals to print
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// How many structures of each kind to tag in traversals.out, as a sample to review
    #[arg(long, value_name = "N", default_value_t = 10)]
    samples: usize,
    #[command(flatten)]
    sources: SourcePath,
    #[command(flatten)]
    expander: Expander,
    /// A program to record first, into _wiretap, or with --out into DIR/recording
    #[arg(last = true)]
    command: Vec<OsString>,
    #[command(flatten, next_help_heading = "For Travioli's traces")]
    travioli: TravioliFlags,
    #[command(subcommand)]
    lookup: Option<Lookup>,
}

#[derive(clap::Args)]
#[group(skip)]
struct TravioliFlags {
    /// Do not analyse the functions of these files [default: $TRAVIOLI_EXCLUDE_PATTERN, or else node_modules/]
    #[arg(long, value_name = "REGEX")]
    exclude: Option<String>,
    /// Analyse every activation even of an irregular deep recursion, which can take quadratic time
    #[arg(long)]
    exhaustive: bool,
    /// The file of events
    #[arg(long, alias = "trace_csv", value_name = "NAME", default_value = travioli::TRACE)]
    trace_csv: PathBuf,
    /// The file of names
    #[arg(long, alias = "strings_json", value_name = "NAME", default_value = travioli::STRINGS)]
    strings_json: PathBuf,
    /// The file of locations
    #[arg(long, alias = "smap_json", value_name = "NAME", default_value = travioli::SOURCE_MAP)]
    smap_json: PathBuf,
}

/// One run, analysed.
struct Outcome {
    analysis: Analysis,
    findings: Findings,
    folder: PathBuf,
    is_cut: bool,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { out, json, .. } = &arguments;
    if let Some(lookup) = &arguments.lookup {
        return lookup.run(out.as_deref(), *json);
    }
    let sources = arguments.sources.open()?;
    let runs = match &arguments.runs[..] {
        [] if !arguments.command.is_empty() => vec![record(&arguments)?],
        [] if !Path::new(DEFAULT_FOLDER).exists() && Path::new(TRAVIOLI_FOLDER).exists() => {
            vec![TRAVIOLI_FOLDER.into()]
        }
        [] => vec![DEFAULT_FOLDER.into()],
        [_] | [_, _] => arguments.runs.clone(),
        _ => bail!("at most two runs can be compared"),
    };
    let mut outcomes = runs.iter().map(|run| analyse(run, &arguments)).collect::<Result<Vec<_>>>()?;
    outcomes
        .sort_by_key(|outcome| outcome.findings.traversals.iter().map(|finding| finding.reads).sum::<u64>());
    let Outcome { analysis, mut findings, folder, is_cut } = outcomes.pop().expect("there is a run");
    ensure!(
        analysis.activations > 0 || arguments.command.is_empty(),
        "the command ended before any of the program's code ran"
    );
    if let Some(smaller) = outcomes.first() {
        findings.compare_with(&smaller.findings);
    }

    let folder = out.clone().unwrap_or_else(|| folder.join(RESULTS_FOLDER));
    let output = Output::claim_for(&folder, files::is_result)?.private();
    for (name, content) in files::contents(&analysis, arguments.samples) {
        output.write(&name, |file| file.write_all(content.as_bytes()))?;
    }
    console::report(&findings.listing(arguments.top, &sources), *json)?;
    if !json {
        console::tell(format_args!(
            "every traversal is listed in {}",
            folder.join(files::TRAVERSALS).display()
        ));
    }
    Ok(match findings.redundant.is_empty() {
        false => Status::Findings,
        true if is_cut => Status::Undecided,
        true => Status::Clean,
    })
}

/// Runs the program under the agent, and returns the folder of its history.
fn record(Arguments { command, out, json, .. }: &Arguments) -> Result<PathBuf> {
    let (program, its_arguments) = command.split_first().expect("there is a command");
    let folder = out.as_ref().map_or(DEFAULT_FOLDER.into(), |out| out.join(RECORDING_FOLDER));
    let results = Results::claim(&folder, is_java(program))?;
    let mut agent = Agent::find()?;
    agent.set("outfolder", path::absolute(results.path())?);
    let mut command = recording_command(agent, program, its_arguments);
    if *json {
        command.stdout(io::stderr());
    }
    let earlier = results.survey()?;
    Plan { until_failure: None, keep: Keep::All, timeout: None }.run(command, &results)?;
    match &results.added_since(&earlier)?[..] {
        [jvm] => Ok(jvm.folder().into()),
        [] => bail!("nothing was recorded"),
        jvms => {
            bail!("{} JVMs were recorded in {}; name the folder of one", jvms.len(), results.path().display())
        }
    }
}

fn analyse(run: &Path, Arguments { expander, travioli, .. }: &Arguments) -> Result<Outcome> {
    let (analysis, folder, is_cut) = if run.join(&travioli.trace_csv).is_file() {
        (travioli.analyse(run)?, run.into(), false)
    } else {
        let recording = run.join(RECORDING_FOLDER);
        let is_among_results =
            run.join(files::TRAVERSALS).is_file() && !run.join(FILE_NAME).exists() && recording.is_dir();
        let history = source::open(if is_among_results { &recording } else { run })?;
        let analysis = analyse_history(&history, *expander)?;
        source::warn_if_cut(&history);
        (analysis, history.path().with_file_name(""), history.ending().is_none())
    };
    Ok(Outcome { findings: Findings::of(&analysis), analysis, folder, is_cut })
}

/// Replays `history` first, unless it has the events that this takes.
pub fn analyse_history(history: &History, expander: Expander) -> Result<Analysis> {
    let events = expander.events(history, &Request::of(jvm::KINDS).with("detail", jvm::DETAIL))?;
    let names = events.names()?;
    let mut detector = jvm::Detector::new(&names, &history.header().launch);
    source::read_events(&events, console::progress(events.event_count()), |batch| {
        detector.take(batch);
        Ok(())
    })?;
    Ok(detector.finish())
}

impl TravioliFlags {
    fn analyse(&self, folder: &Path) -> Result<Analysis> {
        let [events, strings, source_map] =
            [&self.trace_csv, &self.strings_json, &self.smap_json].map(|name| folder.join(name));
        let mut options = travioli::Options::default();
        if self.exhaustive {
            options.credit = usize::MAX;
        }
        if let Some(exclude) = self.exclude.clone().or_else(|| env::var("TRAVIOLI_EXCLUDE_PATTERN").ok()) {
            options.exclude = exclude;
        }
        let bar = console::byte_progress(events.metadata()?.len());
        let analysis = travioli::analyse(&Trace { events, strings, source_map }, &options, |bytes| {
            bar.set_position(bytes)
        })?;
        drop(bar);
        if analysis.abridged > 0 {
            console::tell(format_args!(
                "{} activations deep in a recursion were analysed only as part of outer ones; --exhaustive takes each",
                analysis.abridged
            ));
        }
        Ok(analysis)
    }
}
