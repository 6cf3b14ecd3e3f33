//! Mapped files. A mapping's contents are logged as it is made.
//!
//! A replay maps a file in memory instead, one for each recorded file. So mappings of one file see each other's
//! stores, and the program's writes to the file are copied in.

use std::fs::File;
use std::io::Seek;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wiretap_history::Source;

use super::kept::Version;
use crate::jvm::Env;
use crate::platform::interposition::{self, Call, Outcome};
use crate::replay::inputs::{DataLog, LARGEST_DATA};
use crate::replay::serial;
use crate::{FAILED, stop};

const NOT_MAPPED: i64 = -1;

#[derive(Default)]
struct Mappings {
    /// In a recording, the number of each file that has been mapped, by its device and inode.
    numbers: FxHashMap<(u64, u64), i64>,
    /// In a replay, the stand-ins by that number, and the mappings that keep them alive by their address.
    stand_ins: FxHashMap<i64, Weak<File>>,
    live: FxHashMap<usize, Arc<File>>,
}

static MAPPINGS: LazyLock<Mutex<Mappings>> = LazyLock::new(Mutex::default);
static HAS_MAPPED: AtomicBool = AtomicBool::new(false);

/// Completes a call of `mmap`, whose outcome has been logged or served.
pub fn map(env: Env, call: Call, outcome: Outcome) -> Outcome {
    let Some(descriptor) = call.descriptor().filter(|_| call.has_succeeded(outcome)) else { return outcome };
    HAS_MAPPED.store(true, Ordering::Relaxed);
    let (inputs, start, length) = (&serial().inputs, call.offset().unwrap_or(0), call.word(1) as u64);
    let end = start + length;
    let mut buffer = vec![0; LARGEST_DATA.min(length as usize)];
    let chunks = (start..end).step_by(LARGEST_DATA).map(|at| (at, LARGEST_DATA.min((end - at) as usize)));

    if !serial().is_replay() {
        interposition::with_file(descriptor, |file| {
            let identity = file.metadata().map_or((0, 0), |found| (found.dev(), found.ino()));
            let number = {
                let numbers = &mut MAPPINGS.lock().numbers;
                let next = numbers.len() as i64;
                *numbers.entry(identity).or_insert(next)
            };
            inputs.serve(env, Source::Data, number);
            for (at, length) in chunks {
                // The last page may reach past the end of the file.
                let read = Version::read_at(file, &mut buffer[..length], at);
                buffer[read..length].fill(0);
                DataLog(env).bytes(&mut buffer[..length]);
            }
        });
        return outcome;
    }

    let number = inputs.serve(env, Source::Data, 0);
    let known = MAPPINGS.lock().stand_ins.get(&number).and_then(Weak::upgrade);
    let filled = known.map_or_else(|| interposition::memory_file().map(Arc::new), Ok).and_then(|file| {
        let old_length = file.metadata()?.len();
        file.set_len(old_length.max(end))?;
        for (at, length) in chunks {
            DataLog(env).bytes(&mut buffer[..length]);
            // A large file is often mostly holes, which then take no memory here either.
            if at < old_length || buffer[..length].iter().any(|&byte| byte != 0) {
                file.write_all_at(&buffer[..length], at)?;
            }
        }
        Ok(file)
    });
    let file = filled.unwrap_or_else(|error| stop(FAILED, format!("no memory for a mapped file: {error}")));
    // `MAP_SYNC` needs a disk.
    let sharing = if call.int(3) & libc::MAP_SHARED != 0 { libc::MAP_SHARED } else { libc::MAP_PRIVATE };
    let mapped = call.with_descriptor(file.as_raw_fd()).with_int(3, sharing).proceed();
    let mut mappings = MAPPINGS.lock();
    mappings.stand_ins.insert(number, Arc::downgrade(&file));
    mappings.live.insert(mapped.value as usize, file);
    mapped
}

/// Follows a write that has been logged or served, in case its file is mapped.
pub fn written(env: Env, call: Call, outcome: Outcome) {
    let Some(descriptor) =
        call.descriptor().filter(|_| outcome.value > 0 && HAS_MAPPED.load(Ordering::Relaxed))
    else {
        return;
    };
    let find = |mut file: &File| {
        let found = file.metadata().ok()?;
        let number = *MAPPINGS.lock().numbers.get(&(found.dev(), found.ino()))?;
        Some((
            number,
            call.offset().or_else(|| file.stream_position().ok()?.checked_sub(outcome.value as u64))?,
        ))
    };
    let real = if serial().is_replay() { None } else { interposition::with_file(descriptor, find) };
    let (inputs, (number, offset)) = (&serial().inputs, real.unwrap_or((NOT_MAPPED, 0)));
    let number = inputs.serve(env, Source::Data, number);
    if number == NOT_MAPPED {
        return;
    }
    let mut offset = inputs.serve(env, Source::Data, offset as i64) as u64;
    if let Some(file) = MAPPINGS.lock().stand_ins.get(&number).and_then(Weak::upgrade) {
        for piece in call.written(outcome.value as usize) {
            // Without memory for this, the program soon reads something else than it did, and the replay says so.
            _ = file.write_all_at(piece, offset);
            offset += piece.len() as u64;
        }
    }
}

/// The collector decides when this happens, so it is never logged.
pub fn unmap(call: Call) -> Outcome {
    MAPPINGS.lock().live.remove(&call.word(0));
    call.proceed()
}
