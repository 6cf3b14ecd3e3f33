//! Writes answers and stretches of files to the history, each once.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wiretap_history::{Header, Kept, KeptWriter};

use super::{Version, file_question, is_worth_keeping, now};
use crate::agent;
use crate::replay::inputs::LARGEST_DATA;
use crate::replay::system::places::Places;

/// The most that is kept of a file that cannot be followed read by read, such as a native library.
const LARGEST_WHOLE_FILE: u64 = 64 << 20;
/// Before it runs a jar, the launcher checks its first entry, which may follow a script. Java reads the rest again.
const READ_BY_LAUNCHER: u64 = 32 << 10;

pub struct Keeper {
    /// With `classes=omit`, the start of the run. Files that are older are not kept.
    omits_before: Option<SystemTime>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    journal: Option<KeptWriter>,
    /// A checksum of the latest answer to each question.
    answers: FxHashMap<Vec<u8>, (i64, u32)>,
    numbers: FxHashMap<Version, u32>,
    /// The numbers of unsettled files, by their size and checksum.
    unsettled: FxHashMap<(u64, u64), u32>,
    /// For each file, the ends of its kept stretches by their starts.
    stretches: Vec<BTreeMap<u64, u64>>,
}

static KEEPER: OnceLock<Keeper> = OnceLock::new();

impl Keeper {
    pub fn start(header: &Header, journal: Option<KeptWriter>) {
        Places::set_directory(&header.launch.directory);
        let omits_before = (!header.keeps_files).then(|| UNIX_EPOCH + Duration::from_millis(header.started));
        let keeper = KEEPER.get_or_init(|| Keeper {
            omits_before,
            state: Mutex::new(State { journal, ..State::default() }),
        });
        for path in header.launch.files_read_at_start(&agent().hotspot().jvm_options()) {
            keeper.keep_start(&path, None);
        }
        if !header.launch.class_path.is_empty() {
            keeper.keep_start(header.launch.class_path.as_ref(), Some(READ_BY_LAUNCHER));
        }
    }

    pub fn get() -> Option<&'static Keeper> {
        KEEPER.get()
    }

    pub fn finish(&self) {
        if let Some(mut journal) = self.state.lock().journal.take() {
            agent().output.report(journal.close());
        }
    }

    /// Whether a replay is to look at the real file at this path.
    pub fn omits(&self, path: &Path) -> bool {
        self.omits_before.is_some() && fs::metadata(path).ok().is_none_or(|file| self.omits_file(&file))
    }

    fn omits_file(&self, file: &Metadata) -> bool {
        self.omits_before.is_some_and(|start| Version::of(file).changed() < start)
    }

    pub fn answer(&self, question: Vec<u8>, value: i64, bytes: &[u8]) {
        let (mut state, summary) = (self.state.lock(), (value, crc32fast::hash(bytes)));
        if state.answers.get(&question) != Some(&summary) {
            state.push(Kept::Answer { question: &question, time: now(), value, bytes });
            state.answers.insert(question, summary);
        }
    }

    /// As `add_borrowed`, unless the file is omitted.
    pub fn add(&self, path: &Path, file: &File, found: &Metadata) -> Option<u32> {
        (!self.omits_file(found)).then(|| self.add_borrowed(file_question(path), file, found, 0))
    }

    /// Numbers an open file, and answers `question` with that and with `position`.
    pub fn add_borrowed(&self, question: Vec<u8>, file: &File, found: &Metadata, position: u64) -> u32 {
        let (number, version) = match Version::of_unsettled(found) {
            Some(version) => (self.add_unsettled(file, version), version),
            None => {
                let State { numbers, stretches, .. } = &mut *self.state.lock();
                (
                    *numbers.entry(Version::of(found)).or_insert_with(|| new_number(stretches)),
                    Version::of(found),
                )
            }
        };
        self.answer(question, number.into(), &[version.to_bytes(), position.to_le_bytes().into()].concat());
        number
    }

    /// Only its contents tell such a file from an earlier one.
    fn add_unsettled(&self, file: &File, version: Version) -> u32 {
        let mut hasher = rustc_hash::FxHasher::default();
        for_each_chunk(file, 0..version.size(), |_, bytes| std::hash::Hasher::write(&mut hasher, bytes));
        let State { unsettled, stretches, .. } = &mut *self.state.lock();
        *unsettled
            .entry((version.size(), std::hash::Hasher::finish(&hasher)))
            .or_insert_with(|| new_number(stretches))
    }

    /// Keeps the first `most` bytes of a file, or all.
    pub fn keep_start(&self, path: &Path, most: Option<u64>) {
        let is_wanted =
            |found: &Metadata| found.is_file() && (most.is_some() || found.len() <= LARGEST_WHOLE_FILE);
        // Opening a named pipe would wait.
        if is_worth_keeping(path)
            && let Some(found) = fs::metadata(path).ok().filter(is_wanted)
            && let Ok(file) = File::open(path)
            && let Some(number) = self.add(path, &file, &found)
        {
            self.keep_from(number, &file, 0..found.len().min(most.unwrap_or(u64::MAX)));
        }
    }

    /// Keeps a stretch of a file by reading it.
    pub fn keep_from(&self, number: u32, file: &File, stretch: Range<u64>) {
        if !covers(&self.state.lock().stretches[number as usize], &stretch) {
            for_each_chunk(file, stretch, |offset, bytes| self.keep(number, offset, bytes));
        }
    }

    /// Keeps a stretch of a file that has just been read.
    pub fn keep(&self, file: u32, start: u64, bytes: &[u8]) {
        let (mut state, stretch) = (self.state.lock(), start..start + bytes.len() as u64);
        if !covers(&state.stretches[file as usize], &stretch) {
            for (offset, bytes) in (start..).step_by(LARGEST_DATA).zip(bytes.chunks(LARGEST_DATA)) {
                state.push(Kept::Bytes { file, offset, bytes });
            }
            insert(&mut state.stretches[file as usize], stretch);
        }
    }
}

