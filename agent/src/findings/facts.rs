//! Points-to facts. Each object carries its allocation site as a label in its header.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use wiretap_history::{Names, Operation};
use wiretap_recorders::Finding;
use wiretap_recorders::rows::{Fact, Holder};

use super::memory::Known;
use super::{Place, method_name, place, report};
use crate::agent;
use crate::classes::Unloaded;
use crate::jvm::{NativeCall, Object};

/// What of a method or site points to an object. A parameter's place is its index plus `FIRST_PARAMETER`.
pub const RECEIVER: u32 = 0;
pub const RETURN: u32 = 1;
pub const FIELD: u32 = 2;
pub const ELEMENT: u32 = 3;
pub const FIRST_PARAMETER: u32 = 4;

/// Below the subject or place in each of a key's words: a label, or this bit and a class.
pub const ABSTRACTION_BITS: u32 = 33;
const BY_CLASS: u64 = 1 << 32;

/// Labels fit the unused bits of every JDK's header.
pub const LABELS: u32 = 1 << 20;

pub struct Facts {
    known: Mutex<Known>,
    orphans: Mutex<Orphans>,
}

/// An allocation site as `<method>!<offset>`, and its line.
type Origin = (String, Option<u32>);

/// The allocation sites of unloaded classes, whose objects may live on. Labels are few, and so these are.
#[derive(Default)]
struct Orphans {
    by_label: FxHashMap<u32, Arc<Origin>>,
    distinct: FxHashSet<Arc<Origin>>,
}

impl Facts {
    pub fn new() -> Facts {
        Facts { known: Mutex::new(Known::new(true)), orphans: Mutex::default() }
    }

    pub fn forget(&self, unloaded: &Unloaded) {
        let Orphans { by_label, distinct } = &mut *self.orphans.lock();
        let sites = unloaded
            .classes
            .classes()
            .iter()
            .flat_map(|class| (class.first_site + 1..LABELS).zip(&class.sites));
        for (label, _) in sites.filter(|(_, site)| matches!(site.operation, Operation::Allocate(_))) {
            let Some(origin) = origin(&unloaded.classes, label).map(Arc::new) else { continue };
            by_label.insert(label, distinct.get(&origin).cloned().unwrap_or(origin));
            distinct.insert(by_label[&label].clone());
        }
        // A fact that is dropped too soon is only looked up once more.
        self.known.lock().retain(|key @ [first, second]| {
            let is_of_unloaded = match (second >> ABSTRACTION_BITS) as u32 {
                FIELD => unloaded.has_site(subject_in(first)),
                ELEMENT => false,
                _ => unloaded.has_method(subject_in(first)),
            };
            !is_of_unloaded && !key.into_iter().filter_map(label_in).any(|label| unloaded.has_site(label - 1))
        });
    }

    fn allocation_site(&self, names: &Names, word: u64) -> Origin {
        let orphan = |label| self.orphans.lock().by_label.get(&label).map(|origin| Origin::clone(origin));
        label_in(word).and_then(|label| origin(names, label).or_else(|| orphan(label))).unwrap_or_default()
    }
}

/// The method or site in a key's first word.
pub fn subject_in(word: u64) -> u32 {
    (word >> ABSTRACTION_BITS) as u32 - 1
}

/// The label in one of a key's words, if its object has one.
pub fn label_in(word: u64) -> Option<u32> {
    (word & BY_CLASS == 0).then_some(word as u32).filter(|&label| label != 0)
}

/// `WiretapFacts.firstSeen`.
pub fn first_seen(call: &NativeCall) -> i64 {
    let (agent, key @ [first, second]) = (agent(), [1, 2].map(|index| call.number(index) as u64));
    let facts = agent.findings.facts.as_ref().expect("only wanted findings have probes");
    facts.known.lock().add(key);
    let class_of =
        |object: Object| agent.generated.exported_name(&agent.jvmti.class_name(call.env.class_of(object)));
    let [base_class, class] = [3, 4].map(|index| call.object(index).map(class_of).unwrap_or_default());

    let fact = agent.catalog.with_names(|names| {
        let subject = subject_in(first);
        let (kind, member, index) = match (second >> ABSTRACTION_BITS) as u32 {
            RECEIVER => (Holder::Receiver, method_name(names, subject), None),
            RETURN => (Holder::Return, method_name(names, subject), None),
            FIELD if base_class.is_empty() => (Holder::Static, field_name(names, subject), None),
            FIELD => (Holder::Field, field_name(names, subject), None),
            ELEMENT => (Holder::Element, String::new(), None),
            parameter => (Holder::Parameter, method_name(names, subject), Some(parameter - FIRST_PARAMETER)),
        };
        let [(site, line), (base_site, _)] = [first, second].map(|word| facts.allocation_site(names, word));
        Fact { kind, member, index, base_site, base_class, site, line, class }
    });
    report(Finding::Fact(&fact));
    0
}

fn origin(names: &Names, label: u32) -> Option<Origin> {
    let Place { method, offset, line, .. } = place(names, label - 1);
    Some((format!("{method}!{}", offset?), line))
}

/// A field is its declaring class's, if that is known.
fn field_name(names: &Names, site: u32) -> String {
    let Some((class, field)) = names.field_of(site).and_then(|id| names.field(id)) else {
        return place(names, site).subject;
    };
    let mut name = String::new();
    class.spell(field, &mut name);
    name
}
