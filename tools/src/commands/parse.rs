use std::fs::File;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::ops::Range;
use std::os::fd::AsFd;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use wiretap_history::original::{Instructions, NO_INSTRUCTION, Reader};
use wiretap_history::{AnyHistory, Batch, Checkpoint, History, Position};
use wiretap_tools::debug::StopAt;
use wiretap_tools::listing::{Listing, Style};
use wiretap_tools::original::{Spelling, write_json};
use wiretap_tools::query::{Criteria, Filter, Moment};

use super::Status;
use crate::console;
use crate::expansion::{Expander, Request};
use crate::question::{self, Question};
use crate::source::{self, AnySource, OriginalFlags};

/// Print a history's events, one a line
#[derive(clap::Args)]
#[command(
    disable_help_flag = true,
    after_help = "Example:\n  wiretap-tools parse _wiretap --field Account.balance --kind write --from 50% | head"
)]
pub struct Arguments {
    #[command(flatten)]
    source: AnySource,
    /// Start at a position (120.3), a point (120), a share of the run (50%) or `failure`
    #[arg(long, value_name = "POSITION")]
    from: Option<StopAt>,
    /// End with this position, or with the last event of this point
    #[arg(long, value_name = "POSITION")]
    to: Option<StopAt>,
    #[command(flatten)]
    criteria: Criteria,
    /// Print a JSON object on each line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    expander: Expander,
    #[command(flatten)]
    flags: OriginalFlags,
}

pub fn run(Arguments { source, from, to, criteria, json, expander, flags }: Arguments) -> Result<Status> {
    match source.open()? {
        AnyHistory::Own(recording) => {
            let events = expander.events(&recording, &Request::as_recorded())?;
            let question = Question { recording, events, expander };
            let style = if json { Style::Json } else { Style::Text };
            let listed = range(&question, from, to)
                .and_then(|range| parse_own(&question.events, range, &criteria, style));
            source::warn_if_cut(&question.recording);
            listed?;
        }
        AnyHistory::Original(reader) => {
            let is_unfiltered = from.is_none() && to.is_none() && criteria == Criteria::default();
            ensure!(is_unfiltered, "this history is in the original agent's format, which takes no filters");
            parse_original(reader, &flags, json)?;
        }
    }
    Ok(Status::Clean)
}

fn range(question: &Question, from: Option<StopAt>, to: Option<StopAt>) -> Result<Range<Position>> {
    let start = match from.map(|from| question.locate(from)).transpose()? {
        Some(Moment::At(position)) => position,
        moment => moment.map(Moment::horizon).unwrap_or_default(),
    };
    // An end beyond the run's is no mistake, so only what has to be looked up is.
    let end = match to {
        None => Moment::End,
        Some(StopAt::Event(position)) => Moment::At(position),
        Some(StopAt::Point(point)) => Moment::Point(point),
        Some(to) => question.locate(to)?,
    };
    let end = match end {
        Moment::Point(point) => Position { point, ordinal: u64::MAX },
        moment => moment.horizon(),
    };
    if to.is_some() {
        question::require_positions(&question.events)?;
    }
    ensure!(start < end || from.is_none(), "--from lies after --to");
    Ok(start..end)
}

fn parse_own(events: &History, range: Range<Position>, criteria: &Criteria, style: Style) -> Result<()> {
    let names = events.names()?;
    let filter = Filter::new(criteria, &names, &events.notes()?)?;
    let (mut listing, mut out) = (Listing::new(&names, events.header().threads, style), buffered_stdout());
    let (Checkpoint { mut position, events_before, .. }, mut batches) =
        match range.start == Position::default() {
            true => (Checkpoint::default(), events.events()),
            false => events.events_from(range.start)?,
        };
    let progress = progress(events.event_count()).with_position(events_before);
    while position < range.end
        && let Some(Batch { thread, events }) = batches.next()?
    {
        let (mut rest, is_taken) = (events, filter.takes_thread(thread));
        while is_taken && let Some(skipped) = rest.iter().position(|event| filter.takes(event)) {
            position.advance_over(&rest[..skipped]);
            if range.contains(&position) {
                listing.write_one(position, thread, &rest[skipped], &mut out)?;
            }
            position.advance(&rest[skipped]);
            rest = &rest[skipped + 1..];
        }
        position.advance_over(rest);
        source::show_progress(&progress, events);
    }
    Ok(out.flush()?)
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
    let progress = progress(history.event_count());
    let mut out = buffered_stdout();
    source::read_events(history, progress, |batch| write(batch, &mut out))?;
    Ok(out.flush()?)
}

/// Lines that go anywhere but to a file may reach the terminal, where a progress bar would garble them.
fn progress(events: u64) -> ProgressBar {
    let stdout = io::stdout().as_fd().try_clone_to_owned().map(File::from);
    match stdout.and_then(|file| file.metadata()).is_ok_and(|metadata| metadata.is_file()) {
        true => console::progress(events),
        false => ProgressBar::hidden(),
    }
}