impl State {
    fn push(&mut self, record: Kept) {
        if let Some(journal) = &mut self.journal {
            agent().output.log(|| journal.push(&record));
        }
    }
}

fn new_number(stretches: &mut Vec<BTreeMap<u64, u64>>) -> u32 {
    stretches.push(BTreeMap::new());
    stretches.len() as u32 - 1
}

fn for_each_chunk(file: &File, stretch: Range<u64>, mut visit: impl FnMut(u64, &[u8])) {
    let mut buffer = vec![0; LARGEST_DATA.min((stretch.end - stretch.start) as usize)];
    for offset in stretch.clone().step_by(LARGEST_DATA) {
        let buffer = &mut buffer[..LARGEST_DATA.min((stretch.end - offset) as usize)];
        let length = Version::read_at(file, buffer, offset);
        visit(offset, &buffer[..length]);
    }
}

fn covers(stretches: &BTreeMap<u64, u64>, wanted: &Range<u64>) -> bool {
    wanted.is_empty()
        || stretches.range(..=wanted.start).next_back().is_some_and(|(_, &end)| end >= wanted.end)
}

/// Adds a stretch, joined with those that it touches.
fn insert(stretches: &mut BTreeMap<u64, u64>, mut new: Range<u64>) {
    while let Some((&start, &end)) =
        stretches.range(..=new.end).next_back().filter(|(_, end)| **end >= new.start)
    {
        stretches.remove(&start);
        new = new.start.min(start)..new.end.max(end);
    }
    stretches.insert(new.start, new.end);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_stretch_is_covered_if_each_byte_was_kept(kept: Vec<(u8, u8)>, start: u8, length in 0u64..40) {
            let kept: Vec<_> = kept.iter().map(|&(start, n)| start.into()..u64::from(start) + u64::from(n % 8) + 1).collect();
            let mut stretches = BTreeMap::new();
            kept.iter().for_each(|stretch| insert(&mut stretches, stretch.clone()));
            let wanted = start.into()..u64::from(start) + length;
            let expected = wanted.clone().all(|byte| kept.iter().any(|stretch| stretch.contains(&byte)));
            prop_assert_eq!(covers(&stretches, &wanted), expected);
        }
    }
}
