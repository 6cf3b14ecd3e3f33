//! Makes an unordered call, and keeps what it finds.

use std::fs::File;
use std::io::Seek;
use std::os::unix::fs::FileTypeExt;

use super::{Keeper, RANDOM_DEVICE, call_question, descriptor_question, file_question, now};
use crate::platform::interposition::{self, Call, Caller, Outcome, Role, Tape};
use crate::replay::system::places::Places;
use crate::replay::system::{descriptors, ordered};
use crate::replay::{self, SCHEDULED};

pub fn call(keeper: &Keeper, call: Call) -> Outcome {
    match (call.function.role, call.descriptor()) {
        _ if call.caller == Caller::Vm => by_the_jvm(keeper, call),
        (Role::Open, None) => open(keeper, call),
        (Role::OpenStream, _) if call.only_reads() => open_stream(keeper, call),
        (Role::Close | Role::Replace, Some(descriptor)) => {
            descriptors::forget(descriptor);
            call.proceed()
        }
        (Role::Connect, _) => {
            note_inexact();
            call.proceed()
        }
        (Role::Read | Role::Map | Role::Ask, Some(descriptor)) => use_descriptor(keeper, call, descriptor),
        (Role::Create, Some(descriptor)) => {
            let (copy, known) =
                (call.proceed(), descriptors::with(descriptor, |old| (old.is_unordered, old.kept)));
            descriptors::with(copy.value as i32, |new| (new.is_unordered, new.kept) = known);
            copy
        }
        _ => ask(keeper, call),
    }
}

/// The JVM reads with calls that are not intercepted. Its archives of classes only make it start sooner.
fn by_the_jvm(keeper: &Keeper, call: Call) -> Outcome {
    let outcome = call.proceed();
    if call.function.role != Role::Stat
        && call.only_reads()
        && call.has_succeeded(outcome)
        && let Some(path) = call.path().filter(|path| path.extension().is_none_or(|ending| ending != "jsa"))
    {
        keeper.keep_start(path, None);
    }
    outcome
}

fn open(keeper: &Keeper, call: Call) -> Outcome {
    let outcome = call.proceed();
    let Some(path) = call.path().filter(|path| call.only_reads() && !Places::is_virtual(path)) else {
        return outcome;
    };
    let (descriptor, is_jdk_file) = (outcome.value as i32, Places::is_jdk_file(path));
    if !call.has_succeeded(outcome) {
        if !is_jdk_file && !keeper.omits(path) {
            keeper.answer(file_question(path), (-outcome.errno).into(), &[]);
        }
        return outcome;
    }
    interposition::with_file(descriptor, |file| {
        let Some(found) = file.metadata().ok().filter(|found| found.is_file()) else { return };
        let kept = if is_jdk_file { None } else { keeper.add(path, file, &found) };
        descriptors::with(descriptor, |opened| (opened.is_unordered, opened.kept) = (true, kept));
    });
    outcome
}

fn open_stream(keeper: &Keeper, call: Call) -> Outcome {
    let (contents, question) = (ordered::read_whole(&call), call_question(&call).unwrap_or_default());
    match contents {
        Ok(contents) => {
            keeper.answer(question, 1, &contents);
            ordered::stream_with(&call, &contents)
        }
        Err(error) => {
            let failure = ordered::failure(&call, &error);
            keeper.answer(question, (-failure.errno).into(), &[]);
            failure
        }
    }
}

fn use_descriptor(keeper: &Keeper, call: Call, descriptor: i32) -> Outcome {
    interposition::with_file(descriptor, |mut file| {
        let kept = match descriptors::with(descriptor, |known| (known.is_unordered, known.kept)) {
            (true, kept) => kept,
            (false, _) if call.caller == Caller::Library => borrow(keeper, &call, descriptor, file),
            (false, _) => None,
        };
        let outcome = call.proceed();
        let Some(number) = kept.filter(|_| call.has_succeeded(outcome)) else { return outcome };
        match call.function.role {
            Role::Map => {
                let start = call.offset().unwrap_or(0);
                keeper.keep_from(number, file, start..start + call.word(1) as u64);
            }
            Role::Read => {
                let length = outcome.value as u64;
                let mut offset =
                    call.offset().unwrap_or_else(|| file.stream_position().unwrap_or(length) - length);
                for piece in call.filled(length as usize) {
                    keeper.keep(number, offset, piece);
                    offset += piece.len() as u64;
                }
            }
            _ => {}
        }
        outcome
    })
}

/// A class loader may read from a file that the program has opened. Its state is kept after each ordered call.
fn borrow(keeper: &Keeper, call: &Call, descriptor: i32, mut file: &File) -> Option<u32> {
    let time = Some(now());
    if let Some(kept) =
        descriptors::with(descriptor, |known| (known.borrowed_at == time).then_some(known.kept))
    {
        return kept;
    }
    let (found, question) = (file.metadata().ok()?, descriptor_question(descriptor));
    let mut kept = None;
    if found.is_file() {
        let position = file.stream_position().ok()?;
        kept = Some(keeper.add_borrowed(question, file, &found, position));
    } else if found.file_type().is_char_device() {
        keeper.answer(question, RANDOM_DEVICE, &[]);
    } else if call.function.role == Role::Read {
        note_inexact();
    }
    descriptors::with(descriptor, |known| (known.borrowed_at, known.kept) = (time, kept));
    kept
}

fn ask(keeper: &Keeper, call: Call) -> Outcome {
    let outcome = call.proceed();
    let is_omitted =
        || call.function.role != Role::Resolve && call.path().is_some_and(|path| keeper.omits(path));
    if let Some(question) = call_question(&call).filter(|_| !is_omitted()) {
        let mut answer = Answer(Vec::new());
        call.pass_outputs(outcome, &mut answer);
        let value = match (call.has_succeeded(outcome), call.function.role) {
            (false, _) => (-outcome.errno).into(),
            // An address, which would make each answer a new one.
            (true, Role::Resolve) => 1,
            (true, _) => outcome.value,
        };
        keeper.answer(question, value, &answer.0);
    }
    outcome
}

/// What the JVM's own threads do, such as serving a monitoring tool, does not concern the program.
fn note_inexact() {
    if SCHEDULED.get().is_some() {
        replay::note_inexact("a class loader used a socket or a pipe");
    }
}

struct Answer(Vec<u8>);

impl Tape for Answer {
    fn is_playing(&self) -> bool {
        false
    }

    fn bytes(&mut self, buffer: &mut [u8]) {
        self.0.extend_from_slice(buffer);
    }

    /// No kept call gives anything after such bytes.
    fn vector(&mut self, real: Vec<u8>) -> Vec<u8> {
        self.0.extend_from_slice(&real);
        real
    }
}
