//! Reads the files that people write.

use std::io;
use std::path::Path;

use crate::Error;

const MOST_MEBIBYTES: u64 = 16;

pub fn read(path: &Path) -> Result<String, Error> {
    wiretap_text::read(path, MOST_MEBIBYTES).map_err(failed("read", path))
}

pub fn failed(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::File { action, path: path.into(), source }
}
