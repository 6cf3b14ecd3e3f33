//! Sends each event to the stack, the heap or a watch.

use rustc_hash::FxHashMap;
use wiretap_history::{Batch, Event, FieldId, Kind, Launch, Names, SiteId, ThreadId};

use super::array_run::{ArrayRead, ArrayRun};
use super::cache::Cache;
use super::heap::{Edge, Heap, Link};
use super::link_run::{LinkRead, LinkRun};
use super::program::{Holds, Naming, Program, SiteFacts};
use super::sightings::Sightings;
use super::stack::Stack;
use super::watch::{Moment, Watch};
use super::{Object, Time};
use crate::Analysis;

const WATCHES_KEPT: usize = 1 << 15;
/// A field is examined for being a link at so many of its first reads, and then at one in as many.
const EXAMINED_READS: u32 = 64;
/// Through how many objects a link may lead to the next node, as `children` does through a list and its array.
const LONGEST_LINK: usize = 5;

/// Takes a history's events in order, and gives their [`Analysis`].
pub struct Detector<'a> {
    stacks: FxHashMap<ThreadId, Stack>,
    state: State<'a>,
}

/// What all threads share.
struct State<'a> {
    now: Time,
    program: Program<'a>,
    heap: Heap,
    arrays: Cache<Watch<ArrayRun>>,
    links: Cache<Watch<LinkRun>>,
    /// The array that the latest copy read.
    copied: Object,
    sightings: Sightings<'a>,
}

impl<'a> Detector<'a> {
    /// Variables' names are sought on the class path of `launch`.
    pub fn new(names: &'a Names, launch: &Launch) -> Self {
        let state = State {
            now: 0,
            program: Program::new(names),
            heap: Heap::new(),
            arrays: Cache::new(WATCHES_KEPT),
            links: Cache::new(WATCHES_KEPT),
            copied: 0,
            sightings: Sightings::new(names, launch),
        };
        Detector { stacks: FxHashMap::default(), state }
    }

    /// Takes the next events, which should be of the [`KINDS`](super::KINDS).
    pub fn take(&mut self, Batch { thread, events }: Batch) {
        let stack = self.stacks.entry(thread).or_insert_with(|| Stack::new(thread));
        events.iter().for_each(|event| self.state.apply(event, stack));
        if events.last().is_some_and(|last| last.kind() == Kind::End) {
            self.stacks.remove(&thread);
        }
    }

    /// Ends the runs that are still open.
    pub fn finish(self) -> Analysis {
        let State { arrays, links, mut sightings, .. } = self.state;
        arrays.into_values().for_each(|watch| watch.retire(&mut sightings));
        links.into_values().for_each(|watch| watch.retire(&mut sightings));
        sightings.finish()
    }
}

