//! What the targets share: files for the parsers that read one, and a cap on allocations.

use std::alloc::{GlobalAlloc, Layout, System};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, process, ptr};

pub use libfuzzer_sys::fuzz_target;

/// Above the largest limit that a parser states: 64 MiB for a class file or an image's index.
const LARGEST_ALLOCATION: usize = 128 << 20;

/// This process's folder. `run` removes it, as libFuzzer exits without dropping anything.
pub fn folder() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> =
        LazyLock::new(|| env::temp_dir().join(format!("fuzz-{}", process::id())));
    &FOLDER
}

/// Writes a file under [`folder`].
pub fn file(name: &str, content: &[u8]) -> PathBuf {
    let path = folder().join(name);
    // Truncating would make some file systems wait for the disk.
    _ = fs::remove_file(&path).or_else(|_| fs::create_dir_all(path.with_file_name("")));
    fs::write(&path, content).expect("the temporary folder can be written");
    path
}

/// Fails a huge allocation even if it is never touched. libFuzzer's `-malloc_limit_mb` does that only with a sanitizer.
struct Capped;

#[global_allocator]
static ALLOCATOR: Capped = Capped;

// SAFETY: each call is the system allocator's, or returns null.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        if layout.size() > LARGEST_ALLOCATION { ptr::null_mut() } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        // SAFETY: `alloc` got this memory from the system's allocator.
        unsafe { System.dealloc(address, layout) }
    }
}
