//! Runs Java programs on real JVMs, with and without the agent, for the end-to-end tests and the benchmark.
//!
//! | variable | meaning |
//! |---|---|
//! | `WIRETAP_JDKS` | JDK homes, separated like `PATH`, in place of those that `tests/run` installs |
//! | `WIRETAP_BUILD_DIR` | a folder with the agent and `wiretap-tools`, in place of a fresh release build |
//! | `WIRETAP_REPEATS` | how often each recording is replayed and each workload is run (1) |
//! | `WIRETAP_SIZE` | the size of the workloads: `tiny` (the default), `small` or `large` |
//! | `WIRETAP_TIMEOUT` | the time limit of one command, in seconds (120; 1,800 for workloads above `tiny`) |
//! | `WIRETAP_SEED` | chooses other programs for the long test of `verify` on generated ones |
//! | `WIRETAP_KEEP` | if set, each test's working directory is printed and left behind |

pub mod call_trace;
mod case;
mod compile;
pub mod debian;
mod http_load;
mod jdk;
mod paths;
mod process;
mod product;
mod program;
mod recorder;
mod sandbox;
mod scenario;
pub mod settings;
mod snapshot;
mod sources;
pub mod status;
pub mod suite;
mod waiting;
mod workload;

pub use case::Case;
pub use jdk::Jdk;
pub use paths::{cache_dir, copy_files, files_under, repository};
pub use process::{Outcome, Run, Running};
pub use product::Product;
pub use program::Program;
pub use recorder::Recorder;
pub use sandbox::{HISTORY, REACHABLE, Sandbox};
pub use scenario::Scenario;
pub use snapshot::Snapshot;
pub use sources::{marked_line, source_file};
pub use waiting::await_that;
pub use workload::{Size, Workload, jacoco_agent};
