//! One recorded JVM: whether it failed, what to tell the user about it, and how to be rid of it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wiretap_history::{Ending, Error, FILE_NAME, History, Threads};
use wiretap_recorders::{Folder, MANIFEST};
use wiretap_tools::launch::Marks;
use wiretap_tools::printable::shell_path;

pub struct Jvm {
    folder: PathBuf,
    /// `None` if the recorders write no history.
    fate: Option<Result<Fate, Error>>,
}

/// What a history says about the end of its run.
struct Fate {
    marks: Marks,
    ending: Option<Ending>,
    is_replayable: bool,
}

impl Jvm {
    pub fn in_folder(folder: &Path) -> Jvm {
        let read = || {
            let history = History::open(folder)?;
            let is_replayable = history.header().threads == Threads::Serial;
            Ok(Fate { marks: Marks::among(&history.notes()?), ending: history.ending(), is_replayable })
        };
        Jvm { folder: folder.to_owned(), fate: folder.join(FILE_NAME).exists().then(read) }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn has_failed_test(&self) -> bool {
        matches!(&self.fate, Some(Ok(fate)) if fate.marks.has_failed_test())
    }

    pub fn ended_badly(&self) -> bool {
        self.fate.as_ref().is_some_and(|fate| match fate {
            Ok(fate) => fate.marks.has_failed_test() || fate.bad_ending().is_some(),
            Err(_) => true,
        })
    }

    /// The lines that say what went wrong, and how to see it again.
    pub fn report(&self) -> Vec<String> {
        let fate = match &self.fate {
            None => return Vec::new(),
            Some(Err(error)) => return vec![error.to_string()],
            Some(Ok(fate)) => fate,
        };
        let mut lines: Vec<_> =
            fate.marks.troubles().map(|(label, text)| format!("{label} {text}")).collect();
        if !fate.marks.has_failed_test() {
            let ending = fate.bad_ending().unwrap_or_else(|| "ended normally, but the command failed".into());
            lines.push(format!("a JVM {ending}"));
        }
        let history = shell_path(self.folder.join(FILE_NAME));
        if !fate.is_replayable {
            lines.push(format!("  its history cannot be replayed, as it has threads=parallel: {history}"));
            return lines;
        }
        let stop = if fate.marks.has_exception() { " --stop-at failure" } else { "" };
        lines.push(format!("  replay: wiretap-tools replay {history}"));
        lines.push(format!("  debug:  wiretap-tools replay {history} --debug 5005{stop}"));
        lines
    }

    /// Deletes what Wiretap wrote, and the folder if nothing else is in it. A JVM that may still be running,
    /// or whose history cannot be read, is left alone.
    pub fn discard(&self) -> Result<()> {
        let discard = || {
            match &self.fate {
                Some(Ok(Fate { ending: Some(_), .. })) => fs::remove_file(self.folder.join(FILE_NAME))?,
                Some(_) => return Ok(()),
                None => {}
            }
            // Claiming a folder clears it of the files that the last run listed as its own.
            let cleared = Folder::claim(&self.folder, false)?;
            fs::remove_file(cleared.path().join(MANIFEST))?;
            if cleared.path().file_name().is_some_and(super::results::is_jvm_folder) {
                _ = fs::remove_dir(cleared.path());
            }
            std::io::Result::Ok(())
        };
        discard().with_context(|| format!("cannot delete the recording in {}", self.folder.display()))
    }
}

impl Fate {
    fn bad_ending(&self) -> Option<String> {
        match self.ending {
            None => Some("was killed, crashed, or could not write all of its history".into()),
            Some(Ending { status: Some(status @ 1..) }) => Some(format!("exited with status {status}")),
            Some(_) => None,
        }
    }
}
