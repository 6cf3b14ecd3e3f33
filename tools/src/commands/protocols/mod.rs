mod classes;
mod draw;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, panic, thread};

use anyhow::{Context, Result};
use wiretap_classpath::{Class, Method};
use wiretap_findings::SourcePath;
use wiretap_history::History;
use wiretap_protocols::run::{KINDS, Monitor};
use wiretap_protocols::{Catalogue, Report, STACK_SIZE, flow};

pub use self::classes::{Classes, load};
use super::Status;
use crate::expansion::{Expander, Request};
use crate::{console, source};

/// Check that objects are called in the order that their class's protocol allows
///
/// Checks bytecode without running it, or with --history a recorded run. Exits 0 if all is well, 1 for a
/// violation, 2 for bad input, and 3 if there is none but something could not be checked.
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Examples:\n  wiretap-tools protocols --class-path build Main\n  \
        wiretap-tools protocols --class-path library.jar --all --jdk-protocols\n  \
        wiretap-tools protocols --history _wiretap\n  \
        wiretap-tools protocols draw '{open; {close; end}}' > protocol.svg"
)]
pub struct Arguments {
    #[command(subcommand)]
    subcommand: Option<Subcommand>,
    /// The class to start from [default: the Main-Class of a jar]
    #[arg(value_name = "CLASS")]
    main: Option<String>,
    /// The method to start from, by name or with its descriptor
    #[arg(short = 'm', long, value_name = "METHOD", default_value = "main", conflicts_with = "all")]
    entry_method: String,
    /// Check a library: start from each method that its clients can reach
    #[arg(long, conflicts_with_all = ["main", "history"])]
    all: bool,
    /// Check a recorded run: a history, or the folder that holds it
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,
    #[command(flatten)]
    classes: Classes,
    /// Do not report objects that are left before their protocol ends
    #[arg(long)]
    allow_unfinished: bool,
    /// Write the automata of the protocols that were met to this file, in Graphviz's DOT
    #[arg(short = 'd', long, value_name = "FILE", num_args = 0..=1, default_missing_value = "protocols.dot")]
    dot: Option<PathBuf>,
    /// Tropicode's flow analysis, which is always on
    #[arg(short = 'f', hide = true)]
    _flow: bool,
    #[command(flatten)]
    sources: SourcePath,
    #[command(flatten)]
    expander: Expander,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    /// Print a SARIF log
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
}

#[derive(clap::Subcommand)]
enum Subcommand {
    Draw(draw::Arguments),
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let work = move || match &arguments.subcommand {
        Some(Subcommand::Draw(arguments)) => draw::run(arguments),
        None => check(&arguments),
    };
    thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn(work)?
        .join()
        .unwrap_or_else(|it| panic::resume_unwind(it))
}

fn check(arguments: &Arguments) -> Result<Status> {
    let sources = arguments.sources.open()?;
    let history = arguments.history.as_deref().map(crate::source::open).transpose()?;
    let catalogue = arguments.classes.open(history.as_ref())?;
    let mut report = match &history {
        Some(history) => check_run(&catalogue, history, arguments.expander, arguments.allow_unfinished)?,
        None if arguments.all => flow::check_library(&catalogue, arguments.allow_unfinished)?,
        None => flow::check_program(&catalogue, entry(&catalogue, arguments)?, arguments.allow_unfinished)?,
    };
    report.warnings.iter().for_each(|warning| console::tell(format_args!("warning: {warning}")));
    let protocols = catalogue.found();
    if protocols.is_empty() {
        console::tell("no class that was met has a protocol; --jdk-protocols adds some for the JDK");
    }
    if let Some(file) = &arguments.dot {
        write(Some(file), &protocols.iter().map(|protocol| protocol.to_dot()).collect::<String>())?;
    }
    report.quote(&sources);
    if arguments.sarif {
        console::report(&report.to_sarif(&sources), true)?;
    } else {
        console::report(&report, arguments.json)?;
    }
    Ok(match (report.violations.is_empty(), report.unchecked.is_empty()) {
        (false, _) => Status::Findings,
        (true, false) => Status::Undecided,
        (true, true) => Status::Clean,
    })
}

pub fn check_run(
    catalogue: &Catalogue,
    history: &History,
    expander: Expander,
    allows_unfinished: bool,
) -> Result<Report> {
    let events = expander.events(history, &Request::of(KINDS).with("detail", "results"))?;
    let names = events.names()?;
    let mut monitor = Monitor::new(catalogue, &names);
    source::read_events(&events, console::progress(events.event_count()), |batch| {
        monitor.observe(batch);
        Ok(())
    })?;
    monitor.finish(history.ending().filter(|_| !events.has_first_events_only()), allows_unfinished)
}

fn entry(catalogue: &Catalogue, arguments: &Arguments) -> Result<Method> {
    let name = arguments.main.as_deref().or(catalogue.classes().main_class());
    let class = load(catalogue, name.context("name the class to start from, or give --all or --history")?)?;
    let wanted = &arguments.entry_method;
    let (name, descriptor) = wanted.split_at(wanted.find('(').unwrap_or(wanted.len()));
    let matching = class.lineage().flat_map(Class::methods).filter(|method| {
        method.name == name.as_bytes()
            && (descriptor.is_empty() || method.descriptor == descriptor.as_bytes())
    });
    let with_code = matching.filter(|method| !matches!(method.code(), Ok(None)));
    let best = with_code.min_by_key(|method| method.descriptor != b"([Ljava/lang/String;)V");
    best.with_context(|| {
        format!("{class} has no method {wanted}; -m names another, and --all checks them all")
    })
}

fn write(file: Option<&Path>, text: &str) -> Result<()> {
    match file {
        Some(file) => fs::write(file, text).with_context(|| format!("cannot write {}", file.display())),
        None => Ok(io::stdout().write_all(text.as_bytes())?),
    }
}
