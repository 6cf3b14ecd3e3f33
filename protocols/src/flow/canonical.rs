//! Copies of a heap in which nodes are numbered as they are reached, so that equal shapes compare equal.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHasher;

use super::object::{Key, Node, Object, Typestate, Value};
use super::state::{Leak, STATICS, State};

const UNSEEN: u32 = u32::MAX;

/// Copies nodes breadth first.
struct Copier<'a> {
    source: &'a State,
    /// The new index of each old node.
    new: Vec<u32>,
    /// The old index of each new node.
    old: Vec<u32>,
}

impl<'a> Copier<'a> {
    fn new(source: &'a State) -> Self {
        let mut copier = Self { source, new: vec![UNSEEN; source.heap.len()], old: Vec::new() };
        copier.reach(STATICS);
        copier
    }

    fn reach(&mut self, value: Value) -> Value {
        let value = self.source.resolve(value);
        let Value::Node(index) = value else { return value };
        if self.new[index as usize] == UNSEEN {
            self.new[index as usize] = self.old.len() as u32;
            self.old.push(index);
        }
        Value::Node(self.new[index as usize])
    }

    fn reach_all(&mut self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|&value| self.reach(value)).collect()
    }

    /// Copies everything that has been reached, and what that reaches through the fields that are `kept`.
    fn heap(&mut self, kept: impl Fn(&Self, Key, Value) -> bool) -> Vec<Node> {
        let mut heap = Vec::with_capacity(self.new.len());
        while let Some(&index) = self.old.get(heap.len()) {
            heap.push(match &self.source.heap[index as usize] {
                Node::Number(range) => Node::Number(*range),
                Node::Either(_) => {
                    let mut alternatives = self.reach_all(&self.source.alternatives(Value::Node(index)));
                    alternatives.sort_unstable();
                    Node::Either(alternatives.into())
                }
                Node::Object(object) => Node::Object(self.object(object, &kept)),
            });
        }
        heap
    }

    fn object(&mut self, object: &Rc<Object>, kept: impl Fn(&Self, Key, Value) -> bool) -> Rc<Object> {
        let mut unchanged = object.fields.iter();
        if unchanged.all(|&(key, value)| kept(self, key, value) && self.reach(value) == value) {
            return object.clone();
        }
        let mut copy = (**object).clone();
        copy.fields.retain(|&(key, value)| kept(self, key, value));
        copy.fields.iter_mut().for_each(|(_, value)| *value = self.reach(*value));
        copy.into()
    }

    /// Closing an object that is finished matters only while something else holds it.
    fn is_needed(&self, key: Key, value: Value) -> bool {
        let Key::Closes(_) = key else { return true };
        let is_held =
            matches!(self.source.resolve(value), Value::Node(index) if self.new[index as usize] != UNSEEN);
        let has_links = |object: &Object| object.fields.iter().any(|(key, _)| matches!(key, Key::Closes(_)));
        is_held
            || self.source.object(value).is_none_or(|object| Leak::of(object).is_some() || has_links(object))
    }
}

impl State {
    /// The same state without what it cannot reach, where an unfinished object becomes a leak.
    pub fn tidied(&self) -> Self {
        let mut copier = Copier::new(self);
        let (entry, owner) = (copier.reach_all(&self.entry), copier.reach(self.owner));
        let slots = copier.reach_all(&self.slots);
        let mut tidy =
            Self { slots, heap: copier.heap(Copier::is_needed), entry, owner, leaks: self.leaks.clone() };
        for (node, new) in self.heap.iter().zip(copier.new) {
            if let (Node::Object(object), UNSEEN) = (node, new)
                && let Some(leak) = Leak::of(object)
            {
                tidy.add_leak(leak);
            }
        }
        tidy
    }

    /// The state in which a callee starts, and where each of its nodes is in this one.
    pub fn for_callee(&self, arguments: &[Value], owner: Value) -> (Self, Vec<u32>) {
        let mut copier = Copier::new(self);
        let (owner, slots) = (copier.reach(owner), copier.reach_all(arguments));
        let heap = copier.heap(|_, _, _| true);
        let entry = (0..heap.len() as u32).map(Value::Node).collect();
        let mut callee = Self { slots, heap, entry, owner, leaks: Vec::new() };
        callee.change_typestates(|it| (it.called != 0).then(|| Typestate { called: 0, ..it.clone() }));
        (callee, copier.old)
    }

