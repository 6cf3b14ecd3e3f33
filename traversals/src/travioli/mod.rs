//! Travioli's analysis of its own JavaScript traces, with its results down to the ids of contexts.

mod ancestry;
mod interpreter;
mod memory;
mod naming;
mod nearby;
mod nest;
mod nests;
mod rows;
mod runs;
mod summary;
mod survey;
mod tables;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use regex_lite::Regex;

use self::interpreter::Interpreter;
use self::memory::LastUses;
use self::tables::Strings;
pub(crate) use self::tables::read_source_map;
use crate::{Analysis, Location, Place};

/// The usual name of the file of events.
pub const TRACE: &str = "trace.csv";
/// The usual name of the file of names.
pub const STRINGS: &str = "strings.json";
/// The usual name of the file of locations.
pub const SOURCE_MAP: &str = "smap.json";
/// The files whose functions Travioli's analyser leaves out unless told otherwise.
const EXCLUDED: &str = "node_modules/";

/// The three files that Travioli records.
#[derive(Clone, Debug)]
pub struct Trace {
    /// See [`TRACE`].
    pub events: PathBuf,
    /// See [`STRINGS`].
    pub strings: PathBuf,
    /// See [`SOURCE_MAP`].
    pub source_map: PathBuf,
}

impl Trace {
    /// The files of the usual names.
    pub fn in_folder(folder: &Path) -> Trace {
        Trace {
            events: folder.join(TRACE),
            strings: folder.join(STRINGS),
            source_map: folder.join(SOURCE_MAP),
        }
    }
}

/// How to analyse a trace.
#[derive(Clone, Debug)]
pub struct Options {
    /// A regular expression for the files whose functions are not analysed.
    pub exclude: String,
    /// Where the activations of a recursion cannot be taken together, each looks at the same reads. All but the
    /// outermost may look at this many in all, and a few more with each event, so that time stays linear.
    /// `usize::MAX` lifts the limit.
    pub credit: usize,
    /// How many reads and calls are held before they are summed up, and how many cells before the dead ones are
    /// dropped. It trades memory for time, and changes no result. With 0, each activation is surveyed alone.
    pub buffer: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options { exclude: EXCLUDED.into(), credit: 1 << 23, buffer: 1 << 17 }
    }
}

/// Reads `trace`, telling `progress` how many bytes of events it has passed.
pub fn analyse(trace: &Trace, options: &Options, progress: impl FnMut(u64)) -> Result<Analysis> {
    let exclude = Regex::new(&options.exclude)
        .with_context(|| format!("the files to exclude, {}, are no regular expression", options.exclude))?;
    let (strings, places) = (Strings::read(&trace.strings)?, read_source_map(&trace.source_map)?);
    let is_analysed = |function: Location| !matches!(places.get(&function), Some(Place::Script { file, .. }) if exclude.is_match(file));

    let mut interpreter = Interpreter::new(&strings, options);
    interpret(&mut interpreter, &trace.events, is_analysed, progress)
        .with_context(|| format!("cannot read {}", trace.events.display()))?;
    Ok(interpreter.into_summary().finish(&strings, places))
}

fn interpret(
    interpreter: &mut Interpreter,
    events: &Path,
    is_analysed: impl Fn(Location) -> bool,
    progress: impl FnMut(u64),
) -> Result<()> {
    let mut last_uses = None;
    rows::read(File::open(events)?, progress, |line, row| {
        interpreter.apply(row, &is_analysed)?;
        if interpreter.is_crowded() {
            // Most traces are too small to need this second reading.
            let last_uses = match &mut last_uses {
                Some(known) => known,
                unknown => unknown.insert(LastUses::read(File::open(events)?)?),
            };
            interpreter.forget(|object| !last_uses.is_used_after(object, line));
        }
        Ok(())
    })
}
