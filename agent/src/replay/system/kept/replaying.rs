//! Serves an unordered call from the archive. Nothing here changes a file or reaches another process.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::ffi::OsStrExt;

use super::{Archive, RANDOM_DEVICE, call_question, descriptor_question, file_question, now};
use crate::platform::interposition::{self, Call, Caller, Outcome, Role, Tape};
use crate::replay::system::places::Places;
use crate::replay::system::{descriptors, ordered};

pub fn call(archive: &Archive, call: Call) -> Outcome {
    match (call.caller, call.function.role) {
        // The JVM writes the logs that its options ask for.
        (Caller::Vm | Caller::Zip, _) if call.path().is_some() && call.only_reads() => {
            on_kept_file(archive, call)
        }
        (Caller::Vm | Caller::Zip, _) => call.proceed(),
        (Caller::Library, _) => match call.descriptor() {
            None => without_descriptor(archive, call),
            Some(descriptor) => match descriptors::real(descriptor) {
                Some(real) => on_real_descriptor(call, descriptor, real),
                None => on_recorded_descriptor(archive, call, descriptor),
            },
        },
    }
}

/// Makes a call on the file that the recording found at its path.
fn on_kept_file(archive: &Archive, call: Call) -> Outcome {
    let Some((path, answer)) =
        call.path().and_then(|path| Some((path, archive.answer(&file_question(path))?)))
    else {
        return call.proceed();
    };
    match answer.value {
        error @ ..0 => call.failure(-error as i32),
        _ if answer.is_at(path) => call.proceed(),
        _ => match archive.copy(answer) {
            Err(error) => ordered::failure(&call, &error),
            Ok(copy) => {
                let outcome = call.without_flags(libc::O_NOFOLLOW).proceed_at(&copy.path());
                if call.function.role == Role::LoadLibrary {
                    // The linker tells libraries apart by their paths.
                    std::mem::forget(copy);
                }
                outcome
            }
        },
    }
}

fn without_descriptor(archive: &Archive, call: Call) -> Outcome {
    let answer = call_question(&call).and_then(|question| archive.answer(&question));
    match (call.function.role, answer) {
        (_, Some(answer)) if answer.value < 0 => call.failure(-answer.value as i32),
        (Role::OpenStream, Some(answer)) => ordered::stream_with(&call, &answer.bytes),
        (_, Some(answer)) => call.pass_outputs(call.success(answer.value), &mut Answered(&answer.bytes)),
        (Role::WorkingDirectory, _) => {
            let directory = [Places::directory().as_os_str().as_bytes(), b"\0"].concat();
            match directory.len() <= call.detail() as usize {
                true => call.pass_outputs(call.success(1), &mut Answered(&directory)),
                false => call.failure(libc::ERANGE),
            }
        }
        (Role::Open, _) if call.only_reads() => {
            let opened = on_kept_file(archive, call);
            let is_file =
                || interposition::with_file(opened.value as i32, File::metadata).is_ok_and(|f| f.is_file());
            shift(&call, opened, || !call.path().is_some_and(Places::is_virtual) && is_file())
        }
        (Role::Open, _) => match interposition::memory_file() {
            Ok(file) => shift(&call, call.success(file.into_raw_fd().into()), || false),
            Err(error) => ordered::failure(&call, &error),
        },
        (Role::Change, _) => call.success(0),
        (Role::Connect | Role::Create, _) => call.failure(libc::ENETDOWN),
        _ if call.only_reads() => call.proceed(),
        _ => call.failure(libc::EROFS),
    }
}

/// Hands the JDK a real descriptor.
fn shift(call: &Call, opened: Outcome, is_unordered: impl FnOnce() -> bool) -> Outcome {
    if !call.has_succeeded(opened) {
        return opened;
    }
    let (descriptor, is_unordered) = (descriptors::shifted(opened.value as i32), is_unordered());
    descriptors::with(descriptor, |known| known.is_unordered = is_unordered);
    call.success(descriptor.into())
}

fn on_real_descriptor(call: Call, descriptor: i32, real: i32) -> Outcome {
    let real_call = call.with_descriptor(real);
    match call.function.role {
        Role::Close => {
            descriptors::forget(descriptor);
            real_call.proceed()
        }
        Role::Create => shift(&call, real_call.proceed(), || descriptors::is_unordered(descriptor)),
        Role::Open if call.only_reads() => shift(&call, real_call.proceed(), || false),
        Role::Open | Role::Transfer => call.failure(libc::EINVAL),
        Role::Change | Role::Replace => call.success(0),
        Role::Control if call.detail() != libc::F_GETFL => call.success(0),
        _ => real_call.proceed(),
    }
}

/// Nothing real is behind such a descriptor.
fn on_recorded_descriptor(archive: &Archive, call: Call, descriptor: i32) -> Outcome {
    match (call.function.role, descriptors::console(descriptor)) {
        (Role::Write, Some(console)) => call.with_descriptor(console).proceed(),
        (Role::Write, None) => call.success(call.written(usize::MAX).map(|piece| piece.len() as i64).sum()),
        (Role::Close | Role::Replace, _) => {
            descriptors::forget(descriptor);
            call.success(0)
        }
        (Role::Change | Role::Control, _) => call.success(0),
        (Role::Read | Role::Map | Role::Ask, _) => match borrow(archive, descriptor) {
            Some(real) => call.with_descriptor(real).proceed(),
            None => call.failure(libc::EIO),
        },
        _ => call.failure(libc::EINVAL),
    }
}

/// A real descriptor that is like one of the program's at this moment, for a class loader that reads from that.
fn borrow(archive: &Archive, descriptor: i32) -> Option<i32> {
    descriptors::with(descriptor, |known| {
        if known.borrowed_at.replace(now()) != Some(now()) {
            known.stand_in = archive.answer(&descriptor_question(descriptor)).and_then(|answer| {
                if answer.value == RANDOM_DEVICE {
                    return File::open("/dev/urandom").ok();
                }
                let mut file = File::open(archive.copy(answer).ok()?.path()).ok()?;
                file.seek(SeekFrom::Start(answer.position())).ok().map(|_| file)
            });
        }
        known.stand_in.as_ref().map(File::as_raw_fd)
    })
}

struct Answered<'a>(&'a [u8]);

impl Tape for Answered<'_> {
    fn is_playing(&self) -> bool {
        true
    }

    fn bytes(&mut self, buffer: &mut [u8]) {
        _ = self.0.read(buffer);
    }

    fn vector(&mut self, _: Vec<u8>) -> Vec<u8> {
        self.0.to_vec()
    }
}
