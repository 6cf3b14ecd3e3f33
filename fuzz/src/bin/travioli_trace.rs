//! Analyses arbitrary bytes as the events of a Travioli trace. The size of the buffer must not change the result.

#![no_main]

use wiretap_fuzz::{file, fuzz_target};
use wiretap_traversals::travioli::{Options, Trace, analyse};

fuzz_target!(|bytes: &[u8]| {
    let trace = Trace {
        events: file("trace.csv", bytes),
        strings: file("strings.json", format!("{:?}", ["a", "0", "b"].repeat(20)).as_bytes()),
        source_map: file("smap.json", b"{}"),
    };
    let contexts =
        |buffer| analyse(&trace, &Options { buffer, ..Options::default() }, drop).ok().map(|it| it.contexts);
    assert_eq!(contexts(2), contexts(1 << 20));
});
