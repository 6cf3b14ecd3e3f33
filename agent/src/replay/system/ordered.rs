//! The program's own calls: each is logged with what it asked and what it gave, and a replay makes none.

use std::fs;
use std::io::{self, Seek, Write};
use std::path::Path;

use wiretap_history::{Input, Source};

use super::places::Places;
use super::{descriptors, mappings, waiting};
use crate::jvm::Env;
use crate::platform::interposition::{self, Call, Outcome, Role, Tape};
use crate::replay::inputs::DataLog;
use crate::replay::{divergence, serial};

/// A record's bytes start with the function's code and `errno`, and the `request` follows.
const REQUEST: usize = 2;

impl Tape for DataLog<'_> {
    fn is_playing(&self) -> bool {
        serial().is_replay()
    }

    fn bytes(&mut self, buffer: &mut [u8]) {
        DataLog::bytes(*self, buffer);
    }

    fn vector(&mut self, real: Vec<u8>) -> Vec<u8> {
        DataLog::vector(*self, real)
    }
}

pub fn call(env: Env, call: Call) -> Outcome {
    env.despite_exception(|| {
        let (role, descriptor) = (call.function.role, call.descriptor());
        if let (Role::Close | Role::Replace, Some(closed)) = (role, descriptor) {
            descriptors::forget(closed);
        }
        match (role, descriptor.and_then(descriptors::console)) {
            (Role::Write, Some(console)) => print(env, call, console),
            // The JDK then copies the bytes itself, so that a replay has them to print.
            (Role::Transfer, Some(_)) => call.failure(libc::EINVAL),
            (Role::OpenStream, _) if call.only_reads() => open_stream(env, call),
            (Role::Map, _) => mappings::map(env, call, exchange(env, call)),
            (Role::Write, None) => {
                let outcome = exchange(env, call);
                mappings::written(env, call, outcome);
                outcome
            }
            (Role::Open, _) => {
                let outcome = exchange(env, call);
                if let Some(console) = call.path().and_then(console_named).filter(|_| outcome.value >= 0) {
                    descriptors::with(outcome.value as i32, |opened| opened.console = Some(console));
                }
                outcome
            }
            (Role::Create, None) if call.detail() == libc::SOCK_RAW => {
                let outcome = exchange(env, call);
                descriptors::with(outcome.value as i32, |made| made.is_raw_socket = true);
                outcome
            }
            _ => exchange(env, call),
        }
    })
}

/// Makes and logs a call, or in a replay serves it.
fn exchange(env: Env, call: Call) -> Outcome {
    let outcome = log(env, call, waiting::perform(env, call));
    call.pass_outputs(outcome, &mut DataLog(env))
}

/// Logs `real`, or in a replay returns the recorded outcome if the same was asked then.
fn log(env: Env, call: Call, real: Outcome) -> Outcome {
    // Some functions tell of the end of their data by leaving `errno` as it was.
    let errno = if call.has_succeeded(real) { 0 } else { real.errno as u8 };
    let mut bytes = Vec::with_capacity(64);
    bytes.extend([call.function.code, errno]);
    add_request(&call, &mut bytes);

    let input = Input { source: Source::Call, value: real.value, bytes: &bytes };
    serial().inputs.exchange(env, input, |logged| {
        if logged.bytes.first() != bytes.first() || logged.bytes.get(REQUEST..) != bytes.get(REQUEST..) {
            let (expected, found) = (describe(logged.bytes), describe(&bytes));
            divergence::diverged(
                env,
                &expected,
                if expected == found { "one with other data" } else { &found },
            );
        }
        let outcome = Outcome { value: logged.value, errno: logged.bytes[1].into() };
        if call.has_succeeded(outcome) { call.success(outcome.value) } else { outcome }
    })
}

/// A request is a number, the checksum of any bytes written, and any path.
fn add_request(call: &Call, record: &mut Vec<u8>) {
    let (mut number, mut checksum) = (call.detail() as u32, 0);
    if call.function.takes.is_some() {
        (number, checksum) = digest(call);
    }
    // The JDK sends whatever its memory held to wake a thread, and to fill a ping.
    if number == 1 || checksum != 0 && call.descriptor().is_some_and(descriptors::is_raw_socket) {
        checksum = 0;
    }
    record.extend(number.to_le_bytes());
    if call.function.takes.is_some() {
        record.extend(checksum.to_le_bytes());
    }
    record.extend(call.path().map_or(&[][..], Places::without_jdk));
}

