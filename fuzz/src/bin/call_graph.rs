//! Any bytes give a call graph or an error.

#![no_main]

use wiretap_datasets::graph::Graph;
use wiretap_fuzz::{file, fuzz_target};

fuzz_target!(|bytes: &[u8]| drop(Graph::read(&file("graph", bytes))));
