mod analyses;
mod bugs;
mod protocols;
mod traversals;

use std::fmt;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use wiretap_findings::SourcePath;
use wiretap_history::{FILE_NAME, History};
use wiretap_recorders::Folder;
use wiretap_report::{Coverage, Lack, Page, Rendered};
use wiretap_tools::printable::{shell_word, write_row};

use self::analyses::{Choice, Subject};
use super::Status;
use crate::destination::{self, Readers};
use crate::expansion::Expander;
use crate::source::{self, Source};
use crate::{console, viewing};

const DEFAULT_NAME: &str = "report.html";
const REACHABLE: &str = "reachable.txt";
/// Near the start of every page.
const SIGNATURE: &str = r#"<meta name="generator" content="Wiretap">"#;
const RECORD: &str = "wiretap-tools record -- java ...";

/// Write one HTML page that shows a run: its threads, calls, methods and findings
///
/// The page works offline. Exits 0 once it is written, whatever it shows.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools report _wiretap --out run.html --source-path src")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The file to write, or - for stdout [default: report.html beside the history]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    analyses: Choice,
    /// Also check the protocols of the JDK's iterators, streams, readers, writers, JDBC and locks
    #[arg(long)]
    jdk_protocols: bool,
    #[command(flatten)]
    source_path: SourcePath,
    /// Print what was written as a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    expander: Expander,
}

#[derive(Serialize)]
struct Written {
    out: String,
    bytes: usize,
    findings: usize,
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_row(f, "written", &self.out)?;
        write_row(f, "findings", self.findings)
    }
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { source, out, analyses, jdk_protocols, source_path, json, expander } = arguments;
    let (path, sources) = (source.path(), source_path.open()?);
    let has_tables_only = path.join(REACHABLE).is_file() && !path.join(FILE_NAME).exists();
    let history = if has_tables_only { None } else { Some(source.open()?) };
    let file = history.as_ref().map_or_else(|| path.join(FILE_NAME), |history| history.path().to_owned());
    let destination = out.clone().map_or_else(|| default_destination(&file), Ok)?;
    destination::require_writable(&destination)?;

    let no_history = Lack { why: "This folder has no history.".into(), command: RECORD.into() };
    let subject =
        history.as_ref().map(|history| Subject { history, expander, jdk_protocols, path: shell_word(path) });
    let analyses = analyses.run(subject.as_ref(), &no_history);
    let survey = match &history {
        Some(history) => {
            viewing::survey(history, expander)?.map_err(|why| lack_of_events(history, expander, path, why))
        }
        None => Err(no_history.clone()),
    };
    let survey = survey.as_ref().map_err(Lack::clone);
    let Rendered { html, findings } = Page {
        path,
        history: history.as_ref().ok_or(no_history),
        coverage: survey.clone().map(Coverage::of).or_else(|lack| coverage_beside(&file).ok_or(lack)),
        survey,
        analyses,
        sources: &sources,
    }
    .render()?;

    if out.is_none() {
        Folder::list_as_own(&destination);
    }
    if destination::write(&destination, Readers::Owner, |out| out.write_all(html.as_bytes()))? {
        console::report(
            &Written { out: destination.display().to_string(), bytes: html.len(), findings },
            json,
        )?;
    }
    history.iter().for_each(source::warn_if_cut);
    Ok(Status::Clean)
}

/// Beside the history, where it replaces only an earlier page.
fn default_destination(history: &Path) -> Result<PathBuf> {
    let path = if history.ends_with(FILE_NAME) {
        history.with_file_name(DEFAULT_NAME)
    } else {
        history.with_extension("html")
    };
    if path.symlink_metadata().is_ok() {
        let mut start = Vec::new();
        let read = File::open(&path).and_then(|file| file.take(512).read_to_end(&mut start));
        read.with_context(|| format!("cannot read {}", path.display()))?;
        let is_ours = String::from_utf8_lossy(&start).contains(SIGNATURE);
        ensure!(is_ours, "Wiretap did not write {}, and will not replace it; give --out", path.display());
    }
    Ok(path)
}

fn lack_of_events(history: &History, expander: Expander, path: &Path, why: String) -> Lack {
    let command = match expander.needs_leave_for(history) {
        true => format!("wiretap-tools report {} --run", shell_word(path)),
        false => "wiretap-tools record --recorder BinaryHistoryLogger -- java ...".into(),
    };
    Lack { why: format!("{why}."), command }
}

/// The tables of ReachableMethods. Those beside a history that was set aside are another run's.
fn coverage_beside(history: &Path) -> Option<Coverage> {
    let read =
        |name| fs::read_to_string(history.with_file_name(name)).ok().filter(|_| history.ends_with(FILE_NAME));
    Some(Coverage::of_tables(&read("classes.txt")?, &read("methods.txt")?, &read(REACHABLE)?))
}
