use std::fmt;

use anyhow::Result;
use clap_complete::Shell;
use serde::Serialize;

use super::Status;
use crate::console;

/// Print the script that completes these commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(wiretap-tools completions bash)")]
pub struct Arguments {
    /// The shell
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
    /// Print a JSON object, with the script as `text`
    #[arg(long)]
    json: bool,
}

/// A file that comes from the command's definition.
#[derive(Serialize)]
struct Generated {
    text: String,
}

impl fmt::Display for Generated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

pub(super) fn print(text: String, json: bool) -> Result<Status> {
    console::report(&Generated { text }, json)?;
    Ok(Status::Clean)
}

pub fn run(Arguments { shell, json }: Arguments, definition: clap::Command) -> Result<Status> {
    // The generators would offer hidden subcommands too.
    let shown = definition.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut public =
        clap::Command::new(env!("CARGO_BIN_NAME")).version(env!("CARGO_PKG_VERSION")).subcommands(shown);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut public, env!("CARGO_BIN_NAME"), &mut script);
    // For bash, clap_complete 4.6 spells the hyphen of our name in two ways, and then completes no flag.
    print(String::from_utf8(script)?.replace("wiretap__subcmd__tools", "wiretap__tools"), json)
}
