//! Reads arbitrary bytes as a history of the original agent. Whatever is read must encode to the same bytes.

#![no_main]

use std::io::Cursor;
use std::path::Path;

use wiretap_fuzz::fuzz_target;
use wiretap_history::original::Reader;

fuzz_target!(|bytes: &[u8]| {
    let Ok(reader) = Reader::new(Cursor::new(bytes.to_vec()), Path::new("input")) else { return };
    let mut encoded = Vec::new();
    let is_whole = reader.map(|event| event.map(|event| event.encode(&mut encoded))).all(|read| read.is_ok());
    assert!(bytes.starts_with(&encoded));
    assert_eq!(is_whole, encoded.len() == bytes.len());
});
