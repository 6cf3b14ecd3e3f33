//! Turns Wiretap's events into the original's.

use std::collections::BTreeMap;
use std::io;

use rustc_hash::FxHashMap;

use super::object_numbers::ObjectNumbers;
use super::{Event, FieldId, InstructionId, NO_INSTRUCTION, Object, Operation, Place, Thread, Value};
use crate::{Batch, Kind, Kinds, Names, ObjectId, SiteId, ThreadId, ValueType};

/// Translates the events of a serial run, given in order from its start.
///
/// Methods, fields and instructions keep their ids, so Wiretap's name tables serve the result too.
#[derive(Default)]
pub struct Translator {
    threads: BTreeMap<ThreadId, ThreadState>,
    accesses: Accesses,
    /// For each method that has run.
    is_synchronized: FxHashMap<u32, bool>,
}

#[derive(Default)]
struct ThreadState {
    next_order: i32,
    /// Forks, joins and waits have no site of their own, and take that of the call that led to them.
    last_call: Option<SiteId>,
    /// The entry of a synchronized method, which the original has after the acquire.
    held_back: Option<Operation>,
    /// A monitor for each level that the thread has entered, outermost first.
    entered: Vec<Object>,
    /// The monitor that it has given up to wait, and where.
    waits_on: Option<(Object, InstructionId)>,
    /// The monitor that it has asked for and not got, and where.
    requested: Option<(Object, InstructionId)>,
}

#[derive(Default)]
struct Accesses {
    objects: ObjectNumbers,
    /// The field, if any, and the type of value at each site that has run.
    sites: FxHashMap<SiteId, (FieldId, ValueType)>,
}

impl Translator {
    /// The kinds of event that the translation uses.
    pub const KINDS: Kinds = {
        use Kind::*;
        Kinds::HISTORY.without(Kinds::of(&[Point, Exit, Unwind, Return, Allocate, Notify, NotifyAll]))
    };

