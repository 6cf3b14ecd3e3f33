//! Checks a recorded run, with one state for each object across all threads.

mod ledger;
mod places;
mod thread;
mod wrappers;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use wiretap_history::{Batch, Detail, Ending, Event, Kind, Kinds, Names, ObjectId, Position, ThreadId};

use self::ledger::{Ledger, Moment};
use self::places::{CallSite, Places};
use self::thread::{Activity, Owner, Thread};
use crate::catalogue::implements;
use crate::ready::{self, Factory};
use crate::{Catalogue, Report, Unchecked};

/// The events that a check needs. Positions count all the plain kinds, so none can be left out.
pub const KINDS: Kinds = Kinds::HISTORY.union(Detail::Results.kinds());

/// Steps objects through their protocols as it is given a run's events.
pub struct Monitor<'a> {
    catalogue: &'a Catalogue,
    places: Places<'a>,
    ledger: Ledger<'a>,
    threads: FxHashMap<ThreadId, Thread>,
    position: Position,
    /// The name of each enum constant.
    constants: FxHashMap<ObjectId, &'a str>,
    /// The threads' [episodes](Thread::episode) that ended in an exception.
    failures: FxHashSet<(ThreadId, u32)>,
}

impl<'a> Monitor<'a> {
    /// `names` are those of the history whose events will be given.
    pub fn new(catalogue: &'a Catalogue, names: &'a Names) -> Self {
        let (threads, position, constants, failures) = Default::default();
        let (places, ledger) = (Places::new(catalogue, names), Ledger::new(names));
        Self { catalogue, places, ledger, threads, position, constants, failures }
    }

    /// Takes the run's next events.
    pub fn observe(&mut self, batch: Batch) {
        let mut thread = self.threads.remove(&batch.thread).unwrap_or_else(|| Thread::new(batch.thread));
        for event in batch.events {
            self.event(&mut thread, event);
            self.position.advance(event);
        }
        self.threads.insert(batch.thread, thread);
    }

    /// Ends the check. `ending` is `None` if the history was cut.
    pub fn finish(mut self, ending: Option<Ending>, allows_unfinished: bool) -> Result<Report> {
        let mut unchecked = self.places.unchecked();
        match ending {
            None => unchecked
                .push(Unchecked { at: None, reason: "the history was cut before the run ended".into() }),
            Some(Ending { status: None | Some(0) }) if !allows_unfinished => {
                self.ledger.close(&self.failures)
            }
            Some(_) => {}
        }
        Ok(Report::new(self.ledger.violations, unchecked, self.catalogue.finish()?))
    }

    fn event(&mut self, thread: &mut Thread, event: &Event) {
        let (names, subject) = (self.places.names, event.subject());
        match event.kind() {
            Kind::Receiver => thread.receiver = event.object,
            Kind::Call => self.call(thread, event),
            Kind::Enter => self.enter(thread, event),
            Kind::Return => {
                thread.returned = thread.leave(event, names).unwrap_or_default();
                if thread.returned.step.as_ref().is_some_and(|step| !step.needs_result()) {
                    self.conclude(thread, subject, None);
                }
            }
            Kind::Result => self.result(thread, event),
            Kind::Exit | Kind::Unwind => {
                thread.leave(event, names);
                if thread.stack.frames.is_empty() {
                    self.failures
                        .extend((event.kind() == Kind::Unwind).then_some((thread.id, thread.episode)));
                    thread.episode += 1;
                }
            }
            Kind::Catch => {
                thread.leave(event, names);
                let handler = names.site(subject).map_or(0, |(_, site)| site.offset as u16);
                thread.take_called_in(handler).into_iter().for_each(|object| self.ledger.catch(object));
                thread.pass(subject, &mut self.places);
            }
            Kind::Allocate => self.allocate(thread, event),
            Kind::WriteField if event.object == 0 => {
                self.constants.extend(self.places.enum_constant(subject).map(|name| (event.value, name)));
            }
            Kind::Branch | Kind::Switch => thread.pass(subject, &mut self.places),
            _ => {}
        }
    }

    fn call(&mut self, thread: &mut Thread, event: &Event) {
        let (site, object) = (event.subject(), std::mem::take(&mut thread.receiver));
        thread.pass(site, &mut self.places);
        let owner = thread.owner();
        thread.open(event, self.places.names, Activity { owner, receiver: object, ..Activity::default() });
        let Some(call) = self.places.call(site).filter(|_| object != 0) else { return };
        if call.name == "close" {
            self.ledger.close_linked(object);
        }
        let declared = call.owner.zip(call.protocol);
        if let Some(class) = self.ledger.meet(object, declared, owner, Moment::of(thread, self.position)) {
            let target = call.resolved.map(|resolved| class.0.select(resolved).unwrap_or(resolved));
            if target.is_none_or(|method| self.places.counts(class.1, method)) {
                self.step(thread, object, call.name, call.result);
            }
        }
    }

