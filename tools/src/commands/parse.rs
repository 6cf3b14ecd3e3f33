use std::io::Write;
use std::ops::Range;

use anyhow::{Result, ensure};
use wiretap_history::original::{Instructions, NO_INSTRUCTION, Reader};
use wiretap_history::{AnyHistory, Batch, Checkpoint, History, Position};
use wiretap_tools::debug::StopAt;
use wiretap_tools::listing::{Listing, Style};
use wiretap_tools::original::{Spelling, write_json};
use wiretap_tools::query::{Criteria, Filter};

use super::Status;
use crate::console::{self, buffered_stdout};
use crate::expansion::{Expander, Request};
use crate::question::Question;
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
            let listed = question
                .range(from, to)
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

fn parse_own(events: &History, range: Range<Position>, criteria: &Criteria, style: Style) -> Result<()> {
    let names = events.names()?;
    let filter = Filter::new(criteria, &names, &events.notes()?)?;
    let (mut listing, mut out) = (Listing::new(&names, events.header().threads, style), buffered_stdout());
    let (Checkpoint { mut position, events_before, .. }, mut batches) =
        match range.start == Position::default() {
            true => (Checkpoint::default(), events.events()),
            false => events.events_from(range.start)?,
        };
    let progress = console::listing_progress(events.event_count()).with_position(events_before);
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