    /// Gives `emit` the events that `batch` stands for, each with its instruction. All are of the batch's thread.
    pub fn translate(
        &mut self,
        batch: Batch,
        names: &Names,
        mut emit: impl FnMut(Event, InstructionId),
    ) -> io::Result<()> {
        let (thread, accesses) = (thread_number(batch.thread.into())?, &mut self.accesses);
        let ThreadState { next_order, last_call, held_back, entered, waits_on, requested } =
            self.threads.entry(batch.thread).or_default();
        let mut emit = |operation, instruction| {
            let order = *next_order;
            *next_order = order.checked_add(1).ok_or_else(|| {
                io::Error::other(format!(
                    "thread {thread} has more events than the original's format can number"
                ))
            })?;
            emit(Event { thread, order, operation }, instruction);
            io::Result::Ok(())
        };
        for event in batch.events {
            let site = event.subject() as InstructionId;
            // An entry waits no longer than this, in case its method's monitor has no probes.
            let precedes_entry = matches!(event.kind(), Kind::Point | Kind::Request | Kind::Acquire);
            if let Some(enter) = held_back.take_if(|_| !precedes_entry) {
                emit(enter, NO_INSTRUCTION)?;
            }
            match event.kind() {
                Kind::Call => *last_call = Some(event.subject()),
                Kind::Enter => {
                    let enter = Operation::Enter(accesses.objects.of(event.object)?, site);
                    let look_up =
                        || names.method(event.subject()).is_some_and(|(_, method)| method.is_synchronized());
                    match self.is_synchronized.entry(event.subject()).or_insert_with(look_up) {
                        true => *held_back = Some(enter),
                        false => emit(enter, NO_INSTRUCTION)?,
                    }
                }
                Kind::Branch | Kind::Switch | Kind::Catch => emit(Operation::Branch, site)?,
                Kind::ReadField | Kind::ReadElement => {
                    let (place, value) = accesses.translate(event, names)?;
                    emit(Operation::Read(place, value), site)?;
                }
                Kind::WriteField | Kind::WriteElement => {
                    let (place, value) = accesses.translate(event, names)?;
                    emit(Operation::Write(place, value), site)?;
                }
                Kind::Request => {
                    let monitor = accesses.objects.of(event.object)?;
                    *requested = Some((monitor, site));
                    emit(Operation::Request(monitor), site)?;
                }
                Kind::Acquire => {
                    let monitor = accesses.objects.of(event.object)?;
                    *requested = None;
                    entered.push(monitor);
                    emit(Operation::Acquire(monitor), site)?;
                    held_back.take().map_or(Ok(()), |enter| emit(enter, NO_INSTRUCTION))?;
                }
                Kind::Release => {
                    let monitor = accesses.objects.of(event.object)?;
                    entered.iter().rposition(|&held| held == monitor).map(|level| entered.remove(level));
                    emit(Operation::Release(monitor), site)?;
                }
                // The format has no wait. It is a release of every level, and later their entry.
                Kind::Wait => {
                    let (monitor, call) =
                        (accesses.objects.of(event.object)?, call_of("wait", *last_call, names));
                    *waits_on = Some((monitor, call));
                    for _ in entered.iter().filter(|&&held| held == monitor) {
                        emit(Operation::Release(monitor), call)?;
                    }
                }
                Kind::Wake => {
                    let Some((monitor, call)) = waits_on.take() else { continue };
                    for _ in entered.iter().filter(|&&held| held == monitor) {
                        emit(Operation::Request(monitor), call)?;
                        emit(Operation::Acquire(monitor), call)?;
                    }
                }
                Kind::Fork => {
                    emit(Operation::Fork(thread_number(event.value)?), call_of("start", *last_call, names))?
                }
                Kind::Join => {
                    emit(Operation::Join(thread_number(event.value)?), call_of("join", *last_call, names))?
                }
                Kind::Begin => emit(Operation::Begin, NO_INSTRUCTION)?,
                Kind::End => emit(Operation::End, NO_INSTRUCTION)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// The threads whose last request can never be granted, in ascending order and each with its instruction.
    pub fn deadlocked(&self) -> Vec<(ThreadId, InstructionId)> {
        let mut stuck: BTreeMap<_, _> =
            self.threads.iter().filter_map(|(&thread, state)| Some((thread, state.requested?))).collect();
        let owners: FxHashMap<Object, ThreadId> = stuck
            .keys()
            .flat_map(|&thread| self.threads[&thread].entered.iter().map(move |&monitor| (monitor, thread)))
            .collect();
        // A thread can go on if the owner of its monitor can. What is left is cycles, and those who wait for them.
        loop {
            let is_free = |thread, monitor| {
                owners.get(monitor).is_none_or(|owner| owner == thread || !stuck.contains_key(owner))
            };
            let free: Vec<_> = stuck
                .iter()
                .filter(|(thread, (monitor, _))| is_free(*thread, monitor))
                .map(|(&t, _)| t)
                .collect();
            if free.is_empty() {
                return stuck.into_iter().map(|(thread, (_, instruction))| (thread, instruction)).collect();
            }
            free.iter().for_each(|thread| _ = stuck.remove(thread));
        }
    }
}

impl Accesses {
    #[inline]
    fn translate(&mut self, event: &crate::Event, names: &Names) -> io::Result<(Place, Value)> {
        let (field, of_type) = match self.sites.get(&event.subject()) {
            Some(&known) => known,
            None => self.learn(event.subject(), names)?,
        };
        let object = self.objects.of(event.object)?;
        let place = match event.kind() {
            Kind::ReadField | Kind::WriteField => Place::of_field(object, field),
            _ => Place::Element(object, event.index as i32),
        };
        Ok((place, self.value(of_type, event.value)?))
    }

    #[cold]
    fn learn(&mut self, site: SiteId, names: &Names) -> io::Result<(FieldId, ValueType)> {
        let of_type = names.site(site).and_then(|(class, site)| match site.operation {
            crate::Operation::Field(field) => {
                ValueType::from_descriptor(class.text(field.descriptor).bytes().next()?)
            }
            crate::Operation::Element(of_type) => Some(of_type),
            _ => None,
        });
        let unknown =
            || io::Error::other(format!("an event names the site {site}, which is no known access"));
        // A field that no table lists gets an id that it shares with no other.
        let field = names.field_of(site).map_or(!(site as FieldId), |field| field as FieldId);
        Ok(*self.sites.entry(site).or_insert((field, of_type.ok_or_else(unknown)?)))
    }

    #[inline]
    fn value(&mut self, of_type: ValueType, bits: u64) -> io::Result<Value> {
        Ok(match of_type {
            ValueType::Boolean | ValueType::Byte => Value::Byte(bits as u8),
            ValueType::Char => Value::Char(bits as u8),
            ValueType::Short => Value::Short(bits as u16),
            ValueType::Int => Value::Int(bits as u32),
            ValueType::Long => Value::Long(bits),
            // The format has one NaN of each width: Java's.
            ValueType::Float if f32::from_bits(bits as u32).is_nan() => Value::Float(0x7fc0_0000),
            ValueType::Double if f64::from_bits(bits).is_nan() => Value::Double(0x7ff8 << 48),
            ValueType::Float => Value::Float(bits as u32),
            ValueType::Double => Value::Double(bits),
            ValueType::Reference => Value::Object(self.objects.of(bits as ObjectId)?),
        })
    }
}

fn thread_number(thread: u64) -> io::Result<Thread> {
    thread.try_into().map_err(|_| io::Error::other(format!("the original's format has no thread {thread}")))
}

/// `call`, if it names this method. Otherwise untraced code made the call that mattered.
fn call_of(method: &str, call: Option<SiteId>, names: &Names) -> InstructionId {
    let names_method = |&call: &SiteId| {
        names.site(call).is_some_and(|(class, site)| {
            matches!(site.operation, crate::Operation::Call(callee) if class.text(callee.name) == method)
        })
    };
    call.filter(names_method).map_or(NO_INSTRUCTION, |call| call as InstructionId)
}
