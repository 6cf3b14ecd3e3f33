//! A manifest that is accepted gives each of its programs again.

#![no_main]

use std::time::Duration;

use wiretap_datasets::corpus::{Corpus, Defaults};
use wiretap_fuzz::{file, fuzz_target};

fuzz_target!(|bytes: &[u8]| {
    let defaults = Defaults { java: Some("java".into()), timeout: Duration::from_secs(1), memory: None };
    let Ok(corpus) = Corpus::open(&file("corpus.toml", bytes), defaults) else { return };
    assert_eq!(corpus.programs().flatten().count(), corpus.size());
});
