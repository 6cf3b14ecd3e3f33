//! One abstract state: a frame, and the part of the heap that it can reach.

use std::rc::Rc;

use wiretap_classpath::Class;

use super::object::{Birth, Key, Knowledge, Node, Object, Site, Type, Typestate, Value};
use super::range::Range;
use crate::{Protocol, StateId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// The locals, and then the stack.
    pub slots: Vec<Value>,
    pub heap: Vec<Node>,
    /// What has become of each node that the method was entered with, since its caller may still hold it.
    pub entry: Vec<Value>,
    /// The object whose own code is running, so that calls on it are not steps.
    pub owner: Value,
    /// Objects that were dropped unfinished. They are reported if the path ends normally.
    pub leaks: Vec<Leak>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Leak {
    pub class: Class,
    pub protocol: Protocol,
    pub state: StateId,
    pub birth: Birth,
    pub since: Site,
    pub knowledge: Knowledge,
    pub is_template: bool,
}

/// The object that holds every static field.
pub const STATICS: Value = Value::Node(0);

impl State {
    /// A state with nothing but static fields, which are unknown if they are `shared`.
    pub fn new(are_statics_shared: bool) -> Self {
        let statics = Object { is_shared: are_statics_shared, ..Object::foreign(Type::Unknown) };
        let heap = vec![Node::Object(statics.into())];
        Self { slots: Vec::new(), heap, entry: vec![STATICS], owner: Value::Any, leaks: Vec::new() }
    }

    pub fn pop(&mut self) -> Value {
        self.slots.pop().unwrap_or(Value::Any)
    }

    /// Pops a value that takes `width` slots.
    pub fn pop_wide(&mut self, width: usize) -> Value {
        (0..width).fold(Value::Any, |_, _| self.pop())
    }

    pub fn push(&mut self, value: Value, width: usize) {
        self.slots.extend(&[value, Value::Any][..width]);
    }

    pub fn add(&mut self, node: Node) -> Value {
        self.heap.push(node);
        Value::Node(self.heap.len() as u32 - 1)
    }

    pub fn add_object(&mut self, object: Object) -> Value {
        self.add(Node::Object(object.into()))
    }

    pub fn add_number(&mut self, range: Range) -> Value {
        range.constant().map_or_else(|| self.add(Node::Number(range)), Value::Int)
    }

    /// Either `value` or `null`.
    pub fn add_nullable(&mut self, value: Value) -> Value {
        self.add(Node::Either([Value::NULL, value].into()))
    }

    /// What `value` stands for, past any nodes that only forward.
    pub fn resolve(&self, mut value: Value) -> Value {
        loop {
            match self.node(value) {
                Some(Node::Either(only)) if only.len() == 1 => value = only[0],
                Some(Node::Number(range)) if range.low == range.high => return Value::Int(range.low),
                _ => return value,
            }
        }
    }

    pub fn node(&self, value: Value) -> Option<&Node> {
        if let Value::Node(index) = value { Some(&self.heap[index as usize]) } else { None }
    }

    /// The object that `value` is known to be.
    pub fn object(&self, value: Value) -> Option<&Object> {
        if let Node::Object(object) = self.node(self.resolve(value))? { Some(object) } else { None }
    }

    /// Whether `value` is an object that only the code which is followed can get at.
    pub fn is_private(&self, value: Value) -> bool {
        self.object(value).is_some_and(|object| !object.is_shared)
    }

    pub fn object_mut(&mut self, value: Value) -> Option<&mut Object> {
        let Value::Node(index) = self.resolve(value) else { return None };
        if let Node::Object(object) = &mut self.heap[index as usize] {
            Some(Rc::make_mut(object))
        } else {
            None
        }
    }

    /// What an object is known to hold under `key`.
    pub fn get(&self, holder: Value, key: Key) -> Option<Value> {
        Some(self.resolve(self.object(holder)?.get(key)?))
    }

    /// Like [`Self::get`], for the parts that only some objects have.
    pub fn listed(&self, holder: Value, key: Key) -> Option<Value> {
        Some(self.resolve(self.object(holder)?.listed(key)?))
    }

    pub fn set(&mut self, holder: Value, key: Key, value: Value) {
        if let Some(object) = self.object_mut(holder) {
            object.set(key, value);
        }
    }

    pub fn typestate(&self, value: Value) -> Option<&Typestate> {
        self.object(value)?.typestate.as_ref()
    }

    pub fn set_typestate(&mut self, value: Value, typestate: Typestate) {
        if let Some(object) = self.object_mut(value) {
            object.typestate = Some(typestate);
        }
    }

    /// Lets `change` replace the typestate of each object.
    pub fn change_typestates(&mut self, mut change: impl FnMut(&Typestate) -> Option<Typestate>) {
        for node in &mut self.heap {
            if let Node::Object(object) = node
                && let Some(changed) = object.typestate.as_ref().and_then(&mut change)
            {
                Rc::make_mut(object).typestate = Some(changed);
            }
        }
    }

    pub fn range(&self, value: Value) -> Range {
        match (self.resolve(value), self.node(self.resolve(value))) {
            (Value::Int(constant), _) => Range::only(constant),
            (_, Some(Node::Number(range))) => *range,
            _ => Range::ALL,
        }
    }

    /// Notes that an `int` lies in `range`.
    pub fn narrow(&mut self, value: Value, range: Range) {
        if let Value::Node(index) = self.resolve(value)
            && let Node::Number(known) = &mut self.heap[index as usize]
        {
            *known = range;
        }
    }

    /// The constants and objects that `value` may be.
    pub fn alternatives(&self, value: Value) -> Vec<Value> {
        let value = self.resolve(value);
        let Some(Node::Either(several)) = self.node(value) else { return vec![value] };
        let mut all = Vec::with_capacity(several.len());
        for alternative in several.iter().flat_map(|&it| self.alternatives(it)) {
            if !all.contains(&alternative) {
                all.push(alternative);
            }
        }
        all
    }

    /// Notes that `value` is among `chosen`, which are some of its alternatives.
    pub fn choose(&mut self, value: Value, chosen: &[Value]) {
        if let Value::Node(index) = self.resolve(value)
            && let Node::Either(alternatives) = &mut self.heap[index as usize]
        {
            *alternatives = chosen.into();
        }
    }

    /// A state for each alternative of `value`, in which it is that one.
    pub fn cases(self, value: Value) -> Vec<(Self, Value)> {
        let alternatives = self.alternatives(value);
        let mut cases: Vec<_> = self.copies(alternatives).collect();
        cases.iter_mut().for_each(|(state, chosen)| state.choose(value, &[*chosen]));
        cases
    }

    /// A copy of the state for each item.
    pub fn copies<T>(self, items: Vec<T>) -> impl Iterator<Item = (Self, T)> {
        std::iter::repeat_n(self, items.len()).zip(items)
    }

    /// What the method and its callers hold.
    pub fn roots(&self) -> Vec<Value> {
        [&self.entry[..], &self.slots, &[self.owner]].concat()
    }

    /// The objects that can be reached from `roots`, nearest first.
    pub fn reachable(&self, roots: &[Value]) -> Vec<Value> {
        if !roots.iter().any(|root| matches!(root, Value::Node(_))) {
            return Vec::new();
        }
        let (mut seen, mut found, mut next) = (vec![false; self.heap.len()], roots.to_vec(), 0);
        let mut objects = Vec::new();
        while let Some(&value) = found.get(next) {
            next += 1;
            let Value::Node(index) = value else { continue };
            match &self.heap[index as usize] {
                _ if std::mem::replace(&mut seen[index as usize], true) => {}
                Node::Number(_) => {}
                Node::Either(alternatives) => found.extend(alternatives.iter()),
                Node::Object(object) => {
                    objects.push(value);
                    found.extend(object.fields.iter().map(|&(_, value)| value));
                }
            }
        }
        objects
    }

    /// Whether an object whose state matters can be reached from `roots`.
    pub fn reaches_tracked(&self, roots: &[Value]) -> bool {
        self.reachable(roots)
            .into_iter()
            .any(|value| self.object(value).is_some_and(|it| it.tracked().is_some()))
    }

    pub fn add_leak(&mut self, leak: Leak) {
        let order = |leak: &Leak| {
            let Site { method, offset, .. } = leak.since;
            (method.class.id, method.index, offset, leak.knowledge, leak.is_template)
        };
        if let Err(index) = self.leaks.binary_search_by_key(&order(&leak), order) {
            self.leaks.insert(index, leak);
        }
    }
}

impl Leak {
    /// What is wrong with dropping `object`, if anything.
    pub fn of(object: &Object) -> Option<Self> {
        let typestate = object.typestate.as_ref()?;
        let Typestate { protocol, knowledge, since, is_template, .. } = *typestate;
        let class = object.class(protocol);
        Some(Self {
            class,
            protocol,
            state: typestate.unfinished()?,
            birth: object.birth,
            since: since?,
            knowledge,
            is_template,
        })
    }
}
