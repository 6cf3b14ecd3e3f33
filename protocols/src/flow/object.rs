//! The values of the abstract machine, and the objects that they refer to.

use std::rc::Rc;

use wiretap_bytecode::decode_utf8;
use wiretap_classpath::{Class, Field, Method};
use wiretap_findings::Frame;

use super::range::Range;
use crate::{Automaton, Protocol, StateId};

/// What a local, a stack slot or a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// Nothing is known. Every `float` and `double` is this, and a `long` that may not fit an `int`.
    Any,
    /// An `int`. 0 is also `null`, so that every field starts as the same value.
    Int(i32),
    /// An `Integer` or a `Boolean`.
    Boxed(i32),
    /// A known string, by its number.
    Text(u32),
    /// An index into the heap.
    Node(u32),
}

impl Value {
    pub const NULL: Self = Self::Int(0);

    /// Set in the number of a string that is no literal, so that its identity is not known.
    pub const COMPUTED: u32 = 1 << 31;

    /// The same value for all equal strings.
    pub fn content(self) -> Self {
        if let Self::Text(number) = self { Self::Text(number & !Self::COMPUTED) } else { self }
    }
}

/// Each node stands for one value of a run, so what a test shows of it holds wherever it is held.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Number(Range),
    /// One of these. With a single one, the node only forwards to it.
    Either(Rc<[Value]>),
    Object(Rc<Object>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub kind: Type,
    pub birth: Birth,
    /// Whether code that is not followed can get at it. A field that is not listed is then unknown, not zero.
    pub is_shared: bool,
    /// Sorted by key.
    pub fields: Vec<(Key, Value)>,
    pub typestate: Option<Typestate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Exactly(Class),
    /// This class or a subtype.
    Below(Class),
    /// This class or one of the JDK's subtypes.
    BelowInJdk(Class),
    Unknown,
    Array,
    /// What the call site at this index of the class's pool makes. Its elements are the captured values.
    Lambda(Class, u16),
}

/// Where an object comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Birth {
    /// It was made here, so it is no other object that was seen being made.
    At(Site),
    /// It was found in this field.
    In(Field),
    /// It holds the program's arguments.
    Launch,
    /// A library's client passed it, or something that returned it.
    Client,
    Unknown,
}

/// An instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub method: Method,
    pub offset: u16,
    pub line: u16,
}

/// Names a part of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    /// A stable field is written only when its object is made.
    Field {
        class: u32,
        index: u16,
        is_stable: bool,
    },
    /// An element of an array or a collection.
    Element(i32),
    /// An array's length.
    Length,
    /// A collection's size.
    Size,
    /// The collection behind a view or an iterator, a thread's task, or an atomic variable's content.
    Source,
    /// How far an iterator has come.
    Position,
    /// Which part of a map's entries a view shows.
    Part,
    Fold(FoldPart),
    /// An enum constant's number and name.
    Ordinal,
    Name,
    /// Something that is closed along with the object.
    Closes(u16),
    /// A result set's statement, which whoever has the result set can close.
    Maker,
    /// Among the static fields, 1 once the class with this id is initialised.
    Initialised(u32),
    /// The lock that the method with this name returns.
    Lock(u32),
    /// What an unknown string answered to the question with this text.
    Answer(u32),
}

/// What stands for the elements of a [folded](super::folds) container.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FoldPart {
    /// An index.
    Cursor,
    /// Present if the container is swept from its end, so that "before" and "after" are the other way round.
    Backward,
    /// The index after the cursor, once the program has computed that.
    Next,
    /// The template of the elements before the cursor.
    Before,
    /// The element at the cursor, if it has been copied out.
    Current,
    /// The template of the other elements.
    After,
}

/// Where an object is in its protocol.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Typestate {
    pub protocol: Protocol,
    /// Sorted. Empty after a violation, when the object is no longer checked.
    pub states: Rc<[StateId]>,
    pub knowledge: Knowledge,
    /// A bit for each handler of the current method in whose `try` block the object has been called, and
    /// [`Self::CALLED`].
    pub called: u64,
    /// Where the duty to finish the protocol arose, if it has: at the `new`, or where a lock was taken.
    pub since: Option<Site>,
    pub trust: Trust,
    /// Whether it is that of the elements of a [folded](super::folds) container, of which there may be none.
    pub is_template: bool,
}

/// When a library may know that an iterator has an element, though it has not asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Trust {
    Never,
    /// If it counts, or looks at the size of some collection.
    IfMeasured,
    /// Also for the first element, since the collection is its own.
    Once,
}

/// What the states of a [`Typestate`] mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Knowledge {
    /// Each state is that of some path to here.
    Exact,
    /// The same, but paths were merged, so a state may not go with the rest of the heap.
    Merged,
    /// Not every call was seen. A call is a violation only if none of the states allows it.
    Assumed,
}

