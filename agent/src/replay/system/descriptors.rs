//! What is known of the descriptors that the JDK holds.
//!
//! In a replay, the JDK gets the recorded numbers for its ordered calls, with nothing behind them. So that real
//! descriptors cannot be mistaken for those, it gets them `shifted`.

use std::fs::File;

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};

const SHIFT: i32 = 1 << 24;

#[derive(Default)]
pub struct Descriptor {
    /// Whether class loading opened it, so that no call on it is ordered.
    pub is_unordered: bool,
    /// In a recording, the kept file that reads of it add to.
    pub kept: Option<u32>,
    /// In a recording, whether calls on it may wait; `None` until that is asked.
    pub blocks: Option<bool>,
    /// Standard output or error, if the program opened it by a name for one of those.
    pub console: Option<i32>,
    pub is_raw_socket: bool,
    /// When class loading last used this descriptor of the program's, in inputs.
    pub borrowed_at: Option<u64>,
    /// In a replay, the file that stands in for it then.
    pub stand_in: Option<File>,
}

static DESCRIPTORS: Mutex<FxHashMap<i32, Descriptor>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));
/// The `DIR`s that were opened by unordered calls.
static FOLDERS: Mutex<Vec<usize>> = Mutex::new(Vec::new());

pub fn with<T>(number: i32, work: impl FnOnce(&mut Descriptor) -> T) -> T {
    work(DESCRIPTORS.lock().entry(number).or_default())
}

/// Called before a descriptor is closed, since another thread may get its number at once.
pub fn forget(number: i32) {
    DESCRIPTORS.lock().remove(&number);
}

pub fn is_unordered(number: i32) -> bool {
    DESCRIPTORS.lock().get(&number).is_some_and(|descriptor| descriptor.is_unordered)
}

pub fn is_raw_socket(number: i32) -> bool {
    DESCRIPTORS.lock().get(&number).is_some_and(|descriptor| descriptor.is_raw_socket)
}

/// The stream that a replay prints this descriptor's output to.
pub fn console(number: i32) -> Option<i32> {
    match number {
        libc::STDOUT_FILENO | libc::STDERR_FILENO => Some(number),
        _ => DESCRIPTORS.lock().get(&number)?.console,
    }
}

pub fn shifted(real: i32) -> i32 {
    real + SHIFT
}

/// The real descriptor behind one that was `shifted`.
pub fn real(number: i32) -> Option<i32> {
    (number >= SHIFT).then(|| number - SHIFT)
}

pub fn is_unordered_folder(folder: usize) -> bool {
    FOLDERS.lock().contains(&folder)
}

pub fn set_unordered_folder(folder: usize, is_open: bool) {
    let mut folders = FOLDERS.lock();
    folders.retain(|&other| other != folder);
    folders.extend(is_open.then_some(folder));
}
