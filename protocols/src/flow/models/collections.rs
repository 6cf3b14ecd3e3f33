//! Models of lists, queues and sets whose elements are all known. A map is a list of its entries.

use wiretap_classpath::{Class, Method, Origin};

use super::Modelled;
use super::iterators::advance;
use crate::flow::arrays::MOST_ELEMENTS;
use crate::flow::body::Call;
use crate::flow::machine::{Machine, Result, just};
use crate::flow::notes::callbacks;
use crate::flow::object::{Key, Type, Value};
use crate::flow::pools::Cause;
use crate::flow::state::State;
use crate::flow::types::Verdict;

pub(super) const NO_ELEMENT: &[u8] = b"java/util/NoSuchElementException";
pub(super) const BAD_INDEX: &[u8] = b"java/lang/IndexOutOfBoundsException";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    List,
    Stack,
    Set,
    Map,
}

impl Shape {
    /// If a list's method with this name adds its only argument, whether it does so at the front.
    fn adds_first(self, name: &[u8]) -> Option<bool> {
        match name {
            b"add" | b"addLast" | b"offer" | b"offerLast" | b"put" => Some(false),
            b"addFirst" | b"offerFirst" => Some(true),
            b"push" => Some(self != Self::Stack),
            _ => None,
        }
    }
}

/// How the collections of a class are modelled, and whether their order is known. A subclass may override nothing.
fn shape(class: Class) -> Option<(Shape, bool)> {
    let base = class.lineage().find(|it| it.origin == Origin::Jdk)?;
    let name = base.name().strip_prefix(b"java/util/").filter(|_| callbacks(class).next().is_none())?;
    Some(match name.strip_prefix(b"concurrent/").unwrap_or(name) {
        b"List" | b"ArrayList" | b"LinkedList" | b"ArrayDeque" | b"Vector" => (Shape::List, true),
        b"CopyOnWriteArrayList" | b"ConcurrentLinkedQueue" | b"ConcurrentLinkedDeque" => (Shape::List, true),
        b"LinkedBlockingQueue" | b"LinkedBlockingDeque" => (Shape::List, true),
        b"Stack" => (Shape::Stack, true),
        b"HashSet" => (Shape::Set, false),
        b"LinkedHashSet" | b"TreeSet" => (Shape::Set, true),
        b"HashMap" | b"ConcurrentHashMap" | b"Hashtable" | b"EnumMap" => (Shape::Map, false),
        b"LinkedHashMap" | b"TreeMap" => (Shape::Map, true),
        _ => return None,
    })
}

/// What a model makes of a call.
pub(super) enum Answer {
    Value(Value),
    Throw(&'static [u8]),
}

impl Machine<'_> {
    pub fn collection(
        &mut self,
        mut state: State,
        call: &Call,
        _: Option<Method>,
        arguments: &[Value],
    ) -> Result<Modelled> {
        let arguments: Vec<_> = arguments.iter().map(|&value| state.resolve(value)).collect();
        let answer = match arguments.split_first() {
            _ if !call.has_receiver() => self.make_list(&mut state, call, &arguments),
            Some((&made, rest)) if call.named.name == b"<init>" => {
                if let &[source] = rest
                    && let Some(copy) = copier(&state, call, made, source)
                {
                    state.set_elements(made, Key::Size, &[]);
                    return self.call_virtual(state, copy, &arguments).map(Modelled::Yes);
                }
                start(&mut state, call, made, rest)
            }
            Some((&receiver, rest)) if state.is_private(receiver) => match (call.named.name, rest) {
                (b"iterator", []) if state.seen_through(receiver).is_some() => {
                    return Ok(
                        match state.is_too_large_to_shuffle(receiver) && !state.reaches_tracked(&[receiver]) {
                            true => Modelled::No(state),
                            false => Modelled::Yes(self.iterate(state, receiver)),
                        },
                    );
                }
                (name, []) if state.listed(receiver, Key::Position).is_some() => {
                    advance(&mut state, receiver, name)
                }
                _ => self.keeping_sorted(&mut state, receiver, rest, |state| {
                    self.on_collection(state, call, receiver, rest)
                }),
            },
            _ => None,
        };
        Ok(match answer {
            Some(Answer::Value(value)) => Modelled::Yes(just(state, value)),
            Some(Answer::Throw(class)) => Modelled::Yes(self.fail(state, class)),
            None => Modelled::No(state),
        })
    }

