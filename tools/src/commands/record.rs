use std::ffi::OsString;
use std::path::{self, PathBuf};

use anyhow::Result;
use wiretap_tools::launch::{Agent, find_library, recording_command};

use super::{Status, exec};

/// Run a program under the agent
///
/// A command other than `java` gets the agent through JAVA_TOOL_OPTIONS, and each JVM that it starts writes to
/// a sub-folder of its own. Exits as the program does, or with 125 if it cannot be started.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wiretap-tools record --recorder BinaryHistoryLogger -- java -jar app.jar"
)]
pub struct Arguments {
    /// The recorders to run [default: record just enough to replay]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    recorder: Vec<String>,
    /// The folder for the results [default: _wiretap]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Repeat the schedule that this seed gave before
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Any other option of the agent; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    option: Vec<(String, String)>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

fn key_and_value(option: &str) -> Result<(String, String), &'static str> {
    let (key, value) =
        option.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("expected KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let mut agent = Agent::new(&find_library()?)?;
    agent.set_recorders(&arguments.recorder);
    if let Some(folder) = arguments.out {
        // A script may start its JVMs in other directories.
        agent.set("outfolder", path::absolute(folder)?);
    }
    if let Some(seed) = arguments.seed {
        agent.set("seed", seed.to_string());
    }
    for (key, value) in &arguments.option {
        agent.set(key, value);
    }
    let (program, its_arguments) = arguments.command.split_first().expect("clap requires a command");
    Err(exec(recording_command(agent, program, its_arguments)))
}
