//! What the subcommands that read a history have in common.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use indicatif::ProgressBar;
use wiretap_history::original::{self, Program, Reader};
use wiretap_history::{AnyHistory, Batch, Error, Event, FILE_NAME, History, Kind, Problem, Upcoming};
use wiretap_recorders::MANIFEST;

use crate::console;
use crate::recording::is_jvm_folder;

/// Where the agent writes unless it is told otherwise.
pub const DEFAULT_FOLDER: &str = "_wiretap";
/// How long a pipe may stay silent before it is taken for one that a script merely left open.
const PATIENCE_WITH_STDIN: Duration = Duration::from_secs(1);
/// How many JVMs' folders an error names.
const JVMS_LISTED: usize = 3;

/// How many events pass between two lines of `--verbose`.
const VERBOSE_INTERVAL: u64 = 10_000_000;

/// A history in Wiretap's own format.
#[derive(clap::Args)]
#[group(skip)]
pub struct Source {
    /// A history, or the folder that holds it
    #[arg(default_value = DEFAULT_FOLDER)]
    history: PathBuf,
}

impl Source {
    pub fn path(&self) -> &Path {
        &self.history
    }

    pub fn open(&self) -> Result<History> {
        open(&self.history)
    }
}

/// Opens a history in Wiretap's own format, or the one in a folder.
pub fn open(path: &Path) -> Result<History> {
    match History::open(&locate(path)?) {
        Err(Error { path, problem: Problem::NotAHistory })
            if path.is_file() && Reader::open(&path).is_ok() =>
        {
            bail!(
                "{} is in the original agent's format, which holds only events: \
                 count, size, parse, lockset and check read it",
                path.display()
            )
        }
        opened => Ok(opened?),
    }
}

/// `path`, unless that is the folder of a build's or a script's recordings. Then it is that of their only JVM.
pub fn locate(path: &Path) -> Result<PathBuf> {
    if path.join(FILE_NAME).exists() {
        return Ok(path.into());
    }
    // A run that wrote to the folder itself has nothing to do with those inside.
    let has_own_run = path.join(MANIFEST).exists();
    match &jvms_in(path)[..] {
        [] => Ok(path.into()),
        [only] if !has_own_run => Ok(only.clone()),
        jvms => {
            let names: Vec<_> = jvms.iter().take(JVMS_LISTED).map(|jvm| jvm.display().to_string()).collect();
            bail!(
                "{} has no history of its own; name a JVM's, such as {}",
                path.display(),
                names.join(" or ")
            )
        }
    }
}

/// The sub-folders in which JVMs have left histories.
pub fn jvms_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let jvms = entries.filter(|entry| is_jvm_folder(&entry.file_name())).map(|entry| entry.path());
    let mut jvms: Vec<_> = jvms.filter(|jvm| jvm.join(FILE_NAME).is_file()).collect();
    jvms.sort();
    jvms
}

/// A history in either format.
#[derive(clap::Args)]
#[group(skip)]
pub struct AnySource {
    /// A history, the folder that holds it, or - for stdin [default: a history on stdin, or else _wiretap]
    history: Option<PathBuf>,
}

impl AnySource {
    /// `None` stands for stdin.
    pub fn path(&self) -> Option<&Path> {
        match &self.history {
            Some(path) => Some(path.as_path()).filter(|&path| path != "-"),
            None if stdin().and_then(|stdin| brings_history(&stdin)).unwrap_or(false) => None,
            None => Some(Path::new(DEFAULT_FOLDER)),
        }
    }

    pub fn open(&self) -> Result<AnyHistory> {
        Ok(match self.path() {
            Some(path) => AnyHistory::open(&locate(path)?)?,
            None => AnyHistory::from_stream(stdin()?, Path::new("stdin"))?,
        })
    }
}

/// The folder that holds `history`.
pub fn folder_of(history: &History) -> &Path {
    history.path().parent().filter(|&folder| folder != "").unwrap_or(Path::new("."))
}

fn stdin() -> io::Result<File> {
    io::stdin().as_fd().try_clone_to_owned().map(File::from)
}

