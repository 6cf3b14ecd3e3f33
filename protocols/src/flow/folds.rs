//! Arrays and lists of any length, whose elements are alike and are held nowhere else.
//!
//! Such a container is folded into a cursor, a template for the elements before it, and one for the rest. An
//! element that is used is copied out of its template, so it takes strong updates, and a loop over them all
//! moves each from one side to the other.

use super::arrays::MOST_ELEMENTS;
use super::object::{FoldPart, Key, Knowledge, Object, Type, Value};
use super::range::Range;
use super::sharing::Losses;
use super::state::State;

/// The [parts](FoldPart) of a folded container. A side that is known to be empty has no template.
#[derive(Clone, Copy, Default)]
struct Fold {
    cursor: Option<Value>,
    backward: Option<Value>,
    next: Option<Value>,
    before: Option<Value>,
    current: Option<Value>,
    after: Option<Value>,
}

/// Changes one container in a copy of a state, so that a change which fails halfway leaves no trace.
pub struct Folder<'a> {
    state: State,
    container: Value,
    fold: Fold,
    /// What the instruction holds, besides the frame.
    in_hand: &'a [Value],
    losses: Losses,
}

impl Fold {
    fn of(object: &Object) -> Self {
        let [cursor, backward, next, before, current, after] =
            FoldPart::ALL.map(|part| object.listed(Key::Fold(part)));
        Self { cursor, backward, next, before, current, after }
    }

    fn fields(self) -> impl Iterator<Item = (Key, Value)> {
        let values = [self.cursor, self.backward, self.next, self.before, self.current, self.after];
        FoldPart::ALL.into_iter().zip(values).filter_map(|(part, value)| Some((Key::Fold(part), value?)))
    }
}

impl Object {
    pub fn is_folded(&self) -> bool {
        self.listed(Key::Fold(FoldPart::Cursor)).is_some()
    }

    /// Which parts of a fold it has. Only containers that agree on this can be joined.
    pub fn fold_form(&self) -> [bool; 6] {
        FoldPart::ALL.map(|part| self.listed(Key::Fold(part)).is_some())
    }

    fn size_key(&self) -> Key {
        if self.kind == Type::Array { Key::Length } else { Key::Size }
    }

    /// Whether it no longer takes part in the check, after a violation.
    fn is_broken(&self) -> bool {
        self.typestate.as_ref().is_some_and(|typestate| typestate.states.is_empty())
    }

    fn is_like(&self, other: &Self) -> bool {
        let progress = |object: &Self| {
            let typestate = object.typestate.as_ref().filter(|it| it.knowledge != Knowledge::Assumed)?;
            Some((typestate.states.clone(), typestate.called, typestate.since))
        };
        (self.kind, self.birth, self.is_shared) == (other.kind, other.birth, false)
            && !other.is_shared
            && (other.is_broken() || progress(self).is_some() && progress(self) == progress(other))
    }
}

impl State {
    pub fn is_folded(&self, container: Value) -> bool {
        self.object(container).is_some_and(Object::is_folded)
    }

    pub fn folded_containers(&self) -> Vec<Value> {
        (0..self.heap.len() as u32).map(Value::Node).filter(|&it| self.is_folded(it)).collect()
    }

    /// Applies `change` to a container, unless it gives `None`.
    pub fn refold<T>(
        &mut self,
        container: Value,
        in_hand: &[Value],
        losses: &mut Losses,
        change: impl FnOnce(&mut Folder) -> Option<T>,
    ) -> Option<T> {
        let fold = Fold::of(self.object(container).filter(|object| !object.is_shared)?);
        let mut folder = Folder { state: self.clone(), container, fold, in_hand, losses: Losses::default() };
        folder.state.object_mut(container)?.fields.retain(|(key, _)| !matches!(key, Key::Fold(_)));
        // The elements' fields may lead back to the container, and so have taken it along to other code.
        let result =
            change(&mut folder).filter(|_| folder.state.object(container).is_some_and(|it| !it.is_shared))?;
        folder.fold.fields().for_each(|(key, value)| folder.state.set(container, key, value));
        losses.untracked.extend(folder.losses.untracked);
        losses.exposed.extend(folder.losses.exposed);
        *self = folder.state;
        Some(result)
    }

    /// Notes that `sum` is `index` plus `step`, which shows the index after a cursor.
    pub fn note_sum(&mut self, index: Value, step: i32, sum: Value) {
        for container in self.folded_containers() {
            let is_backward = self.listed(container, Key::Fold(FoldPart::Backward)).is_some();
            if self.is_at(container, index) && step == if is_backward { -1 } else { 1 } {
                self.set(container, Key::Fold(FoldPart::Next), sum);
            }
        }
    }

