use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use wiretap_datasets::Run;
use wiretap_datasets::dataset::{Dataset, Provenance, RowCounts, Writer};
use wiretap_datasets::export::{csv, doop, dot, jcg, tamiflex};
use wiretap_tools::original;
use wiretap_tools::printable::write_row;

use super::Status;
use crate::destination::{self, Readers, STDOUT};
use crate::expansion::Request;
use crate::ground_truth::{Need, Reading};
use crate::source::{self, DEFAULT_FOLDER};
use crate::{console, viewing};

/// Write a run's methods, call edges and points-to facts, or its timeline, for another tool
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools export _wiretap --format dot | dot -Tsvg > calls.svg\n  \
                        wiretap-tools export dataset --program app --format doop --out facts")]
pub struct Arguments {
    /// An output folder, a history or a dataset
    #[arg(default_value = DEFAULT_FOLDER)]
    source: PathBuf,
    /// The format to write
    #[arg(long, value_enum, ignore_case = true)]
    format: Format,
    /// The file or folder to write [default: stdout, for a format that is one file]
    #[arg(long, short, value_name = "PATH")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    /// Print what was written as a JSON object
    #[arg(long, requires = "out")]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The JSON of the JCG benchmark
    Jcg,
    /// A folder of Doop's .facts
    Doop,
    /// TamiFlex's refl.log
    Tamiflex,
    /// A graph for Graphviz
    Dot,
    /// A folder with a file for each table; to a .csv file or stdout, only the edges
    Csv,
    /// A folder with a dataset of one program
    Parquet,
    /// A folder with a history, as the original agent lays it out
    Original,
    /// A trace of a history's threads, methods and monitors, for ui.perfetto.dev
    Perfetto,
}

/// What `export` and `merge` report.
#[derive(Serialize)]
pub struct Written {
    pub out: String,
    /// Those of the run, which a format may hold only in part.
    pub rows: Option<RowCounts>,
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_row(f, "written", &self.out)?;
        self.rows.iter().try_for_each(|rows| write_row(f, "rows", rows))
    }
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { source, format, out, reading, json } = arguments;
    let out = out.filter(|out| out != STDOUT || matches!(format, Format::Perfetto));
    let folder = || out.as_deref().context("this format is a folder of files, so it needs --out DIR");
    let to_folder = |write: &dyn Fn(&Run, &Path) -> Result<()>| {
        let (folder, run) = (folder()?, reading.read(&source, Need::AnyTable)?);
        write(&run, folder).map(|()| Some(run))
    };
    let to_file = |name, need, write: fn(&Run, &mut dyn Write) -> io::Result<()>| {
        let run = reading.read(&source, need)?;
        destination::write(&file(out.as_deref(), name), Readers::Anyone, |out| write(&run, out))
            .map(|_| Some(run))
    };
    let names_folder =
        out.as_ref().is_some_and(|out| out.extension().is_none_or(|it| !it.eq_ignore_ascii_case("csv")));
    let run = match format {
        Format::Jcg => to_file("cg.json", Need::Calls, jcg::write),
        Format::Tamiflex => to_file("refl.log", Need::Calls, tamiflex::write),
        Format::Dot => to_file("calls.dot", Need::Calls, dot::write),
        Format::Csv if names_folder => to_folder(&csv::write_folder),
        Format::Csv => to_file("calls.csv", Need::AnyTable, csv::write),
        Format::Doop => to_folder(&doop::write_folder),
        Format::Parquet => to_folder(&|run, folder| write_dataset(run, &source, &reading, folder)),
        Format::Original => {
            let events = |recording: &_| reading.expander.events(recording, &Request::as_recorded());
            original::export(&source::locate(&source)?, folder()?, events).map(|()| None)
        }
        Format::Perfetto => {
            let out = out.as_deref().context("this format is binary, so it needs --out FILE")?;
            viewing::export_perfetto(&source::open(&source)?, reading.expander, out).map(|()| None)
        }
    }?;
    if let Some(out) = out.filter(|out| out != STDOUT) {
        console::report(
            &Written { out: out.display().to_string(), rows: run.as_ref().map(RowCounts::of) },
            json,
        )?;
    }
    Ok(Status::Clean)
}

/// Stdout, the file `out`, or the file of this `name` if `out` is a folder.
fn file(out: Option<&Path>, name: &str) -> PathBuf {
    let Some(out) = out else { return STDOUT.into() };
    let is_folder = out.is_dir() || out.as_os_str().as_encoded_bytes().ends_with(b"/");
    if is_folder { out.join(name) } else { out.to_owned() }
}

fn write_dataset(run: &Run, source: &Path, reading: &Reading, folder: &Path) -> Result<()> {
    let source = source.canonicalize()?;
    ensure!(
        Dataset::at(&source).is_none(),
        "{} is a dataset already, and its tables are Parquet",
        source.display()
    );
    if let Some(dataset) = Dataset::at(folder) {
        dataset
            .run(None)
            .ok()
            .context("--out holds a dataset of several programs; give it another folder")?;
    }
    let named_after = source.ancestors().find(|path| path.is_dir() && !path.ends_with(DEFAULT_FOLDER));
    let name = named_after.and_then(Path::file_name).map_or("program".into(), |name| name.to_string_lossy());
    let mut writer = Writer::create(folder)?;
    let provenance = Provenance { wiretap: Some(env!("CARGO_PKG_VERSION").into()), ..Provenance::default() };
    writer.add(reading.program.as_deref().unwrap_or(&name), &provenance, run)?;
    writer.finish().map(drop)
}
