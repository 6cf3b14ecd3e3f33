//! The traversals that the watches have seen, by the ids of the history.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use wiretap_history::{FieldId, Launch, MethodId, Names, SiteId};

use super::debug_info::DebugInfo;
use super::heap::Heap;
use super::naming::{AccessPath, Root, Step, access_path};
use super::program::Program;
use super::watch::{Inquiry, Moment};
use super::writer::Writer;
use crate::{Analysis, Cost};

/// One more than `traversals.out` shows.
const CONTEXTS_KEPT: usize = 6;

pub type SightingId = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Identity {
    /// The method of the innermost activation that holds all the reads.
    pub owner: MethodId,
    /// From there to the program's reading instruction, innermost first.
    pub sites: Vec<SiteId>,
    pub path: AccessPath,
    /// The program's field that the run follows, if any.
    pub link: Option<FieldId>,
}

#[derive(Default)]
pub struct Tally {
    pub cost: Cost,
    pub most_reads: u64,
    pub reached_from: BTreeSet<Vec<SiteId>>,
    pub last_written: BTreeSet<SiteId>,
}

pub struct Sightings<'a> {
    names: &'a Names,
    debug_info: DebugInfo<'a>,
    ids: FxHashMap<Identity, SightingId>,
    tallies: Vec<Tally>,
    activations: u64,
    has_run: Vec<bool>,
}

impl<'a> Sightings<'a> {
    pub fn new(names: &'a Names, launch: &Launch) -> Self {
        Sightings {
            names,
            debug_info: DebugInfo::new(names, launch),
            ids: FxHashMap::default(),
            tallies: Vec::new(),
            activations: 0,
            has_run: vec![false; names.classes().iter().map(|class| class.methods.len()).sum()],
        }
    }

    #[inline]
    pub fn count_activation(&mut self, method: MethodId) {
        self.activations += 1;
        self.has_run[method as usize] = true;
    }

    /// `None` if the structure is a library's own, or if none of the program's activations holds the reads.
    #[cold]
    pub fn describe(
        &mut self,
        inquiry: Inquiry,
        moment: Moment,
        heap: &Heap,
        program: &mut Program,
    ) -> Option<SightingId> {
        let Moment { stack, site, is_in_jdk, .. } = moment;
        let (blamed, owner) =
            (stack.blame(site, is_in_jdk)?, stack.program_at(stack.depth_at(inquiry.since))?);
        let path = access_path(inquiry.start, (stack, owner), heap, program, &mut self.debug_info);
        let is_scratch = [Root::Unknown, Root::Allocation(blamed)].contains(&path.root);
        if blamed != site && is_scratch && path.steps.iter().all(|&step| step == Step::Element) {
            return None;
        }
        let accessors = usize::from(program.is_in_accessor(blamed) && owner < stack.depth());
        let sites_from =
            |base| [blamed].into_iter().chain(stack.calls_from(base)).skip(accessors).collect::<Vec<_>>();
        let sites = Some(sites_from(owner)).filter(|sites| !sites.is_empty())?;
        let link = program.site(site).field.filter(|_| blamed == site);
        let identity = Identity { owner: stack.at(owner).method, sites, path, link };
        let id = *self.ids.entry(identity).or_insert_with(|| {
            self.tallies.push(Tally::default());
            self.tallies.len() as SightingId - 1
        });
        let (tally, record) = (&mut self.tallies[id as usize], heap.get(inquiry.start));
        if tally.reached_from.len() < CONTEXTS_KEPT {
            tally.reached_from.insert(sites_from(0));
        }
        tally.last_written.extend(record.last_write.or(record.allocation));
        Some(id)
    }

    pub fn count(&mut self, id: SightingId, cost: Cost, most_reads: u64) {
        let tally = &mut self.tallies[id as usize];
        tally.cost.add(cost);
        tally.most_reads = tally.most_reads.max(most_reads);
    }

    pub fn finish(self) -> Analysis {
        let mut writer = Writer::new(self.names, self.debug_info);
        let mut identities = Vec::from_iter(self.ids);
        identities.sort_unstable_by_key(|&(_, id)| id);
        for ((identity, _), tally) in
            identities.iter().zip(&self.tallies).filter(|(_, tally)| tally.cost.reads > 0)
        {
            writer.add(identity, tally);
        }
        let functions = self.has_run.iter().filter(|&&has_run| has_run).count();
        Analysis { activations: self.activations, functions, ..writer.finish() }
    }
}
