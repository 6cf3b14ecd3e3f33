//! The log of what reaches the program from outside. A replay serves some sources, and only checks others.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};

use parking_lot::{Mutex, MutexGuard};
use wiretap_history::{Input, InputReader, InputWriter, Source};

use super::{SCHEDULED, cut, divergence, is_observed, serial, steering, system};
use crate::agent;
use crate::jvm::Env;

/// Longer data is logged in pieces.
pub const LARGEST_DATA: usize = 1 << 20;

pub struct Inputs {
    logs: Mutex<Logs>,
    /// Until the JVM is exiting.
    is_open: AtomicBool,
    count: AtomicU64,
    /// A hash of the inputs so far.
    check: AtomicU32,
}

struct Logs {
    recorded: Option<InputReader>,
    journal: Option<InputWriter>,
}

impl Inputs {
    pub fn new(recorded: Option<InputReader>, journal: Option<InputWriter>) -> Inputs {
        let (count, check) = Default::default();
        Inputs { logs: Mutex::new(Logs { recorded, journal }), is_open: true.into(), count, check }
    }

    pub fn check(&self) -> u32 {
        self.check.load(Ordering::Relaxed)
    }

    /// How many inputs there have been.
    pub fn count(&self) -> u64 {
        self.count.load(Ordering::Relaxed)
    }

    pub fn is_open(&self) -> bool {
        self.is_open.load(Ordering::Relaxed)
    }

    /// Whether this is a replay that has served its last input.
    pub fn is_used_up(&self) -> bool {
        serial().is_replay() && self.logs.lock().is_used_up()
    }

    /// Logs `real`, or in a replay takes the recorded input in its place, and gives it to `use_input`.
    pub fn exchange<T>(&self, env: Env, real: Input, use_input: impl FnOnce(Input) -> T) -> T {
        if !is_observed() || !self.is_open() {
            return use_input(real);
        }
        let mut logs = self.logs.lock();
        if logs.is_used_up() && cut::last_progress().is_some() {
            MutexGuard::unlocked(&mut logs, || cut::end_in_turn(env));
        }
        let Logs { recorded, journal } = &mut *logs;
        let steered = steering::helm().zip(SCHEDULED.get()).map(|(mut helm, me)| helm.inputs.next(me, real));
        let input = match recorded.as_mut().map(InputReader::next) {
            None => steered.as_ref().map_or(real, |stored| stored.input()),
            Some(Ok(Some(input))) if input.source == real.source => input,
            Some(Ok(Some(input))) => divergence::diverged(env, &describe(input), &describe(real)),
            Some(Ok(None)) => divergence::diverged(env, "the end of the run", &describe(real)),
            Some(Err(error)) => divergence::unreadable(error),
        };
        if let Some(journal) = journal {
            agent().output.log(|| journal.push(&input));
        }
        self.check.store(fold(self.check(), input), Ordering::Relaxed);
        self.count.store(self.count() + 1, Ordering::Relaxed);
        use_input(input)
    }

    /// `real`, or in a replay what it was in the recording.
    pub fn serve(&self, env: Env, source: Source, real: i64) -> i64 {
        self.exchange(env, Input { source, value: real, bytes: &[] }, |input| input.value)
    }

    /// Stops a replay unless `real` is what it was in the recording.
    pub fn insist(&self, env: Env, source: Source, real: i64) {
        if self.serve(env, source, real) != real {
            let input = describe(Input { source, value: real, bytes: &[] });
            divergence::diverged(env, &format!("{input} as it was recorded"), "that it has changed");
        }
    }

    pub fn finish(&self, env: Env) {
        self.is_open.store(false, Ordering::Relaxed);
        let Logs { recorded, journal } = &mut *self.logs.lock();
        if let Some(mut journal) = journal.take() {
            agent().output.report(journal.close());
        }
        if let Some(Ok(Some(input))) = recorded.as_mut().map(InputReader::next) {
            divergence::diverged(env, &describe(input), "the JVM exiting");
        }
    }
}

/// The hash of the inputs so far, with one more.
pub fn fold(check: u32, input: Input) -> u32 {
    let folded = (input.value ^ input.value >> 32) as u32 ^ input.source as u32;
    (check ^ folded).wrapping_mul(0x9e37_79b1).rotate_left(15).wrapping_add(1)
}

impl Logs {
    fn is_used_up(&mut self) -> bool {
        let is_at_end =
            |recorded: &mut InputReader| recorded.is_at_end().unwrap_or_else(|e| divergence::unreadable(e));
        self.recorded.as_mut().is_some_and(is_at_end)
    }
}

/// Logs or serves the bytes that go with an input.
#[derive(Clone, Copy)]
pub struct DataLog<'e>(pub Env<'e>);

impl DataLog<'_> {
    /// For bytes whose length a replay knows.
    pub fn bytes(self, buffer: &mut [u8]) {
        let (env, serial) = (self.0, serial());
        for piece in buffer.chunks_mut(LARGEST_DATA) {
            if !serial.is_replay() {
                serial.inputs.exchange(env, Input { source: Source::Data, value: 0, bytes: piece }, |_| ());
                continue;
            }
            serial.inputs.exchange(env, Input { source: Source::Data, value: 0, bytes: &[] }, |logged| {
                if logged.bytes.len() != piece.len() {
                    let expected = format!("{} bytes of input", logged.bytes.len());
                    divergence::diverged(env, &expected, &piece.len().to_string());
                }
                piece.copy_from_slice(logged.bytes);
            });
        }
    }

    /// For bytes whose length it does not.
    pub fn vector(self, real: Vec<u8>) -> Vec<u8> {
        let (mut pieces, mut logged) = (real.chunks(LARGEST_DATA), Vec::new());
        loop {
            let bytes = pieces.next().unwrap_or_default();
            let input = Input { source: Source::Data, value: pieces.len() as i64, bytes };
            let pieces_left = serial().inputs.exchange(self.0, input, |input| {
                logged.extend_from_slice(input.bytes);
                input.value
            });
            if pieces_left <= 0 {
                return logged;
            }
        }
    }
}

fn describe(input: Input) -> String {
    let text = match input.source {
        Source::Call => return system::describe(input.bytes),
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
        Source::Data => "more of the previous input",
        Source::ThreadId => "a new thread",
        Source::Arrival => "a signal, an agent or cleared references",
        Source::Subprocess => "a start of a subprocess",
        Source::ClearedReference | Source::Looks => "a look at a cleared reference",
    };
    text.into()
}
