//! The events that only some analyses need. They are recorded on request, and move no position.

use crate::Kind::*;
use crate::Kinds;
use crate::coded::coded;

/// A value of the agent's option `detail`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// The objects that each method is given.
    References,
    /// Each call's receiver, and its result if that is a boolean or a reference.
    Results,
    /// What the JDK's collections do to the heap.
    Collections,
    /// All that orders threads, inside the JDK too.
    Synchronisation,
}

const INNER_ACCESSES: Kinds =
    Kinds::of(&[InnerReadField, InnerWriteField, InnerReadElement, InnerWriteElement, ReadRange, WriteRange]);

impl Detail {
    /// Every detail, with its name.
    pub const ALL: [(&str, Detail); 4] = [
        ("references", Detail::References),
        ("results", Detail::Results),
        ("collections", Detail::Collections),
        ("synchronisation", Detail::Synchronisation),
    ];

    /// The kinds that it adds. Each detail has one that no other has.
    pub const fn kinds(self) -> Kinds {
        match self {
            Detail::References => Kinds::of(&[Argument]),
            Detail::Results => Kinds::of(&[Receiver, Result]),
            Detail::Collections => INNER_ACCESSES.union(Kinds::of(&[InnerAllocate])),
            Detail::Synchronisation => INNER_ACCESSES.union(Kinds::of(&[
                Contend,
                InnerAcquire,
                InnerRelease,
                RawRead,
                RawWrite,
                Synchronise,
                Sighting,
                LibraryCall,
            ])),
        }
    }

    /// Whether a run with these kinds has this detail.
    pub fn is_among(self, kinds: Kinds) -> bool {
        self.kinds().without(kinds) == Kinds::NONE
    }
}

coded! {
    /// What a [`Synchronise`] event means. The codes are stored in histories, as the event's index.
    ///
    /// An explicit lock is known by its inner synchroniser, which a pair of read and write locks shares.
    Role from u32;

    /// What the JDK does until the matching `Unhush` is its own housekeeping, or is told by another role.
    Hush = 0 "hush",
    /// Ends the latest `Hush`.
    Unhush = 1 "unhush",
    /// The thread wants an explicit lock, and will block for it.
    WantLock = 2 "want-lock",
    /// It has the lock.
    Lock = 3 "lock",
    /// It has the lock, by an attempt that could have given up.
    TryLock = 4 "try-lock",
    /// It has given up one level of the lock.
    Unlock = 5 "unlock",
    /// As `WantLock`, for a read lock.
    WantShare = 6 "want-share",
    /// As `Lock`, for a read lock.
    Share = 7 "share",
    /// As `TryLock`, for a read lock.
    TryShare = 8 "try-share",
    /// As `Unlock`, for a read lock.
    Unshare = 9 "unshare",
    /// An attempt at the lock failed, or the thread asked who has or wants it.
    Inspect = 10 "inspect",
    /// The thread begins to await a condition of the lock: as value the condition.
    Await = 11 "await",
    /// That is over, and it has the lock back: as value the condition.
    Awoken = 12 "awoken",
    /// The thread signals a condition of the lock: as value the condition.
    Signal = 13 "signal",
    /// It interrupts a thread.
    Interrupt = 14 "interrupt",
    /// It learns whether a thread is interrupted.
    SeeInterrupt = 15 "see-interrupt",
    /// It unparks a thread.
    Unpark = 16 "unpark",
    /// It has come back from parking; the object is the thread itself.
    Parked = 17 "parked",
    /// It is about to connect or write to a socket, pipe or channel.
    Send = 18 "send",
    /// It has accepted or read from one.
    Receive = 19 "receive",
    /// The collector has handed it a reference, or an object to finalize.
    Collect = 20 "collect",
    /// It uses a class, which is then initialised: the object, or else the site's class. Repeats may be left out.
    UseClass = 21 "use-class",
    /// It has run the initialiser of a class, which is the object.
    InitialiseClass = 22 "initialise-class",
    /// It has copied all the fields of an object.
    Clone = 23 "clone",
}
