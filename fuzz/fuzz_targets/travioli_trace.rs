//! Analyses arbitrary bytes as the events of a Travioli trace. The size of the buffer must not change the result.

#![no_main]

use std::fs;

use libfuzzer_sys::fuzz_target;
use wiretap_traversals::travioli::{Options, Trace, analyse};

fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let trace = Trace::in_folder(folder.path());
    for (path, content) in
        [(&trace.events, bytes), (&trace.strings, br#"["a", "0"]"#), (&trace.source_map, b"{}")]
    {
        fs::write(path, content).unwrap();
    }
    let contexts =
        |buffer| analyse(&trace, &Options { buffer, ..Options::default() }, drop).ok().map(|it| it.contexts);
    assert_eq!(contexts(2), contexts(1 << 20));
});
