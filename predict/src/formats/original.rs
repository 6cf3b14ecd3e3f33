//! A history of the original agent's.

use std::path::Path;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use wiretap_findings::Frame;
use wiretap_history::original::{
    self, Event, InstructionId, Instructions, NO_INSTRUCTION, Object, Place, Program, Reader,
};
use wiretap_history::{Error, Problem};

use super::names::Numbering;
use super::spool::Spool;
use super::tidy::{FIRST_VARIABLE, Operation, Tidy};
use crate::report::{Description, Operand, Run};
use crate::{Location, Step, Trace};

/// One of the original's histories, with its names.
pub struct OriginalRun {
    spool: Spool,
    program: Program,
    numbers: Numbers,
    /// Why the history lacks its end, if it does.
    pub cut: Option<Error>,
}

#[derive(Default)]
struct Numbers {
    threads: Numbering<original::Thread>,
    places: Numbering<Place>,
    monitors: Numbering<Object>,
}

impl OriginalRun {
    /// `folder` holds the instruction streams. Without them, races are told apart only by field.
    pub fn read(reader: Reader, program: Program, folder: Option<&Path>) -> Result<OriginalRun> {
        let mut instructions = folder.map(Instructions::in_folder);
        let first_ids = first_ids(&program);
        let (mut tidy, mut numbers, mut cut) = (Tidy::default(), Numbers::default(), None);
        let path = reader.path().to_owned();
        for (index, event) in (0..).zip(reader) {
            let event = match event {
                Err(error @ Error { problem: Problem::Cut { .. }, .. }) => {
                    cut = Some(error);
                    break;
                }
                event => event?,
            };
            let thread = numbers.threads.number(event.thread);
            let Some((operation, operand)) = numbers.operation(event) else { continue };
            let id = instructions.as_mut().map(|streams| streams.of(&event)).transpose()?.flatten();
            let id = id.filter(|&id| id >= 0).unwrap_or_else(|| stand_in(event));
            let location = first_ids.get(id as usize).copied().unwrap_or(id).cast_unsigned();

            let mut add = |operation| tidy.add(thread, operation, operand, location, index);
            // The original logs the acquire that ends a wait before the wait begins.
            add(operation)
                .and_then(|()| if operation == Operation::Acquire { add(Operation::Wait) } else { Ok(()) })
                .with_context(|| format!("{}: event {index}", path.display()))?;
        }
        Ok(OriginalRun { spool: tidy.finish()?, program, numbers, cut })
    }

    fn operand(&self, step: Step) -> Operand {
        let object = |object: Object| format!("r!{object:x}");
        if !step.action.accesses() {
            return Operand { name: object(self.numbers.monitors.key(step.operand)), ..Operand::default() };
        }
        let field = |id| match self.program.fields.name(id) {
            Some(field) => field.split(':').next().unwrap_or_default().replace('/', "."),
            None => missing(id),
        };
        let (name, object) = match self.numbers.places.key(step.operand - FIRST_VARIABLE) {
            Place::Static(id) => (field(id), None),
            Place::Field(owner, id) => (field(id), Some(object(owner))),
            Place::Element(array, index) => ("array".to_owned(), Some(format!("{}[{index}]", object(array)))),
        };
        Operand { name, object, allocated: None }
    }

    /// The method of `owner.name:descriptor!offset`.
    fn frame(&self, location: Location) -> Option<Frame> {
        let instruction = self.program.instructions.name(location.cast_signed())?;
        let (class, rest) = instruction.split_once('.')?;
        Some(Frame::new(class, rest.split_once(':')?.0, None, None))
    }
}

impl Numbers {
    fn operation(&mut self, event: Event) -> Option<(Operation, u32)> {
        use original::Operation::*;
        Some(match event.operation {
            Read(place, _) => (Operation::Read, self.places.number(place)),
            Write(place, _) => (Operation::Write, self.places.number(place)),
            Request(monitor) => (Operation::Request, self.monitors.number(monitor)),
            Acquire(monitor) => (Operation::Acquire, self.monitors.number(monitor)),
            Release(monitor) => (Operation::Release, self.monitors.number(monitor)),
            Fork(thread) => (Operation::Fork, self.threads.number(thread)),
            Join(thread) => (Operation::Join, self.threads.number(thread)),
            Synch(_) | Begin | End | Branch | Enter(..) => return None,
        })
    }
}

/// A negative id for each field, so that races at unknown instructions are not all taken for one.
fn stand_in(event: Event) -> InstructionId {
    match event.operation {
        original::Operation::Read(Place::Field(_, field) | Place::Static(field), _)
        | original::Operation::Write(Place::Field(_, field) | Place::Static(field), _) => field | i32::MIN,
        _ => NO_INSTRUCTION,
    }
}

/// For each instruction, the first with the same name: older tables have some twice.
fn first_ids(program: &Program) -> Vec<InstructionId> {
    let mut ids = FxHashMap::default();
    program.instructions.spellings().zip(0..).map(|(name, id)| *ids.entry(name).or_insert(id)).collect()
}

fn missing(id: i32) -> String {
    format!("<missing-{id}>")
}

impl Trace for OriginalRun {
    fn scan(&self, take: &mut dyn FnMut(&[Step])) -> Result<()> {
        self.spool.scan(take)
    }
}

impl Run for OriginalRun {
    fn describe(&self, steps: &[(u64, Step)]) -> Result<Vec<Description>> {
        let describe = |&(index, step): &(u64, Step)| {
            let id = step.location.cast_signed().max(NO_INSTRUCTION);
            Ok(Description {
                thread: format!("t{}", self.numbers.threads.key(step.thread)),
                site: self.program.instructions.spelling(id).map_or_else(|| missing(id), str::to_owned),
                stack: self.frame(step.location).into_iter().collect(),
                position: format!("event {}", self.spool.origin(index)?),
                operand: self.operand(step),
            })
        };
        steps.iter().map(describe).collect()
    }
}
