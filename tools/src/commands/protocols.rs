use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs, panic, thread};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use wiretap_classpath::{Class, ClassPath, Jdk, Method};
use wiretap_findings::{SourcePath, drawing};
use wiretap_history::History;
use wiretap_protocols::run::{KINDS, Monitor};
use wiretap_protocols::{Automaton, Catalogue, Report, STACK_SIZE, Search, flow};
use wiretap_tools::printable;

use super::Status;
use crate::expansion::{Expander, Request};
use crate::{console, source};

/// Where Tropicode keeps its settings, below the home folder.
const DEFAULT_FOLDER: &str = ".tropicode/protocols";
const DEFAULT_IGNORE_FILE: &str = ".tropicode/.tropicodeignore";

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
    Draw(Draw),
}

/// Draw a protocol's automaton as SVG
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  wiretap-tools protocols draw --class-path build app.Log > log.svg\n  \
    wiretap-tools protocols draw '{open; {close; end}}' --out protocol.svg")]
struct Draw {
    /// A class, a .protocol file, or the text of a protocol
    protocol: String,
    #[command(flatten)]
    classes: Classes,
    /// Write to this file, not to stdout
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Give the states and transitions as a JSON object
    #[arg(long)]
    json: bool,
}

/// Where classes and their protocols are.
#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Classes {
    /// Folders and jars, separated by colons [default: a history's own, or else CLASSPATH, or else .]
    #[arg(long, visible_alias = "cp", alias = "classpath", value_name = "PATH")]
    class_path: Option<OsString>,
    /// Add protocols for the JDK's iterators, streams, readers, writers, JDBC and locks
    #[arg(long)]
    jdk_protocols: bool,
    /// Folders of files such as pkg/Name.protocol, separated by colons, searched before ~/.tropicode/protocols
    #[arg(short = 'p', long, value_name = "DIRS")]
    protocol_path: Vec<OsString>,
    /// Do not search ~/.tropicode/protocols
    #[arg(long)]
    ignore_default_protocol_directory: bool,
    /// A file of regular expressions for classes to leave alone [default: ~/.tropicode/.tropicodeignore]
    #[arg(short = 'i', long, value_name = "FILE")]
    ignore_file_location: Option<PathBuf>,
}

impl Classes {
    /// A history supplies the JDK, if that is still there, and the class path unless one is given.
    pub fn open(&self, history: Option<&History>) -> Result<Catalogue> {
        let launch = history.map(|history| &history.header().launch);
        let jdk = launch.and_then(|launch| Jdk::at(&launch.java_home).ok()).map_or_else(Jdk::find, Ok)?;
        let entries: Vec<_> = match (&self.class_path, launch) {
            (Some(path), _) => env::split_paths(path).collect(),
            (None, Some(launch)) => {
                let entries = env::split_paths(&launch.class_path).map(|entry| launch.directory.join(entry));
                entries.filter(|entry| entry.exists()).collect()
            }
            (None, None) => env::split_paths(&env::var_os("CLASSPATH").unwrap_or_default()).collect(),
        };
        let mut folders: Vec<_> = self.protocol_path.iter().flat_map(env::split_paths).collect();
        if let Some(missing) = folders.iter().find(|folder| !folder.is_dir()) {
            bail!("-p: {} is not a folder", missing.display());
        }
        let at_home = |path| env::home_dir().map(|home| home.join(path)).filter(|path| path.exists());
        folders.extend(at_home(DEFAULT_FOLDER).filter(|_| !self.ignore_default_protocol_directory));
        let ignore_file = self.ignore_file_location.clone().or_else(|| at_home(DEFAULT_IGNORE_FILE));
        let search = Search { folders, ignore_file, jdk_protocols: self.jdk_protocols };
        Catalogue::new(ClassPath::of(entries, Some(jdk))?, search)
    }
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let work = move || match &arguments.subcommand {
        Some(Subcommand::Draw(arguments)) => draw(arguments),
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
    let history = arguments.history.as_deref().map(History::open).transpose()?;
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

fn load(catalogue: &Catalogue, name: &str) -> Result<Class> {
    Ok(catalogue.classes().load(name.replace('.', "/").as_bytes())?)
}

fn draw(arguments: &Draw) -> Result<Status> {
    let wanted = &arguments.protocol;
    let is_name = |character: char| character.is_alphanumeric() || "./_$".contains(character);
    let render = |automaton: &Automaton| -> Result<String> {
        if arguments.json {
            return Ok(printable::json(&describe(automaton)) + "\n");
        }
        Ok(drawing::svg(&automaton.to_dot()).context("cannot draw the protocol")? + "\n")
    };
    let text = if wanted.ends_with(".protocol") {
        render(&Automaton::read(wanted.as_ref())?)?
    } else if wanted != "end" && wanted.chars().all(is_name) {
        let catalogue = arguments.classes.open(None)?;
        let class = load(&catalogue, wanted)?;
        let protocol = catalogue.protocol(class);
        catalogue.finish()?;
        ensure!(protocol.is_some(), "{class} has no protocol; --jdk-protocols adds some for the JDK");
        protocol.iter().map(|protocol| render(protocol)).collect::<Result<_>>()?
    } else {
        render(&Automaton::compile(wanted).context("the protocol is malformed")?)?
    };
    write(arguments.out.as_deref(), &text).map(|()| Status::Clean)
}

fn describe(automaton: &Automaton) -> Value {
    let state = |state| {
        let arrows = automaton.arrows(state).into_iter().map(|(to, calls)| json!({"to": to, "calls": calls}));
        json!({"term": automaton.spell(state), "finished": automaton.is_finished(state), "transitions": arrows.collect::<Value>()})
    };
    json!({"states": automaton.states().map(state).collect::<Value>()})
}

fn write(file: Option<&Path>, text: &str) -> Result<()> {
    match file {
        Some(file) => fs::write(file, text).with_context(|| format!("cannot write {}", file.display())),
        None => Ok(io::stdout().write_all(text.as_bytes())?),
    }
}
