//! The counts of common pairs, which the shim finds without a search. `WiretapCalls.COMMON` says why that is cheap.

use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::{COMMON, Counters, Pair, Slot, home};

pub struct Common {
    /// By their numbers.
    pairs: Vec<Pair>,
    /// The places in the shim's table that are taken.
    places: FxHashSet<usize>,
    /// For threads that have none of their own: the JVM's first few, until they call something new.
    shared: Counters,
    /// Those of live platform threads, by their slots.
    of_threads: FxHashMap<usize, Counters>,
    spare: Vec<Counters>,
}

impl Default for Common {
    fn default() -> Common {
        Common {
            pairs: Vec::new(),
            places: FxHashSet::default(),
            shared: Counters::new().expect("room for one thread's counters"),
            of_threads: FxHashMap::default(),
            spare: Vec::new(),
        }
    }
}

impl Common {
    pub fn shared_address(&self) -> usize {
        self.shared.address()
    }

    /// Numbers a pair, unless its place is taken.
    pub fn add(&mut self, pair: Pair) -> Option<usize> {
        self.places.insert(home(pair) % COMMON).then(|| {
            self.pairs.push(pair);
            self.pairs.len() - 1
        })
    }

    /// Gives the current thread counters, if it has none and there is room.
    pub fn equip(&mut self, index: usize, slot: &Slot) {
        if !self.of_threads.contains_key(&index)
            && let Some(own) = self.spare.pop().or_else(Counters::new)
        {
            slot.count_in(&own, &self.shared);
            self.of_threads.insert(index, own);
        }
    }

    /// Gives `take` the counts of a thread that has ended, whose slot has been cleared.
    pub fn retire(&mut self, index: usize, mut take: impl FnMut(Pair, u64)) {
        let Some(own) = self.of_threads.remove(&index) else { return };
        for (number, &pair) in self.pairs.iter().enumerate().filter(|&(number, _)| own.get(number) != 0) {
            take(pair, own.get(number));
            own.reset(number);
        }
        self.spare.push(own);
    }

    /// The counts of the pairs that are `wanted`, summed over the live threads.
    pub fn counts(&self, wanted: impl Fn(&Pair) -> bool) -> impl Iterator<Item = (Pair, u64)> {
        let sum = |number| self.of_threads.values().chain([&self.shared]).map(|own| own.get(number)).sum();
        let pairs = self.pairs.iter().enumerate().filter(move |(_, pair)| wanted(pair));
        pairs.map(move |(number, &pair)| (pair, sum(number)))
    }
}
