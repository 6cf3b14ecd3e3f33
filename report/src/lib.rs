//! Shows a run: as one HTML page, and as a trace for Perfetto.

mod coverage;
mod deadlock;
mod finding;
mod page;
pub mod perfetto;
mod program;
mod state;
mod survey;
mod timeline;
mod trouble;

use program::program_name;
use wiretap_findings::{ThreadNames, frames};

pub use coverage::Coverage;
pub use finding::{Analysis, Finding, Outcome, Step};
pub use page::{Lack, Page, Rendered};
pub use state::State;
pub use survey::Survey;