    fn make_list(&self, state: &mut State, call: &Call, arguments: &[Value]) -> Option<Answer> {
        let takes_array = call.named.descriptor.starts_with(b"([");
        let elements = match (call.named.owner.strip_prefix(b"java/util/")?, call.named.name, arguments) {
            (b"Arrays", b"asList", &[array]) => {
                state.elements(array, Key::Length)?;
                return Some(Answer::Value(self.add_view(state, array, None)));
            }
            (
                b"Collections",
                b"unmodifiableList" | b"unmodifiableCollection" | b"unmodifiableSet",
                &[list],
            ) => {
                state.seen_through(list)?;
                return Some(Answer::Value(self.add_view(state, list, None)));
            }
            (b"Collections", b"unmodifiableMap", &[map]) => {
                return state.shape(map).map(|_| Answer::Value(map));
            }
            (b"Map", b"of", _) => return Some(Answer::Value(self.make_map(state, arguments))),
            (b"Map", b"entry", &[key, value]) => {
                return Some(Answer::Value(self.add_entry(state, key, value)));
            }
            (b"List" | b"Set", b"of", &[array]) if takes_array => state.elements(array, Key::Length)?,
            (b"List", b"copyOf", &[list]) => state.in_order(list)?,
            (b"List" | b"Set", b"of", _) | (b"Collections", b"singletonList" | b"emptyList", _) => {
                arguments.into()
            }
            _ => return None,
        };
        let is_set = call.named.owner == b"java/util/Set";
        let list = state.add_object(self.new_jdk_object(if is_set {
            b"java/util/HashSet"
        } else {
            b"java/util/List"
        }));
        state.set_elements(list, Key::Size, &elements);
        Some(Answer::Value(self.add_view(state, list, None)))
    }

    /// A collection that shows another, or one part of each entry of a map, and that is not written through.
    pub(super) fn add_view(&self, state: &mut State, source: Value, part: Option<i32>) -> Value {
        let parts = [(Key::Source, source)].into_iter().chain(part.map(|part| (Key::Part, Value::Int(part))));
        state.add_object(self.new_jdk_object(b"java/lang/Object").with(parts))
    }

    fn on_collection(
        &self,
        state: &mut State,
        call: &Call,
        receiver: Value,
        arguments: &[Value],
    ) -> Option<Answer> {
        if let Some(part) = [&b"getKey"[..], b"getValue"].iter().position(|&name| name == call.named.name) {
            state.object(receiver)?.kind.class().filter(|class| class.name() == b"java/util/Map$Entry")?;
            return state.get(receiver, Key::Element(part as i32)).map(Answer::Value);
        }
        let mut elements = state.seen_through(receiver)?;
        let shape = state.shape(receiver).map(|(shape, _)| shape);
        let size = elements.len();
        let by_index = call.named.descriptor.starts_with(b"(I");
        let value = match (call.named.name, arguments) {
            (b"size", []) => Value::Int(size as i32),
            (b"isEmpty" | b"empty", []) => Value::Int((size == 0).into()),
            (b"clear", []) if shape.is_some() => {
                state.set_elements(receiver, Key::Size, &[]);
                Value::Any
            }
            _ if shape == Some(Shape::Map) => return self.on_map(state, call, receiver, arguments),
            (b"get" | b"elementAt", &[Value::Int(index)]) => {
                return Some(
                    elements.get(index as usize).map_or(Answer::Throw(BAD_INDEX), |&it| Answer::Value(it)),
                );
            }
            (b"contains", &[wanted]) => Value::Int(state.find(&elements, wanted)?.is_some().into()),
            (b"indexOf", &[wanted]) => Value::Int(state.find(&elements, wanted)?.map_or(-1, |it| it as i32)),
            (name, _) => {
                let answer = change(state, &mut elements, shape?, (name, by_index), arguments)?;
                (elements.len() <= MOST_ELEMENTS as usize)
                    .then(|| state.set_elements(receiver, Key::Size, &elements))?;
                return Some(answer);
            }
        };
        Some(Answer::Value(value))
    }
}

