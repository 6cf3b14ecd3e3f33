//! Opens a history or a trace, and tells its format by its first bytes.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use wiretap_history::AnyHistory;
use wiretap_predict::formats::{RapidFormat, RapidRun};

use super::undecided_if_too_large;
use crate::source::{self, AnySource};

pub enum Input {
    History(Box<AnyHistory>),
    Rapid(Box<RapidRun>),
}

pub fn open(source: &AnySource) -> Result<Input> {
    let history = |opened: Result<_, _>| Ok(Input::History(Box::new(opened?)));
    let path = source.path();
    let mut stream: Box<dyn Read + Send> = match path.map(|path| (path, File::open(path))) {
        None => Box::new(io::stdin()),
        Some((path, Ok(file))) if !path.is_dir() => Box::new(file),
        Some((path, _)) => return history(AnyHistory::open(&source::locate(path)?)),
    };
    let (name, mut start) = (path.unwrap_or(Path::new("stdin")), Vec::new());
    let cannot_read = || format!("cannot read {}", name.display());
    stream.by_ref().take(2).read_to_end(&mut start).with_context(cannot_read)?;
    let format = start.first_chunk().copied().and_then(RapidFormat::of);
    let stream = io::Cursor::new(start).chain(stream);
    match format {
        Some(format) => {
            let run =
                RapidRun::read(stream, format).with_context(cannot_read).map_err(undecided_if_too_large)?;
            Ok(Input::Rapid(Box::new(run)))
        }
        None if path.is_some_and(Path::is_file) => history(AnyHistory::open(name)),
        None => history(AnyHistory::from_stream(stream, name)),
    }
}
