use anyhow::Result;
use wiretap_tools::debug::StopAt;
use wiretap_tools::query::Stacks;

use super::Status;
use crate::console;
use crate::expansion::Expander;
use crate::question::Question;
use crate::source::Source;

/// Show every thread's stack and locks at one moment
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools stack _wiretap --at 50%")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// A position (120.3), a point (120), a share of the run (50%) or `failure` [default: the end]
    #[arg(long, value_name = "POSITION")]
    at: Option<StopAt>,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    expander: Expander,
}

pub fn run(Arguments { source, at, json, expander }: Arguments) -> Result<Status> {
    let question = Question::about(source.open()?, expander)?;
    let stacks = Stacks::at(question.moment(at)?, &question.events, &question.events.names()?)?;
    console::report(&stacks, json)?;
    Ok(Status::Clean)
}
