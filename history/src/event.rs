//! One thing that a program did.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::coded::coded;

/// A thread's number: 0 is `main`, and the others count up as they are started or first met.
pub type ThreadId = u32;
/// An object's number, unique for the run. 0 is `null`, and the holder of static fields.
pub type ObjectId = u64;
/// A line of `methods.txt`, counted from 0.
pub type MethodId = u32;
/// A line of `instructions.txt`, counted from 0.
pub type SiteId = u32;

coded! {
    /// What an [`Event`] reports. Each kind names the parts that it uses; the others are 0.
    ///
    /// The codes are stored in histories. Codes up to 62 are free for new kinds.
    Kind from u8;

    /// The thread passed a preemption point. This only advances the [`Position`], and is not counted as an event.
    Point = 0 "point",
    /// A method began: method, and as object its receiver (0 if it is static or a constructor).
    Enter = 1 "enter",
    /// A method returned: method.
    Exit = 2 "exit",
    /// An exception left a method: method.
    Unwind = 3 "unwind",
    /// An exception handler began: site.
    Catch = 4 "catch",
    /// A call is about to be made: site.
    Call = 5 "call",
    /// A call returned normally: site.
    Return = 6 "return",
    /// An array was made, or a constructor called after `new` returned: site, object, and as index an array's length.
    Allocate = 7 "allocate",
    /// A field was read: site, object, value.
    ReadField = 8 "read-field",
    /// A field was written: site, object, value.
    WriteField = 9 "write-field",
    /// An array element was read: site, object, index, value.
    ReadElement = 10 "read-element",
    /// An array element was written: site, object, index, value.
    WriteElement = 11 "write-element",
    /// A conditional jump: site, and as value 1 if it is taken.
    Branch = 12 "branch",
    /// A switch: site, and as value the key that selects the case.
    Switch = 13 "switch",
    /// The thread wants a monitor: site, object.
    Request = 14 "request",
    /// The thread has a monitor: site, object. With parallel threads, the value rises with each
    /// `Acquire` and `Wake` of that monitor, and so orders them.
    Acquire = 15 "acquire",
    /// The thread left a monitor: site, object.
    Release = 16 "release",
    /// `Object.wait` gives up every level of a monitor: object. Untraced code may have entered it.
    Wait = 17 "wait",
    /// `Object.wait` has its monitor back, whether it returns or throws: object, and a value as for `Acquire`.
    Wake = 18 "wake",
    /// `Object.notify`: object.
    Notify = 19 "notify",
    /// `Object.notifyAll`: object.
    NotifyAll = 20 "notify-all",
    /// The thread started another: as value the other's number.
    Fork = 21 "fork",
    /// The thread's first event.
    Begin = 22 "begin",
    /// The thread's last event. Threads that still run when the JVM exits have none.
    End = 23 "end",
    /// `Thread.join` found a thread ended: as value that thread's number.
    Join = 24 "join",
    /// A method began for the first time in the run: method. Delivered at once, ahead of buffered
    /// events, and never stored in a history.
    FirstEntry = 25 "first-entry",
    /// The method that has just begun was given an object: method, object, and as index the parameter's number.
    Argument = 26 "argument",
    /// An instance method is about to be called: site, object.
    Receiver = 27 "receiver",
    /// A call has returned a boolean or a reference: site, value.
    Result = 28 "result",
    /// As `ReadField`, inside the JDK.
    InnerReadField = 29 "inner-read-field",
    /// As `WriteField`, inside the JDK.
    InnerWriteField = 30 "inner-write-field",
    /// As `ReadElement`, inside the JDK.
    InnerReadElement = 31 "inner-read-element",
    /// As `WriteElement`, inside the JDK.
    InnerWriteElement = 32 "inner-write-element",
    /// As `Allocate`, inside the JDK.
    InnerAllocate = 33 "inner-allocate",
    /// `System.arraycopy` or `clone` read from an array: site, object, the first index, and as value the length.
    ReadRange = 34 "read-range",
    /// It wrote to one: as for `ReadRange`.
    WriteRange = 35 "write-range",
    /// The thread blocks on a monitor, anywhere: object.
    Contend = 36 "contend",
    /// As `Acquire`, inside the JDK.
    InnerAcquire = 37 "inner-acquire",
    /// As `Release`, inside the JDK.
    InnerRelease = 38 "inner-release",
    /// `Unsafe` read a place, as it does for handles, atomics and reflection: site, object, and as value one more
    /// than the field's id. If that is 0, the index is an element's, or without an object that of a page of memory.
    RawRead = 39 "raw-read",
    /// `Unsafe` wrote a place, and perhaps read it in the same step: as for `RawRead`.
    RawWrite = 40 "raw-write",
    /// Something that orders threads: site, and as index a [`Role`](crate::Role), which explains the object and value.
    Synchronise = 41 "synchronise",
    /// The thread learnt another's state, or that it has ended: as value that thread's number.
    Sighting = 42 "sighting",
    /// The program is about to call a collection or a lock: site.
    LibraryCall = 43 "library-call",
}

