//! Models of lists, queues and sets whose elements are all known. A map is a list of its entries.

use wiretap_classpath::Method;

use super::Modelled;
use crate::flow::arrays::MOST_ELEMENTS;
use crate::flow::body::Call;
use crate::flow::machine::{End, Ends, Machine, Result, just};
use crate::flow::object::{Key, Type, Value};
use crate::flow::state::State;
use crate::flow::types::Verdict;

const NO_ELEMENT: &[u8] = b"java/util/NoSuchElementException";
pub(super) const BAD_INDEX: &[u8] = b"java/lang/IndexOutOfBoundsException";

/// The largest hash table whose every order is tried.
const MOST_SHUFFLED: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    List,
    Stack,
    Set,
    Map,
}

/// How the collections of a class are modelled, and whether their order is that of insertion.
fn shape(class: &[u8]) -> Option<(Shape, bool)> {
    let name = class.strip_prefix(b"java/util/")?;
    Some(match name.strip_prefix(b"concurrent/").unwrap_or(name) {
        b"List" | b"ArrayList" | b"LinkedList" | b"ArrayDeque" | b"Vector" => (Shape::List, true),
        b"CopyOnWriteArrayList" | b"ConcurrentLinkedQueue" | b"ConcurrentLinkedDeque" => (Shape::List, true),
        b"Stack" => (Shape::Stack, true),
        b"HashSet" => (Shape::Set, false),
        b"LinkedHashSet" => (Shape::Set, true),
        b"HashMap" | b"ConcurrentHashMap" | b"Hashtable" | b"EnumMap" => (Shape::Map, false),
        b"LinkedHashMap" => (Shape::Map, true),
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
            Some((&made, rest)) if call.named.name == b"<init>" => start(&mut state, call, made, rest),
            Some((&receiver, rest)) if state.object(receiver).is_some_and(|object| !object.is_shared) => {
                match (call.named.name, rest) {
                    (b"iterator", []) if state.seen_through(receiver).is_some() => {
                        return Ok(self.iterate(state, receiver));
                    }
                    (name, []) if state.listed(receiver, Key::Position).is_some() => {
                        advance(&mut state, receiver, name)
                    }
                    _ => self.on_collection(&mut state, call, receiver, rest),
                }
            }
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
            (b"List" | b"Arrays" | b"stream/Stream", b"of" | b"stream", &[array]) if takes_array => {
                state.elements(array, Key::Length)?
            }
            (b"stream/IntStream", b"range", &[Value::Int(from), Value::Int(to)])
                if to.abs_diff(from) <= MOST_ELEMENTS as u32 =>
            {
                (from..to).map(Value::Boxed).collect()
            }
            (b"List", b"copyOf", &[list]) => state.in_order(list)?,
            (b"List" | b"stream/Stream", b"of", _) | (b"Collections", b"singletonList" | b"emptyList", _) => {
                arguments.into()
            }
            _ => return None,
        };
        let list = state.add_object(self.new_jdk_object(b"java/util/List"));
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
            (b"stream", []) => self.add_view(state, receiver, None),
            _ if shape == Some(Shape::Map) => return self.on_map(state, call, receiver, arguments),
            (b"get" | b"elementAt", &[Value::Int(index)]) => {
                return Some(
                    elements.get(index as usize).map_or(Answer::Throw(BAD_INDEX), |&it| Answer::Value(it)),
                );
            }
            (b"contains", &[wanted]) => Value::Int(state.find(&elements, wanted)?.is_some().into()),
            (name, _) => {
                let answer = change(state, &mut elements, shape?, (name, by_index), arguments)?;
                (elements.len() <= MOST_ELEMENTS as usize)
                    .then(|| state.set_elements(receiver, Key::Size, &elements))?;
                return Some(answer);
            }
        };
        Some(Answer::Value(value))
    }

    /// Makes an iterator, and if the order is not fixed, a state for each order.
    fn iterate(&self, mut state: State, collection: Value) -> Modelled {
        let backing = state.backing(collection);
        let orders = match (state.shape(backing), state.elements(backing, Key::Size)) {
            (Some((_, false)), Some(elements)) if elements.len() > MOST_SHUFFLED => {
                return Modelled::No(state);
            }
            (Some((_, false)), Some(elements)) => permutations(&elements).into_iter().map(Some).collect(),
            _ => vec![None],
        };
        let parts = [(Key::Source, collection), (Key::Position, Value::Int(0))];
        let iterator = state.add_object(self.new_jdk_object(b"java/util/Iterator").with(parts));
        let reorder = |(mut state, order): (State, Option<Vec<_>>)| {
            order.inspect(|order| state.set_elements(backing, Key::Size, order));
            (state, End::Value(iterator))
        };
        Modelled::Yes(state.copies(orders).map(reorder).collect::<Ends>())
    }
}

