//! Says what the steps of findings were in the program.

use std::cell::RefCell;

use anyhow::Result;
use rustc_hash::FxHashMap;
use wiretap_findings::{Frame, ThreadNames, frames};
use wiretap_history::steering::Trap;
use wiretap_history::{Note, Operation, SiteId};

use super::anchors::Anchor;
use super::{Lowered, collections};
use crate::report::{Description, Run};
use crate::{Race, Races, Sighting, Step, Trace};

const LAMBDA: &str = "$$Lambda";

/// What a replay found at a trap.
#[derive(Clone)]
pub struct Snapshot {
    /// The innermost frame comes first.
    pub stack: Vec<Frame>,
    /// The internal name of the class of the object that is accessed or locked.
    pub class: Option<String>,
}

/// Gives a snapshot at each trap, where it can.
pub type Stacks<'s> = &'s dyn Fn(&[Trap]) -> Result<Vec<Option<Snapshot>>>;

/// A run that can describe its steps.
pub struct Described<'a> {
    run: &'a Lowered,
    stacks: Stacks<'a>,
    notes: Vec<Note>,
    /// By the index of its step.
    known: RefCell<FxHashMap<u64, Entry>>,
}

struct Entry {
    description: Description,
    /// Whether the step is the program's own, or is inside a collection that the program has called.
    is_programs: bool,
    /// The class of that collection.
    collection: Option<String>,
}

impl<'a> Described<'a> {
    /// Each call of `stacks` costs a replay, so [`learn`](Self::learn) of all steps at once.
    pub fn new(run: &'a Lowered, stacks: Stacks<'a>) -> Result<Described<'a>> {
        Ok(Described { run, stacks, notes: run.events.notes()?, known: RefCell::default() })
    }

    /// Looks up these steps, and the acquires of the locks that they hold.
    pub fn learn<'s>(&self, sightings: impl Iterator<Item = &'s Sighting>) -> Result<()> {
        let with_locks = |seen: &'s Sighting| {
            seen.held.iter().map(|held| (held.index, held.step)).chain([(seen.index, seen.step)])
        };
        self.describe(&sightings.flat_map(with_locks).collect::<Vec<_>>()).map(drop)
    }

    /// Drops the JDK's own races, and keeps one for each pair of the program's calls of a collection.
    pub fn sift(&self, found: &mut Races) -> Result<()> {
        let races = &mut found.races;
        self.learn(races.iter().flat_map(|race| &race.accesses))?;
        let mut known = self.known.borrow_mut();
        let (mut kept, mut places) = (Vec::<Race>::new(), FxHashMap::default());
        for race in races.drain(..) {
            let sides = race.accesses.each_ref().map(|access| &known[&access.index]);
            if !sides.iter().any(|side| side.is_programs) {
                continue;
            }
            let collection = sides.iter().find_map(|side| side.collection.clone());
            let mut sites = sides.map(|side| side.description.site.clone());
            sites.sort();
            let is_allocated =
                |race: &Race| known[&race.accesses[0].index].description.operand.allocated.is_some();
            let first = race.accesses[0].index;
            match *places.entry(sites).or_insert(kept.len()) {
                new if new == kept.len() => kept.push(race),
                old if is_allocated(&race) && !is_allocated(&kept[old]) => kept[old] = race,
                _ => {}
            }
            if let Some((name, entry)) = collection.zip(known.get_mut(&first)) {
                entry.description.operand.name = name;
            }
        }
        if kept.is_empty() {
            (found.racy_events, found.racy_locations) = (0, 0);
        }
        found.races = kept;
        Ok(())
    }

    fn entry(
        &self,
        anchor: &Anchor,
        snapshot: Option<Snapshot>,
        is_access: bool,
        threads: &ThreadNames,
    ) -> Entry {
        let own_site =
            anchor.site().filter(|&site| self.run.names.site(site).is_some_and(|(class, _)| class.traced));
        let Snapshot { mut stack, class } = snapshot.unwrap_or_else(|| {
            let caller = anchor.caller.filter(|_| own_site.is_none());
            let [top, call] = [anchor.site(), caller].map(|site| frames::of_site(site?, &self.run.names));
            let stack =
                [top, caller.and_then(|caller| self.callee(caller)), call].into_iter().flatten().collect();
            Snapshot { stack, class: None }
        });
        stack.retain(|frame| !is_method_handle(frame));
        let depth = stack.iter().position(|frame| self.is_programs(frame));
        let inside = &stack[..depth.unwrap_or(stack.len())];
        let is_programs = depth.is_some() && collections::is_for_the_caller(inside);
        let collection = collections::name(inside).filter(|_| is_programs).map(String::from);
        let site = own_site.and_then(|site| self.spelling(site)).unwrap_or_else(|| {
            let frame = stack.get(depth.unwrap_or(0)).cloned().unwrap_or_default();
            let class = frame.class.split(LAMBDA).next().unwrap_or_default().replace('.', "/");
            format!("{class}.{}:{}", frame.method, frame.line.unwrap_or(0))
        });
        if is_access && is_programs {
            stack.drain(..depth.unwrap_or(0));
        }
        // Java's own traces hide these, but one that calls a collection is all there is of the program's call.
        let mut is_top = true;
        stack.retain_mut(|frame| {
            let glue = frame.class.find(LAMBDA).inspect(|end| frame.class.truncate(end + LAMBDA.len()));
            std::mem::take(&mut is_top) || glue.is_none()
        });

        let description = Description {
            thread: threads.label(anchor.trap.thread),
            site,
            stack,
            position: anchor.point.to_string(),
            operand: if is_access {
                self.run.variable(&anchor.event, class)
            } else {
                self.run.lock(&anchor.event, class)
            },
        };
        Entry { description, is_programs, collection }
    }

    fn is_programs(&self, frame: &Frame) -> bool {
        let name = frame.class.split(LAMBDA).next().unwrap_or_default().replace('.', "/");
        self.run.names.named(&name).any(|class| class.traced)
    }

    fn callee(&self, site: SiteId) -> Option<Frame> {
        let (class, site) = self.run.names.site(site)?;
        let Operation::Call(callee) = site.operation else { return None };
        Some(Frame::new(class.text(callee.owner), class.text(callee.name), None, None))
    }

    fn spelling(&self, site: SiteId) -> Option<String> {
        let ((class, site), mut name) = (self.run.names.site(site)?, String::new());
        class.spell(class.methods.get(usize::from(site.method))?, &mut name);
        Some(format!("{name}!{}", site.offset))
    }
}

