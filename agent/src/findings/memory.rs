//! The native memory in which the shim counts calls, and looks up what is already known.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicU64, AtomicUsize};

use crate::sparse::{Tenants, try_zeroed, zeroed};

/// Threads whose ids differ by a multiple of this share a slot.
pub const SLOTS: usize = 1 << 22;

/// What `WiretapCalls.java` reads and writes for one thread, a cache line each.
#[repr(C)]
pub struct Slot {
    sites: [AtomicI32; 2],
    /// The distance from `NO_TABLE`.
    table: AtomicUsize,
    table_mask: AtomicI32,
    /// The distance from the shared `Counters`.
    counters: AtomicUsize,
    _padding: [u64; 4],
}

/// Two words, of which the first is 0 while the entry is free.
type Entry = [AtomicU64; 2];

pub static NO_TABLE: Entry = [const { AtomicU64::new(0) }; 2];

pub fn tenants(slots: &'static [Slot]) -> Tenants {
    // SAFETY: a slot is made of atomic integers, and is all zeros for a new thread.
    unsafe { Tenants::of(slots) }
}

pub fn slots() -> &'static [Slot] {
    // SAFETY: a slot is made of integers.
    unsafe { zeroed(SLOTS) }
}

fn words(entry: &Entry) -> Option<[u64; 2]> {
    Some([entry[0].load(Relaxed), entry[1].load(Relaxed)]).filter(|words| words[0] != 0)
}

/// Stores `words` in the first free entry from `index` on. A reader that sees the first word sees the second.
fn put(entries: &[Entry], index: usize, [first, second]: [u64; 2]) {
    let mut candidates = (index..).map(|index| &entries[index & (entries.len() - 1)]);
    let entry = candidates.find(|entry| words(entry).is_none()).expect("no table is full");
    entry[1].store(second, Relaxed);
    entry[0].store(first, Release);
}

/// One thread's count for each pair of a call site and a method. Only that thread adds to it.
#[derive(Default)]
pub struct Counts {
    entries: Box<[Entry]>,
    used: usize,
    /// Whether another thread has had the same slot, and may be reading an outgrown table.
    pub is_shared: bool,
}

/// A call site plus 1, or 0, and the method that it led to.
pub type Pair = (u32, u32);

pub fn home((site, method): Pair) -> usize {
    site.wrapping_add(method.wrapping_mul(0x9e37_79b1)) as usize
}

impl Counts {
    pub fn new(is_shared: bool) -> Counts {
        Counts { is_shared, ..Counts::default() }
    }

    /// Adds a pair that has happened once, and tells the thread's slot where the table is now.
    pub fn add(&mut self, slot: &Slot, pair: Pair) {
        self.used += 1;
        // At most a quarter full, so that most pairs are found at the first try.
        if self.used * 4 > self.entries.len() {
            self.used = self.iter().count() + 1;
            let size = (self.used * 6).next_power_of_two().max(self.entries.len()).max(64);
            let fresh = (0..size).map(|_| Entry::default()).collect();
            let old = Counts { entries: std::mem::replace(&mut self.entries, fresh), ..Counts::default() };
            old.iter().for_each(|(pair, count)| self.put(pair, count));
            slot.aim(&self.entries);
            if self.is_shared {
                std::mem::forget(old);
            }
        }
        self.put(pair, 1);
    }

    fn put(&self, pair @ (site, method): Pair, count: u64) {
        put(&self.entries, home(pair), [u64::from(method + 1) << 32 | u64::from(site), count]);
    }

    pub fn iter(&self) -> impl Iterator<Item = (Pair, u64)> {
        self.entries.iter().filter_map(counted)
    }

    /// Takes out the pairs that `take` wants, which cannot happen again. The next `add` may reuse their room.
    pub fn take_where(&self, mut take: impl FnMut(Pair, u64) -> bool) {
        let taken =
            self.entries.iter().filter(|entry| counted(entry).is_some_and(|(pair, count)| take(pair, count)));
        taken.for_each(|entry| entry[1].store(0, Relaxed));
    }
}

fn counted(entry: &Entry) -> Option<(Pair, u64)> {
    let [key, count] = words(entry).filter(|&[_, count]| count != 0)?;
    Some(((key as u32, (key >> 32) as u32 - 1), count))
}

