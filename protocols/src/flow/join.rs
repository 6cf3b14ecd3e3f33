//! One state that covers two.
//!
//! Objects of the two heaps are paired as they are met, and a pair becomes one object. Any pairing is sound,
//! since a value that leads to unpaired objects becomes an `Either` of them.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::object::{Birth, Key, Knowledge, Node, Object, Type, Typestate, Value};
use super::range::Range;
use super::sharing::Losses;
use super::state::State;
use super::steps::sorted;

/// The most objects that one value may be known to be among.
const MOST_ALTERNATIVES: usize = 16;

/// Something from the earlier state, the later one, or both.
type Pair<T> = [Option<T>; 2];

struct Joiner<'a> {
    sides: [&'a State; 2],
    cover: fn(Range, Range) -> Range,
    has_folds: bool,
    /// What each object of each side has become.
    placed: [Vec<Option<Value>>; 2],
    symbols: FxHashMap<Pair<Value>, Value>,
    joined: State,
    /// The objects that have a place, and what they are made from.
    objects: Vec<(Value, Pair<&'a Object>)>,
    /// Objects that were shared on one side only.
    half_shared: Vec<Value>,
    /// Objects that some value may be, though it no longer says so.
    dropped: Vec<Value>,
}

impl State {
    /// Covers two tidy states with as many slots. The result is not tidy.
    pub fn join(&self, later: &Self, widens: bool, losses: &mut Losses) -> Self {
        let sides = [self, later];
        let mut joiner = Joiner {
            sides,
            cover: if widens { Range::widened } else { Range::hull },
            has_folds: self.heap.iter().any(|node| matches!(node, Node::Object(it) if it.is_folded())),
            placed: sides.map(|side| vec![None; side.heap.len()]),
            symbols: FxHashMap::default(),
            joined: Self {
                heap: Vec::with_capacity(self.heap.len()),
                leaks: self.leaks.clone(),
                ..Self::new(false)
            },
            objects: Vec::new(),
            half_shared: Vec::new(),
            dropped: Vec::new(),
        };
        let entry = self.entry.iter().zip(&later.entry);
        for (&a, &b) in
            entry.clone().filter(|&(&a, &b)| self.object(a).is_some() && later.object(b).is_some())
        {
            joiner.pair(a, b, true);
        }
        joiner.joined.entry = entry.map(|(&a, &b)| joiner.value([Some(a), Some(b)])).collect();
        joiner.joined.owner = joiner.value([Some(self.owner), Some(later.owner)]);
        let slots = self.slots.iter().zip(&later.slots);
        joiner.joined.slots = slots.map(|(&a, &b)| joiner.value([Some(a), Some(b)])).collect();
        let mut next = 0;
        while let Some(&(place, sources)) = joiner.objects.get(next) {
            let object = joiner.object(place, sources, losses);
            if let Value::Node(index) = place {
                joiner.joined.heap[index as usize] = Node::Object(object.into());
            }
            next += 1;
        }
        let Joiner { mut joined, half_shared, dropped, .. } = joiner;
        joined.surrender(&half_shared, &half_shared, losses);
        joined.surrender(&dropped, &[], losses);
        later.leaks.iter().for_each(|&leak| joined.add_leak(leak));
        joined
    }
}

impl<'a> Joiner<'a> {
    fn value(&mut self, values: Pair<Value>) -> Value {
        let values = [0, 1].map(|side| values[side].map(|value| self.sides[side].resolve(value)));
        let mut present = values.iter().flatten();
        let first = present.next().copied().unwrap_or(Value::Any);
        if !matches!(first, Value::Node(_)) && present.all(|&other| other == first) {
            return first;
        }
        if let Some(&known) = self.symbols.get(&values) {
            return known;
        }
        let is_number = |side: usize| match values[side] {
            Some(node @ Value::Node(_)) => matches!(self.sides[side].node(node), Some(Node::Number(_))),
            other => matches!(other, None | Some(Value::Int(_) | Value::Any)),
        };
        let are_numbers = is_number(0) && is_number(1);
        let joined = if !are_numbers {
            self.reference(values)
        } else if values.contains(&Some(Value::Any)) {
            Value::Any
        } else {
            let ranges = [0, 1].map(|side| values[side].map(|value| self.sides[side].range(value)));
            self.joined.add_number(ranges.into_iter().flatten().reduce(self.cover).unwrap_or(Range::ALL))
        };
        // Numbers that are equal on each side stay equal, as a loop's index and a container's cursor must.
        if values.iter().any(|value| matches!(value, Some(Value::Node(_)))) || self.has_folds && are_numbers {
            self.symbols.insert(values, joined);
        }
        joined
    }

    fn reference(&mut self, values: Pair<Value>) -> Value {
        let mut alternatives =
            [0, 1].map(|side| values[side].map_or(Vec::new(), |it| self.sides[side].alternatives(it)));
        for &b in &alternatives[1] {
            alternatives[0].iter().for_each(|&a| self.pair(a, b, false));
        }
        let mut all = BTreeSet::from_iter(self.merge_loose(&mut alternatives));
        for (side, alternatives) in alternatives.into_iter().enumerate() {
            all.extend(alternatives.into_iter().map(|value| self.place(side, value)));
        }
        // Strings and boxes hold nothing that matters, and a loop could make ever more of them.
        if all.iter().filter(|value| matches!(value, Value::Text(_) | Value::Boxed(_))).count() > 1 {
            all.insert(Value::Any);
        }
        if all.contains(&Value::Any) {
            all.retain(|value| matches!(value, Value::Any | Value::Node(_)));
        }
        if all.len() > MOST_ALTERNATIVES {
            self.dropped.extend(all);
            return Value::Any;
        }
        match all.first() {
            Some(&only) if all.len() == 1 => only,
            _ => self.joined.add(Node::Either(all.into_iter().collect())),
        }
    }

    /// If several of the alternatives are shared and lead to nothing that is tracked, takes them out and returns
    /// one unknown object in their stead.
    fn merge_loose(&mut self, alternatives: &mut [Vec<Value>; 2]) -> Option<Value> {
        let mut loose = Vec::new();
        for (side, state) in self.sides.into_iter().enumerate() {
            for &value in &alternatives[side] {
                if let (Value::Node(index), Some(object)) = (value, state.object(value))
                    && object.is_shared
                {
                    loose.push((side, value, object, self.placed[side][index as usize]));
                }
            }
        }
        let are_one = |loose: &[(_, _, _, Option<Value>)]| {
            loose.windows(2).all(|it| it[0].3.is_some() && it[0].3 == it[1].3)
        };
        if !are_one(&loose) {
            loose.retain(|&(side, value, ..)| !self.sides[side].reaches_tracked(&[value]));
        }
        if are_one(&loose) {
            return None;
        }
        loose.iter().for_each(|&(side, value, ..)| alternatives[side].retain(|&other| other != value));
        let kind = loose.iter().map(|it| it.2.kind).reduce(common_type)?;
        Some(self.joined.add_object(Object::foreign(kind)))
    }

    /// Makes one object of two, if both are still free and they are alike or are known to be the same.
    fn pair(&mut self, a: Value, b: Value, are_same: bool) {
        let (Value::Node(i), Value::Node(j)) = (a, b) else { return };
        let (Some(first), Some(second)) = (self.sides[0].object(a), self.sides[1].object(b)) else { return };
        let is_foreign = |object: &Object| !matches!(object.birth, Birth::At(_) | Birth::Launch);
        let are_alike = (first.birth, first.kind) == (second.birth, second.kind)
            || is_foreign(first) && is_foreign(second);
        if (are_same || are_alike) && self.placed[0][i as usize].or(self.placed[1][j as usize]).is_none() {
            let place = self.reserve([Some(first), Some(second)]);
            (self.placed[0][i as usize], self.placed[1][j as usize]) = (Some(place), Some(place));
        }
    }

    fn place(&mut self, side: usize, value: Value) -> Value {
        let Value::Node(index) = value else { return value };
        let Some(object) = self.sides[side].object(value) else { return Value::Any };
        let place = self.placed[side][index as usize]
            .unwrap_or_else(|| self.reserve([0, 1].map(|it| (it == side).then_some(object))));
        *self.placed[side][index as usize].insert(place)
    }

    fn reserve(&mut self, sources: Pair<&'a Object>) -> Value {
        let place = self.joined.add(Node::Number(Range::ALL));
        self.objects.push((place, sources));
        place
    }

    fn object(&mut self, place: Value, sources: Pair<&'a Object>, losses: &mut Losses) -> Object {
        let [Some(a), Some(b)] = sources else {
            let side = usize::from(sources[0].is_none());
            return sources[side]
                .map_or(Object::foreign(Type::Unknown), |object| self.unpaired(side, object));
        };
        if a.is_shared != b.is_shared {
            self.half_shared.push(place);
        } else if a.fold_form() != b.fold_form() {
            self.dropped.push(place);
        }
        let mut keys: Vec<_> = a.fields.iter().chain(&b.fields).map(|&(key, _)| key).collect();
        keys.sort_unstable();
        keys.dedup();
        let mut fields = Vec::with_capacity(keys.len());
        for key in keys {
            match [a.get(key), b.get(key)] {
                both @ [Some(_), Some(_)] => fields.push((key, self.value(both))),
                one if a.is_shared != b.is_shared || matches!(key, Key::Closes(_)) => {
                    fields.push((key, self.value(one.map(|value| value.or(Some(Value::Any))))));
                }
                _ => {}
            }
        }
        Object {
            kind: common_type(a.kind, b.kind),
            birth: if a.birth == b.birth { a.birth } else { Birth::Unknown },
            is_shared: a.is_shared && b.is_shared,
            fields,
            typestate: join_typestates(a, b, losses),
        }
    }

    /// The object exists on one side only, which the join no longer shows.
    fn unpaired(&mut self, side: usize, object: &Object) -> Object {
        let mut copy = object.clone();
        for (_, value) in &mut copy.fields {
            *value = self.value([0, 1].map(|it| (it == side).then_some(*value)));
        }
        if let Some(typestate) = &mut copy.typestate {
            typestate.knowledge = typestate.knowledge.max(Knowledge::Merged);
        }
        copy
    }
}

fn join_typestates(a: &Object, b: &Object, losses: &mut Losses) -> Option<Typestate> {
    let joined = match (&a.typestate, &b.typestate) {
        (Some(first), Some(second)) if first == second => return Some(first.clone()),
        (Some(first), Some(second)) if first.protocol == second.protocol => Some(Typestate {
            protocol: first.protocol,
            states: sorted(first.states.iter().chain(&*second.states).copied()),
            knowledge: first.knowledge.max(second.knowledge).max(Knowledge::Merged),
            called: first.called | second.called,
            since: first.since.or(second.since),
            trust: first.trust.max(second.trust),
            is_template: first.is_template || second.is_template,
        }),
        _ => None,
    };
    if joined.as_ref().is_none_or(|joined| joined.knowledge == Knowledge::Assumed) {
        losses.untracked.extend([a, b].into_iter().filter(|it| it.tracked().is_some()).cloned());
    }
    joined.filter(|_| a.tracked().or(b.tracked()).is_some())
}

fn common_type(a: Type, b: Type) -> Type {
    let common = a.class().zip(b.class()).and_then(|(a, b)| {
        if a.is_subtype_of(b) { Some(b) } else { a.lineage().find(|&ancestor| b.is_subtype_of(ancestor)) }
    });
    if a == b { a } else { common.map_or(Type::Unknown, Type::Below) }
}
