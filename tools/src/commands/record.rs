use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use wiretap_tools::launch::{Agent, is_java, recording_command};

use super::{Status, exec, seconds};
use crate::recording::{End, Keep, Plan, Results, exit_like};
use crate::source::DEFAULT_FOLDER;

/// Run a program under the agent
///
/// The command may be `java`, a build tool or a script. Each JVM that the latter two start is recorded in a
/// sub-folder of its own, except a build tool's own, and each failure is printed with the command that replays
/// it. Exits as the program does, or with 124 after a timeout, and 125 if it cannot be started.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wiretap-tools record --recorder BinaryHistoryLogger -- java -jar app.jar\n  \
                  wiretap-tools record --until-failure 200 --keep failed -- mvn test"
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
    /// Run the command up to N times, and stop at its first failure
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    until_failure: Option<u32>,
    /// Which recordings to keep
    #[arg(long, value_enum, value_name = "WHICH", default_value_t = Keep::All)]
    keep: Keep,
    /// End a run that takes longer, with every process that it started
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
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
    let Arguments { recorder, out, seed, mut option, until_failure, keep, timeout, command } = arguments;
    let (program, its_arguments) = command.split_first().expect("clap requires a command");
    let out = out.or_else(|| {
        let index = option.iter().position(|(key, _)| key.eq_ignore_ascii_case("outfolder"))?;
        Some(option.remove(index).1.into())
    });
    // A script may start its JVMs in other directories.
    let absolute = |folder: &Path| path::absolute(folder).context("cannot use the output folder");
    let command_writing_to = |folder: Option<&Path>| -> Result<Command> {
        let mut agent = Agent::find()?;
        agent.set_recorders(&recorder);
        if let Some(folder) = folder {
            agent.set("outfolder", absolute(folder)?);
        }
        if let Some(seed) = seed {
            agent.set("seed", seed.to_string());
        }
        for (key, value) in &option {
            agent.set(key, value);
        }
        Ok(recording_command(agent, program, its_arguments))
    };

    let is_one_jvm = is_java(program);
    if is_one_jvm && until_failure.is_none() && keep == Keep::All && timeout.is_none() {
        return Err(exec(command_writing_to(out.as_deref())?));
    }
    let results = Results::claim(out.as_deref().unwrap_or(Path::new(DEFAULT_FOLDER)), is_one_jvm)?;
    let command = command_writing_to(Some(results.path()))?;
    match (Plan { until_failure, keep, timeout }).run(command, &results)? {
        End::TimedOut => Ok(Status::TimedOut),
        End::Exited(status) => exit_like(status),
    }
}
