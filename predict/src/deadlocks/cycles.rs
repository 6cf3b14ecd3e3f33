//! Lists the rings of requests in which each wants a lock that the next holds.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::requests::{Request, Requests};
use crate::{Location, Thread};

/// How many pairs of requests may be compared for each cycle that the limit allows.
const EFFORT_PER_CYCLE: usize = 20_000;
/// How many rings there may be for each cycle that the limit allows.
const RINGS_PER_CYCLE: usize = 10;

/// The rings that have the same threads, waiting for the same locks. Each is a list of requests' numbers.
pub(super) type Rings = Vec<Vec<usize>>;

struct Search<'a> {
    requests: &'a Requests,
    /// For each lock, the requests that hold it and want one from which it can be reached again.
    holders: FxHashMap<u32, Vec<usize>>,
    cycles: Vec<Rings>,
    numbers: FxHashMap<Vec<(Thread, u32)>, usize>,
    most_cycles: usize,
    rings_left: usize,
    effort_left: usize,
}

/// Returns the rings of each cycle, the shortest first, and the length at which it gave up, if it did.
pub(super) fn search(requests: &Requests, limit: usize) -> (Vec<Rings>, Option<usize>) {
    let mut search = Search {
        requests,
        holders: holders(requests),
        cycles: Vec::new(),
        numbers: FxHashMap::default(),
        most_cycles: limit,
        rings_left: limit.saturating_mul(RINGS_PER_CYCLE),
        effort_left: limit.saturating_mul(EFFORT_PER_CYCLE),
    };
    let mut starts: Vec<usize> = search.holders.values().flatten().copied().collect();
    starts.sort_unstable();
    starts.dedup();
    // Locations take turns, so that one with countless cycles does not use up the limit.
    let mut turns = FxHashMap::<Location, usize>::default();
    let mut turn =
        |start: usize| *turns.entry(requests.all[start].location).and_modify(|turn| *turn += 1).or_default();
    starts.sort_by_cached_key(|&start| turn(start));
    let (mut shortest, mut longest, mut gave_up_at) = (1, 2, None);
    while !starts.is_empty() && gave_up_at.is_none() {
        starts.retain(|&start| {
            let goes_on =
                if gave_up_at.is_none() { search.rings_from(start, shortest, longest) } else { None };
            gave_up_at = goes_on.is_none().then_some(shortest.max(2));
            goes_on == Some(true)
        });
        (shortest, longest) = (longest + 1, longest + longest / 2);
    }
    search.cycles.sort_by_key(|rings| rings[0].len());
    (search.cycles, gave_up_at)
}

/// A program that takes its locks in one order has none.
fn holders(requests: &Requests) -> FxHashMap<u32, Vec<usize>> {
    let edges = || {
        requests.all.iter().enumerate().flat_map(|(number, Request { kind, .. })| {
            requests.locksets.claims(kind.held).map(move |held| (held.lock, kind.wants.lock, number))
        })
    };
    let distinct: FxHashSet<(u32, u32)> = edges().map(|(held, wanted, _)| (held, wanted)).collect();
    let graph = DiGraph::<(), ()>::from_edges(distinct);
    let mut components = vec![0; graph.node_count()];
    for (number, locks) in (0u32..).zip(kosaraju_scc(&graph)) {
        locks.iter().for_each(|lock| components[lock.index()] = number);
    }
    let mut holders = FxHashMap::<u32, Vec<usize>>::default();
    for (held, wanted, number) in edges() {
        if components[held as usize] == components[wanted as usize] {
            holders.entry(held).or_default().push(number);
        }
    }
    holders.values_mut().for_each(Vec::dedup);
    holders
}

impl Search<'_> {
    /// Adds the rings of these lengths in which `start` has the lowest thread.
    /// Returns whether there may be longer ones, or `None` at a limit.
    fn rings_from(&mut self, start: usize, shortest: usize, longest: usize) -> Option<bool> {
        let Requests { all, locksets } = self.requests;
        let first = all[start].kind;
        // Only a step that never returned can wait for its own thread.
        if shortest == 1 && !first.wants.is_shared && locksets.blocks(first.held, first.wants) {
            self.add(vec![start])?;
        }
        // Each request on the path, with how many of its successors have been tried.
        let (mut path, mut goes_on) = (vec![(start, 0)], false);
        while let Some(&(last, tried)) = path.last() {
            let wanted = all[last].kind.wants;
            let untried = self.holders.get(&wanted.lock).map_or(&[][..], |holders| &holders[tried..]);
            let is_final = path.len() + 1 == longest;
            let fits = |&number: &usize| {
                let next = &all[number];
                next.kind.thread > first.thread
                    // Once it is known that longer paths exist, only those that close matter.
                    && (!(is_final && goes_on) || locksets.blocks(first.held, next.kind.wants))
                    && locksets.blocks(next.kind.held, wanted)
                    && path.iter().all(|&(other, _)| self.can_meet(next, &all[other]))
            };
            let found = untried.iter().position(fits);
            self.effort_left = self.effort_left.checked_sub(found.unwrap_or(untried.len()) + path.len())?;
            let Some(skipped) = found else {
                path.pop();
                continue;
            };
            let next = untried[skipped];
            path.last_mut()?.1 += skipped + 1;
            if locksets.blocks(first.held, all[next].kind.wants) && path.len() + 1 >= shortest {
                self.add(path.iter().map(|&(number, _)| number).chain([next]).collect())?;
            }
            if is_final {
                goes_on = true;
            } else {
                path.push((next, 0));
            }
        }
        Some(goes_on)
    }

    fn can_meet(&self, one: &Request, other: &Request) -> bool {
        one.kind.thread != other.kind.thread
            && !self.requests.locksets.exclude(one.kind.held, other.kind.held)
            && !one.precedes(other)
            && !other.precedes(one)
    }

    fn add(&mut self, ring: Vec<usize>) -> Option<()> {
        self.rings_left = self.rings_left.checked_sub(1)?;
        let kinds = ring.iter().map(|&number| self.requests.all[number].kind);
        let key = kinds.map(|kind| (kind.thread, kind.wants.lock)).collect();
        let number = *self.numbers.entry(key).or_insert(self.cycles.len());
        if number == self.cycles.len() {
            (number < self.most_cycles).then(|| self.cycles.push(Rings::new()))?;
        }
        self.cycles[number].push(ring);
        Some(())
    }
}