/// A collection's constructor.
fn start(state: &mut State, call: &Call, made: Value, arguments: &[Value]) -> Option<Answer> {
    let Type::Exactly(class) = state.object(made)?.kind else { return None };
    let elements = match (shape(class.name())?.0, call.named.descriptor) {
        (_, b"()V" | b"(I)V" | b"(Ljava/lang/Class;)V") => Vec::new(),
        (Shape::List, b"(Ljava/util/Collection;)V") => state.in_order(*arguments.first()?)?,
        _ => return None,
    };
    state.set_elements(made, Key::Size, &elements);
    Some(Answer::Value(Value::Any))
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
        (b"clear", []) => {
            elements.clear();
            Value::Any
        }
        (b"add", &[added]) if shape == Shape::Set => {
            let is_new = state.find(elements, added)?.is_none();
            elements.extend(is_new.then_some(added));
            Value::Int(is_new.into())
        }
        (b"remove", &[unwanted]) if !by_index => {
            Value::Int(state.find(elements, unwanted)?.map(|index| elements.remove(index)).is_some().into())
        }
        _ if shape == Shape::Set => return None,
        (b"add" | b"addLast" | b"offer" | b"offerLast" | b"addFirst" | b"offerFirst" | b"push", &[added]) => {
            let is_first = name.ends_with(b"First") || name == b"push" && shape != Shape::Stack;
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
        (b"poll" | b"pollFirst" | b"pollLast" | b"pop" | b"remove" | b"removeLast", []) => {
            elements.remove(end)
        }
        (b"removeFirst", []) => elements.remove(0),
        (b"peek" | b"peekFirst" | b"peekLast" | b"element" | b"getLast", []) => elements[end],
        (b"getFirst", []) => elements[0],
        _ => return None,
    };
    Some(Answer::Value(value))
}

/// A method of an iterator.
fn advance(state: &mut State, iterator: Value, name: &[u8]) -> Option<Answer> {
    let (source, Value::Int(position)) =
        (state.listed(iterator, Key::Source)?, state.listed(iterator, Key::Position)?)
    else {
        return None;
    };
    let next = state.seen_through(source)?.get(position as usize).copied();
    let (value, moved) = match (name, next) {
        (b"hasNext", _) => (Value::Int(next.is_some().into()), 0),
        (b"next", None) => return Some(Answer::Throw(NO_ELEMENT)),
        (b"next", Some(next)) => (next, 1),
        (b"remove", _) => {
            let mut elements = state
                .elements(source, Key::Size)
                .filter(|it| (1..=it.len()).contains(&(position as usize)))?;
            elements.remove(position as usize - 1);
            state.set_elements(source, Key::Size, &elements);
            (Value::Any, -1)
        }
        _ => return None,
    };
    state.set(iterator, Key::Position, Value::Int(position + moved));
    Some(Answer::Value(value))
}

impl State {
    fn shape(&self, collection: Value) -> Option<(Shape, bool)> {
        shape(self.object(collection)?.kind.class()?.name())
    }

    /// What a view shows, or else `collection` itself.
    fn backing(&self, collection: Value) -> Value {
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
                _ if self.resolve(element) == self.resolve(wanted) => return Some(Some(index)),
                Verdict::Yes => return Some(Some(index)),
                Verdict::No if is_plain(element) => {}
                _ => return None,
            }
        }
        Some(None)
    }
}

fn permutations(elements: &[Value]) -> Vec<Vec<Value>> {
    let Some((&last, others)) = elements.split_last() else { return vec![Vec::new()] };
    let with_last =
        |order: Vec<_>| (0..=order.len()).map(move |at| [&order[..at], &[last], &order[at..]].concat());
    permutations(others).into_iter().flat_map(with_last).collect()
}
