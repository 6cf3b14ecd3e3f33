//! Notes. Each is wrapped in its length, so that later releases can add types and fields.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use super::wire::{Cursor, Put};
use crate::error::Flaw;
use crate::{Exception, Note, TestState};

const THREAD: u64 = 0;
const VARIABLE: u64 = 1;
const WHOLE_ENVIRONMENT: u64 = 2;
const EXPOSED_CLASS: u64 = 3;
const UNRECORDED_WRITE: u64 = 4;
const SKIPPED: u64 = 5;
const INEXACT: u64 = 6;
const PROGRESS: u64 = 7;
const DEADLOCK: u64 = 8;
const HALTED: u64 = 9;
const TEST: u64 = 10;
const UNCAUGHT: u64 = 11;
const EXPLORED: u64 = 12;
const STEERED: u64 = 13;

pub fn encode(note: &Note, out: &mut impl Put) {
    let mut body = Vec::new();
    match note {
        Note::Thread { thread, name } => {
            body.put_number(THREAD);
            body.put_number(*thread);
            body.put_bytes(name);
        }
        Note::Variable { name, value } => {
            body.put_number(VARIABLE);
            body.put_bytes(name.as_bytes());
            body.put_option(value.as_ref(), |body, value| body.put_bytes(value.as_bytes()));
        }
        Note::WholeEnvironment => body.put_number(WHOLE_ENVIRONMENT),
        Note::ExposedClass(name) => {
            body.put_number(EXPOSED_CLASS);
            body.put_bytes(name);
        }
        Note::UnrecordedWrite(site) => {
            body.put_number(UNRECORDED_WRITE);
            body.put_number(*site);
        }
        Note::Skipped { what, reason } => {
            body.put_number(SKIPPED);
            body.put_bytes(what);
            body.put_bytes(reason);
        }
        Note::Inexact { point, reason } => {
            body.put_number(INEXACT);
            body.put_number(*point);
            body.put_bytes(reason);
        }
        Note::Progress(point) => {
            body.put_number(PROGRESS);
            body.put_number(*point);
        }
        Note::Deadlock { point, threads } => {
            body.put_number(DEADLOCK);
            body.put_number(*point);
            body.put_list(threads.iter(), |body, thread| body.put_number(*thread));
        }
        Note::Halted => body.put_number(HALTED),
        Note::Test { thread, point, name, state, exception } => {
            body.put_number(TEST);
            body.put_number(*thread);
            body.put_number(*point);
            body.put_bytes(name);
            body.put_number(*state as u8);
            body.put_option(exception.as_ref(), put_exception);
        }
        Note::Uncaught { thread, point, exception } => {
            body.put_number(UNCAUGHT);
            body.put_number(*thread);
            body.put_number(*point);
            put_exception(&mut body, exception);
        }
        Note::Steered(text) => {
            body.put_number(STEERED);
            body.put_bytes(text);
        }
        Note::Explored(text) => {
            body.put_number(EXPLORED);
            body.put_bytes(text);
        }
    }
    out.put_bytes(body);
}

/// The next note; `None` if its type is from a later release.
pub fn decode(from: &mut Cursor) -> Result<Option<Note>, Flaw> {
    let mut body = Cursor(from.bytes()?);
    Ok(Some(match body.number()? {
        THREAD => Note::Thread { thread: body.number()?, name: body.string()? },
        VARIABLE => Note::Variable { name: os_string(&mut body)?, value: body.option(os_string)? },
        WHOLE_ENVIRONMENT => Note::WholeEnvironment,
        EXPOSED_CLASS => Note::ExposedClass(body.string()?),
        UNRECORDED_WRITE => Note::UnrecordedWrite(body.number()?),
        SKIPPED => Note::Skipped { what: body.string()?, reason: body.string()? },
        INEXACT => Note::Inexact { point: body.number()?, reason: body.string()? },
        PROGRESS => Note::Progress(body.number()?),
        DEADLOCK => Note::Deadlock { point: body.number()?, threads: body.list(Cursor::number)? },
        HALTED => Note::Halted,
        TEST => {
            let (thread, point, name) = (body.number()?, body.number()?, body.string()?);
            let Some(&state) = TestState::ALL.get(body.number::<usize>()?) else { return Ok(None) };
            Note::Test { thread, point, name, state, exception: body.option(exception)? }
        }
        UNCAUGHT => {
            Note::Uncaught { thread: body.number()?, point: body.number()?, exception: exception(&mut body)? }
        }
        STEERED => Note::Steered(body.string()?),
        EXPLORED => Note::Explored(body.string()?),
        _ => return Ok(None),
    }))
}

fn os_string(from: &mut Cursor) -> Result<OsString, Flaw> {
    Ok(OsStr::from_bytes(from.bytes()?).into())
}

fn put_exception(out: &mut Vec<u8>, exception: &Exception) {
    out.put_bytes(&exception.class);
    out.put_option(exception.message.as_ref(), Put::put_bytes);
}

fn exception(from: &mut Cursor) -> Result<Exception, Flaw> {
    Ok(Exception { class: from.string()?, message: from.option(Cursor::string)? })
}
