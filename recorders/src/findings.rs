//! What the agent works out for recorders in place of events, each thing once.

use crate::rows::{Edge, Fact, Lookup};

/// The kinds of [`Finding`] that a recorder wants. Only the wiretaps that make those are installed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wanted {
    /// Call edges, their counts, and look-ups of classes.
    pub edges: bool,
    /// Points-to facts.
    pub facts: bool,
    /// The untraced methods that return objects.
    pub returners: bool,
    /// For each object, which of those have returned it. See [`Entry::returners`].
    pub returners_by_object: bool,
}

impl Wanted {
    /// What either wants.
    pub fn union(self, other: Wanted) -> Wanted {
        Wanted {
            edges: self.edges || other.edges,
            facts: self.facts || other.facts,
            returners: self.returners || other.returners,
            returners_by_object: self.returners_by_object || other.returners_by_object,
        }
    }
}

/// Something that has happened for the first time. It may be repeated for a class that is loaded twice.
#[derive(Clone, Copy, Debug)]
pub enum Finding<'a> {
    /// A call edge, with no count.
    Edge(&'a Edge),
    /// Every edge, and beside it its count, as the JVM exits.
    Counts(&'a [(&'a Edge, u64)]),
    /// A look-up of a class.
    Lookup(&'a Lookup),
    /// A points-to fact.
    Fact(&'a Fact),
    /// An untraced method has returned an object.
    Returner(&'a str),
}

/// The first entry into a method, while it happens.
pub trait Entry {
    /// The thread's stack, from the entered method outwards.
    fn stack(&self) -> Vec<Frame>;

    /// The class of the receiver; `None` for a static method or a constructor.
    fn receiver_class(&self) -> Option<String>;

    /// The untraced methods that have returned the receiver.
    fn returners(&self) -> Vec<String>;
}

/// A method on a stack.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// Its class. One that the JDK generated has a name that is the same in every run.
    pub class: String,
    /// Its name.
    pub name: String,
    /// Its descriptor.
    pub descriptor: String,
    /// Its class's source file.
    pub file: Option<String>,
    /// The line that it has reached.
    pub line: Option<u32>,
    /// Whether it is native.
    pub is_native: bool,
    /// Whether its class is traced.
    pub is_traced: bool,
    /// Whether Java's own stack traces leave it out.
    pub is_hidden: bool,
}

impl Frame {
    /// As `owner.name:descriptor`.
    pub fn method(&self) -> String {
        format!("{}.{}:{}", self.class, self.name, self.descriptor)
    }

    /// As `StackTraceElement` has it.
    pub fn to_java(&self) -> String {
        let place = match (&self.file, self.line) {
            _ if self.is_native => "Native Method".into(),
            (Some(file), Some(line)) => format!("{file}:{line}"),
            (Some(file), None) => file.clone(),
            (None, _) => "Unknown Source".into(),
        };
        format!("{}.{}({place})", self.class.replace('/', "."), self.name)
    }
}