    /// Takes over what a callee did to the nodes at `origins`, and returns the value in its only slot. The
    /// nodes here keep their indices. `handlers` are those around the call.
    pub fn absorb(&mut self, callee: &Self, origins: &[u32], handlers: u64) -> Value {
        let mut places = vec![UNSEEN; callee.heap.len()];
        let is_object = |node: &Node| matches!(node, Node::Object(_));
        for (&value, &origin) in callee.entry.iter().zip(origins) {
            if let Value::Node(index) = value
                && places[index as usize] == UNSEEN
                && is_object(&callee.heap[index as usize]) == is_object(&self.heap[origin as usize])
            {
                places[index as usize] = origin;
            }
        }
        for place in places.iter_mut().filter(|place| **place == UNSEEN) {
            *place = self.heap.len() as u32;
            self.heap.push(Node::Either([Value::Any].into()));
        }
        let moved =
            |value| if let Value::Node(index) = value { Value::Node(places[index as usize]) } else { value };
        for (node, &place) in callee.heap.iter().zip(&places) {
            self.heap[place as usize] = match node {
                Node::Number(range) => Node::Number(*range),
                Node::Either(alternatives) => Node::Either(alternatives.iter().copied().map(moved).collect()),
                Node::Object(object) => {
                    let mut object = object.clone();
                    if object.fields.iter().any(|&(_, value)| moved(value) != value) {
                        Rc::make_mut(&mut object)
                            .fields
                            .iter_mut()
                            .for_each(|(_, value)| *value = moved(*value));
                    }
                    if let Some(now) = object.typestate.as_ref().filter(|it| it.protocol.has_try()) {
                        let before = match &self.heap[place as usize] {
                            Node::Object(before) => before.typestate.as_ref().map_or(0, |it| it.called),
                            _ => 0,
                        };
                        let called = before | if now.called == 0 { 0 } else { handlers | Typestate::CALLED };
                        Rc::make_mut(&mut object).typestate = Some(Typestate { called, ..now.clone() });
                    }
                    Node::Object(object)
                }
            };
        }
        for (&value, &origin) in callee.entry.iter().zip(origins) {
            if moved(value) != Value::Node(origin) {
                self.heap[origin as usize] = Node::Either([moved(value)].into());
            }
        }
        callee.leaks.iter().for_each(|&leak| self.add_leak(leak));
        moved(callee.slots[0])
    }

    /// Of a tidy state, a hash of each tracked object's state and of the ways to it. States that agree on it can
    /// be joined with little loss.
    pub fn fingerprint(&self) -> u64 {
        let mut paths = vec![0; self.heap.len()];
        let mut fingerprint = 0_u64;
        let mut follow = |paths: &mut [u64], value: Value, path: u64| {
            let Value::Node(index) = value else { return };
            if paths[index as usize] == 0 {
                paths[index as usize] = path;
            }
            if let Some(container) = self.object(value).filter(|object| object.is_folded()) {
                fingerprint = fingerprint.wrapping_add(hash((path, container.fold_form())));
            }
            if let Some(typestate) = self.object(value).and_then(Object::tracked) {
                fingerprint = fingerprint.wrapping_add(hash((path, typestate)));
            }
        };
        for (number, &value) in self.entry.iter().enumerate() {
            follow(&mut paths, value, hash((1, number)));
        }
        for (number, &value) in self.slots.iter().enumerate() {
            follow(&mut paths, value, hash((2, number)));
        }
        for (index, node) in self.heap.iter().enumerate() {
            let path = paths[index];
            match node {
                Node::Number(_) => {}
                Node::Either(alternatives) => {
                    alternatives.iter().for_each(|&it| follow(&mut paths, it, path))
                }
                Node::Object(object) => {
                    object
                        .fields
                        .iter()
                        .for_each(|&(key, value)| follow(&mut paths, value, hash((path, key))));
                }
            }
        }
        fingerprint
    }
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    // Fx is linear, so that sums of its hashes would collide.
    let mixed = hasher.finish().wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ mixed >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