/// The length and checksum of what a call writes.
fn digest(call: &Call) -> (u32, u32) {
    let (mut length, mut hasher) = (0u32, crc32fast::Hasher::new());
    for piece in call.written(usize::MAX) {
        length = length.wrapping_add(piece.len() as u32);
        hasher.update(piece);
    }
    (length, hasher.finalize())
}

/// Says what the bytes of a `Source::Call` stand for.
pub fn describe(record: &[u8]) -> String {
    let Some((&[code, _, a, b, c, d], rest)) = record.split_first_chunk() else {
        return "a system call".into();
    };
    let (number, function) = (u32::from_le_bytes([a, b, c, d]), interposition::with_code(code));
    let name = function.map_or("an unknown function", |function| function.name());
    match function {
        Some(function) if function.takes.is_some() => format!("a call of {name} with {number} bytes"),
        Some(function) if function.path.is_some() => {
            format!("a call of {name} for {:?}", String::from_utf8_lossy(rest))
        }
        _ if number != 0 => format!("a call of {name} with {number}"),
        _ => format!("a call of {name}"),
    }
}

/// Whether the `Source::Call` with these bytes may have changed what a later call finds.
pub fn has_effect(record: &[u8]) -> bool {
    let role = record.first().and_then(|&code| interposition::with_code(code)).map(|function| function.role);
    matches!(role, Some(Role::Change | Role::Connect | Role::Write | Role::Transfer))
}

fn console_named(path: &Path) -> Option<i32> {
    match path.to_str()? {
        "/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1" | "/dev/tty" => Some(libc::STDOUT_FILENO),
        "/dev/stderr" | "/dev/fd/2" | "/proc/self/fd/2" => Some(libc::STDERR_FILENO),
        _ => None,
    }
}

/// Output is checked first, so that a replay never prints what its recording did not.
fn print(env: Env, call: Call, console: i32) -> Outcome {
    let (inputs, (length, checksum)) = (&serial().inputs, digest(&call));
    inputs.insist(env, Source::OutputCheck, i64::from(checksum ^ length));
    let print_again = |length: usize| {
        if serial().is_replay() {
            // A reader that has gone is no part of the recorded run.
            let print =
                |mut file: &fs::File| call.written(length).for_each(|piece| _ = file.write_all(piece));
            waiting::in_logged_call(env, || interposition::with_file(console, print));
        }
    };
    // A recording that was killed in this call has printed, more likely than not.
    if inputs.is_used_up() {
        print_again(usize::MAX);
    }
    let real = waiting::perform(env, call);
    let error = if call.has_succeeded(real) { None } else { Some(-i64::from(real.errno)) };
    match inputs.serve(env, Source::Data, error.unwrap_or(real.value)) {
        error @ ..0 => call.failure(-error as i32),
        length => {
            print_again(length as usize);
            call.success(length)
        }
    }
}

/// A C stream reads with calls that cannot be intercepted. The JDK opens only small files so, and gets a copy.
fn open_stream(env: Env, call: Call) -> Outcome {
    let contents = if serial().is_replay() { Ok(Vec::new()) } else { read_whole(&call) };
    let real = contents.as_ref().map_or_else(|error| failure(&call, error), |_| call.success(1));
    let outcome = log(env, call, real);
    match call.has_succeeded(outcome) {
        true => stream_with(&call, &DataLog(env).vector(contents.unwrap_or_default())),
        false => outcome,
    }
}

pub fn read_whole(call: &Call) -> io::Result<Vec<u8>> {
    fs::read(call.path().unwrap_or(Path::new("")))
}

pub fn stream_with(call: &Call, contents: &[u8]) -> Outcome {
    let stream = interposition::memory_file().and_then(|mut file| {
        file.write_all(contents)?;
        file.rewind().map(|()| interposition::stream_of(file))
    });
    stream.map_or_else(|error| failure(call, &error), |stream| call.success(stream))
}

pub fn failure(call: &Call, error: &io::Error) -> Outcome {
    call.failure(error.raw_os_error().unwrap_or(libc::EIO))
}
