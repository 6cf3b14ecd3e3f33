//! What becomes of objects that other code can get at, or that there are too many of.

use rustc_hash::FxHashMap;
use wiretap_bytecode::access::{ENUM, SYNTHETIC};

use super::object::{Birth, Key, Knowledge, Node, Object, Site, Type, Value};
use super::state::{STATICS, State};

/// How many objects from one site are still followed once a loop or a recursion keeps making more.
const MOST_KEPT: usize = 2;

/// What a state has given up, of which the machine must take note.
#[derive(Default)]
pub struct Losses {
    /// Objects, as they were, whose calls can no longer all be seen.
    pub untracked: Vec<Object>,
    /// The types of objects whose methods other code can now call.
    pub exposed: Vec<Type>,
}

impl State {
    /// Hands what `roots` reach to a library's clients, who then have the duty to finish it.
    pub fn publish(&mut self, roots: &[Value]) {
        for value in self.reachable(roots) {
            if self.object(value).is_some_and(|object| !object.is_shared || object.has_duty())
                && let Some(object) = self.object_mut(value)
            {
                object.is_shared = true;
                if let Some(typestate) = object.typestate.as_mut().filter(|it| !it.protocol.is_lock()) {
                    typestate.since = None;
                }
            }
        }
    }

    /// Hands what `roots` reach to code that is not followed, which may write its fields and call it. Only the
    /// protocols of the `spared` objects are still followed.
    pub fn surrender(&mut self, roots: &[Value], spared: &[Value], losses: &mut Losses) {
        for value in self.reachable(roots) {
            let is_spared = spared.iter().any(|&spared| self.resolve(spared) == value);
            let is_exact = |object: &Object| {
                let typestate =
                    object.typestate.as_ref().filter(|it| !it.protocol.is_lock() || !object.is_shared);
                !is_spared
                    && typestate
                        .is_some_and(|it| it.knowledge != Knowledge::Assumed || object.tracked().is_some())
            };
            let has_unstable = |object: &Object| object.fields.iter().any(|(key, _)| !key.is_stable());
            if self.object(value).is_some_and(|it| it.is_shared && !is_exact(it) && !has_unstable(it)) {
                continue;
            }
            let Some(object) = self.object_mut(value) else { continue };
            if is_exact(object) {
                losses.untracked.push(object.clone());
                object.typestate = object.typestate.as_ref().map(|typestate| typestate.blurred());
            }
            if !object.is_shared {
                losses.exposed.push(object.kind);
            }
            object.is_shared = true;
            object.fields.retain(|(key, _)| key.is_stable());
        }
    }

    /// Surrenders the farthest objects of each site that has more of them here than in `earlier`.
    pub fn stop_growth(&mut self, earlier: &Self, losses: &mut Losses) {
        let before = earlier.by_site((0..earlier.heap.len() as u32).map(Value::Node));
        let pinned: Vec<_> = self.entry.iter().flat_map(|&value| self.alternatives(value)).collect();
        for (site, objects) in self.by_site(self.reachable(&self.roots())) {
            let allowed = before.get(&site).map_or(0, Vec::len).max(MOST_KEPT);
            let excess: Vec<_> =
                objects.into_iter().skip(allowed).filter(|it| !pinned.contains(it)).collect();
            self.cut_off(&excess, losses);
        }
    }

    /// Forgets enough of what `arguments` reach that a recursive method has few ways left to be entered.
    pub fn generalise(&mut self, arguments: &[Value], losses: &mut Losses) {
        let objects = self.reachable(&[arguments, &[STATICS]].concat());
        for (_, same_site) in self.by_site(objects.iter().copied()) {
            self.cut_off(same_site.get(MOST_KEPT..).unwrap_or_default(), losses);
        }
        for value in objects {
            let Some(object) = self.object(value).filter(|object| !is_constant(object)) else { continue };
            let counts =
                object.fields.iter().filter(|(key, value)| self.is_count(*value) && *key != Key::Length);
            for (key, _) in counts.copied().collect::<Vec<_>>() {
                self.set(value, key, Value::Any);
            }
        }
    }

    /// Whether `value` is a number that is no flag, or a computed string, so that it could take ever more values.
    pub fn is_count(&self, value: Value) -> bool {
        match self.resolve(value) {
            Value::Int(number) | Value::Boxed(number) => !matches!(number, 0 | 1),
            text @ Value::Text(_) => text != text.content(),
            value => matches!(self.node(value), Some(Node::Number(range)) if range.low < 0 || range.high > 1),
        }
    }

    /// Surrenders objects, and forgets even their stable fields, through which a chain could go on growing.
    fn cut_off(&mut self, objects: &[Value], losses: &mut Losses) {
        self.surrender(objects, &[], losses);
        for &value in objects {
            if let Some(object) = self.object_mut(value) {
                object.fields.retain(|(_, value)| !matches!(value, Value::Node(_)));
            }
        }
    }

    /// Groups objects by where they come from, leaving out those that lead nowhere and are not followed.
    fn by_site(&self, values: impl IntoIterator<Item = Value>) -> FxHashMap<Birth, Vec<Value>> {
        let mut groups = FxHashMap::<_, Vec<_>>::default();
        for value in values {
            if let Some(Node::Object(object)) = self.node(value)
                && (!object.is_shared
                    || object.has_duty()
                    || object.fields.iter().any(|(_, it)| matches!(it, Value::Node(_))))
                && value != STATICS
                && !matches!(object.birth, Birth::Unknown | Birth::Client)
            {
                groups.entry(object.birth).or_default().push(value);
            }
        }
        groups
    }
}

/// Whether an object is an enum constant or the table of a `switch` on enums, whose numbers never change.
fn is_constant(object: &Object) -> bool {
    let is_table = |site: Site| site.method.name == b"<clinit>" && site.method.class.is(SYNTHETIC);
    object.kind.class().is_some_and(|class| class.is(ENUM))
        || matches!(object.birth, Birth::At(site) if is_table(site))
}
