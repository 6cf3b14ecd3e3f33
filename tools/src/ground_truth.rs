//! Gets a run's tables: from its folder, from a dataset, or by replaying its history.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rustix::fs::Mode;
use wiretap_datasets::Run;
use wiretap_datasets::dataset::Dataset;
use wiretap_history::{FILE_NAME, History};

use crate::expansion::{Expander, NotRecorded};
use crate::source;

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
        // Every recorder lists the sources of classes, so that table says nothing.
        let suffices = |run: &Run| {
            run.calls.is_some() || need == Need::AnyTable && (run.methods.is_some() || run.facts.is_some())
        };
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
                run.unite(self.expander.tables(&History::open(&history)?)?);
            }
            // Whatever is derived from a history is for its owner alone.
            rustix::process::umask(Mode::RWXG | Mode::RWXO);
        }
        let path = path.display();
        if run == Run::default() {
            bail!("{path} is neither an output folder with tables, nor a history, nor a dataset");
        }
        if !suffices(&run) {
            let wanted = if need == Need::Calls { "call edges" } else { "methods, call edges or facts" };
            bail!(NotRecorded(format!(
                "{path} has no {wanted}; run the program with the recorder CallGraph"
            )));
        }
        Ok(run)
    }
}

/// The history at `path`, or those in the folder and in its JVMs' folders.
fn histories(path: &Path) -> Result<Vec<PathBuf>> {
    let found = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    if !found.is_dir() {
        // One that is named like a history and does not open is a damaged one.
        let is_named = path.extension().is_some_and(|extension| extension == "hist");
        let is_history = is_named || found.is_file() && History::open(path).is_ok();
        return Ok(Vec::from_iter(is_history.then(|| path.to_owned())));
    }
    let files =
        source::jvms_in(path).into_iter().chain([path.to_owned()]).map(|folder| folder.join(FILE_NAME));
    Ok(files.filter(|file| file.is_file()).collect())
}
