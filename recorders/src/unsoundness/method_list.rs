//! Reads a list of methods, one a line, as a static analysis writes it.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use rustc_hash::FxHashSet;

use crate::folder::about;

/// The methods in the file at `path`, spelled as in `reachable.txt`.
pub fn read_method_list(path: &Path) -> io::Result<FxHashSet<String>> {
    fs::read_to_string(path).and_then(|text| parse(&text)).map_err(about(path))
}

fn parse(text: &str) -> io::Result<FxHashSet<String>> {
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')).map(str::trim);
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

    #[test]
    fn a_list_reads_alike_however_it_was_saved() {
        let clean = parse("a/B.<init>:(I)V\na/B.f:()V\n").unwrap();
        assert_eq!(clean.len(), 2);
        for text in ["\u{feff}a/B.\"<init>\":(I)V\r\n\r\n a.B.f:()V \r\n", "a/B.<init>:(I)V\ra/B.f:()V"] {
            assert_eq!(parse(text).unwrap(), clean, "{text:?}");
        }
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
