//! The environment variables that adjust a test run. The crate's documentation lists them.

use std::env;
use std::num::NonZeroUsize;
use std::str::FromStr;
use std::time::Duration;

use crate::Size;

/// How often each recording is replayed and each workload is run.
pub fn repeats() -> usize {
    parsed("WIRETAP_REPEATS").map_or(1, NonZeroUsize::get)
}

/// The size at which the workloads are tested.
pub fn size() -> Size {
    parsed("WIRETAP_SIZE").unwrap_or(Size::Tiny)
}

/// The time after which a command that does `size` worth of work counts as hung.
pub fn time_limit(size: Size) -> Duration {
    Duration::from_secs(parsed("WIRETAP_TIMEOUT").unwrap_or(if size == Size::Tiny { 120 } else { 1800 }))
}

/// Whether working directories outlive their tests.
pub fn keep_folders() -> bool {
    env::var_os("WIRETAP_KEEP").is_some()
}

fn parsed<T: FromStr>(variable: &str) -> Option<T> {
    let text = env::var(variable).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{variable} cannot be '{text}'")))
}
