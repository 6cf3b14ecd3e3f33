//! Tells one state of a file from another.

use std::fs::{File, Metadata};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Longer than the tick of any file system's clock.
const SETTLING: Duration = Duration::from_secs(2);

/// A file's size, device, inode and times. While it stays the same, so do the contents.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Version([u64; 5]);

impl Version {
    pub const SIZE: usize = size_of::<Version>();

    pub fn of(file: &Metadata) -> Version {
        let nanos = |seconds: i64, nanos: i64| seconds.wrapping_mul(1_000_000_000).wrapping_add(nanos) as u64;
        let (modified, changed) =
            (nanos(file.mtime(), file.mtime_nsec()), nanos(file.ctime(), file.ctime_nsec()));
        Version([file.len(), file.dev(), file.ino(), modified, changed])
    }

    /// A version that no file has, for one that may change again without its times doing so.
    pub fn of_unsettled(file: &Metadata) -> Option<Version> {
        let version = Version::of(file);
        let age = SystemTime::now().duration_since(version.changed());
        age.is_ok_and(|age| age < SETTLING).then_some(Version([version.size(), 0, 0, version.0[3], 0]))
    }

    pub fn size(self) -> u64 {
        self.0[0]
    }

    /// `None` if the history does not say.
    pub fn modified(self) -> Option<SystemTime> {
        (self.0[3] != 0).then(|| UNIX_EPOCH + Duration::from_nanos(self.0[3]))
    }

    pub fn changed(self) -> SystemTime {
        UNIX_EPOCH + Duration::from_nanos(self.0[4])
    }

    pub fn to_bytes(self) -> Vec<u8> {
        self.0.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Version> {
        let words: [[u8; 8]; 5] = *bytes.as_chunks().0.first_chunk()?;
        Some(Version(words.map(u64::from_le_bytes)))
    }

    /// Fills as much of `buffer` as the file has bytes for, and says how much that is.
    pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> usize {
        let mut filled = 0;
        while let Ok(count @ 1..) = file.read_at(&mut buffer[filled..], offset + filled as u64) {
            filled += count;
        }
        filled
    }
}
