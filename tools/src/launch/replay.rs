//! The command that replays a history.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Component, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wiretap_history::{
    Header, History, InputScope, Launch, Note, OPTION_VARIABLES, PRELOAD_VARIABLE, Threads,
};

use super::Agent;
use super::jvm_options::{TOOL_OPTIONS, arguments_with_agent, variable_with, variable_without_agent};
use crate::printable::shell_word;

const PRELOAD: &str = "LD_PRELOAD";

type Variables = BTreeMap<OsString, OsString>;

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
    /// How the replay may fall short of a whole run.
    pub warnings: Vec<String>,
    /// The command as a shell would take it, with the variables through which a history could load code.
    shown: String,
}

impl Replay {
    /// Prepares to replay `history`, or says why that cannot work.
    pub fn prepare(history: &History, mut agent: Agent, changes: Changes) -> Result<Replay> {
        let header @ Header { launch, .. } = history.header();
        ensure!(
            header.threads == Threads::Serial,
            "{} was recorded with threads=parallel, so it has no schedule and cannot be replayed",
            history.path().display()
        );
        history.verify()?;
        let (executable, directory) = (launcher(header, changes.java)?, working_directory(header)?);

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
        let flags: Vec<_> = [agent.into_flag()].into_iter().chain(changes.debugger.map(Into::into)).collect();
        let mut variables = environment(launch, &notes);
        let arguments = load_agent(header, &flags, &mut variables);
        let mut redirection = None;
        if header.inputs == InputScope::Served {
            redirection = preload(&flags[0], &mut variables)?;
            variables.insert(PRELOAD_VARIABLE.into(), file.into());
        }

        let settings =
            OPTION_VARIABLES.into_iter().chain([PRELOAD, PRELOAD_VARIABLE, "LD_LIBRARY_PATH", "CLASSPATH"]);
        let settings = settings
            .filter_map(|name| Some(format!("{name}={}", shell_word(variables.get(OsStr::new(name))?))));
        let words = settings.chain([shell_word(&executable)]).chain(arguments.iter().map(shell_word));
        let words = words.chain(redirection);
        let shown = format!("cd {} && {}", shell_word(&directory), words.collect::<Vec<_>>().join(" "));

        let mut command = Command::new(executable);
        command.args(arguments).current_dir(directory).env_clear().envs(variables);
        Ok(Replay { command, warnings: warnings(history, &notes), shown })
    }

    /// What the user must see before the replay starts: the command, and the warnings.
    pub fn announcements(&self) -> impl Iterator<Item = String> {
        [format!("replaying: {}", self.shown)].into_iter().chain(self.warnings.iter().cloned())
    }
}

/// The recorded launcher or, on another machine, its namesake. The agent checks that the build is the same.
fn launcher(header: &Header, chosen: Option<&Path>) -> Result<PathBuf> {
    if let Some(chosen) = chosen {
        ensure!(chosen.is_file(), "{} is not a file", chosen.display());
        return Ok(path::absolute(chosen)?);
    }
    let recorded = &header.launch.executable;
    let home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin"));
    let on_path = env::var_os("PATH").unwrap_or_default();
    let namesakes = home
        .into_iter()
        .chain(env::split_paths(&on_path))
        .filter_map(|folder| Some(folder.join(recorded.file_name()?)));
    let found =
        [recorded.clone()].into_iter().chain(namesakes).find(|path| path.is_absolute() && path.is_file());
    found.with_context(|| {
        format!(
            "the recorded java, {}, is missing; name one of {} with --java",
            recorded.display(),
            header.jvm
        )
    })
}

/// A history that keeps its files needs nothing of its working directory.
fn working_directory(header: &Header) -> Result<PathBuf> {
    let recorded = &header.launch.directory;
    if recorded.is_dir() {
        return Ok(recorded.clone());
    }
    ensure!(header.keeps_files, "the recorded working directory, {}, is missing", recorded.display());
    Ok(env::temp_dir())
}

/// The current variables, changed to agree with all that the recorded run saw of its own.
fn environment(launch: &Launch, notes: &[Note]) -> Variables {
    let mut variables: Variables =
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
    variables
}

/// Replaces the recording's own flags by `flags`, and returns the launcher's arguments.
///
/// They stay in a variable if they came so, since only `java` takes them as arguments. But a replay that starts
/// subprocesses must not hand them on.
fn load_agent(header: &Header, flags: &[OsString], variables: &mut Variables) -> Vec<OsString> {
    let mut came_by_variable = false;
    for name in OPTION_VARIABLES.map(OsString::from) {
        let Some(recorded) = variables.remove(&name) else { continue };
        let others = variable_without_agent(&recorded);
        came_by_variable |= others.as_ref() != Some(&recorded);
        variables.extend(others.map(|others| (name, others)));
    }
    if !came_by_variable || header.inputs == InputScope::Checked {
        return arguments_with_agent(&header.launch.arguments, flags);
    }
    let options = variables.entry(TOOL_OPTIONS.into()).or_default();
    *options = flags.iter().fold(options.clone(), |options, flag| variable_with(&options, flag));
    arguments_with_agent(&header.launch.arguments, &[])
}

/// Has the linker load the agent of this flag first, so that the launcher too gets its files from the history.
/// Returns the redirection that a shell needs to do the same.
fn preload(flag: &OsStr, variables: &mut Variables) -> Result<Option<String>> {
    let path = flag.as_bytes().splitn(2, |&byte| byte == b':').last().unwrap_or_default();
    let path = path.split(|&byte| byte == b'=').next().unwrap_or_default();
    let (mut libraries, mut redirection) = (OsStr::from_bytes(path).to_owned(), None);
    // These separate the variable's entries. The descriptor stays open for the JVM to inherit.
    if path.iter().any(|byte| b" :".contains(byte)) {
        let file = File::open(&libraries)?;
        rustix::io::fcntl_setfd(&file, rustix::io::FdFlags::empty())?;
        redirection = Some(format!("{}<{}", file.as_raw_fd(), shell_word(&libraries)));
        libraries = format!("/proc/self/fd/{}", file.as_raw_fd()).into();
        std::mem::forget(file);
    }
    if let Some(others) = variables.get(OsStr::new(PRELOAD)) {
        libraries.extend([OsStr::new(":"), others]);
    }
    variables.insert(PRELOAD.into(), libraries);
    Ok(redirection)
}

/// Whether a history with these notes lacks its end because it stops at a deadlock or a race.
pub fn ends_at_a_bug(notes: &[Note]) -> bool {
    notes.iter().any(|note| matches!(note, Note::Deadlock { .. } | Note::Steered(_)))
}

fn warnings(history: &History, notes: &[Note]) -> Vec<String> {
    let noted = notes.iter().filter_map(|note| match note {
        Note::Inexact { point, reason } => {
            Some(format!("the history is inexact, so the replay may diverge from point {point} on: {reason}"))
        }
        Note::Halted => Some("the run was cut short by Runtime.halt".to_owned()),
        _ => None,
    });
    let remarks = [
        (
            history.ending().is_none() && !ends_at_a_bug(notes),
            "the history was cut; the replay stops where it ends",
        ),
        (
            history.header().inputs == InputScope::Checked,
            "this history lacks the program's I/O, so the replay does it again",
        ),
    ];
    noted
        .chain(remarks.into_iter().filter(|(holds, _)| *holds).map(|(_, remark)| remark.to_owned()))
        .collect()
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
