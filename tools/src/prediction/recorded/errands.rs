//! The replays that take the stacks of findings, and those that are steered to them.

use std::fs::{self, DirBuilder};
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::{self, Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};
use wiretap_history::steering::{Course, Errand, Trap};
use wiretap_history::{FILE_NAME, History};
use wiretap_predict::jvm::Snapshot;
use wiretap_tools::launch::{Agent, Changes, DEADLOCKED, Replay, run_quietly};

use crate::console::{self, tell};

const AT_A_RACE: &str = "stopped at a data race";

pub struct Errands<'a> {
    history: &'a History,
    /// Where the histories of confirmed findings go.
    folder: PathBuf,
    /// Their place if that folder cannot be made.
    elsewhere: OnceLock<PathBuf>,
}

/// How a quiet replay ended.
struct End {
    status: Option<i32>,
    last_word: String,
}

impl End {
    fn is_at_goal(&self, course: &Course) -> bool {
        match course.is_race {
            true => self.status == Some(0) && self.last_word.starts_with(AT_A_RACE),
            false => self.status == Some(DEADLOCKED) && self.last_word.starts_with("deadlock"),
        }
    }
}

impl<'a> Errands<'a> {
    pub fn new(history: &'a History, beside: &Path) -> Errands<'a> {
        let folder = beside.join(format!("confirmed-{:08x}", history.header().recording >> 96));
        Errands { history, folder, elsewhere: OnceLock::new() }
    }

    /// The stack at each trap that a replay comes to.
    pub fn stacks(&self, traps: &[Trap]) -> Result<Vec<Option<Snapshot>>> {
        let (scratch, _spinner) = (tempfile::tempdir()?, console::spinner("taking stacks"));
        let file = scratch.path().join("stacks.jsonl");
        let end =
            self.run(&Errand::Stacks { traps: traps.into(), file: file.clone() }, scratch.path(), None)?;
        let mut stacks = vec![None; traps.len()];
        for line in fs::read_to_string(file).unwrap_or_default().lines() {
            let (index, stack, class): (usize, _, _) = serde_json::from_str(line)?;
            *stacks.get_mut(index).context("the agent took a stack that was not asked for")? =
                Some(Snapshot { stack, class });
        }
        if let missed @ 1.. = stacks.iter().filter(|stack| stack.is_none()).count() {
            let cause =
                if end.last_word.contains("diverged") { &end.last_word } else { "a replay missed them" };
            tell(format_args!("{missed} stacks have only their top frames: {cause}"));
        }
        Ok(stacks)
    }

    /// A history that follows `course` to its end, and has been seen to replay; or else why there is none.
    pub fn steer(&self, course: &Course) -> Result<Result<PathBuf, String>> {
        let key = crc32fast::hash(&serde_json::to_vec(&course.holds)?);
        let name = format!("{}-{key:08x}.hist", if course.is_race { "race" } else { "deadlock" });
        if History::open(&self.folder.join(&name)).is_ok() {
            return Ok(Ok(path::absolute(self.folder.join(name))?));
        }
        let scratch = tempfile::tempdir()?;
        let out = scratch.path().join("out");
        let mut end = self.run(&Errand::Steer(course.clone()), scratch.path(), Some(&out))?;
        if end.is_at_goal(course) {
            end = replay(&History::open(&out)?, Agent::find()?)?;
        }
        if !end.is_at_goal(course) {
            return Ok(Err(end.last_word));
        }
        let keep = || {
            let kept = tempfile::NamedTempFile::new_in(self.shelf()?)?;
            fs::copy(out.join(FILE_NAME), kept.path())?;
            let path = kept.path().with_file_name(&name);
            kept.persist(&path)?;
            anyhow::Ok(path)
        };
        keep().map(Ok).with_context(|| format!("cannot keep {name}"))
    }

    /// The folder for a new history.
    fn shelf(&self) -> Result<&Path> {
        match DirBuilder::new().mode(0o700).create(&self.folder) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                let made = tempfile::Builder::new().prefix("wiretap-confirmed-").tempdir()?;
                Ok(self.elsewhere.get_or_init(|| made.keep()))
            }
            _ => Ok(&self.folder),
        }
    }

    fn run(&self, errand: &Errand, scratch: &Path, out: Option<&Path>) -> Result<End> {
        let (file, mut agent) = (scratch.join("errand.json"), Agent::find()?);
        fs::write(&file, serde_json::to_vec(errand)?).context("cannot write a temporary file")?;
        agent.set("errand", file);
        out.inspect(|out| agent.set("outfolder", out));
        replay(self.history, agent)
    }
}

fn replay(history: &History, agent: Agent) -> Result<End> {
    let (mut replay, mut last_word) = (Replay::prepare(history, agent, Changes::default())?, String::new());
    let status = run_quietly(&mut replay.command, |message| last_word = message.into())?.code();
    Ok(End { status, last_word })
}
