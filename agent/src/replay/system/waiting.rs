//! Lets other threads run during a call that waits. Most calls need not wait, and then nothing is handed over.

use std::os::unix::fs::FileTypeExt;
use std::sync::atomic::{AtomicU32, Ordering};

use wiretap_history::ThreadId;

use super::descriptors;
use crate::jvm::Env;
use crate::platform::interposition::{self, Call, Outcome, Role, Wait};
use crate::replay::{SCHEDULED, serial};

const NOBODY: ThreadId = ThreadId::MAX;

/// The thread that is in a call with the token. Standard output, or a named pipe's `open`, may keep it there.
static CALLER: AtomicU32 = AtomicU32::new(NOBODY);

/// Whether this thread, if it is stuck, is so in a call whose replay needs no help to be exact.
pub fn is_in_logged_call(thread: ThreadId) -> bool {
    CALLER.load(Ordering::Relaxed) == thread
}

/// Makes the call. A replay only hands over as its recording did, and gets a meaningless outcome.
pub fn perform(env: Env, call: Call) -> Outcome {
    let scheduler = &serial().scheduler;
    if serial().is_replay() {
        scheduler.follow_absence(env);
        return call.success(0);
    }
    if let Wait::Timeout(at) = call.function.wait
        && call.int(at) != 0
    {
        let at_once = call.with_int(at, 0).proceed();
        return if at_once.value != 0 { at_once } else { scheduler.absent(env, || call.proceed()) };
    }
    if must_wait(&call) {
        return scheduler.absent(env, || call.proceed());
    }
    let outcome = in_logged_call(env, || call.proceed());
    if let (Role::Control, Some(descriptor)) = (call.function.role, call.descriptor()) {
        descriptors::with(descriptor, |changed| changed.blocks = None);
    }
    outcome
}

/// Makes a call that is not expected to wait, and keeps the token.
pub fn in_logged_call<T>(env: Env, call: impl FnOnce() -> T) -> T {
    let me = SCHEDULED.get().unwrap_or(NOBODY);
    CALLER.store(me, Ordering::Relaxed);
    let result = call();
    // If the watchdog has suspended this thread, any call of the JVM holds it until it has the token again.
    env.is_throwing();
    _ = CALLER.compare_exchange(me, NOBODY, Ordering::Relaxed, Ordering::Relaxed);
    result
}

fn must_wait(call: &Call) -> bool {
    let blocking = || call.descriptor().filter(|&descriptor| blocks(descriptor));
    match call.function.wait {
        Wait::Never | Wait::Timeout(_) => false,
        Wait::ForInput => blocking().is_some_and(|descriptor| !interposition::is_ready(descriptor, true)),
        Wait::ForRoom if call.descriptor().and_then(descriptors::console).is_some() => false,
        Wait::ForRoom => blocking().is_some_and(|descriptor| {
            call.written(usize::MAX).map(<[u8]>::len).sum::<usize>() > libc::PIPE_BUF
                || !interposition::is_ready(descriptor, false)
        }),
        Wait::IfBlocking => blocking().is_some(),
        Wait::IfDetail(detail) => call.detail() == detail,
        Wait::Always => true,
    }
}

/// A file on a disk never keeps a thread waiting for another.
fn blocks(descriptor: i32) -> bool {
    let find_out = || {
        let kind =
            interposition::with_file(descriptor, |file| file.metadata()).map(|found| found.file_type());
        kind.is_ok_and(|kind| !(kind.is_file() || kind.is_dir() || kind.is_block_device()))
            && !interposition::is_non_blocking(descriptor)
    };
    descriptors::with(descriptor, |known| *known.blocks.get_or_insert_with(find_out))
}
