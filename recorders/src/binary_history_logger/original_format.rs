//! Writes the original agent's `wiretap.hist`, `instructions/` and `deadlocks.txt`.
//!
//! Each batch goes to the files at once, its instructions first, so a killed run has one for every event.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use wiretap_history::original::{INSTRUCTIONS_FOLDER, Translator, unfinished_mark};
use wiretap_history::{Batch, FILE_NAME, History, Kind, Kinds, Names, ThreadId};

use crate::folder::about;
use crate::{Folder, Outputs, Recorder};

/// How many threads' instruction streams stay open.
const OPEN_STREAMS: usize = 8;

struct OriginalFormat {
    kinds: Kinds,
    folder: Folder,
    path: PathBuf,
    history: File,
    streams: Streams,
    translator: Translator,
    /// How many more events to log. At 0 the history is finished.
    room: u64,
    event_bytes: Vec<u8>,
    instruction_bytes: Vec<u8>,
}

struct Streams {
    folder: Folder,
    created: FxHashSet<ThreadId>,
    /// The newest first.
    open: VecDeque<(ThreadId, File)>,
}

pub fn create(outputs: &Outputs, room: Option<u64>) -> io::Result<Box<dyn Recorder>> {
    // Only serial runs count points.
    if !outputs.history_kinds.contains(Kind::Point) {
        return Err(io::Error::other(
            "the original's format has all events in one order, so it needs threads=serial",
        ));
    }
    let (folder, chosen) = (outputs.folder.clone().private(), outputs.settings.historyfile.as_deref());
    if let Some(path) = chosen.filter(|path| History::open(path).is_ok()) {
        let advice = "it is a recording that can be replayed; move it, or choose another historyfile";
        return Err(about(path)(io::Error::other(advice)));
    }
    let streams = folder.within(INSTRUCTIONS_FOLDER, outputs.settings.instfolder.as_deref())?;
    let mark = unfinished_mark(Path::new(FILE_NAME));
    folder.create_or(&mark.to_string_lossy(), chosen.map(unfinished_mark).as_deref())?;
    let history = folder.create_or(FILE_NAME, chosen)?;
    Ok(Box::new(OriginalFormat {
        kinds: Translator::KINDS.without(Translator::KINDS.without(outputs.history_kinds)),
        path: chosen.map_or_else(|| folder.path().join(FILE_NAME), Path::to_owned),
        folder,
        history,
        streams: Streams { folder: streams, created: FxHashSet::default(), open: VecDeque::new() },
        translator: Translator::default(),
        room: room.unwrap_or(u64::MAX),
        event_bytes: Vec::new(),
        instruction_bytes: Vec::new(),
    }))
}

impl Recorder for OriginalFormat {
    fn accepts(&self) -> Kinds {
        self.kinds
    }

    fn record(&mut self, batch: Batch, names: &Names) -> io::Result<()> {
        if self.room == 0 {
            return Ok(());
        }
        self.event_bytes.clear();
        self.instruction_bytes.clear();
        let translated = self.translator.translate(batch, names, |event, instruction| {
            if self.room > 0 {
                self.room -= 1;
                event.encode(&mut self.event_bytes);
                self.instruction_bytes.extend(instruction.to_be_bytes());
            }
        });
        if !self.event_bytes.is_empty() {
            self.streams.append(batch.thread, &self.instruction_bytes)?;
            self.history.write_all(&self.event_bytes).map_err(about(&self.path))?;
        }
        if self.room == 0 { self.mark_finished() } else { translated }
    }

    fn finish(&mut self) -> io::Result<()> {
        if self.room == 0 {
            return Ok(());
        }
        let line = |(thread, instruction)| format!("{thread} {instruction}\n");
        let deadlocks: String = self.translator.deadlocked().into_iter().map(line).collect();
        if !deadlocks.is_empty() {
            self.folder.create("deadlocks.txt")?.write_all(deadlocks.as_bytes())?;
        }
        self.mark_finished()
    }
}

impl OriginalFormat {
    fn mark_finished(&self) -> io::Result<()> {
        let mark = unfinished_mark(&self.path);
        fs::remove_file(&mark).map_err(about(&mark))
    }
}

impl Streams {
    fn append(&mut self, thread: ThreadId, bytes: &[u8]) -> io::Result<()> {
        if let Some((_, file)) = self.open.iter_mut().find(|(open, _)| *open == thread) {
            return file.write_all(bytes);
        }
        self.open.truncate(OPEN_STREAMS - 1);
        let name = thread.to_string();
        let mut file =
            if self.created.insert(thread) { self.folder.create(&name) } else { self.folder.reopen(&name) }?;
        file.write_all(bytes)?;
        self.open.push_front((thread, file));
        Ok(())
    }
}
