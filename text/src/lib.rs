//! Turns the files that people and other tools write into UTF-8.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// `source` as UTF-8, unchecked. A byte order mark names its encoding, and is dropped.
pub fn decode(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(source)
}

/// The text of a file of at most `mebibytes`. What is not UTF-8, such as a comment in Latin-1, becomes U+FFFD.
pub fn read(path: &Path, mebibytes: u64) -> io::Result<String> {
    let (largest, mut bytes) = (mebibytes << 20, Vec::new());
    if decode(File::open(path)?).take(largest + 1).read_to_end(&mut bytes)? as u64 > largest {
        return Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than {mebibytes} MiB")));
    }
    Ok(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()))
}

/// The lines of `text`, which LF, CRLF or a lone CR may end.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_back(bytes: &[u8]) -> io::Result<String> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, bytes)?;
        read(file.path(), 1)
    }

    #[test]
    fn a_byte_order_mark_names_the_encoding() {
        for bytes in [&b"a\xc3\xa9"[..], b"\xef\xbb\xbfa\xc3\xa9", b"\xff\xfea\0\xe9\0", b"\xfe\xff\0a\0\xe9"]
        {
            assert_eq!(read_back(bytes).unwrap(), "aé");
        }
        assert_eq!(read_back(b"a\xe9").unwrap(), "a\u{fffd}");
    }

    #[test]
    fn a_file_past_the_limit_is_refused() {
        assert_eq!(read_back(&vec![b'a'; 1 << 20]).unwrap().len(), 1 << 20);
        assert_eq!(read_back(&vec![b'a'; (1 << 20) + 1]).unwrap_err().to_string(), "it is larger than 1 MiB");
    }

    #[test]
    fn each_line_end_counts_once() {
        for text in ["a\n\nb", "a\r\n\r\nb\r\n", "a\r\rb\r"] {
            assert_eq!(Vec::from_iter(lines(text)), ["a", "", "b"], "{text:?}");
        }
    }
}