    /// Whether the element at `index` is the one that has been copied out.
    pub fn is_at(&self, container: Value, index: Value) -> bool {
        let fold = self.object(container).map(Fold::of).unwrap_or_default();
        fold.current.is_some() && self.is_number(fold.cursor, index)
    }

    /// Notes that `index` is no less than `bound`, which shows when a cursor has come to the end.
    pub fn note_at_least(&mut self, index: Value, bound: Value) {
        for container in self.folded_containers() {
            let Some(object) = self.object(container) else { continue };
            let (fold, size) = (Fold::of(object), object.listed(object.size_key()));
            let rest = if fold.current.is_some() { fold.next } else { fold.cursor };
            let is_past = |(rest, size)| match fold.backward {
                Some(_) => self.range(rest).high < 0,
                None if self.is_number(Some(rest), index) && self.is_number(Some(size), bound) => true,
                None => self.range(rest).low >= self.range(size).high,
            };
            let is_first = |cursor| self.range(cursor).high == 0;
            let is_at_start = fold.backward.and(fold.current).and(fold.cursor).is_some_and(is_first);
            if is_at_start || rest.zip(size).is_some_and(is_past) {
                fold.after.into_iter().for_each(|template| self.discard(template));
                if let Some(object) = self.object_mut(container) {
                    object.fields.retain(|&(key, _)| key != Key::Fold(FoldPart::After));
                }
            }
        }
    }

    fn is_number(&self, known: Option<Value>, number: Value) -> bool {
        known.is_some_and(|known| known != Value::Any && self.resolve(known) == self.resolve(number))
    }

    fn mark_template(&mut self, value: Value, is_template: bool) {
        if let Some(Object { typestate: Some(typestate), .. }) = self.object_mut(value) {
            typestate.is_template = is_template;
        }
    }

    /// Makes an object stand for nothing, so that dropping it is no leak.
    fn discard(&mut self, value: Value) {
        if let Some(object) = self.object_mut(value) {
            object.typestate = None;
        }
    }
}

