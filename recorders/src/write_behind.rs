//! Keeps a file of gigabytes from filling the page cache.
//!
//! Left alone, it would push out the program's own files, and every write would need fresh memory. In a virtual
//! machine that memory can cost five times what the copying does.

use std::fs::File;
use std::path::PathBuf;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

/// A file is swept each time that it has grown by this much.
const SWEEP_BYTES: u64 = 8 << 20;
const WAITING_SWEEPS: usize = 4;

/// Sweeps on a thread of its own, so that a slow disk only leaves more in the cache.
#[derive(Default)]
pub struct WriteBehind(Option<SyncSender<PathBuf>>);

impl WriteBehind {
    /// Notes that a file has grown from one length to another.
    pub fn grew(&mut self, from: u64, to: u64, path: impl FnOnce() -> PathBuf) {
        if from / SWEEP_BYTES != to / SWEEP_BYTES {
            _ = self.0.get_or_insert_with(start).try_send(path());
        }
    }
}

/// This is all advice to the system, so its failures lose nothing.
fn start() -> SyncSender<PathBuf> {
    let (sender, paths) = mpsc::sync_channel(WAITING_SWEEPS);
    let work = || paths.into_iter().flat_map(File::open).for_each(sweep);
    _ = thread::Builder::new().name("wiretap-sweep".into()).spawn(work);
    sender
}

/// Starts writing out what is new, and frees the pages that earlier sweeps have written.
fn sweep(_file: File) {
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(&_file, 0, None, rustix::fs::Advice::DontNeed);
}
