use std::io::{self, BufWriter, Write};

use anyhow::Result;
use serde_json::json;
use wiretap_history::original::Reader;
use wiretap_history::{AnyHistory, History, Kinds};
use wiretap_tools::census::event_kinds;
use wiretap_tools::consistency::{Checker, Halt, Report, Verdict};
use wiretap_tools::original::{self, Finding, Spelling};
use wiretap_tools::printable::{self, shell_path};

use super::Status;
use crate::console;
use crate::source::{self, AnySource, OriginalFlags};

/// Prove that a history is whole, that its locks nest and that its reads saw the last writes
///
/// Exits 0 if so, 1 for a violation, 2 for a damaged history and 3 for one that is sound but cut, or
/// too large to check.
#[derive(clap::Args)]
#[command(disable_help_flag = true, after_help = "Example:\n  wiretap-tools check _wiretap")]
pub struct Arguments {
    #[command(flatten)]
    source: AnySource,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: OriginalFlags,
    #[command(flatten)]
    _prediction: PredictionFlags,
}

/// The original's `check` takes the flags of its predictions too, and uses none.
#[derive(clap::Args)]
#[group(skip)]
struct PredictionFlags {
    #[arg(short, long, hide = true)]
    filter: Option<String>,
    #[arg(short, long, hide = true)]
    prover: Option<String>,
    #[arg(short = 'o', long, hide = true)]
    proof: Option<String>,
    #[arg(long, hide = true)]
    ignore: Option<String>,
    #[arg(long, hide = true)]
    chunk_size: Option<String>,
    #[arg(long, hide = true)]
    chunk_offset: Option<String>,
    #[arg(long, hide = true)]
    solver: Option<String>,
    #[arg(long, hide = true)]
    solve_time: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    match arguments.source.open()? {
        AnyHistory::Own(history) => check_own(&history, arguments.json),
        AnyHistory::Original(reader) => check_original(reader, &arguments.flags, arguments.json),
    }
}

fn check_own(history: &History, json: bool) -> Result<Status> {
    history.verify()?;
    let (header, names) = (history.header(), history.names()?);
    let mut checker = Checker::new(header.threads, header.kinds, &names, &history.notes()?);
    let outcome = source::read_events(history, console::progress(history.event_count()), |batch| {
        Ok(checker.check(batch)?)
    });
    if let Some(halt @ Halt::OutOfRoom { .. }) = outcome.as_ref().err().and_then(|error| error.downcast_ref())
    {
        console::tell(format_args!("{halt}"));
        return Ok(Status::Undecided);
    }
    outcome?;
    let report =
        Report { first_events_only: history.has_first_events_only(), ..checker.finish(history.ending()) };
    console::report(&report, json)?;
    if event_kinds(header.kinds) == Kinds::NONE {
        let (path, out) = (history.path(), history.path().with_file_name("events"));
        console::tell(format_args!("{} holds only the schedule and inputs, not the events", path.display()));
        let (path, out) = (shell_path(path), shell_path(out));
        console::tell(format_args!(
            "to get them, run: wiretap-tools replay {path} --recorder BinaryHistoryLogger --out {out}"
        ));
    }
    Ok(status_of(report.verdict))
}

fn check_original(reader: Reader, flags: &OriginalFlags, json: bool) -> Result<Status> {
    let spelling = Spelling::new(&flags.program(&reader)?);
    let (mut checker, mut warnings) = (original::Checker::new(&spelling), BufWriter::new(io::stderr()));
    let extent = source::read_original(reader, flags.verbose, |index, event| {
        if checker.check(index, event) == Finding::NoEarlierWrite {
            // Warnings that nobody reads must not cost the verdict.
            _ = warnings.write_all(checker.warning(index, event).as_bytes());
        }
        Ok(())
    })?;
    drop(warnings);
    let (violation, cut) = (checker.violation(), extent.is_cut());
    let verdict = Verdict::of(violation.is_some(), cut);
    let mut out = console::buffered_stdout();
    let written = if json {
        let report = json!({"verdict": verdict, "cut": cut, "events": extent.events, "violation": violation});
        writeln!(out, "{}", printable::json(&report))
    } else {
        write!(out, "{checker}")
    };
    match written.and_then(|()| out.flush()) {
        Err(error) if !console::is_reader_gone(&error) => return Err(error.into()),
        _ => extent.warn_if_cut(),
    }
    Ok(status_of(verdict))
}

fn status_of(verdict: Verdict) -> Status {
    match verdict {
        Verdict::Sound => Status::Clean,
        Verdict::Violated => Status::Findings,
        Verdict::Cut => Status::Undecided,
    }
}