/// A collection's constructor.
fn start(state: &mut State, call: &Call, made: Value, arguments: &[Value]) -> Option<Answer> {
    let Type::Exactly(class) = state.object(made)?.kind else { return None };
    let elements = match (shape(class)?.0, call.named.descriptor) {
        (_, b"(I)V") if class.inherits(b"java/util/concurrent/BlockingQueue") => return None,
        (_, b"()V" | b"(I)V" | b"(Ljava/lang/Class;)V") => Vec::new(),
        (Shape::List, b"(Ljava/util/Collection;)V") => state.in_order(*arguments.first()?)?,
        _ => return None,
    };
    state.set_elements(made, Key::Size, &elements);
    Some(Answer::Value(Value::Any))
}

/// The method that fills a new collection from a known one, unless that is only a copy of a list.
fn copier(state: &State, call: &Call, made: Value, source: Value) -> Option<[&'static [u8]; 3]> {
    state.seen_through(source)?;
    match (state.shape(made)?.0, call.named.descriptor) {
        (Shape::List, _) if state.in_order(source).is_some() => None,
        (_, b"(Ljava/util/Collection;)V") => {
            Some([b"java/util/Collection", b"addAll", b"(Ljava/util/Collection;)Z"])
        }
        (_, b"(Ljava/util/Map;)V") => Some([b"java/util/Map", b"putAll", b"(Ljava/util/Map;)V"]),
        _ => None,
    }
}

/// A method that may change a list, a queue or a set.
fn change(
    state: &State,
    elements: &mut Vec<Value>,
    shape: Shape,
    call: (&[u8], bool),
    arguments: &[Value],
) -> Option<Answer> {
    let (size, (name, by_index)) = (elements.len(), call);
    let is_last = name.ends_with(b"Last") || shape == Shape::Stack;
    let end = if is_last { size.saturating_sub(1) } else { 0 };
    let value = match (name, arguments) {
        (b"add", &[added]) if shape == Shape::Set => {
            let is_new = state.find(elements, added)?.is_none();
            elements.extend(is_new.then_some(added));
            Value::Int(is_new.into())
        }
        (b"remove", &[unwanted]) if !by_index => {
            Value::Int(state.find(elements, unwanted)?.map(|index| elements.remove(index)).is_some().into())
        }
        _ if shape == Shape::Set => return None,
        (_, &[added]) if let Some(is_first) = shape.adds_first(name) => {
            elements.insert(if is_first { 0 } else { size }, added);
            if name == b"push" { added } else { Value::Int(1) }
        }
        (b"addAll", &[others]) => {
            elements.extend(state.in_order(others)?);
            Value::Int((elements.len() > size).into())
        }
        (b"add", &[Value::Int(index), added]) if index as usize <= size => {
            elements.insert(index as usize, added);
            Value::Any
        }
        (b"set", &[Value::Int(index), new]) => std::mem::replace(elements.get_mut(index as usize)?, new),
        (b"remove", &[Value::Int(index)]) if (index as usize) < size => elements.remove(index as usize),
        (b"poll" | b"pollFirst" | b"pollLast" | b"peek" | b"peekFirst" | b"peekLast", [])
            if size == 0 && shape != Shape::Stack =>
        {
            Value::NULL
        }
        (b"pop" | b"remove" | b"removeFirst" | b"removeLast" | b"getFirst" | b"getLast", [])
            if size == 0 && shape != Shape::Stack =>
        {
            return Some(Answer::Throw(NO_ELEMENT));
        }
        _ if size == 0 => return None,
        (b"poll" | b"pollFirst" | b"pollLast" | b"pop" | b"remove" | b"removeLast" | b"take", []) => {
            elements.remove(end)
        }
        (b"removeFirst", []) => elements.remove(0),
        (b"peek" | b"peekFirst" | b"peekLast" | b"element" | b"getLast", []) => elements[end],
        (b"getFirst", []) => elements[0],
        _ => return None,
    };
    Some(Answer::Value(value))
}

