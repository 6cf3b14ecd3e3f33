//! A search of a program's schedules, apart from the JVM and from processes.
//!
//! `wiretap-tools explore` gives each run a [`Guide`]. The agent schedules by that, and leaves [`Remark`]s in the
//! run's history.

mod guide;
mod remark;
mod segment;

pub use guide::{Extent, Guide, Strategy};
pub use remark::{Remark, Switch};
pub use segment::{Progress, Segment, Step};
pub use wiretap_findings::Frame;