/// Takes no byte from a stdin that is meant for something else, as in a script's `while read` loop.
fn brings_history(stdin: &File) -> io::Result<bool> {
    Ok(match Upcoming::on(stdin, PATIENCE_WITH_STDIN)? {
        Upcoming::History => true,
        Upcoming::Other => false,
        Upcoming::Unknown if Path::new(DEFAULT_FOLDER).exists() => {
            console::tell(format_args!(
                "found no history on stdin, so reading {DEFAULT_FOLDER}; name - to wait for one"
            ));
            false
        }
        Upcoming::Unknown => true,
    })
}

/// The flags that the original's `parse`, `lockset` and `check` share. Its `-h` is not help.
#[derive(clap::Args)]
#[group(skip)]
pub struct OriginalFlags {
    /// Print more detail: each event in `lockset`, and each instruction of an original history in `parse`
    #[arg(short, long)]
    pub human_readable: bool,
    /// The folder with an original history's name tables and instructions/ [default: the history's]
    #[arg(short = 'P', long, value_name = "DIR")]
    program: Option<PathBuf>,
    /// Report progress through an original history on stderr
    #[arg(short, long)]
    pub verbose: bool,
    /// Print help
    #[arg(long, action = clap::ArgAction::Help)]
    help: Option<bool>,
}

impl OriginalFlags {
    /// Where the names are; `None` for a stream without `-P`.
    pub fn folder<'a>(&'a self, reader: &'a Reader) -> Option<&'a Path> {
        self.program.as_deref().or(reader.folder())
    }

    pub fn program(&self, reader: &Reader) -> Result<Program> {
        let program = self.folder(reader).map(Program::read).transpose();
        Ok(program
            .map_err(|error| anyhow!("{error}; -P names the folder with the name tables"))?
            .unwrap_or_default())
    }
}

/// How far one of the original's histories goes.
pub struct Extent {
    pub events: u64,
    cut: Option<Error>,
}

impl Extent {
    pub fn is_cut(&self) -> bool {
        self.cut.is_some()
    }

    pub fn warn_if_cut(&self) {
        self.cut.iter().for_each(|cut| console::tell(format_args!("{cut}; it was read as far as it goes")));
    }
}

/// Gives `visit` every event of one of the original's histories, with its index.
pub fn read_original(
    reader: Reader,
    is_verbose: bool,
    mut visit: impl FnMut(u64, &original::Event) -> Result<()>,
) -> Result<Extent> {
    let mut events = 0;
    for event in reader {
        match event {
            Ok(event) => visit(events, &event)?,
            Err(cut @ Error { problem: Problem::Cut { .. }, .. }) => {
                return Ok(Extent { events, cut: Some(cut) });
            }
            Err(error) => return Err(error.into()),
        }
        events += 1;
        if is_verbose && events % VERBOSE_INTERVAL == 0 {
            console::tell(format_args!("read {events} events"));
        }
    }
    Ok(Extent { events, cut: None })
}

/// Gives `visit` every batch in order.
pub fn read_events(
    history: &History,
    progress: ProgressBar,
    mut visit: impl FnMut(Batch) -> Result<()>,
) -> Result<()> {
    let mut batches = history.events();
    while let Some(batch) = batches.next()? {
        visit(batch)?;
        show_progress(&progress, batch.events);
    }
    Ok(())
}

pub fn show_progress(progress: &ProgressBar, read: &[Event]) {
    if !progress.is_hidden() {
        progress.inc(read.iter().filter(|event| event.kind() != Kind::Point).count() as u64);
    }
}

/// Tells the user if the history lacks the end of its run, or the events of that end.
pub fn warn_if_cut(history: &History) {
    if history.has_first_events_only() {
        console::tell(format_args!(
            "{} holds only the first {} events of its run: loggingdepth stopped the logging",
            history.path().display(),
            history.event_count()
        ));
    }
    if history.ending().is_none() {
        console::tell(format_args!(
            "{} was cut before the run ended; it was read as far as it goes",
            history.path().display()
        ));
    }
}
