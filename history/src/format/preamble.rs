//! The first bytes of a history, which no version of the format may change.

use crate::Problem;
use crate::error::Flaw;

/// The preamble's size, and so the offset of the first block.
pub const SIZE: usize = 16;

/// How every history starts.
pub const MAGIC: &[u8; 8] = b"\x89WIRETAP";
const VERSION: u32 = 1;

/// The preamble that this release writes.
pub fn encode() -> Vec<u8> {
    of_version(VERSION)
}

/// The checksum tells a newer version from a damaged one.
pub fn of_version(version: u32) -> Vec<u8> {
    let mut bytes = [&MAGIC[..], &version.to_le_bytes()].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Checks a file's first [`SIZE`] bytes, or all of a shorter file.
pub fn check(bytes: &[u8]) -> Result<(), Problem> {
    if bytes.is_empty() {
        return Err(Problem::Empty);
    }
    if !bytes.starts_with(MAGIC) && !MAGIC.starts_with(bytes) {
        return Err(Problem::NotAHistory);
    }
    let Some(&[.., a, b, c, d, _, _, _, _]) = bytes.first_chunk::<SIZE>() else {
        return Err(Problem::CutInHeader);
    };
    match u32::from_le_bytes([a, b, c, d]) {
        version if version == 0 || bytes != of_version(version) => {
            Err(Flaw::Damaged("the version's checksum is wrong").at(0))
        }
        VERSION => Ok(()),
        newer => Err(Problem::NewerVersion(newer)),
    }
}