impl Folder<'_> {
    /// Folds a container whose first `fewest` elements or more have protocols, and whose others are `null`.
    pub fn fold(&mut self, fewest: usize) -> Option<()> {
        let object = self.state.object(self.container).filter(|_| self.fold.cursor.is_none())?;
        let elements: Vec<_> = (0..).map_while(|index| object.listed(Key::Element(index))).collect();
        let listed = object.fields.iter().filter(|(key, _)| matches!(key, Key::Element(_))).count();
        let cursor = Value::Int(elements.len() as i32);
        let is_full = self.size() == Some(cursor);
        let has_protocols = elements.iter().all(|&it| self.state.typestate(it).is_some());
        (has_protocols && listed == elements.len() && listed >= fewest).then_some(())?;
        (is_full || object.kind == Type::Array).then_some(())?;
        self.state.object_mut(self.container)?.fields.retain(|(key, _)| !matches!(key, Key::Element(_)));
        let (before, after) = (self.merge(&[], &elements)?, (!is_full).then_some(Value::NULL));
        self.fold = Fold { cursor: Some(cursor), before, after, ..Fold::default() };
        Some(())
    }

    /// Lists the elements one by one again, if there is a known small number of them.
    pub fn unfold(&mut self) -> Option<()> {
        let Fold { cursor, backward, before, current, after, .. } = std::mem::take(&mut self.fold);
        let (Value::Int(size @ ..=MOST_ELEMENTS), Value::Int(cursor)) =
            (self.size()?, self.state.resolve(cursor?))
        else {
            return None;
        };
        let element = |index| match current {
            Some(current) if index == cursor => Some(current),
            _ => self.copy(if index != cursor && (index < cursor) == backward.is_none() {
                before
            } else {
                after
            }?),
        };
        let elements: Vec<_> = (0..size).map(element).collect::<Option<_>>()?;
        before.into_iter().chain(after).for_each(|template| self.state.discard(template));
        let key = self.state.object(self.container)?.size_key();
        self.state.set_elements(self.container, key, &elements);
        Some(())
    }

    /// Makes one template stand for all the elements.
    pub fn settle(&mut self) -> Option<()> {
        let Fold { cursor, before, current, after, .. } = self.fold;
        let templates: Vec<_> = cursor.map(|_| after.into_iter().chain(before))?.collect();
        let after = self.merge(&templates, current.as_slice())?;
        self.fold = Fold { cursor: Some(Value::Int(0)), after, ..Fold::default() };
        Some(())
    }

    /// Does the same only if an element has been copied out.
    pub fn take_back(&mut self) -> Option<()> {
        self.fold.current.and_then(|_| self.settle())
    }

    /// Starts a sweep from the end, if `last` is one less than a number that is the container's size.
    pub fn turn_round(&mut self, number: Value, last: Value) -> Option<()> {
        self.state.is_number(self.size(), number).then(|| self.settle())??;
        (self.fold.cursor, self.fold.backward) = (Some(last), Some(Value::Int(1)));
        Some(())
    }

    /// Moves the cursor to an index that is within bounds, and gives the element there.
    pub fn focus(&mut self, index: Value) -> Option<Value> {
        let Fold { cursor, backward, next, before, current, after } = self.fold;
        if self.state.is_number(next, index) {
            let before = self.merge(before.as_slice(), current.as_slice())?;
            self.fold = Fold { cursor: next, backward, before, after, ..Fold::default() };
        } else if !self.state.is_number(cursor, index) {
            self.settle()?;
            if self.state.range(index) != Range::only(0) {
                (self.fold.cursor, self.fold.before) =
                    (Some(index), Some(self.copy_template(self.fold.after?)?));
            }
        }
        if self.fold.current.is_none() {
            self.fold.current = Some(self.copy(self.fold.after?)?);
        }
        self.fold.current
    }

    /// Adds an element at one end of a list.
    pub fn add(&mut self, element: Value, is_first: bool) -> Option<()> {
        self.settle()?;
        if !is_first {
            self.fold = Fold { cursor: self.size(), before: self.fold.after, ..Fold::default() };
        }
        self.fold.current = Some(element);
        self.resize(1)
    }

    /// Takes an element out of a list that is not empty. All are alike, so it does not matter which.
    pub fn take(&mut self) -> Option<Value> {
        self.settle()?;
        self.resize(-1)?;
        let template = self.fold.after?;
        let element = self.copy(template);
        if self.size()? == Value::Int(0) {
            self.state.discard(template);
            self.fold.after = None;
        }
        element
    }

    fn size(&self) -> Option<Value> {
        self.state.listed(self.container, self.state.object(self.container)?.size_key())
    }

    fn resize(&mut self, by: i64) -> Option<()> {
        // No list comes near the limit of an `int`.
        let old = self.state.range(self.size()?).clamped(0, i64::from(i32::MAX) - 1)?;
        let size = self.state.add_number(old.sum(Range::only(1), by)?);
        self.state.set(self.container, Key::Size, size);
        Some(())
    }

    /// One of the elements that a template stands for.
    fn copy(&mut self, template: Value) -> Option<Value> {
        let element = self.copy_template(template)?;
        self.state.mark_template(element, false);
        Some(element)
    }

    fn copy_template(&mut self, template: Value) -> Option<Value> {
        let template = self.state.resolve(template);
        let Value::Node(_) = template else { return Some(template) };
        let mut element = self.state.object(template)?.clone();
        // A node would say that all the elements have the same number there.
        element
            .fields
            .iter_mut()
            .filter(|(_, it)| matches!(it, Value::Node(_)))
            .for_each(|it| it.1 = Value::Any);
        Some(self.state.add_object(element))
    }

    /// One template for some templates and elements, or none if there are none. Fails unless they are alike.
    fn merge(&mut self, templates: &[Value], elements: &[Value]) -> Option<Option<Value>> {
        let mut all: Vec<_> = templates.iter().chain(elements).map(|&it| self.state.resolve(it)).collect();
        if !all.iter().any(|it| matches!(it, Value::Node(_))) {
            return all.windows(2).all(|pair| pair[0] == pair[1]).then_some(all.first().copied());
        }
        let held = self.state.reachable(&[&self.state.roots(), self.in_hand].concat());
        let is_alone = |at: usize| !held.contains(&all[at]) && !all[..at].contains(&all[at]);
        (templates.len()..all.len()).all(is_alone).then_some(())?;
        all.sort_by_key(|&it| self.state.object(it).is_some_and(Object::is_broken));
        let objects: Vec<_> = all.iter().map(|&it| self.state.object(it)).collect::<Option<_>>()?;
        let mut template = objects[0].clone();
        let contents: Vec<_> = objects.iter().flat_map(|it| &it.fields).map(|&(_, value)| value).collect();
        (objects.iter().all(|it| template.is_like(it)) && !self.state.reaches_tracked(&contents))
            .then_some(())?;
        for &(key, value) in objects.iter().flat_map(|it| &it.fields) {
            if matches!(value, Value::Node(_)) || objects.iter().any(|it| it.get(key) != Some(value)) {
                template.set(key, Value::Any);
            }
        }
        self.state.surrender(&contents, &[], &mut self.losses);
        all[1..].iter().for_each(|&merged| self.state.discard(merged));
        *self.state.object_mut(all[0])? = template;
        self.state.mark_template(all[0], true);
        Some(Some(all[0]))
    }
}