/// How many pairs can be common.
pub const COMMON: usize = 1 << 16;

/// One platform thread's count for each common pair, by the pair's number.
pub struct Counters(&'static [AtomicU64]);

impl Counters {
    pub fn new() -> Option<Counters> {
        // SAFETY: these are integers.
        unsafe { try_zeroed(COMMON) }.map(Counters)
    }

    pub fn address(&self) -> usize {
        self.0.as_ptr() as usize
    }

    pub fn get(&self, number: usize) -> u64 {
        self.0[number].load(Relaxed)
    }

    pub fn reset(&self, number: usize) {
        self.0[number].store(0, Relaxed);
    }
}

impl Slot {
    pub fn count_in(&self, own: &Counters, shared: &Counters) {
        self.counters.store(own.address().wrapping_sub(shared.address()), Relaxed);
    }

    fn aim(&self, entries: &[Entry]) {
        self.table.store((entries.as_ptr() as usize).wrapping_sub(NO_TABLE.as_ptr() as usize), Relaxed);
        self.table_mask.store(entries.len() as i32 - 1, Release);
    }

    /// Leaves the slot as a new thread expects it.
    pub fn clear(&self) {
        self.table_mask.store(0, Relaxed);
        self.table.store(0, Relaxed);
        self.counters.store(0, Relaxed);
        self.sites.iter().for_each(|site| site.store(0, Relaxed));
    }
}

/// The table that `WiretapFacts.java` searches, from every thread and with no lock.
pub struct Known {
    /// An outgrown table is never freed, since a thread may still be reading it.
    entries: &'static [Entry],
    /// The table before the latest `retain`. Its readers are long gone by the next.
    spare: &'static [Entry],
    used: usize,
    /// Whether the second word is part of the key, or else a value.
    has_wide_keys: bool,
}

/// The table's address, with the logarithm of its size in the low bits.
pub static KNOWN: AtomicUsize = AtomicUsize::new(0);

fn empty_table(size: usize) -> &'static [Entry] {
    // SAFETY: an entry is made of integers.
    unsafe { zeroed(size) }
}

fn spread(word: u64) -> usize {
    ((word ^ word >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as usize
}

impl Known {
    pub fn new(has_wide_keys: bool) -> Known {
        let mut known = Known { entries: &[], spare: &[], used: 0, has_wide_keys };
        known.grow();
        known
    }

    pub fn add(&mut self, entry: [u64; 2]) {
        if self.used * 2 >= self.entries.len() {
            self.grow();
        }
        self.used += 1;
        self.put(entry);
    }

    fn put(&self, entry @ [first, second]: [u64; 2]) {
        let key = if self.has_wide_keys { first.wrapping_add(second.wrapping_mul(31)) } else { first };
        put(self.entries, spread(key), entry);
    }

    pub fn retain(&mut self, keep: impl Fn([u64; 2]) -> bool) {
        let spare = std::mem::replace(&mut self.spare, self.entries);
        if spare.len() == self.entries.len() {
            spare.iter().for_each(|entry| entry[0].store(0, Relaxed));
            self.move_to(spare, keep);
        } else {
            self.move_to(empty_table(self.entries.len()), keep);
        }
    }

    fn grow(&mut self) {
        self.move_to(empty_table((self.entries.len() * 2).max(1 << 12)), |_| true);
    }

    fn move_to(&mut self, table: &'static [Entry], keep: impl Fn([u64; 2]) -> bool) {
        let old = std::mem::replace(&mut self.entries, table).iter().filter_map(words);
        self.used = old.filter(|&entry| keep(entry)).map(|entry| self.put(entry)).count();
        KNOWN.store(self.entries.as_ptr() as usize | self.entries.len().ilog2() as usize, Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_survive_growth() {
        let (mut counts, slot) = (Counts::default(), &slots()[1]);
        let pairs: Vec<Pair> = (0..500).map(|n| (n % 7, n / 7)).collect();
        pairs.iter().for_each(|&pair| counts.add(slot, pair));
        let mut found: Vec<_> = counts.iter().collect();
        found.sort_by_key(|&((site, method), _)| (method, site));
        assert_eq!(found, pairs.into_iter().map(|pair| (pair, 1)).collect::<Vec<_>>());
        assert_eq!((size_of::<Slot>(), slot.table_mask.load(Relaxed)), (64, 2047));
    }
}
