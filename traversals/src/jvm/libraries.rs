//! What the analysis knows about the standard libraries. Classes go by their internal names.

const PACKAGES: [&str; 10] = [
    "java/",
    "javax/",
    "jdk/",
    "sun/",
    "com/sun/",
    "kotlin/",
    "scala/",
    "clojure/",
    "groovy/",
    "org/codehaus/groovy/",
];

/// Parts of the names of classes whose objects, such as iterators and views, point into a structure without owning it.
const CURSORS: [&str; 10] = [
    "$KeySet",
    "$CollectionView",
    "SubMap",
    "Itr",
    "Iterator",
    "Spliterator",
    "Enumerat",
    "Traverser",
    "SubList",
    "/stream/",
];

/// Starts of the names, below `java/util/`, of classes that find their way by key or by order. With keys that
/// count up they touch one slot after another, which is no scan.
const SEARCHERS: [&str; 13] = [
    "ComparableTimSort",
    "DualPivotQuicksort",
    "EnumMap",
    "HashMap",
    "Hashtable",
    "IdentityHashMap",
    "ImmutableCollections$MapN",
    "ImmutableCollections$SetN",
    "TimSort",
    "TreeMap",
    "WeakHashMap",
    "concurrent/ConcurrentHashMap",
    "concurrent/ConcurrentSkipListMap",
];

/// The methods in which those classes scan all the same.
const SCANS: [&str; 11] = [
    "contains",
    "containsNullValue",
    "containsValue",
    "countRunAndMakeAscending",
    "forEach",
    "keysToArray",
    "predecessor",
    "putMapEntries",
    "successor",
    "toArray",
    "valuesToArray",
];

/// Whether the class belongs to the JDK or to a language's runtime. Its reads are put down to its caller.
pub fn is_library(class: &str) -> bool {
    PACKAGES.iter().any(|package| class.starts_with(package))
}

pub fn is_cursor(class: &str) -> bool {
    CURSORS.iter().any(|part| class.contains(part))
}

pub fn is_search(class: &str, method: &str) -> bool {
    let is_searcher = |name: &str| SEARCHERS.iter().any(|start| name.starts_with(start));
    class.strip_prefix("java/util/").is_some_and(is_searcher) && !is_cursor(class) && !SCANS.contains(&method)
}

/// Whether a method with this descriptor could return a collection that it has made.
pub fn may_return_collection(descriptor: &str) -> bool {
    let result = descriptor.rsplit_once(')').map_or("", |(_, result)| result);
    match result.strip_prefix('L') {
        Some("java/lang/Object;" | "java/lang/Iterable;") => true,
        Some(class) => class.starts_with("java/util/") || is_library(class) && !class.starts_with("java"),
        None => result.starts_with('['),
    }
}
