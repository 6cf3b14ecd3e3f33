//! A search of a program's schedules, apart from the JVM and from processes.
//!
//! `wiretap-tools explore` gives each run a [`Guide`]. The agent schedules by that, and leaves [`Remark`]s in the
//! run's history.

mod guide;
mod remark;
mod search;
mod segment;
mod shrink;

pub use guide::{Extent, Guide, Stop, Strategy};
pub use remark::{Remark, Survey, Switch};
pub use search::{Known, Search, Trial};
pub use segment::{Progress, Segment, Step};
pub use shrink::shrink;
pub use wiretap_findings::Frame;
