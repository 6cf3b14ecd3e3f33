//! Says what the steps of findings were in the program.

use std::cell::RefCell;

use anyhow::Result;
use rustc_hash::FxHashMap;
use wiretap_findings::Frame;
use wiretap_history::steering::Trap;
use wiretap_history::{Class, Event, Kind, Note, ObjectId, Operation, SiteId, ThreadId, ValueType};

use super::anchors::{Anchor, role};
use super::{Lowered, collections};
use crate::report::{Description, Operand, Run};
use crate::{Race, Races, Sighting, Step, Trace};

const LAMBDA: &str = "$$Lambda";

/// Gives the stack at each trap, where it can.
pub type Stacks<'s> = &'s dyn Fn(&[Trap]) -> Result<Vec<Option<Vec<Frame>>>>;

/// A run that can describe its steps.
pub struct Described<'a> {
    run: &'a Lowered,
    stacks: Stacks<'a>,
    threads: FxHashMap<ThreadId, String>,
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
        let threads = run.events.notes()?.into_iter().filter_map(|note| match note {
            Note::Thread { thread, name } => Some((thread, name)),
            _ => None,
        });
        Ok(Described { run, stacks, threads: threads.collect(), known: RefCell::default() })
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

    fn entry(&self, anchor: &Anchor, stack: Option<Vec<Frame>>, is_access: bool) -> Entry {
        let site = (!matches!(anchor.event.kind(), Kind::Wait | Kind::Wake | Kind::Contend))
            .then(|| anchor.event.subject());
        let own_site = site.filter(|&site| self.run.names.site(site).is_some_and(|(class, _)| class.traced));
        let mut stack = stack.unwrap_or_else(|| {
            let caller = anchor.caller.filter(|_| own_site.is_none());
            let callee = caller.and_then(|caller| self.callee(caller));
            [site.and_then(|site| self.frame(site)), callee, caller.and_then(|site| self.frame(site))]
                .into_iter()
                .flatten()
                .collect()
        });
        stack.retain(|frame| {
            !frame.class.starts_with("java.lang.invoke.LambdaForm$") && !frame.class.ends_with("$Holder")
                || self.is_programs(frame)
        });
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

        let thread = anchor.trap.thread;
        let description = Description {
            thread: self
                .threads
                .get(&thread)
                .filter(|name| !name.is_empty())
                .cloned()
                .unwrap_or(format!("t{thread}")),
            site,
            stack,
            position: anchor.point.to_string(),
            operand: if is_access { self.variable(&anchor.event) } else { self.lock(&anchor.event) },
        };
        Entry { description, is_programs, collection }
    }

    fn is_programs(&self, frame: &Frame) -> bool {
        let name = frame.class.split(LAMBDA).next().unwrap_or_default().replace('.', "/");
        self.run.names.named(&name).any(|class| class.traced)
    }

    fn frame(&self, site: SiteId) -> Option<Frame> {
        let (class, site) = self.run.names.site(site)?;
        let method = class.text(class.methods.get(usize::from(site.method))?.name);
        Some(Frame::new(class.name(), method, Some(class.text(class.source_file)), Some(site.line.into())))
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

    /// The type of an object that the program made, and where it did.
    fn allocation(&self, object: ObjectId) -> (Option<String>, Option<Frame>) {
        let site = self.run.allocations.get(&object).copied();
        let created =
            site.and_then(|site| self.run.names.site(site)).and_then(|(class, site)| match site.operation {
                Operation::Allocate(created) => Some(type_name(class.text(created))),
                _ => None,
            });
        (created, site.and_then(|site| self.frame(site)))
    }

    fn variable(&self, event: &Event) -> Operand {
        let (names, (created, allocated)) = (&self.run.names, self.allocation(event.object));
        let mut object = (event.object != 0).then(|| format!("#{}", event.object));
        let name = match names.site(event.subject()).map(|(_, site)| site.operation) {
            Some(Operation::Field(_)) => names
                .field_of(event.subject())
                .and_then(|field| names.field(field))
                .map(|(class, field)| format!("{}.{}", type_name(class.name()), class.text(field.name))),
            Some(Operation::Element(element)) => {
                object = object.map(|array| format!("{array}[{}]", event.index));
                let descriptor = format!("[{}", element as u8 as char);
                created.or(Some(if element == ValueType::Reference {
                    "java.lang.Object[]".into()
                } else {
                    type_name(&descriptor)
                }))
            }
            _ => created,
        };
        Operand { name: name.unwrap_or("an array".into()), object, allocated }
    }

    fn lock(&self, event: &Event) -> Operand {
        let site = self
            .run
            .names
            .site(event.subject())
            .filter(|_| !matches!(event.kind(), Kind::Wait | Kind::Wake | Kind::Contend));
        let (created, allocated) =
            self.allocation(if role(event).is_some() { event.value } else { event.object });
        let is_static = |class: &Class, method: u16| {
            class.methods.get(usize::from(method)).is_some_and(|it| it.access & 0x0008 != 0)
        };
        let class = match site {
            Some((class, _)) if role(event).is_some() => match class.name() {
                name if name.contains("ReadWrite") => {
                    "java.util.concurrent.locks.ReentrantReadWriteLock".into()
                }
                _ => "java.util.concurrent.locks.ReentrantLock".into(),
            },
            Some((class, site)) if site.offset < 0 && is_static(class, site.method) => {
                format!("{}.class", type_name(class.name()))
            }
            Some((class, site)) if site.offset < 0 => created.unwrap_or_else(|| type_name(class.name())),
            _ => created.unwrap_or("object".into()),
        };
        Operand { name: format!("{class}#{}", event.object), object: None, allocated }
    }
}

/// A class's internal name or an array's descriptor, as Java spells it.
fn type_name(internal: &str) -> String {
    let element = internal.trim_start_matches('[');
    let name = match (element.len() < internal.len(), element) {
        (false, _) => element,
        (_, "Z") => "boolean",
        (_, "B") => "byte",
        (_, "C") => "char",
        (_, "S") => "short",
        (_, "I") => "int",
        (_, "J") => "long",
        (_, "F") => "float",
        (_, "D") => "double",
        _ => element.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(element),
    };
    name.replace('/', ".") + &"[]".repeat(internal.len() - element.len())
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
            for ((&(index, step), anchor), stack) in new.into_iter().zip(&anchors).zip(stacks) {
                known.insert(index, self.entry(anchor, stack, step.action.can_race()));
            }
        }
        Ok(steps.iter().map(|(index, _)| known[index].description.clone()).collect())
    }
}