/// Whether this is one of the hidden frames through which a method handle runs.
fn is_method_handle(frame: &Frame) -> bool {
    let name = frame.class.strip_prefix("java.lang.invoke.");
    name.is_some_and(|name| name.starts_with("LambdaForm$") || name.ends_with("$Holder"))
}

impl Trace for Described<'_> {
    fn scan(&self, take: &mut dyn FnMut(&[Step])) -> Result<()> {
        self.run.scan(take)
    }
}

impl Run for Described<'_> {
    fn describe(&self, steps: &[(u64, Step)]) -> Result<Vec<Description>> {
        let mut known = self.known.borrow_mut();
        let mut new: Vec<_> = steps.iter().filter(|(index, _)| !known.contains_key(index)).collect();
        new.sort_unstable_by_key(|(index, _)| index);
        new.dedup();
        if !new.is_empty() {
            let anchors = self
                .run
                .anchors(&new.iter().map(|(index, step)| (*index, step.thread)).collect::<Vec<_>>())?;
            let stacks =
                (self.stacks)(&anchors.iter().map(|anchor| anchor.trap.clone()).collect::<Vec<_>>())?;
            let threads = ThreadNames::among(&self.notes);
            for ((&(index, step), anchor), stack) in new.into_iter().zip(&anchors).zip(stacks) {
                known.insert(index, self.entry(anchor, stack, step.action.can_race(), &threads));
            }
        }
        Ok(steps.iter().map(|(index, _)| known[index].description.clone()).collect())
    }
}