impl State<'_> {
    #[inline]
    fn apply(&mut self, event: &Event, stack: &mut Stack) {
        use Kind::*;
        self.now += 1;
        let (subject, object, now) = (event.subject(), event.object as Object, self.now);
        let (kind, here) = (event.kind(), |is_in_jdk| Moment { stack, site: subject, is_in_jdk, now });
        match kind {
            Enter => {
                let is_library = self.program.is_library(subject);
                stack.enter(subject, is_library, now);
                stack.bind(None, object);
                if !is_library {
                    self.sightings.count_activation(subject);
                }
            }
            Argument => stack.bind(Some(event.index as u8), object),
            Exit | Unwind => stack.leave(subject),
            Catch => _ = self.program.names.method_of(subject).map(|method| stack.return_to(method)),
            Call => stack.begin_call(subject, now),
            Return => stack.end_call(),
            Branch => stack.branch(subject, now),
            ReadField => self.read_field(event, here(false)),
            ReadElement => self.read_element(event, here(false)),
            WriteField => self.write_field(object, here(false)),
            WriteElement => self.write_elements(object, 1, here(false)),
            Allocate => self.allocate(object, here(false)),
            ReadRange | WriteRange => {
                let is_in_jdk = self.program.site(subject).is_in_jdk;
                match kind {
                    _ if is_in_jdk && !stack.top().is_calling => {}
                    ReadRange => self.read_range(event, here(is_in_jdk)),
                    // Shifting elements changes next to nothing that a later scan reads.
                    _ if object == self.copied => self.write_elements(object, 1, here(is_in_jdk)),
                    _ => self.write_elements(object, event.value as u32, here(is_in_jdk)),
                }
            }
            // Outside a call, the JDK is loading a class or linking a lambda.
            _ if !stack.top().is_calling => {}
            InnerReadField => self.read_field(event, here(true)),
            InnerReadElement => self.read_element(event, here(true)),
            InnerWriteField => self.write_field(object, here(true)),
            InnerWriteElement => self.write_elements(object, 1, here(true)),
            InnerAllocate => self.allocate(object, here(true)),
            _ => {}
        }
    }

    #[inline]
    fn allocate(&mut self, object: Object, Moment { stack, site, is_in_jdk, now }: Moment) {
        let is_the_programs =
            |&blamed: &SiteId| blamed == site || self.program.site(blamed).may_return_collection;
        if let Some(blamed) = stack.blame(site, is_in_jdk).filter(is_the_programs) {
            self.heap.touch(object, now).allocation = Some(blamed);
        }
    }

    #[inline]
    fn write_field(&mut self, object: Object, Moment { stack, site, is_in_jdk, now }: Moment) {
        if let Some(field) = self.program.site(site).field
            && object != 0
            && self.program.fields[field as usize].is_link
        {
            self.heap.touch(object, now).last_write = stack.blame(site, is_in_jdk);
        }
    }

    #[inline]
    fn write_elements(&mut self, array: Object, count: u32, Moment { stack, site, is_in_jdk, now }: Moment) {
        let record = self.heap.touch(array, now);
        record.writes = record.writes.wrapping_add(count);
        record.last_write = stack.blame(site, is_in_jdk);
    }

    #[inline]
    fn read_element(&mut self, event: &Event, moment: Moment) {
        let (facts, array) = (self.program.site(moment.site), event.object as Object);
        let object = if facts.gives_object { event.value as Object } else { 0 };
        if facts.may_scan {
            self.watch_array(
                &ArrayRead { array, index: event.index, count: 1, value: (event.value, object) },
                moment,
            );
        }
        if object != 0 {
            let link = self.heap.touch(array, moment.now).link;
            self.reach(object, array, facts.naming, link, moment);
        }
    }

    fn read_range(&mut self, event: &Event, moment: Moment) {
        let (array, count) = (event.object as Object, event.value as u32);
        self.copied = array;
        if count > 0 && self.program.site(moment.site).may_scan {
            self.watch_array(&ArrayRead { array, index: event.index, count, value: (0, 0) }, moment);
        }
    }

    #[inline]
    fn watch_array(&mut self, read: &ArrayRead, moment: Moment) {
        let key = moment.stack.key(moment.site, moment.is_in_jdk);
        let watch = self.arrays.entry(key, moment.now, |old| old.retire(&mut self.sightings));
        if let Some(inquiry) = watch.read(read, &mut self.heap, moment) {
            watch.answer(inquiry, self.sightings.describe(inquiry, moment, &self.heap, &mut self.program));
        }
    }

    #[inline]
    fn read_field(&mut self, event: &Event, moment: Moment) {
        let SiteFacts { field: Some(field), may_scan, naming, .. } = self.program.site(moment.site) else {
            return;
        };
        let (node, value, now) = (event.object as Object, event.value as Object, moment.now);
        let way_in = if node == 0 { Link::default() } else { self.heap.touch(node, now).link };
        if node == 0 || !self.is_link(field, naming, node) {
            return self.reach(value, node, naming, way_in, moment);
        }
        let key = moment.stack.key(moment.site, moment.is_in_jdk);
        let link = Link { time: now, holder: node, field, reader: key as u32 };
        if may_scan {
            let watch = self.links.entry(key, now, |old| old.retire(&mut self.sightings));
            let read = LinkRead { node, value, link, way_in };
            if let Some(inquiry) = watch.read(&read, &self.heap, &self.program.fields, moment) {
                watch
                    .answer(inquiry, self.sightings.describe(inquiry, moment, &self.heap, &mut self.program));
            }
        }
        if value != 0 {
            // A link back to the head must not hide the variable that holds it.
            let record = self.heap.touch(value, now);
            let is_named = record.named.is_some() || record.inner.is_some();
            self.reach(value, node, if is_named { Naming::None } else { naming }, link, moment);
        }
    }

    /// Notes that a read from `holder` gave `object`.
    #[inline]
    fn reach(&mut self, object: Object, holder: Object, naming: Naming, link: Link, moment: Moment) {
        if object == 0 {
            return;
        }
        let (record, edge) = (self.heap.touch(object, moment.now), Some(Edge { holder, site: moment.site }));
        match naming {
            Naming::Named => record.named = edge,
            Naming::Inner => record.inner = edge,
            Naming::None => {}
        }
        if link.time > record.link.time {
            record.link = link;
        }
    }

    /// A field turns out to be a link when it is read from an object that it has led to.
    #[inline]
    fn is_link(&mut self, field: FieldId, naming: Naming, mut node: Object) -> bool {
        let facts = &mut self.program.fields[field as usize];
        facts.reads = facts.reads.wrapping_add(1);
        if facts.is_link || facts.reads > EXAMINED_READS && !facts.reads.is_multiple_of(EXAMINED_READS) {
            return facts.is_link;
        }
        // A library's collections may be nested in each other, which makes no link of their insides.
        let hops = match (naming, facts.holds) {
            (Naming::Named, _) => LONGEST_LINK,
            (_, Holds::Anything) => 0,
            _ => 1,
        };
        for _ in 0..hops {
            let record = self.heap.get(node);
            let mut edges = [record.named, record.inner].into_iter().flatten();
            if edges.any(|edge| self.program.site(edge.site).field == Some(field)) {
                self.program.fields[field as usize].is_link = true;
                return true;
            }
            let Some(edge) = record.inner.or(record.named) else { break };
            node = edge.holder;
        }
        false
    }
}
