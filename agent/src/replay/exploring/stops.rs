//! The places at which a thread can be held: listed by one run, and then tried one by one.

use rustc_hash::FxHashMap;
use wiretap_explore::Stop;
use wiretap_history::ThreadId;

use super::sites::Site;

/// A search has no time for more. Those that stay are a fair sample, being the first by their hashes.
const MOST_LISTED: usize = 2000;

#[derive(Default)]
pub struct Stops {
    visits: FxHashMap<(u64, ThreadId), u32>,
    listed: FxHashMap<u64, Stop>,
    /// How many stops each instruction has.
    contexts: FxHashMap<u64, u32>,
}

impl Stops {
    /// Counts a visit, and says how many this thread has now made. `moment` is the count of contested points.
    pub fn visit(&mut self, site: &Site, thread: ThreadId, moment: u64) -> u32 {
        let visits = self.visits.entry((site.context, thread)).or_default();
        *visits = visits.saturating_add(1);
        let stop = self.listed.entry(site.context).or_insert_with(|| {
            let namesakes =
                *self.contexts.entry(site.instruction).and_modify(|count| *count += 1).or_default();
            Stop { site: site.context, namesakes, thread, visit: 0, moment }
        });
        stop.visit = stop.visit.max(*visits);
        *visits
    }

    pub fn list(&self) -> Vec<Stop> {
        let mut stops: Vec<Stop> = self.listed.values().copied().collect();
        stops.sort_unstable_by_key(|stop| (stop.namesakes, stop.site));
        stops.truncate(MOST_LISTED);
        stops
    }
}
