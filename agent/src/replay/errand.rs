//! Prepares a replay that describes a predicted finding, is steered to one, or repeats a run that was.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use wiretap_history::History;
use wiretap_history::steering::{Errand, Steered};

use super::steering::{self, Numbering};
use super::traps::Traps;
use crate::options::Options;
use crate::output::Output;

/// Returns the traps of a replay of `history`, if it has any.
pub fn begin(options: &Options, history: &History, output: &Output) -> Result<Option<Traps>> {
    let errand = options.errand.as_deref().map(read).transpose()?;
    let notes = history.notes()?;
    let course = match &errand {
        Some(Errand::Steer(course)) => Some(course),
        _ => None,
    };
    let steered = course.map(|course| course.summary()).or_else(|| Steered::among(&notes));
    if let Some(steered) = &steered {
        output.note(&steered.to_note());
        Numbering::start(&notes, course);
    }
    course.map(|course| steering::start(course.clone(), history)).transpose()?;
    Traps::new(errand.as_ref(), steered.as_ref(), !options.recorders.is_empty())
}

fn read(path: &Path) -> Result<Errand> {
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
    read().with_context(|| format!("cannot read {}, which wiretap-tools bugs writes", path.display()))
}
