//! Which of the JDK's classes tell of their insides, for the details that ask for that.

use wiretap_history::Kind::{self, *};
use wiretap_history::{Detail, Kinds};

const FIELDS: Kinds = Kinds::of(&[ReadField, WriteField]);
const ELEMENTS: Kinds = Kinds::of(&[ReadElement, WriteElement, ReadRange, WriteRange]);
const MONITORS: Kinds = Kinds::of(&[Acquire, Release]);
const RAW: Kinds = Kinds::of(&[RawRead, RawWrite]);
const EVERYTHING: Kinds = FIELDS.union(ELEMENTS).union(MONITORS).union(RAW);

/// Starts of class names, and what those classes give to `Detail::Synchronisation`. The first match counts, and
/// any other class gives everything.
///
/// Those that give less compute on values, or run the JVM. Their caches would order threads that share nothing.
const SYNCHRONISERS: &[(&str, Kinds)] = &[
    ("java/lang/AbstractStringBuilder", FIELDS),
    ("java/lang/StringBuffer", FIELDS.union(MONITORS)),
    ("java/lang/StringBuilder", FIELDS),
    ("java/lang/ApplicationShutdownHooks", EVERYTHING),
    ("java/lang/ClassValue", EVERYTHING),
    ("java/lang/Process", EVERYTHING),
    ("java/lang/UNIXProcess", EVERYTHING),
    ("java/lang/invoke/VarHandle", RAW),
    ("java/lang/", Kinds::NONE),
    ("jdk/internal/reflect/", RAW),
    ("sun/reflect/", RAW),
    ("jdk/internal/misc/ScopedMemoryAccess", RAW),
    ("jdk/internal/misc/ThreadFlock", EVERYTHING),
    ("jdk/internal/misc/", Kinds::NONE),
    ("jdk/internal/classfile/", Kinds::NONE),
    ("jdk/internal/constant/", Kinds::NONE),
    ("jdk/internal/jimage/", Kinds::NONE),
    ("jdk/internal/loader/", Kinds::NONE),
    ("jdk/internal/math/", Kinds::NONE),
    ("jdk/internal/module/", Kinds::NONE),
    ("jdk/internal/org/", Kinds::NONE),
    ("jdk/internal/perf/", Kinds::NONE),
    ("jdk/internal/util/", Kinds::NONE),
    ("jdk/internal/vm/", Kinds::NONE),
    ("sun/instrument/", Kinds::NONE),
    ("sun/invoke/", Kinds::NONE),
    ("sun/launcher/", Kinds::NONE),
    ("sun/misc/Unsafe", RAW),
    ("sun/nio/cs/", Kinds::NONE),
];

/// The silent classes' fields through which one thread can hand the program's objects to another.
const PUBLISHERS: [(&[u8], &str); 2] = [
    (b"java/lang/Thread", "contextClassLoader defaultUncaughtExceptionHandler uncaughtExceptionHandler"),
    (b"java/lang/Class", "enumConstantDirectory enumConstants"),
];

/// The kinds that one of the JDK's classes emits in a run that has `kinds`, before [`disguise`].
pub fn kinds_in(class: &[u8], kinds: Kinds) -> Kinds {
    let mut own = Kinds::NONE;
    if Detail::Collections.is_among(kinds) && is_collection(class) {
        own = FIELDS.union(ELEMENTS).union(Kinds::of(&[Allocate]));
    }
    if Detail::Synchronisation.is_among(kinds) {
        let listed = SYNCHRONISERS.iter().find(|(start, _)| class.starts_with(start.as_bytes()));
        own = own.union(listed.map_or(EVERYTHING, |&(_, kinds)| kinds)).union(Kinds::of(&[Synchronise]));
        if publishers_in(class).is_some() {
            own = own.union(FIELDS);
        }
    }
    own
}

/// The only fields whose accesses this class tells of, if it is otherwise silent.
pub fn publishers_in(class: &[u8]) -> Option<&'static str> {
    PUBLISHERS.iter().find(|(owner, _)| *owner == class).map(|&(_, fields)| fields)
}

fn is_collection(class: &[u8]) -> bool {
    let Some(rest) = class.strip_prefix(b"java/util/") else { return false };
    let name = [&b"stream/"[..], b"concurrent/"].iter().find_map(|package| rest.strip_prefix(*package));
    !name.unwrap_or(rest).contains(&b'/')
}

/// The kind that stands for `kind` inside the JDK, where events must not move positions.
pub fn disguise(kind: Kind) -> Kind {
    match kind {
        ReadField => InnerReadField,
        WriteField => InnerWriteField,
        ReadElement => InnerReadElement,
        WriteElement => InnerWriteElement,
        Allocate => InnerAllocate,
        Acquire => InnerAcquire,
        Release => InnerRelease,
        other => other,
    }
}
