//! Shows a run: as one HTML page, and as a trace for Perfetto.

mod coverage;
mod deadlock;
mod finding;
pub mod frames;
mod naming;
mod page;
pub mod perfetto;
mod state;
mod survey;
mod timeline;
mod trouble;

use naming::program_name;

pub use coverage::Coverage;
pub use finding::{Analysis, Finding, Outcome, Step};
pub use naming::ThreadNames;
pub use page::{Lack, Page, Rendered};
pub use state::State;
pub use survey::Survey;
