//! What a history holds beside events: the schedule, the inputs and the kept files.

use crate::ThreadId;

/// One scheduling decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HandOver {
    /// The thread that stops running; `None` if none was running.
    pub thread: Option<ThreadId>,
    /// How many points all threads have passed.
    pub point: u64,
    /// How many times threads have entered the scheduler since that point.
    pub ordinal: u32,
    /// Why the thread stops, which is also its state until it runs again.
    pub reason: Reason,
    /// The thread that runs next; `None` if all are blocked.
    pub next: Option<ThreadId>,
    /// A hash of the run so far, which a replay must match.
    pub check: u32,
    /// Microseconds since the recording began.
    pub micros: u64,
}

/// Why a [`HandOver`] happens. The codes are stored in histories.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Reason {
    /// The thread's slice ended at a point.
    Preempted = 0,
    /// It called `Thread.yield`, or started or woke another thread.
    Yielded = 1,
    /// It needs a monitor that another thread holds.
    Contended = 2,
    /// It is in `Object.wait`.
    Waiting = 3,
    /// It is in `LockSupport.park`.
    Parked = 4,
    /// It is in `Thread.sleep`.
    Sleeping = 5,
    /// It is in a call to the operating system.
    InSystemCall = 6,
    /// It blocked inside the JVM or in native code that Wiretap does not know.
    Stalled = 7,
    /// It ended.
    Ended = 8,
    /// No thread was running, and one can again.
    Resumed = 9,
    /// The JVM is exiting.
    Exited = 10,
}

impl Reason {
    /// Every reason, in order of code.
    pub const ALL: &[Reason] = &[
        Reason::Preempted,
        Reason::Yielded,
        Reason::Contended,
        Reason::Waiting,
        Reason::Parked,
        Reason::Sleeping,
        Reason::InSystemCall,
        Reason::Stalled,
        Reason::Ended,
        Reason::Resumed,
        Reason::Exited,
    ];
}

/// One value that reached the program from outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input<'a> {
    /// Where it came from.
    pub source: Source,
    /// The value, or a checksum for the sources that are only checked.
    pub value: i64,
    /// Further data; empty for most sources.
    pub bytes: &'a [u8],
}

/// Where an [`Input`] came from. The codes are stored in histories.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Source {
    /// `System.nanoTime`.
    NanoTime = 0,
    /// `System.currentTimeMillis`.
    CurrentTimeMillis = 1,
    /// The clock behind `Instant.now`.
    Instant = 2,
    /// A figure about the process or machine, such as free memory or the number of processors.
    RuntimeFigure = 3,
    /// Bytes from the operating system's random device.
    Entropy = 4,
    /// The order in which reflection listed a class's methods or constructors.
    MemberOrder = 5,
    /// A checksum of data read from a file, pipe or socket.
    ReadCheck = 6,
    /// A checksum of a file's metadata or a directory's entries.
    MetadataCheck = 7,
    /// A checksum of bytes written to standard output or error.
    OutputCheck = 8,
    /// What the garbage collector did: the number of the object whose finalizer runs next.
    Reference = 9,
    /// The result of a call of the C library. The bytes say which, and what was asked.
    Call = 10,
    /// More of what the previous call or arrival gave.
    Data = 11,
    /// The id of a new `Thread`.
    ThreadId = 12,
    /// Something that came unasked: a signal, an agent, or references from the garbage collector.
    Arrival = 13,
    /// The process id of a new subprocess, or -1. The bytes are its command.
    Subprocess = 14,
    /// The number of a reference that the collector has cleared, or 0 after the last of an arrival.
    ClearedReference = 15,
    /// How many looks at that reference found its object.
    Looks = 16,
}

impl Source {
    /// Every source, in order of code.
    pub const ALL: &[Source] = &[
        Source::NanoTime,
        Source::CurrentTimeMillis,
        Source::Instant,
        Source::RuntimeFigure,
        Source::Entropy,
        Source::MemberOrder,
        Source::ReadCheck,
        Source::MetadataCheck,
        Source::OutputCheck,
        Source::Reference,
        Source::Call,
        Source::Data,
        Source::ThreadId,
        Source::Arrival,
        Source::Subprocess,
        Source::ClearedReference,
        Source::Looks,
    ];
}

/// Part of what class loading found in the file system.
///
/// Classes load at different moments in each run, so a replay looks these up instead of following them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kept<'a> {
    /// What a question about a file gave, from some moment on.
    Answer {
        /// The call and its path.
        question: &'a [u8],
        /// How many inputs had been logged by then.
        time: u64,
        /// The result, or an error number negated.
        value: i64,
        /// Whatever else the call gave.
        bytes: &'a [u8],
    },
    /// A stretch of a file that was read.
    Bytes {
        /// The file's number, which an answer gives for its path.
        file: u32,
        /// Where in the file the stretch starts.
        offset: u64,
        /// Its contents.
        bytes: &'a [u8],
    },
}

/// How a run ended. A history without one was cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ending {
    /// The process's exit status, where the platform tells it.
    pub status: Option<i32>,
}