    /// A method that begins is a step if no call of the program's stood for it, as when the JDK calls it.
    fn enter(&mut self, thread: &mut Thread, event: &Event) {
        let (object, caller) = (event.object, thread.owner());
        let Some(entered) = self.places.method(event.subject()) else {
            return thread.open(event, self.places.names, Activity::default());
        };
        let (method, declared) =
            (entered.method, entered.protocol.map(|protocol| (entered.method.class, protocol)));
        if object != 0
            && thread.top().is_none_or(|call| call.receiver != object)
            && let Some((_, protocol)) =
                self.ledger.meet(object, declared, caller, Moment::of(thread, self.position))
            && self.places.counts(protocol, method)
        {
            self.step(thread, object, entered.name, entered.result);
        }
        let is_constructor = method.name == b"<init>";
        let own = match self.ledger.implemented(object, method) {
            Some(class) => Some(Owner { object: Some(object), class }),
            None if is_constructor && declared.is_some() => Some(Owner { object: None, class: method.class }),
            None => None,
        };
        if let Some(call) = thread.top_mut().filter(|_| is_constructor) {
            call.constructed = declared;
        }
        let inherited = caller.filter(|owner| implements(method.class, owner.class));
        thread.open(event, self.places.names, Activity { owner: own.or(inherited), ..Activity::default() });
    }

    fn step(&mut self, thread: &mut Thread, object: ObjectId, method: &'a str, result: &'static [u8]) {
        let step = self.ledger.step(object, method, result, Moment::of(thread, self.position));
        if self.ledger.heeds_exceptions(object) {
            thread.note_called(object, &mut self.places);
        }
        if let Some(call) = thread.top_mut() {
            call.step = step;
        }
    }

    /// Completes the step of the call that has just returned.
    fn conclude(&mut self, thread: &mut Thread, site: u32, result: Option<&str>) {
        if let Some(step) = thread.returned.step.take() {
            self.ledger.conclude(step, result, site, Moment::of(thread, self.position));
        }
    }

    fn result(&mut self, thread: &mut Thread, event: &Event) {
        let Some(call) = self.places.call(event.subject()) else { return };
        if let Some(step) = &thread.returned.step {
            // Through a method reference, the result is that of the interface's method, if it is passed on as it is.
            let is_own = step.object == thread.returned.receiver || call.is_functional;
            let result = match (call.result, step.result) {
                (b"Z", b"Z") => Some(if event.value == 0 { "false" } else { "true" }),
                (b"Z", _) => None,
                _ => self.constants.get(&event.value).copied(),
            };
            self.conclude(thread, event.subject(), result.filter(|_| is_own));
        }
        if event.value != 0 && call.result != b"Z" {
            self.adopt(thread, event, &call);
        }
    }

    /// Starts the protocol of an object that a call has made with no `new` of the program's.
    fn adopt(&mut self, thread: &mut Thread, event: &Event, call: &CallSite) {
        let made = match (call.factory, thread.returned.constructed) {
            (Some((Factory::File, class, protocol)), _) => (class, self.catalogue.for_file(protocol)),
            (Some((_, class, protocol)), _) => (class, protocol),
            (None, Some(constructed)) if call.is_functional => constructed,
            _ => return,
        };
        self.ledger.begin(event.value, made, event.subject(), Moment::of(thread, self.position));
        if matches!(call.factory, Some((Factory::Dependent, ..))) {
            self.ledger.link(thread.returned.receiver, event.value);
        }
        self.ledger.wrappers.made(thread.id, event.value, made.0, made.1);
    }

    fn allocate(&mut self, thread: &mut Thread, event: &Event) {
        let Some((class, protocol)) = self.places.allocated(event.subject()) else { return };
        let constructor = thread.last_call.and_then(|site| self.places.call(site)).map(|call| call.named);
        let opens_file = constructor.is_some_and(ready::opens_file);
        let protocol = if opens_file { self.catalogue.for_file(protocol) } else { protocol };
        self.ledger.begin(
            event.object,
            (class, protocol),
            event.subject(),
            Moment::of(thread, self.position),
        );
        if constructor.is_some_and(ready::borrows_file) {
            self.ledger.excuse(event.object);
        }
        if let Some(inner) = constructor.and_then(|named| ready::stream_parameter(named.descriptor)) {
            self.ledger.wrappers.wrap(thread.id, event.object, inner);
        }
        self.ledger.wrappers.made(thread.id, event.object, class, protocol);
    }
}
