use std::fs::File;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::os::fd::AsFd;

use anyhow::Result;
use indicatif::ProgressBar;
use wiretap_history::original::{Instructions, NO_INSTRUCTION, Reader};
use wiretap_history::{AnyHistory, Batch, History};
use wiretap_tools::listing::{Listing, Style};
use wiretap_tools::original::{Spelling, write_json};

use super::Status;
use crate::console;
use crate::expansion::{Expander, Request};
use crate::source::{self, AnySource, OriginalFlags};

/// Print a history's events, one a line
#[derive(clap::Args)]
#[command(
    disable_help_flag = true,
    after_help = "Example:\n  wiretap-tools parse _wiretap | grep Account.balance | head"
)]
pub struct Arguments {
    #[command(flatten)]
    source: AnySource,
    /// Print a JSON object on each line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    expander: Expander,
    #[command(flatten)]
    flags: OriginalFlags,
}

pub fn run(Arguments { source, json, expander, flags }: Arguments) -> Result<Status> {
    match source.open()? {
        AnyHistory::Own(history) => {
            let events = expander.events(&history, &Request::as_recorded())?;
            let (names, style) = (events.names()?, if json { Style::Json } else { Style::Text });
            let mut listing = Listing::new(&names, history.header().threads, style);
            print_lines(&events, |batch, out| listing.write(batch, out))?;
            source::warn_if_cut(&history);
        }
        AnyHistory::Original(reader) => parse_original(reader, &flags, json)?,
    }
    Ok(Status::Clean)
}

fn parse_original(reader: Reader, flags: &OriginalFlags, json: bool) -> Result<()> {
    let spelling = Spelling::new(&flags.program(&reader)?);
    let mut instructions = flags.folder(&reader).map(Instructions::in_folder);
    let mut unplaced = 0u64;
    let mut instruction_of = |event: &_| -> Result<_> {
        let Some(instructions) = &mut instructions else { return Ok(NO_INSTRUCTION) };
        let found = instructions.of(event)?;
        unplaced += u64::from(found.is_none());
        Ok(found.unwrap_or(NO_INSTRUCTION))
    };
    let (mut line, mut out) = (Vec::new(), buffered_stdout());
    let extent = source::read_original(reader, flags.verbose, |_, event| {
        let instruction = flags.human_readable.then(|| instruction_of(event)).transpose()?;
        line.clear();
        if json {
            write_json(&spelling, event, instruction.filter(|&id| id != NO_INSTRUCTION), &mut line)?;
        } else {
            spelling.event(event, &mut line);
            if let Some(instruction) = instruction {
                line.extend(b"\n        ");
                spelling.instruction(instruction, &mut line);
            }
        }
        line.push(b'\n');
        Ok(out.write_all(&line)?)
    })?;
    out.flush()?;
    if unplaced > 0 {
        console::tell(format_args!("instructions/ has no entry for {unplaced} of the events"));
    }
    extent.warn_if_cut();
    Ok(())
}

pub(super) fn buffered_stdout() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

/// Prints what `write` makes of each batch.
pub(super) fn print_lines(
    history: &History,
    mut write: impl FnMut(Batch, &mut BufWriter<StdoutLock>) -> Result<()>,
) -> Result<()> {
    let progress =
        if prints_to_file() { console::progress(history.event_count()) } else { ProgressBar::hidden() };
    let mut out = buffered_stdout();
    source::read_events(history, progress, |batch| write(batch, &mut out))?;
    Ok(out.flush()?)
}

/// Lines that go anywhere else may reach the terminal, where a progress bar would garble them.
fn prints_to_file() -> bool {
    let stdout = io::stdout().as_fd().try_clone_to_owned().map(File::from);
    stdout.and_then(|file| file.metadata()).is_ok_and(|metadata| metadata.is_file())
}
