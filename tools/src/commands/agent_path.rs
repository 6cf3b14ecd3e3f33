use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;
use wiretap_tools::launch::find_library;

use super::Status;
use crate::console;

/// Print the library to pass to -agentpath
#[derive(clap::Args)]
#[command(after_help = "Example:\n  java \"-agentpath:$(wiretap-tools agent-path)\" -jar app.jar")]
pub struct Arguments {
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Library {
    path: PathBuf,
}

impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.path.display())
    }
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let path = find_library()?;
    ensure!(path.to_str().is_some(), "the agent's path, {}, is not UTF-8", path.display());
    console::report(&Library { path }, arguments.json)?;
    Ok(Status::Clean)
}
