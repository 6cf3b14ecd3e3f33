//! The log of what reaches the program from outside. A replay serves some sources, and only checks others.

use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;
use wiretap_history::{Input, InputReader, InputWriter, Source};

use super::{divergence, is_observed, serial};
use crate::agent;
use crate::jvm::{Env, NativeCall};

pub struct Inputs {
    /// `None` once the JVM is exiting.
    logs: Mutex<Option<Logs>>,
    /// A hash of the inputs so far.
    check: AtomicU32,
}

struct Logs {
    recorded: Option<InputReader>,
    journal: Option<InputWriter>,
}

impl Inputs {
    pub fn new(recorded: Option<InputReader>, journal: Option<InputWriter>) -> Inputs {
        Inputs { logs: Mutex::new(Some(Logs { recorded, journal })), check: AtomicU32::new(0) }
    }

    pub fn check(&self) -> u32 {
        self.check.load(Ordering::Relaxed)
    }

    /// Logs `real`, or in a replay takes the recorded input in its place, and gives it to `use_input`.
    pub fn exchange<T>(&self, env: Env, real: Input, use_input: impl FnOnce(Input) -> T) -> T {
        let mut logs = is_observed().then(|| self.logs.lock());
        let Some(Logs { recorded, journal }) = logs.as_deref_mut().and_then(Option::as_mut) else {
            return use_input(real);
        };
        let input = match recorded.as_mut().map(InputReader::next) {
            None => real,
            Some(Ok(Some(input))) if input.source == real.source => input,
            Some(Ok(Some(input))) => divergence::diverged(env, describe(input.source), describe(real.source)),
            Some(Ok(None)) => divergence::log_ended(env, describe(real.source)),
            Some(Err(error)) => divergence::unreadable(error),
        };
        if let Some(journal) = journal {
            agent().output.report(journal.push(&input));
        }
        let folded = (input.value ^ input.value >> 32) as u32 ^ input.source as u32;
        self.check.store(
            (self.check() ^ folded).wrapping_mul(0x9e37_79b1).rotate_left(15).wrapping_add(1),
            Ordering::Relaxed,
        );
        use_input(input)
    }

    /// `real`, or in a replay what it was in the recording.
    pub fn serve(&self, env: Env, source: Source, real: i64) -> i64 {
        self.exchange(env, Input { source, value: real, bytes: &[] }, |input| input.value)
    }

    /// Stops a replay unless `real` is what it was in the recording.
    pub fn insist(&self, env: Env, source: Source, real: i64) {
        if self.serve(env, source, real) != real {
            divergence::diverged(
                env,
                &format!("{} with the recorded result", describe(source)),
                "that it has changed",
            );
        }
    }

    pub fn finish(&self, env: Env) {
        let Some(Logs { recorded, journal }) = self.logs.lock().take() else { return };
        if let Some(mut journal) = journal {
            agent().output.report(journal.close());
        }
        if let Some(mut recorded) = recorded
            && let Ok(Some(input)) = recorded.next()
        {
            divergence::diverged(env, describe(input.source), "the JVM exiting");
        }
    }
}

fn describe(source: Source) -> &'static str {
    match source {
        Source::NanoTime => "a call of System.nanoTime",
        Source::CurrentTimeMillis => "a call of System.currentTimeMillis",
        Source::Instant => "a call of Instant.now",
        Source::RuntimeFigure => "a question about the process or machine",
        Source::Entropy => "a read of random bytes",
        Source::MemberOrder => "a listing of methods by reflection",
        Source::ReadCheck => "a read from a file, pipe or socket",
        Source::MetadataCheck => "a look at a file's size or existence",
        Source::OutputCheck => "a write to standard output or error",
        Source::Reference => "a finalizer to run",
    }
}

fn served(call: &NativeCall, source: Source) -> i64 {
    serial().inputs.serve(call.env, source, call.proceed())
}

/// Wraps `System.nanoTime`.
pub fn nano_time(call: &NativeCall) -> i64 {
    served(call, Source::NanoTime)
}

/// Wraps `System.currentTimeMillis`.
pub fn current_time_millis(call: &NativeCall) -> i64 {
    served(call, Source::CurrentTimeMillis)
}

/// Wraps `VM.getNanoTimeAdjustment`.
pub fn instant(call: &NativeCall) -> i64 {
    served(call, Source::Instant)
}

/// Wraps a method whose result is a number that differs from run to run.
pub fn figure(call: &NativeCall) -> i64 {
    served(call, Source::RuntimeFigure)
}
