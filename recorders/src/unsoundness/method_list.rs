//! Reads a list of methods, one a line, as a static analysis writes it.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use rustc_hash::FxHashSet;

use crate::folder::about;

/// The methods in the file at `path`, spelled as in `reachable.txt`.
pub fn read_method_list(path: &Path) -> io::Result<FxHashSet<String>> {
    File::open(path).and_then(read).map_err(about(path))
}

fn read(source: impl Read) -> io::Result<FxHashSet<String>> {
    let text = io::read_to_string(wiretap_text::decode(source))?;
    let lines = wiretap_text::lines(&text).map(str::trim);
    let method = |(number, line): (usize, &str)| {
        let fault = || format!("line {number}: {line:.80} is not a method, spelled as in a/B.<init>:(I)V");
        method_in(line).ok_or_else(|| io::Error::new(ErrorKind::InvalidData, fault()))
    };
    (1..).zip(lines).filter(|(_, line)| !line.is_empty()).map(method).collect()
}

/// Older tools put quotes around `<init>` and `<clinit>`, and some spell the class with dots.
fn method_in(line: &str) -> Option<String> {
    let (member, descriptor) = line.split_once(":(").filter(|(_, descriptor)| descriptor.contains(')'))?;
    let (class, name) = member.rsplit_once('.')?;
    Some(format!("{}.{}:({descriptor}", class.replace('.', "/"), name.trim_matches('"')))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(text: &str) -> io::Result<FxHashSet<String>> {
        read(text.as_bytes())
    }

    #[test]
    fn a_list_reads_alike_however_it_was_saved() {
        let clean = parse("a/B.<init>:(I)V\na/B.f:()V\n").unwrap();
        assert_eq!(clean.len(), 2);
        for text in ["\u{feff}a/B.\"<init>\":(I)V\r\n\r\n a.B.f:()V \r\n", "a/B.<init>:(I)V\ra/B.f:()V"] {
            assert_eq!(parse(text).unwrap(), clean, "{text:?}");
        }
        let utf16 = "\u{feff}a/B.<init>:(I)V\r\na/B.f:()V".encode_utf16().flat_map(u16::to_le_bytes);
        assert_eq!(read(&Vec::from_iter(utf16)[..]).unwrap(), clean);
    }

    #[test]
    fn another_spelling_is_refused_with_its_line() {
        let error = parse("a/B.f:()V\r\n\r\n<a.B: void f()>").unwrap_err();
        assert!(error.to_string().starts_with("line 3: <a.B: void f()> is not a method"), "{error}");
    }

    proptest! {
        #[test]
        fn whatever_is_accepted_reads_back_unchanged(text in "[a./:()\"\r\n é]{0,24}") {
            for method in parse(&text).into_iter().flatten().filter(|method| method.trim() == method) {
                prop_assert!(parse(&method).unwrap().contains(&method));
            }
        }
    }
}
