//! Gets the events or tables that a history lacks, by replaying it, and keeps them beside it.

mod request;
mod shelf;
mod tables;

use std::process::ExitStatus;
use std::{error, fmt};

use anyhow::{Result, bail};
use wiretap_history::{History, InputScope, Threads};
use wiretap_tools::launch::{Agent, CUT, Changes, DEADLOCKED, Expansion, GAVE_UP, Replay, run_quietly};

pub use self::request::Request;
use self::shelf::Shelf;
use crate::console::{self, tell};

const EARLY_ENDS: [i32; 2] = [CUT, DEADLOCKED];
/// Starts what the agent says when its results lack something, as on a full disk.
const CANNOT_WRITE: &str = "cannot write, so ";

/// What a command needs was not recorded, and cannot be had by replay. `main` makes this the status 3.
#[derive(Debug)]
pub struct NotRecorded(pub String);

impl fmt::Display for NotRecorded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl error::Error for NotRecorded {}

/// Whether a command may replay a history for what that lacks.
#[derive(clap::Args, Clone, Copy)]
#[group(skip)]
pub struct Expander {
    /// Replay a history for what it lacks even if another user or machine recorded it, or it lacks its I/O. This runs its command
    #[arg(long)]
    run: bool,
}

impl Expander {
    /// A history of the same run with the events of `request`: `history` itself, a kept expansion, or a new one.
    ///
    /// A replay that ends at a deadlock leaves a cut history, so ask `history` how the run ended.
    pub fn events(self, history: &History, request: &Request) -> Result<History> {
        if request.is_met_by(history) {
            return Ok(history.clone());
        }
        match self.kept_or_replayed(history, request) {
            Err(error) if error.is::<NotRecorded>() && request.has_its_kinds_in(history) => {
                tell(format_args!("{error}; going on with the events that it has"));
                Ok(history.clone())
            }
            expansion => expansion,
        }
    }

    fn kept_or_replayed(self, history: &History, request: &Request) -> Result<History> {
        let shelf = Shelf::beside(history)?;
        if let Some(kept) = shelf.find(request) {
            return Ok(kept);
        }
        self.permit(history, "the events")?;
        let _turn = shelf.wait_for_turn();
        if let Some(kept) = shelf.find(request) {
            return Ok(kept);
        }

        let draft = shelf.draft(shelf.events(request))?;
        let mut agent = Agent::find()?;
        request.options().for_each(|(key, value)| agent.set(key, value));
        draft.announce(history, "events");
        let expansion = Expansion { recorders: &["BinaryHistoryLogger".into()], folder: draft.folder() };
        let status = self.replay(history, agent, expansion)?;
        let is_whole = History::open(draft.folder()).is_ok_and(|events| {
            events.ending().is_some() || status.code().is_some_and(|code| EARLY_ENDS.contains(&code))
        });
        if !is_whole {
            bail!(NotRecorded(format!(
                "the replay of {} ended early, with {status}",
                history.path().display()
            )));
        }
        draft.keep_history()
    }

    /// Fails unless `history`, which lacks `what`, can be replayed and may be.
    pub fn permit(self, history: &History, what: &str) -> Result<()> {
        let header = history.header();
        let is_a_file = || History::open(history.path()).is_ok_and(|file| file.header() == header);
        let obstacle = if header.threads != Threads::Serial {
            "threads=parallel left no schedule to replay".into()
        } else if !is_a_file() {
            "only a file can be replayed".into()
        } else if self.needs_leave_for(history) && header.origin == origin() {
            "its replay does the program's I/O again; --run allows that".into()
        } else if self.needs_leave_for(history) {
            format!("{} recorded it; --run gets them by replay, which runs the command in it", header.origin)
        } else {
            return Ok(());
        };
        bail!(NotRecorded(format!("{} lacks {what}, and {obstacle}", history.path().display())))
    }

    /// Whether `history` could be replayed with `--run`, and may not be without it.
    pub fn needs_leave_for(self, history: &History) -> bool {
        let header = history.header();
        let may_do_harm = header.origin != origin() || header.inputs == InputScope::Checked;
        !self.run && header.threads == Threads::Serial && may_do_harm
    }

    /// Runs recorders over a [permitted](Self::permit) replay, and fails unless they saw all of it.
    fn replay(self, history: &History, agent: Agent, expansion: Expansion) -> Result<ExitStatus> {
        let failed =
            |cause| NotRecorded(format!("the replay of {} failed: {cause}", history.path().display()));
        let changes = Changes { expansion: Some(expansion), ..Changes::default() };
        let mut replay = Replay::prepare(history, agent, changes).map_err(|error| {
            let is_damage = error.is::<wiretap_history::Error>();
            if is_damage { error } else { failed(format!("{error:#}")).into() }
        })?;
        match history.header().origin == origin() {
            true => replay.warnings.iter().for_each(tell),
            false => replay.announcements().for_each(tell),
        }

        let (mut last_word, mut write_failure) = (None, None);
        let spinner = console::spinner("replaying");
        let status = run_quietly(&mut replay.command, |message| match message.starts_with(CANNOT_WRITE) {
            true => write_failure = Some(message.to_owned()),
            false => last_word = Some(message.to_owned()),
        });
        drop(spinner);
        let status = status.map_err(|error| failed(format!("{error:#}")))?;

        let recorded = history.ending().and_then(|ending| ending.status);
        let is_as_recorded = match status.code() {
            // The program may exit with this status too, but then the agent has nothing to say.
            Some(GAVE_UP) => recorded == Some(GAVE_UP) && !last_word.iter().any(|it| it.contains("diverged")),
            Some(code) => EARLY_ENDS.contains(&code) || recorded.is_none_or(|recorded| recorded == code),
            None => false,
        };
        match write_failure {
            Some(cause) => bail!(failed(cause)),
            None if is_as_recorded => Ok(status),
            None => bail!(failed(last_word.unwrap_or_else(|| format!("the JVM ended with {status}")))),
        }
    }
}

/// This user and machine, as a history's header names them.
fn origin() -> String {
    format!("{}@{}", rustix::process::getuid().as_raw(), host())
}

pub fn host() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
