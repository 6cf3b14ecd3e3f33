use anyhow::Result;
use wiretap_tools::consistency::{Checker, Halt, Verdict};

use super::Status;
use crate::console;
use crate::source::{self, Source};

/// Prove that a history is whole, that its locks nest and that its reads saw the last writes
///
/// Exits 0 if so, 1 for a violation, 2 for a damaged history and 3 for one that is sound but cut, or
/// too large to check.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools check _wiretap")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let history = arguments.source.open()?;
    history.verify()?;
    let (header, names) = (history.header(), history.names()?);
    let mut checker = Checker::new(header.threads, header.kinds, &names, &history.notes()?);
    let outcome = source::read_events(&history, console::progress(history.event_count()), |batch| {
        Ok(checker.check(batch)?)
    });
    if let Some(halt @ Halt::OutOfRoom { .. }) = outcome.as_ref().err().and_then(|error| error.downcast_ref())
    {
        console::tell(format_args!("{halt}"));
        return Ok(Status::Undecided);
    }
    outcome?;
    let report = checker.finish(history.ending());
    console::report(&report, arguments.json)?;
    source::require_events(&history);
    Ok(match report.verdict {
        Verdict::Sound => Status::Clean,
        Verdict::Violated => Status::Findings,
        Verdict::Cut => Status::Undecided,
    })
}
