//! Starting a subprocess. All else about one is pipes and `waitpid`, which are logged like any other call.

use std::ffi::CStr;
use std::sync::Once;

use wiretap_history::{Input, Source};

use crate::jvm::NativeCall;
use crate::platform::interposition;
use crate::replay::inputs::DataLog;
use crate::replay::{divergence, is_observed, note_inexact, serial};
use crate::{agent, tell};

const PROGRAM: usize = 3;
const ARGUMENTS: usize = 4;
const DESCRIPTORS: usize = 9;
const FAILED: i64 = -1;

/// Wraps `forkAndExec`, whose child shares this thread's memory for a while, and so cannot be intercepted.
pub fn spawn(call: &NativeCall) -> i64 {
    let (env, is_replay) = (call.env, serial().is_replay());
    let start = || interposition::unintercepted(|| call.proceed());
    let fail = |message: &CStr| {
        env.throw(c"java/io/IOException", message);
        FAILED
    };
    if !is_observed() || agent().java.get().is_none() {
        note_inexact("a subprocess was started while a class was loaded");
        return if is_replay { fail(c"a replay starts no subprocess") } else { start() };
    }

    let text = |index| call.object(index).and_then(|array| env.with_bytes(array, |bytes| bytes.to_vec()));
    let command = [text(PROGRAM), text(ARGUMENTS)].map(Option::unwrap_or_default).concat();
    let real = if is_replay { 0 } else { start() };
    let message = env.pending_message();
    let real = if message.is_some() { FAILED } else { real };

    let (process, message) = env.despite_exception(|| {
        let input = Input { source: Source::Subprocess, value: real, bytes: &command };
        let process = serial().inputs.exchange(env, input, |logged| {
            if logged.bytes != command {
                divergence::diverged(env, &describe(logged.bytes), &describe(&command));
            }
            logged.value
        });
        if let Some(array) = call.object(DESCRIPTORS) {
            if is_replay && env.ints(array).iter().skip(1).any(|descriptor| (1..=2).contains(descriptor)) {
                static ONCE: Once = Once::new();
                ONCE.call_once(|| {
                    tell("a subprocess shared this program's output, and what it printed is not repeated")
                });
            }
            let served =
                env.ints(array).into_iter().map(|real| serial().inputs.serve(env, Source::Data, real.into()));
            env.set_ints(array, &served.map(|descriptor| descriptor as i32).collect::<Vec<_>>());
        }
        (process, (process == FAILED).then(|| DataLog(env).vector(message.unwrap_or_default())))
    });
    match message {
        Some(message) if is_replay => fail(CStr::from_bytes_until_nul(&message).unwrap_or_default()),
        _ => process,
    }
}

fn describe(command: &[u8]) -> String {
    format!("a start of the subprocess {:?}", String::from_utf8_lossy(command).replace('\0', " ").trim_end())
}
