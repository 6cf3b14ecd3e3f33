//! Who holds and wants which monitor, and how monitors pass between threads.

use std::mem;

use rustc_hash::FxHashMap;
use wiretap_history::{Event, Kind, ObjectId, Position, SiteId, ThreadId};

/// When there are more passages than this, every other one is dropped.
const MOST_PASSAGES: usize = 1 << 17;
/// A monitor is forgotten once this many others have been left since it was, or at most twice as many.
const REMEMBERED: usize = 1 << 18;

/// A monitor that a thread has entered or asked for.
#[derive(Clone, Copy)]
pub struct Entry {
    pub object: ObjectId,
    pub site: SiteId,
    pub position: Position,
}

/// A thread, and the index of one of its events.
type Endpoint = (ThreadId, u64);

/// A monitor was left by one thread, and next entered by another.
#[derive(Clone, Copy)]
pub struct Passage {
    pub object: ObjectId,
    pub from: Endpoint,
    pub to: Endpoint,
    /// Where the second thread entered it.
    pub site: Option<SiteId>,
}

#[derive(Default)]
struct Holder {
    entered: Vec<Entry>,
    wanted: Option<Entry>,
}

#[derive(Default)]
pub struct Monitors {
    /// Evenly spread over all that there were.
    pub passages: Vec<Passage>,
    pub passage_count: u64,
    /// How often the passages were halved.
    thinnings: u32,
    /// Who started each thread.
    pub parents: FxHashMap<ThreadId, ThreadId>,
    holders: FxHashMap<ThreadId, Holder>,
    /// Who left each monitor last: the recent ones, and those before.
    departures: [FxHashMap<ObjectId, Endpoint>; 2],
}

impl Monitors {
    pub(super) fn apply(&mut self, thread: ThreadId, event: &Event, index: u64, position: Position) {
        let holder = self.holders.entry(thread).or_default();
        let (object, here) = (event.object, (thread, index));
        let entry = Entry { object, site: event.subject(), position };
        let innermost = |holder: &Holder| holder.entered.iter().rposition(|entry| entry.object == object);
        match event.kind() {
            Kind::Request => holder.wanted = Some(entry),
            Kind::Acquire => {
                holder.wanted = None;
                holder.entered.push(entry);
                self.arrive(object, here, Some(entry.site));
            }
            Kind::Wake => {
                let site = innermost(holder).map(|level| holder.entered[level].site);
                self.arrive(object, here, site);
            }
            Kind::Release => {
                innermost(holder).map(|level| holder.entered.remove(level));
                self.depart(object, here);
            }
            Kind::Wait => self.depart(object, here),
            Kind::Fork => _ = self.parents.insert(event.value as ThreadId, thread),
            Kind::End => _ = self.holders.remove(&thread),
            _ => {}
        }
    }

    fn depart(&mut self, object: ObjectId, from: Endpoint) {
        let [recent, earlier] = &mut self.departures;
        if recent.len() == REMEMBERED {
            mem::swap(recent, earlier);
            recent.clear();
        }
        recent.insert(object, from);
    }

    fn arrive(&mut self, object: ObjectId, to: Endpoint, site: Option<SiteId>) {
        let [recent, earlier] = self.departures.each_mut().map(|departures| departures.remove(&object));
        let Some(from) = recent.or(earlier).filter(|from| from.0 != to.0) else { return };
        if self.passage_count.trailing_zeros() >= self.thinnings {
            self.passages.push(Passage { object, from, to, site });
        }
        self.passage_count += 1;
        if self.passages.len() == MOST_PASSAGES {
            self.passages = self.passages.iter().copied().step_by(2).collect();
            self.thinnings += 1;
        }
    }

    /// The monitor that `thread` has asked for and not got.
    pub fn wanted_by(&self, thread: ThreadId) -> Option<Entry> {
        self.holders.get(&thread)?.wanted
    }

    /// The monitors that `thread` has entered, oldest first, once for each level.
    pub fn entered_by(&self, thread: ThreadId) -> &[Entry] {
        self.holders.get(&thread).map_or(&[], |holder| &holder.entered)
    }
}
