use anyhow::Result;
use wiretap_tools::summary::Summary;

use super::Status;
use crate::console;
use crate::source::Source;

/// Describe a recorded run
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools info _wiretap")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    console::report(&Summary::of(&arguments.source.open()?)?, arguments.json)?;
    Ok(Status::Clean)
}
