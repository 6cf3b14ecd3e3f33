//! What `report` and `export --format perfetto` have in common.

use std::path::Path;

use anyhow::{Result, bail};
use wiretap_history::{History, Kinds, Threads};
use wiretap_report::Survey;
use wiretap_report::perfetto::Export;

use crate::destination::{self, Readers};
use crate::expansion::{Expander, NotRecorded, Request};
use crate::{console, source};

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
    destination::require_writable(out)?;
    if history.header().threads == Threads::Parallel {
        bail!(NotRecorded(format!(
            "{} has threads=parallel, so it holds no times",
            history.path().display()
        )));
    }
    let survey = survey(history, expander)?.ok();
    let export = Export::of(history, survey.as_ref())?;
    destination::write(out, Readers::Owner, |out| export.write(out))?;
    source::warn_if_cut(history);
    Ok(())
}
