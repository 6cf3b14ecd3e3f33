//! The command that replays a history.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{self, Component, Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use wiretap_history::{History, Launch, Note, Threads};

use super::Agent;
use super::jvm_options::{VARIABLES, arguments_with_agent, variable_without_agent};

/// Recorders to run over a replay.
#[derive(Clone, Copy, Debug)]
pub struct Expansion<'a> {
    /// Their names.
    pub recorders: &'a [String],
    /// Where they write.
    pub folder: &'a Path,
}

/// How a replay differs from its recording.
#[derive(Clone, Copy, Debug, Default)]
pub struct Changes<'a> {
    /// Recorders to run over it.
    pub expansion: Option<Expansion<'a>>,
    /// The launcher to use instead of the recorded one.
    pub java: Option<&'a Path>,
    /// The option that loads the JDWP agent. It comes right after Wiretap's, and replaces any recorded one.
    pub debugger: Option<&'a OsStr>,
}

/// A replay that is ready to start.
#[derive(Debug)]
pub struct Replay {
    /// Starts the JVM.
    pub command: Command,
    /// Why the replay may stop short of the recorded run's end.
    pub warnings: Vec<String>,
}

impl Replay {
    /// Prepares to replay `history`, or says why that cannot work.
    pub fn prepare(history: &History, mut agent: Agent, changes: Changes) -> Result<Replay> {
        let launch @ Launch { directory, .. } = &history.header().launch;
        let executable = changes.java.unwrap_or(&launch.executable);
        ensure!(
            history.header().threads == Threads::Serial,
            "{} was recorded with threads=parallel, so it has no schedule and cannot be replayed",
            history.path().display()
        );
        history.verify()?;
        ensure!(executable.is_file(), "the recorded java, {}, is missing", executable.display());
        ensure!(directory.is_dir(), "the recorded working directory, {}, is missing", directory.display());

        let file = history.path().canonicalize()?;
        agent.set("replay", &file);
        if let Some(Expansion { recorders, folder }) = changes.expansion {
            let folder = real_path(folder)?;
            ensure!(
                file.parent() != Some(&folder) && real_path(&history.path().with_file_name(""))? != folder,
                "{} is the history's own folder; give --out another",
                folder.display()
            );
            agent.set_recorders(recorders);
            agent.set("outfolder", folder);
        }

        let notes = history.notes()?;
        let mut command = Command::new(executable);
        let flags: Vec<_> = [agent.into_flag()].into_iter().chain(changes.debugger.map(Into::into)).collect();
        command.args(arguments_with_agent(&launch.arguments, &flags));
        command.current_dir(directory).env_clear().envs(environment(launch, &notes));
        Ok(Replay { command, warnings: warnings(history, &notes) })
    }

    /// What the user must see before the replay starts: the warnings, and the command.
    pub fn announcements(&self) -> impl Iterator<Item = String> {
        self.warnings.iter().cloned()
    }
}

/// The current variables, changed to agree with all that the recorded run saw of its own.
fn environment(launch: &Launch, notes: &[Note]) -> BTreeMap<OsString, OsString> {
    let mut variables: BTreeMap<_, _> =
        if notes.contains(&Note::WholeEnvironment) { BTreeMap::new() } else { env::vars_os().collect() };
    let read_by_program = notes.iter().filter_map(|note| match note {
        Note::Variable { name, value } => Some((name, value)),
        _ => None,
    });
    let read_by_jvm = launch.environment.iter().map(|(name, value)| (name, value));
    for (name, value) in read_by_program.chain(read_by_jvm) {
        match value {
            Some(value) => variables.insert(name.clone(), value.clone()),
            None => variables.remove(name),
        };
    }
    for name in VARIABLES {
        if let Some(value) =
            variables.remove(OsStr::new(name)).and_then(|value| variable_without_agent(&value))
        {
            variables.insert(name.into(), value);
        }
    }
    variables
}

fn warnings(history: &History, notes: &[Note]) -> Vec<String> {
    let inexact = notes.iter().filter_map(|note| match note {
        Note::Inexact { point, reason } => {
            Some(format!("the replay may diverge from point {point} on: {reason}"))
        }
        _ => None,
    });
    let cut =
        history.ending().is_none().then(|| "the history was cut; the replay stops where it ends".to_owned());
    inexact.chain(cut).collect()
}

/// Like [`Path::canonicalize`], for a path whose last parts may not exist yet. The empty path is `.`.
fn real_path(path: &Path) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    for component in path::absolute(Path::new(".").join(path))?.components() {
        if component == Component::ParentDir {
            real.pop();
        } else {
            real.push(component);
            real = real.canonicalize().unwrap_or(real);
        }
    }
    Ok(real)
}
