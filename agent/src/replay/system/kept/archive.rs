//! A history's kept answers and files, for its replay.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wiretap_history::{Error, History, Kept};

use super::{Version, now};
use crate::platform::interposition;
use crate::replay::system::places::Places;

/// Smaller files are built anew for each use: there may be more of them than a process can hold open.
const SMALLEST_CACHED: u64 = 256 << 10;

#[derive(Default)]
pub struct Archive {
    answers: FxHashMap<Box<[u8]>, Vec<Answer>>,
    stretches: FxHashMap<u32, Vec<Stretch>>,
    built: Mutex<FxHashMap<u32, Arc<File>>>,
}

pub struct Answer {
    time: u64,
    pub value: i64,
    pub bytes: Box<[u8]>,
}

struct Stretch {
    offset: u64,
    bytes: Box<[u8]>,
}

/// A kept file, built in memory.
pub struct Copy(Arc<File>);

static ARCHIVE: OnceLock<Archive> = OnceLock::new();

impl Archive {
    pub fn open(history: &History) -> Result<(), Error> {
        if Archive::get().is_some() {
            return Ok(());
        }
        let mut archive = Archive::default();
        history.kept(|record| match record {
            Kept::Answer { question, time, value, bytes } => {
                archive.answers.entry(question.into()).or_default().push(Answer {
                    time,
                    value,
                    bytes: bytes.into(),
                });
            }
            Kept::Bytes { file, offset, bytes } => {
                archive.stretches.entry(file).or_default().push(Stretch { offset, bytes: bytes.into() });
            }
        })?;
        Places::set_directory(&history.header().launch.directory);
        ARCHIVE.get_or_init(|| archive);
        Ok(())
    }

    /// `None` unless this is a replay.
    pub fn get() -> Option<&'static Archive> {
        ARCHIVE.get()
    }

    pub fn answer(&self, question: &[u8]) -> Option<&Answer> {
        let (answers, now) = (self.answers.get(question)?, now());
        answers.get(answers.partition_point(|answer| answer.time <= now).saturating_sub(1))
    }

    /// Builds the file that an answer names.
    pub fn copy(&self, answer: &Answer) -> io::Result<Copy> {
        let (number, size) = (answer.value as u32, answer.version().map_or(0, Version::size));
        let mut built = self.built.lock();
        if let Some(file) = built.get(&number) {
            return Ok(Copy(file.clone()));
        }
        let file = Arc::new(interposition::memory_file()?);
        file.set_len(size)?;
        for stretch in self.stretches.get(&number).into_iter().flatten() {
            file.write_all_at(&stretch.bytes, stretch.offset)?;
        }
        // The JVM uses an archive of classes only with jars that are as old as when it was made.
        answer.version().and_then(Version::modified).map_or(Ok(()), |time| file.set_modified(time))?;
        if size >= SMALLEST_CACHED {
            built.insert(number, file.clone());
        }
        Ok(Copy(file))
    }
}

impl Answer {
    fn version(&self) -> Option<Version> {
        Version::from_bytes(&self.bytes)
    }

    /// Whether the file that this names is still at `path`, unchanged.
    pub fn is_at(&self, path: &Path) -> bool {
        fs::metadata(path).is_ok_and(|found| Some(Version::of(&found)) == self.version())
    }

    /// Where the recording was in the file.
    pub fn position(&self) -> u64 {
        let position = self.bytes.get(Version::SIZE..).and_then(<[u8]>::first_chunk);
        position.map_or(0, |&position| u64::from_le_bytes(position))
    }
}

impl Copy {
    /// Opening this gives a descriptor with a position of its own.
    pub fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.0.as_raw_fd()).into()
    }
}
