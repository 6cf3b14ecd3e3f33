//! What `report` and `export --format perfetto` have in common.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use wiretap_history::{History, Kinds, Threads};
use wiretap_report::Survey;
use wiretap_report::perfetto::Export;

use crate::expansion::{Expander, NotRecorded, Request};
use crate::{console, source};

const STDOUT: &str = "-";
/// What is derived from a history is as private as that is.
const OWNER_ONLY: u32 = 0o600;

/// Surveys the events of `history`, or says why they cannot be had.
pub fn survey(history: &History, expander: Expander) -> Result<Result<Survey, String>> {
    let events =
        match expander.events(history, &Request::of(Kinds::HISTORY)).map_err(|error| error.downcast()) {
            Ok(events) => events,
            Err(Ok(NotRecorded(_))) if Survey::NEEDS.without(history.header().kinds) == Kinds::NONE => {
                history.clone()
            }
            Err(Ok(NotRecorded(why))) => {
                console::tell(format_args!("{why}; going on without them"));
                return Ok(Err(why));
            }
            Err(Err(error)) => return Err(error),
        };
    let progress = console::progress(events.event_count());
    Ok(Ok(Survey::of(&events, |read| source::show_progress(&progress, read))?))
}

/// Writes `history` as a trace for Perfetto.
pub fn export_perfetto(history: &History, expander: Expander, out: &Path) -> Result<()> {
    require_writable(out)?;
    if history.header().threads == Threads::Parallel {
        bail!(NotRecorded(format!(
            "{} has threads=parallel, so it holds no times",
            history.path().display()
        )));
    }
    let survey = survey(history, expander)?.ok();
    let export = Export::of(history, survey.as_ref())?;
    write(out, |out| export.write(out))?;
    source::warn_if_cut(history);
    Ok(())
}

/// Refuses the mistakes that would otherwise show only after the work, or cost a recording.
pub fn require_writable(out: &Path) -> Result<()> {
    ensure!(!out.is_dir(), "{} is a folder; --out takes a file", out.display());
    ensure!(History::open(out).is_err(), "{} is a history; give --out another file", out.display());
    Ok(())
}

/// Writes the file `out`, or stdout for `-`. Tells whether it was a file.
pub fn write(out: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool> {
    let buffered = |out: &mut dyn Write| {
        let mut out = BufWriter::new(out);
        content(&mut out).and_then(|()| out.flush())
    };
    if out == STDOUT {
        buffered(&mut io::stdout().lock())?;
        return Ok(false);
    }
    let written = create(out).and_then(|mut file| buffered(&mut file));
    written
        .map(|()| true)
        .with_context(|| format!("cannot write {}; --out names another file", out.display()))
}

fn create(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let file = File::options().write(true).create(true).truncate(true).mode(OWNER_ONLY).open(path)?;
    if file.metadata()?.is_file() {
        // Only its owner can change a file that was there already.
        _ = file.set_permissions(Permissions::from_mode(OWNER_ONLY));
    }
    Ok(file)
}
