//! Any bytes as the agent's options, or as one of its properties, give options or an error.

#![no_main]

// The agent is no library that Rust can link.
#[expect(dead_code)]
#[path = "../../../agent/src/options/mod.rs"]
mod options;

use options::Options;
use wiretap_fuzz::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let (key, value) = bytes.split_at(bytes.iter().position(|&byte| byte == b'=').unwrap_or(0));
    let property = (String::from_utf8_lossy(key).into(), value.get(1..).unwrap_or_default().to_vec());
    for parsed in [Options::knowing(&[]).with(bytes, &[]), Options::knowing(&[]).with(b"", &[property])] {
        match parsed {
            Ok(options) => _ = options.classes.ignored.map(|prefixes| prefixes.cover(bytes)),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
});
