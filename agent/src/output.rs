//! Everything that a run writes. A failure to write is reported once, and the program carries on.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use wiretap_history::{
    Ending, FILE_NAME, Header, History, InputScope, InputWriter, KeptWriter, Note, NoteWriter,
    ScheduleWriter, Threads, Writer,
};
use wiretap_recorders::{Combined, Folder, Outputs};

use crate::classes::{Inspection, Tables};
use crate::events::Pipeline;
use crate::options::Options;
use crate::{findings, tell};

const DEFAULT_FOLDER: &str = "_wiretap";
const UNUSABLE_FOLDER: &str = "cannot use the output folder";

pub struct Output {
    pub recorders: Combined,
    pub pipeline: Pipeline,
    pub inspection: Inspection,
    /// `None` in a replay with no recorder, which writes nothing.
    skipped: Option<Mutex<(File, FxHashSet<String>)>>,
    history: Option<(Writer, Mutex<NoteWriter>)>,
    /// Keeps the folder's lock.
    _folder: Option<Folder>,
    failed: AtomicBool,
    finished: AtomicBool,
}

/// The parts of a history that the scheduler writes.
pub struct ReplayJournals {
    pub schedule: ScheduleWriter,
    pub inputs: InputWriter,
    pub kept: Option<KeptWriter>,
}

impl Output {
    /// `shared` says that other JVMs get the same options.
    pub fn open(
        options: &Options,
        header: &Header,
        shared: bool,
    ) -> Result<(Output, Option<ReplayJournals>)> {
        let mut output = Output {
            recorders: Combined::new(Vec::new()),
            pipeline: Pipeline::new(None, None),
            inspection: Inspection::default(),
            skipped: None,
            history: None,
            _folder: None,
            failed: AtomicBool::new(false),
            finished: AtomicBool::new(false),
        };
        if options.replay.is_some() && options.recorders.is_empty() && !options.is_steered() {
            return Ok((output, None));
        }

        let path = path::absolute(options.outfolder.as_deref().unwrap_or(Path::new(DEFAULT_FOLDER)))?;
        if let (Some(history), Ok(folder)) = (&options.replay, path.canonicalize()) {
            let history = history.canonicalize()?;
            ensure!(
                history != folder && history.parent() != Some(&folder),
                "a replay cannot write into its history's folder"
            );
        }
        let folder = Folder::claim(&path, shared && options.replay.is_none()).context(UNUSABLE_FOLDER)?;
        // What is derived from a history is as private as that is.
        let folder = if options.replay.is_some() { folder.private() } else { folder };
        let skipped = folder.create("skipped.txt").context(UNUSABLE_FOLDER)?;
        output.skipped = Some(Mutex::new((skipped, FxHashSet::default())));

        let mut replay_journals = None;
        if options.writes_history() {
            let path = match &options.for_recorders.historyfile {
                Some(path) => {
                    make_way_for_history(path, options).with_context(|| path.display().to_string())?
                }
                None => folder.reserve(FILE_NAME)?,
            };
            let (writer, mut journals) =
                Writer::create(&path, header).with_context(|| path.display().to_string())?;
            if header.threads == Threads::Serial {
                let kept = (header.inputs == InputScope::Served).then(|| writer.kept()).transpose()?;
                replay_journals =
                    Some(ReplayJournals { schedule: journals.schedule, inputs: journals.inputs, kept });
            } else {
                journals.schedule.close()?;
                journals.inputs.close()?;
            }
            output.history = Some((writer, Mutex::new(journals.notes)));
        }

        let history = output.history.as_ref().map(|(writer, _)| writer);
        let outputs = Outputs {
            folder: &folder,
            history,
            history_kinds: header.kinds,
            settings: &options.for_recorders,
        };
        let recorders =
            options.recorders.iter().map(|recorder| Ok((recorder.name, (recorder.create)(&outputs)?)));
        output.recorders = Combined::new(recorders.collect::<io::Result<_>>()?);
        output.pipeline =
            Pipeline::new(Some(Tables::create(&folder, &options.table_files)?), history.cloned());
        output.inspection = Inspection::new(&options.classes, &folder)?;
        output._folder = Some(folder);
        Ok((output, replay_journals))
    }

    pub fn start(&'static self) -> Result<()> {
        self.pipeline.start(self).context("cannot start the recorders' thread")
    }

    /// Reports the run's first failure to write.
    pub fn report(&self, result: io::Result<()>) {
        if let Err(error) = result
            && !self.failed.swap(true, Ordering::Relaxed)
        {
            tell(format!("cannot write, so the results will be incomplete: {error}"));
        }
    }

    /// Appends to one of the history's journals. They all end at the first failure, so a replay gets that far.
    #[inline]
    pub fn log(&self, push: impl FnOnce() -> io::Result<()>) {
        if !self.failed.load(Ordering::Relaxed) {
            self.report(push());
        }
    }

    /// Whether some thread is waiting for the history's disk.
    pub fn is_writing(&self) -> bool {
        self.history.as_ref().is_some_and(|(writer, _)| writer.is_writing())
    }

    pub fn note(&self, note: &Note) {
        if let (Note::Skipped { what, reason }, Some(skipped)) = (note, &self.skipped) {
            let (line, (file, listed)) = (format!("{what}\t{reason}\n"), &mut *skipped.lock());
            if listed.contains(&line) {
                return;
            }
            self.report(file.write_all(line.as_bytes()));
            listed.insert(line);
        }
        if let Some((_, notes)) = &self.history {
            self.log(|| notes.lock().push(note));
        }
    }

    /// Lists code that is not traced, or not fully.
    pub fn skip(&self, what: impl Into<String>, reason: impl Into<String>) {
        self.note(&Note::Skipped { what: what.into(), reason: reason.into() });
    }

    /// Waits until the recorders have written everything that they were given.
    pub fn finish_recorders(&self) {
        self.pipeline.finish();
        findings::calls::finish();
        self.report(self.recorders.finish());
        self.finished.store(true, Ordering::Release);
    }

    /// A history that lacks something stays unfinished, so that readers know it to be cut.
    pub fn finish_history(&self, ending: Ending) {
        if let Some((writer, notes)) = &self.history
            && self.finished.load(Ordering::Acquire)
            && !self.failed.load(Ordering::Relaxed)
        {
            self.report(notes.lock().close().and_then(|()| writer.finish(ending)));
        }
    }

    /// Marks the results as incomplete after a fault of the agent's own.
    pub fn report_panic(&self) {
        self.report(Err(io::Error::other("the agent failed")));
    }
}

/// Removes the history of an earlier run from the path that the user has chosen.
fn make_way_for_history(path: &Path, options: &Options) -> Result<PathBuf> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    if let Ok(existing) = path.canonicalize() {
        ensure!(
            options.replay.as_deref().and_then(|replayed| replayed.canonicalize().ok()) != Some(existing),
            "it is being replayed"
        );
        ensure!(
            History::open(path).is_ok() && path.is_file(),
            "Wiretap did not write it, and will not replace it"
        );
        fs::remove_file(path)?;
    }
    Ok(path.into())
}

/// Whether an error says that the disk is full or read-only, or that the output folder is not the user's to write.
pub fn is_unwritable(error: &anyhow::Error) -> bool {
    use io::ErrorKind::{FileTooLarge, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>()).any(|cause| match cause.kind() {
        StorageFull | QuotaExceeded | FileTooLarge | ReadOnlyFilesystem => true,
        PermissionDenied => error.downcast_ref() == Some(&UNUSABLE_FOLDER),
        _ => false,
    })
}
