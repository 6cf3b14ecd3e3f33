//! Looks up the instruction of an event in its thread's stream.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::{Event, INSTRUCTIONS_FOLDER, InstructionId, Thread};
use crate::Error;

const ID_SIZE: usize = size_of::<InstructionId>();
const IDS_PER_WINDOW: usize = 4096;
/// Threads whose numbers differ by a multiple of this share a window.
const WINDOWS: usize = 1024;

/// The instruction streams of a history. Keeps no file open, and is fastest when asked in the history's order.
pub struct Instructions {
    streams: PathBuf,
    windows: Vec<Window>,
}

#[derive(Clone, Default)]
struct Window {
    /// Whose stream it shows, and from which order on.
    start: Option<(Thread, usize)>,
    bytes: Vec<u8>,
}

impl Instructions {
    /// The streams in the `instructions/` of an output folder.
    pub fn in_folder(folder: &Path) -> Instructions {
        Instructions { streams: folder.join(INSTRUCTIONS_FOLDER), windows: vec![Window::default(); WINDOWS] }
    }

    /// Where `event` happened; `None` if its thread's stream is absent or ends before it.
    pub fn of(&mut self, event: &Event) -> Result<Option<InstructionId>, Error> {
        let Ok(order) = usize::try_from(event.order) else { return Ok(None) };
        let (first, within) = (order - order % IDS_PER_WINDOW, order % IDS_PER_WINDOW);
        let window = &mut self.windows[event.thread as usize % WINDOWS];
        if window.start != Some((event.thread, first)) {
            let path = self.streams.join(event.thread.to_string());
            window.start = None;
            window.bytes.clear();
            match read_window(&path, first, &mut window.bytes) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(Error { path, problem: error.into() });
                }
                _ => window.start = Some((event.thread, first)),
            }
        }
        Ok(window.bytes.as_chunks::<ID_SIZE>().0.get(within).copied().map(InstructionId::from_be_bytes))
    }

    /// How many events the streams that can be found are for.
    pub(super) fn total(&self) -> u64 {
        let entries = fs::read_dir(&self.streams).into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.file_name().to_str().is_some_and(|name| name.parse::<Thread>().is_ok()))
            .filter_map(|entry| entry.metadata().ok().filter(|found| found.is_file()))
            .map(|stream| stream.len() / ID_SIZE as u64)
            .sum()
    }
}

fn read_window(path: &Path, first: usize, bytes: &mut Vec<u8>) -> io::Result<()> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(first as u64 * ID_SIZE as u64))?;
    file.take((IDS_PER_WINDOW * ID_SIZE) as u64).read_to_end(bytes).map(drop)
}
