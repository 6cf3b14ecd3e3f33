//! `wiretap-tools`: records, replays and inspects runs of JVM programs.

mod commands;
mod console;
mod destination;
mod expansion;
mod exploring;
mod ground_truth;
mod prediction;
mod question;
mod recording;
mod source;
mod viewing;

use std::env;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use commands::*;

#[derive(Parser)]
#[command(
    version,
    about,
    after_help = "Example:\n  wiretap-tools record -- java -jar app.jar\n  wiretap-tools replay _wiretap"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Record(record::Arguments),
    Replay(replay::Arguments),
    Explore(explore::Arguments),
    Info(info::Arguments),
    Count(count::Arguments),
    Parse(parse::Arguments),
    Check(check::Arguments),
    Size(size::Arguments),
    Lockset(lockset::Arguments),
    Report(report::Arguments),
    Why(why::Arguments),
    Stack(stack::Arguments),
    Dataraces(predict::Races),
    Deadlocks(predict::Deadlocks),
    Bugs(predict::Bugs),
    Protocols(protocols::Arguments),
    Traversals(traversals::Arguments),
    Collect(collect::Arguments),
    Export(export::Arguments),
    Merge(merge::Arguments),
    Diff(diff::Arguments),
    Verify(verify::Arguments),
    PrintCfg(verify::GraphArguments),
    Bench(verify::BenchArguments),
    Jip(verify::JipArguments),
    Completions(completions::Arguments),
    Man(man::Arguments),
    AgentPath(agent_path::Arguments),
    #[command(name = recording::batch::WORKER_COMMAND, hide = true)]
    Worker(collect::WorkerArguments),
}

fn main() -> ExitCode {
    // These two exit as their program does, so their own failures, bad usage included, need a rarer status.
    let runs_program = env::args_os().nth(1).is_some_and(|name| name == "record" || name == "replay");
    let failure = if runs_program { Status::CannotRun } else { Status::BadInput };
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        Err(message) => {
            let _ = message.print();
            return if message.use_stderr() { failure } else { Status::Clean }.into();
        }
    };
    let outcome = match command {
        Command::Record(arguments) => record::run(arguments),
        Command::Replay(arguments) => replay::run(arguments),
        Command::Explore(arguments) => explore::run(arguments),
        Command::Info(arguments) => info::run(arguments),
        Command::Count(arguments) => count::run(arguments),
        Command::Parse(arguments) => parse::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Size(arguments) => size::run(arguments),
        Command::Lockset(arguments) => lockset::run(arguments),
        Command::Report(arguments) => report::run(arguments),
        Command::Why(arguments) => why::run(arguments),
        Command::Stack(arguments) => stack::run(arguments),
        Command::Dataraces(arguments) => predict::races(arguments),
        Command::Deadlocks(arguments) => predict::deadlocks(arguments),
        Command::Bugs(arguments) => predict::bugs(arguments),
        Command::Protocols(arguments) => protocols::run(arguments),
        Command::Traversals(arguments) => traversals::run(arguments),
        Command::Collect(arguments) => collect::run(arguments),
        Command::Export(arguments) => export::run(arguments),
        Command::Merge(arguments) => merge::run(arguments),
        Command::Diff(arguments) => diff::run(arguments),
        Command::Verify(arguments) => verify::run(arguments),
        Command::PrintCfg(arguments) => verify::print_cfg(arguments),
        Command::Bench(arguments) => verify::bench(arguments),
        Command::Jip(arguments) => verify::jip(arguments),
        Command::Completions(arguments) => completions::run(arguments, Cli::command()),
        Command::Man(arguments) => man::run(arguments, Cli::command()),
        Command::AgentPath(arguments) => agent_path::run(arguments),
        Command::Worker(arguments) => collect::work(arguments),
    };
    match outcome {
        Ok(status) => status.into(),
        Err(error) if error.downcast_ref().is_some_and(console::is_reader_gone) => Status::Clean.into(),
        Err(error) => {
            console::tell(format_args!("{error:#}"));
            verify::quote(&error);
            if error.is::<expansion::NotRecorded>() { Status::Undecided } else { failure }.into()
        }
    }
}