impl State {
    pub(super) fn shape(&self, collection: Value) -> Option<(Shape, bool)> {
        shape(self.object(collection)?.kind.class()?)
    }

    pub fn is_list(&self, value: Value) -> bool {
        matches!(self.shape(value), Some((Shape::List | Shape::Stack, _)))
    }

    pub(super) fn adds_first(&self, list: Value, method: &[u8]) -> Option<bool> {
        self.shape(list)?.0.adds_first(method)
    }

    /// Why a call of the JDK on `receiver` has no model.
    pub(super) fn cause_of_no_model(&self, receiver: Value, call: &Call) -> Cause {
        let backing = self.backing(receiver);
        let is_container =
            |class: Class| class.inherits(b"java/util/Collection") || class.inherits(b"java/util/Map");
        let is_searched =
            matches!(call.named.name, b"get" | b"set" | b"remove" | b"put" | b"add" | b"iterator");
        match self.object(backing) {
            Some(object) if object.is_shared && call.owner.is_some_and(is_container) => Cause::Stored,
            Some(_) if self.listed(backing, Key::Size).is_none() => Cause::Unseen,
            Some(_)
                if is_searched
                    || self.listed(receiver, Key::Position).is_some()
                    || self.seen_through(backing).is_none() =>
            {
                Cause::Limit
            }
            _ => Cause::Unseen,
        }
    }

    /// What a view shows, or else `collection` itself.
    pub(super) fn backing(&self, collection: Value) -> Value {
        self.listed(collection, Key::Source).map_or(collection, |source| self.backing(source))
    }

    /// The elements of a collection or of a view, if all are known.
    pub(super) fn seen_through(&self, collection: Value) -> Option<Vec<Value>> {
        let object =
            self.object(collection).filter(|it| !it.is_shared && it.listed(Key::Position).is_none())?;
        let Some(source) = object.listed(Key::Source) else { return self.elements(collection, Key::Size) };
        let elements = self.elements(source, Key::Length).or_else(|| self.seen_through(source))?;
        match object.listed(Key::Part) {
            Some(Value::Int(part)) => {
                elements.into_iter().map(|entry| self.get(entry, Key::Element(part))).collect()
            }
            _ => Some(elements),
        }
    }

    /// The same, if their order is known too.
    fn in_order(&self, collection: Value) -> Option<Vec<Value>> {
        let is_ordered = self.shape(self.backing(collection)).is_none_or(|(_, is_ordered)| is_ordered);
        self.seen_through(collection).filter(|elements| is_ordered || elements.len() < 2)
    }

    /// Where the first element that equals `wanted` is, if it can be told whether there is one.
    pub(super) fn find(&self, elements: &[Value], wanted: Value) -> Option<Option<usize>> {
        let is_plain = |value| match self.object(value).map(|object| object.kind) {
            _ if self.listed(value, Key::Ordinal).is_some() => true,
            Some(Type::Exactly(class)) => {
                let is_inherited = |name: &[u8], descriptor| {
                    class.resolve_method(name, descriptor).is_some_and(|it| it.class.superclass.is_none())
                };
                is_inherited(b"equals", b"(Ljava/lang/Object;)Z") && is_inherited(b"hashCode", b"()I")
            }
            Some(kind) => matches!(kind, Type::Lambda(..)),
            None => matches!(self.resolve(value), Value::Text(_) | Value::Boxed(_)),
        };
        if !is_plain(wanted) {
            return None;
        }
        for (index, &element) in elements.iter().enumerate() {
            match self.are_same(element, wanted) {
                _ if self.resolve(element).content() == self.resolve(wanted).content() => {
                    return Some(Some(index));
                }
                Verdict::Yes => return Some(Some(index)),
                Verdict::No if is_plain(element) => {}
                _ => return None,
            }
        }
        Some(None)
    }
}
