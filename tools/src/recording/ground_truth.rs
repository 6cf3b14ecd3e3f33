//! Gets a run's tables: from its folder, from a dataset, or by replaying its history.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::Mode;
use wiretap_datasets::Run;
use wiretap_datasets::dataset::Dataset;
use wiretap_history::{FILE_NAME, History, Threads};
use wiretap_tools::launch::{Agent, Expansion};

use super::results::is_jvm_folder;
use crate::console::tell;
use crate::expansion::{Expander, NotRecorded};

const RECORDERS: [&str; 3] = ["ReachableMethods", "CallGraph", "PointsTo"];
/// Marks the results of a replay that reached the end of its history.
const WHOLE: &str = ".whole";

/// What a command cannot do without.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    AnyTable,
    Calls,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Reading {
    /// The program to take from a dataset that has several
    #[arg(long, value_name = "NAME")]
    pub program: Option<String>,
    #[command(flatten)]
    pub expander: Expander,
}

impl Reading {
    /// Whether `path` is an output folder, a history or a dataset.
    pub fn is_run(path: &Path) -> Result<bool> {
        let has_tables = path.is_dir() && (Dataset::at(path).is_some() || !Run::folders(path)?.is_empty());
        Ok(has_tables || !histories(path)?.is_empty())
    }

    pub fn read(&self, path: &Path, need: Need) -> Result<Run> {
        let suffices =
            |run: &Run| if need == Need::Calls { run.calls.is_some() } else { *run != Run::default() };
        let histories = histories(path)?;
        let mut run = match Dataset::at(path) {
            Some(dataset) => dataset.run(self.program.as_deref())?,
            None if path.is_dir() => Run::read(path)?,
            // Tables that lie beside a history that was set aside are another run's.
            None if path.ends_with(FILE_NAME) => Run::read(&Path::new(".").join(path).with_file_name(""))?,
            None => Run::default(),
        };
        if !suffices(&run) && !histories.is_empty() {
            run = Run::default();
            for history in histories {
                run.unite(Run::read(&self.replayed(&History::open(&history)?)?)?);
            }
            // Whatever is derived from a history is for its owner alone.
            rustix::process::umask(Mode::RWXG | Mode::RWXO);
        }
        let path = path.display();
        if run == Run::default() {
            bail!("{path} is neither an output folder with tables, nor a history, nor a dataset");
        }
        if !suffices(&run) {
            bail!(NotRecorded(format!(
                "{path} has no call edges; run the program with the recorder CallGraph"
            )));
        }
        Ok(run)
    }

    /// The folder beside `history` that has its tables, which a replay writes the first time.
    fn replayed(&self, history: &History) -> Result<PathBuf> {
        let (header, path) = (history.header(), history.path().display());
        let folder = history.path().with_file_name(format!("tables-{:032x}", header.recording));
        if folder.join(WHOLE).exists() {
            return Ok(folder);
        }
        if header.threads != Threads::Serial {
            let advice = "run the program with the recorder CallGraph";
            bail!(NotRecorded(format!("{path} lacks the tables, and has threads=parallel; {advice}")));
        }
        self.expander.permit(history, "the tables")?;
        let mut agent = Agent::find()?;
        agent.set("pointsto", "facts");
        tell(format_args!("replaying {path} for its tables, into {}", folder.display()));
        let expansion = Expansion { recorders: &RECORDERS.map(Into::into), folder: &folder };
        self.expander.replay(history, agent, expansion)?;
        ensure!(!Run::folders(&folder)?.is_empty(), "the replay of {path} wrote no tables");
        fs::write(folder.join(WHOLE), "")?;
        Ok(folder)
    }
}

/// The history at `path`, or those in the folder and in its JVMs' folders.
fn histories(path: &Path) -> Result<Vec<PathBuf>> {
    let cannot_read = || format!("cannot read {}", path.display());
    if !path.metadata().with_context(cannot_read)?.is_dir() {
        let is_history = path.extension().is_some_and(|extension| extension == "hist");
        return Ok(Vec::from_iter(is_history.then(|| path.to_owned())));
    }
    let entries = fs::read_dir(path).with_context(cannot_read)?.flatten();
    let jvms = entries.filter(|entry| is_jvm_folder(&entry.file_name())).map(|entry| entry.path());
    let files = jvms.chain([path.to_owned()]).map(|folder| folder.join(FILE_NAME));
    Ok(files.filter(|file| file.is_file()).collect())
}
