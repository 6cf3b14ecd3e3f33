//! The JDK's classes whose races are the fault of the program that shares them.

use wiretap_findings::Frame;

/// Those of `java.util` that hold state, or that work on the caller's arrays.
const UNSYNCHRONISED: &str = "AbstractList ArrayDeque ArrayList Arrays BitSet ComparableTimSort DualPivotQuicksort EnumMap \
    HashMap IdentityHashMap JumboEnumSet LinkedHashMap LinkedList PriorityQueue RegularEnumSet TimSort TreeMap WeakHashMap";

/// Those that only pass a call on to one of them.
const FORWARDING: &str = "AbstractCollection AbstractMap AbstractQueue AbstractSequentialList AbstractSet Collection \
    Collections EnumSet HashSet Iterator LinkedHashSet List Map Objects Set Spliterator Spliterators SubList TreeSet";

const STRING_BUILDER: &str = "java.lang.StringBuilder";

fn lists(list: &str, class: &str) -> bool {
    let name = class.strip_prefix("java.util.").and_then(|name| name.split('$').next());
    name.is_some_and(|name| list.split(' ').any(|listed| listed == name))
}

/// Whether the accesses in the class of this internal name can be a side of a race.
pub fn is_unsynchronised(class: &str) -> bool {
    lists(UNSYNCHRONISED, &class.replace('/', ".")) || class == "java/lang/AbstractStringBuilder"
}

/// Whether a field keeps a view that any thread may make anew.
pub fn is_view(field: &str) -> bool {
    matches!(
        field,
        "keySet" | "values" | "entrySet" | "navigableKeySet" | "descendingMap" | "descendingMapView"
    ) || matches!(field, "entrySetView" | "navigableKeySetView")
}

/// Whether an access with these frames inside the program's call is on a collection of the program's own.
pub fn is_for_the_caller(inside: &[Frame]) -> bool {
    inside.iter().all(|Frame { class, .. }| {
        lists(UNSYNCHRONISED, class)
            || lists(FORWARDING, class)
            || class.starts_with("java.util.stream.")
            || ["java.lang.Iterable", "java.lang.AbstractStringBuilder", STRING_BUILDER].contains(&&**class)
    })
}

/// The class by which the program knows the collection that these frames work on; `None` for an array.
pub fn name(inside: &[Frame]) -> Option<&str> {
    let is_concrete = |class: &&str| {
        *class == STRING_BUILDER
            || lists("HashSet LinkedHashSet TreeSet", class)
            || lists(UNSYNCHRONISED, class) && !lists("AbstractList Arrays", class) && !class.ends_with("ort")
    };
    inside.iter().rev().filter_map(|frame| frame.class.split('$').next()).find(is_concrete)
}
