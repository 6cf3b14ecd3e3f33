//! Writes a stored history in the original agent's layout, with the recorder that `format=original` uses.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use wiretap_history::original::unfinished_mark;
use wiretap_history::{AnyHistory, FILE_NAME, History, Names, TABLES, Threads};
use wiretap_recorders::{Folder, Outputs, RECORDERS, Settings};

/// Writes the history at `history`, a file or its folder, into `folder` in the original agent's layout.
///
/// It replaces an earlier export there, and nothing else. The export of a cut history is marked as unfinished.
/// `events_of` gives a history of the same run that has events.
pub fn export(
    history: &Path,
    folder: &Path,
    events_of: impl FnOnce(&History) -> Result<History>,
) -> Result<()> {
    let AnyHistory::Own(history) = AnyHistory::open(history)? else {
        bail!("{} is in the original's format already", history.display());
    };
    ensure!(
        history.header().threads == Threads::Serial,
        "{} was recorded with threads=parallel, and the original's format has all events in one order",
        history.path().display()
    );
    let events = events_of(&history)?;
    let names = events.names()?;
    let folder = claim(folder)?;
    write_tables(&names, &folder)?;

    let logger = RECORDERS.iter().find(|recorder| recorder.writes_history).expect("one recorder logs events");
    let settings = Settings { is_original_format: true, ..Settings::default() };
    let outputs =
        Outputs { folder: &folder, history: None, history_kinds: events.header().kinds, settings: &settings };
    let (mut logger, mut batches) = ((logger.create)(&outputs)?, events.events());
    while let Some(batch) = batches.next()? {
        logger.record(batch, &names)?;
    }
    logger.finish()?;
    if history.ending().is_none() && !history.has_first_events_only() {
        folder.create(&unfinished_mark(Path::new(FILE_NAME)).to_string_lossy())?;
    }
    Ok(())
}

/// Claiming a folder clears what Wiretap wrote there, so one that holds a run's results is refused.
fn claim(path: &Path) -> Result<Folder> {
    ensure!(
        History::open(path).is_err() && !path.join("skipped.txt").exists(),
        "{} holds the results of a run; export into another folder",
        path.display()
    );
    let folder = Folder::claim(path, false)?;
    ensure!(folder.path() == path, "another process is writing to {}", path.display());
    Ok(folder.private())
}

fn write_tables(names: &Names, folder: &Folder) -> Result<()> {
    let mut text = String::new();
    for (name, lines) in TABLES {
        let mut file = BufWriter::new(folder.create(name)?);
        let written = names.classes().iter().try_for_each(|class| {
            text.clear();
            lines(class, &mut text);
            file.write_all(text.as_bytes())
        });
        written.and_then(|()| file.flush()).with_context(|| format!("cannot write {name}"))?;
    }
    Ok(())
}
