//! Any text is either refused with its line, or lowered to a graph that can be drawn.

#![no_main]

use wiretap_fuzz::fuzz_target;
use wiretap_verify::{Dialect, Oox, Target};

fuzz_target!(|source: &str| {
    for dialect in [Dialect::Standard, Dialect::Jip] {
        match Oox::parse("fuzz.oox", source, dialect) {
            Ok(oox) => assert!(Target::Oox(oox.into()).control_flow_graph().starts_with("digraph")),
            Err(error) => assert_eq!(error.quotation().len(), 2),
        }
    }
});
