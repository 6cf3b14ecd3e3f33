//! What the options ask of the scheduler.

use anyhow::Result;
use wiretap_history::History;

use super::exploring::{self, Reporter};
use super::policy::GrowingSlices;
use super::script::Script;
use super::time::VirtualTime;
use crate::options::Options;

pub struct Rules {
    pub(super) script: Script,
    /// Whether a recording ends at a deadlock, instead of hanging as the program would.
    pub(super) stops_at_deadlock: bool,
    pub(super) time: Option<VirtualTime>,
    pub(super) reporter: Option<Reporter>,
}

impl Rules {
    pub fn new(options: &Options, seed: u64, recorded: Option<&History>) -> Result<Rules> {
        let guide = options.explore.as_deref().map(exploring::read_guide).transpose()?;
        Ok(Rules {
            stops_at_deadlock: options.stops_at_deadlock || guide.is_some(),
            time: guide.as_ref().map(|guide| VirtualTime::new(guide, seed)),
            reporter: guide.as_ref().map(Reporter::new),
            script: match (recorded, guide) {
                (Some(history), _) => Script::following(history.schedule()),
                (None, Some(guide)) => Script::Record(exploring::policy(guide, seed)),
                (None, None) => Script::Record(Box::new(GrowingSlices::new(seed))),
            },
        })
    }
}
