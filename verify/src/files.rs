//! Reads the files that people write.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;

const LARGEST: u64 = 16 << 20;

/// The file's text. A byte order mark names its encoding, and is dropped.
pub fn read(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let decode = |file| DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(file);
    match File::open(path).and_then(|file| decode(file).take(LARGEST + 1).read_to_end(&mut bytes)) {
        Ok(size) if size as u64 > LARGEST => {
            Err(Error::Invalid(format!("{} is larger than 16 MiB", path.display())))
        }
        Ok(_) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        Err(error) => Err(failed("read", path)(error)),
    }
}

pub fn failed(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::File { action, path: path.into(), source }
}