impl Key {
    pub fn is_stable(self) -> bool {
        match self {
            Self::Field { is_stable, .. } => is_stable,
            Self::Element(_) | Self::Size | Self::Source | Self::Position | Self::Part | Self::Fold(_) => {
                false
            }
            _ => true,
        }
    }
}

impl FoldPart {
    pub const ALL: [Self; 6] =
        [Self::Cursor, Self::Backward, Self::Next, Self::Before, Self::Current, Self::After];
}

impl Type {
    pub fn class(self) -> Option<Class> {
        match self {
            Self::Exactly(class) | Self::Below(class) | Self::BelowInJdk(class) => Some(class),
            _ => None,
        }
    }
}

impl Object {
    pub fn new(kind: Type, site: Site) -> Self {
        Self { kind, birth: Birth::At(site), is_shared: false, fields: Vec::new(), typestate: None }
    }

    /// An object that other code made.
    pub fn foreign(kind: Type) -> Self {
        Self { kind, birth: Birth::Unknown, is_shared: true, fields: Vec::new(), typestate: None }
    }

    pub fn with(mut self, fields: impl IntoIterator<Item = (Key, Value)>) -> Self {
        fields.into_iter().for_each(|(key, value)| self.set(key, value));
        self
    }

    /// What is listed under `key`.
    pub fn listed(&self, key: Key) -> Option<Value> {
        self.fields.binary_search_by_key(&key, |&(key, _)| key).ok().map(|index| self.fields[index].1)
    }

    /// What is held under `key`, unless that is unknown.
    pub fn get(&self, key: Key) -> Option<Value> {
        self.listed(key).or((!self.is_shared).then_some(Value::NULL))
    }

    pub fn set(&mut self, key: Key, value: Value) {
        let is_default =
            value == Value::NULL && !self.is_shared && matches!(key, Key::Field { .. } | Key::Element(_));
        match self.fields.binary_search_by_key(&key, |&(key, _)| key) {
            Ok(index) if is_default => _ = self.fields.remove(index),
            Ok(index) => self.fields[index].1 = value,
            Err(_) if is_default => {}
            Err(index) => self.fields.insert(index, (key, value)),
        }
    }

    /// The class by which reports know the object.
    pub fn class(&self, protocol: Protocol) -> Class {
        self.kind.class().unwrap_or(protocol.class())
    }

    /// Whether the code that is followed must finish the object.
    pub fn has_duty(&self) -> bool {
        self.typestate.as_ref().is_some_and(|it| it.since.is_some() && it.knowledge != Knowledge::Assumed)
    }

    /// The object's typestate, if losing it would lose anything.
    pub fn tracked(&self) -> Option<&Typestate> {
        self.typestate.as_ref().filter(|typestate| !typestate.is_blank(self.is_shared))
    }
}

impl Typestate {
    /// The bit of [`Self::called`] for any call since the current method began.
    pub const CALLED: u64 = 1 << 63;

    pub fn start(protocol: Protocol, since: Option<Site>) -> Self {
        Self {
            protocol,
            states: [Automaton::START].into(),
            knowledge: Knowledge::Exact,
            called: 0,
            since,
            trust: Trust::Never,
            is_template: false,
        }
    }

    /// After any calls at all from here.
    pub fn blurred(&self) -> Self {
        let states = self.protocol.reachable(&self.states).into();
        Self { states, knowledge: Knowledge::Assumed, ..self.clone() }
    }

    /// A state in which the object may not be left, if it can be in one.
    pub fn unfinished(&self) -> Option<StateId> {
        let mut unfinished = self.states.iter().copied().filter(|&state| !self.protocol.is_finished(state));
        unfinished.next().filter(|_| self.knowledge != Knowledge::Assumed)
    }

    /// Whether it says no more than is taken for granted of an object that other code made.
    fn is_blank(&self, is_shared: bool) -> bool {
        match self.knowledge {
            _ if self.states.is_empty() => false,
            Knowledge::Assumed => self.states[0] == Automaton::START,
            _ => is_shared && self.protocol.is_lock() && *self.states == [Automaton::START],
        }
    }
}

impl Birth {
    pub fn frame(self) -> Option<Frame> {
        if let Self::At(site) = self { Some(site.frame()) } else { None }
    }
}

impl Site {
    pub fn frame(self) -> Frame {
        let class = self.method.class;
        let file = class.file.source_file.map(decode_utf8);
        Frame::new(
            &decode_utf8(class.name()),
            &decode_utf8(self.method.name),
            file.as_deref(),
            Some(self.line.into()),
        )
    }
}