/// A set of [`Kind`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kinds(u64);

impl Kinds {
    /// The empty set.
    pub const NONE: Kinds = Kinds(0);
    /// What a history with events holds: `Point` to `Join`. Only these advance a position's ordinal, so
    /// kinds added later do not move positions.
    pub const HISTORY: Kinds = Kinds((2 << Kind::Join as u8) - 1);

    /// The kinds that a [`Detail`](crate::Detail) adds.
    pub const DETAILS: Kinds = Kinds((2 << Kind::LibraryCall as u8) - (1 << Kind::Argument as u8));
    /// Every kind that a history can hold.
    pub const STORED: Kinds = Kinds::HISTORY.union(Kinds::DETAILS);

    /// The set of these kinds.
    pub const fn of(mut kinds: &[Kind]) -> Kinds {
        let mut bits = 0;
        while let [kind, rest @ ..] = kinds {
            bits |= 1 << *kind as u8;
            kinds = rest;
        }
        Kinds(bits)
    }

    /// The set of the kind with this code, found without asking whether there is one.
    #[inline]
    pub const fn of_code(code: u8) -> Kinds {
        Kinds(1 << (code % 64))
    }

    /// Whether the set has `kind`.
    #[inline]
    pub const fn contains(self, kind: Kind) -> bool {
        self.0 >> kind as u8 & 1 != 0
    }

    /// The bit `1 << code` for each member.
    pub(crate) const fn bits(self) -> u64 {
        self.0
    }

    /// The kinds in either set.
    pub const fn union(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    /// The kinds in this set and not in `other`.
    pub const fn without(self, other: Kinds) -> Kinds {
        Kinds(self.0 & !other.0)
    }

    /// Whether the sets share a kind.
    pub const fn intersects(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }

    /// The members, in order of code.
    pub fn iter(self) -> impl Iterator<Item = Kind> {
        Kind::ALL.iter().copied().filter(move |&kind| self.contains(kind))
    }
}

/// One event, laid out as the probes in the traced program write it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Event {
    /// The kind's code above [`Event::SUBJECT_BITS`] bits of method or site id.
    pub tag: u32,
    /// An array index or length.
    pub index: u32,
    /// The object acted on.
    pub object: ObjectId,
    /// An [`ObjectId`], the raw bits of a `double` or (zero-extended) a `float`, or a sign-extended integer.
    pub value: u64,
}

impl Event {
    /// How many bits a method or site id may have.
    pub const SUBJECT_BITS: u32 = 26;

    /// The tag of an event of `kind` about the method or site `subject`.
    #[inline]
    pub const fn tag(kind: Kind, subject: u32) -> u32 {
        (kind as u32) << Self::SUBJECT_BITS | subject
    }

    /// An event whose other parts are 0.
    #[inline]
    pub const fn new(kind: Kind, subject: u32) -> Event {
        Event { tag: Self::tag(kind, subject), index: 0, object: 0, value: 0 }
    }

    /// What happened. Neither probes nor readers yield a tag with an unknown code; one reads as `Point`.
    #[inline]
    pub fn kind(&self) -> Kind {
        Kind::from_code(self.code()).unwrap_or(Kind::Point)
    }

    /// The kind's code, which is below 64.
    #[inline]
    pub fn code(&self) -> u8 {
        (self.tag >> Self::SUBJECT_BITS) as u8
    }

    /// The [`MethodId`] or [`SiteId`], as the kind says.
    #[inline]
    pub fn subject(&self) -> u32 {
        self.tag & ((1 << Self::SUBJECT_BITS) - 1)
    }
}

/// Consecutive events of one thread.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// Whose events these are.
    pub thread: ThreadId,
    /// The events, in program order.
    pub events: &'a [Event],
}

/// A moment in a replayable run, printed as `point.ordinal`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    /// How many preemption points all threads have passed.
    pub point: u64,
    /// How many events have happened since the last of them.
    pub ordinal: u64,
}

impl Position {
    /// Moves past `event`.
    #[inline]
    pub fn advance(&mut self, event: &Event) {
        match event.kind() {
            Kind::Point => *self = Position { point: self.point + 1, ordinal: 0 },
            kind => self.ordinal += u64::from(Kinds::HISTORY.contains(kind)),
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.point, self.ordinal)
    }
}
