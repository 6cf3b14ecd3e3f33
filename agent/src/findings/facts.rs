//! Points-to facts. Each object carries its allocation site as a label in its header.

use parking_lot::Mutex;
use wiretap_history::Names;
use wiretap_recorders::Finding;
use wiretap_recorders::rows::{Fact, Holder};

use super::memory::Known;
use super::{Place, method_name, place, report};
use crate::agent;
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

pub struct Facts(Mutex<Known>);

impl Facts {
    pub fn new() -> Facts {
        Facts(Mutex::new(Known::new(true)))
    }
}

/// The label in one of a key's words, if its object has one.
pub fn label_in(word: u64) -> Option<u32> {
    (word & BY_CLASS == 0).then_some(word as u32).filter(|&label| label != 0)
}

/// `WiretapFacts.firstSeen`.
pub fn first_seen(call: &NativeCall) -> i64 {
    let (agent, key @ [first, second]) = (agent(), [1, 2].map(|index| call.number(index) as u64));
    agent.findings.facts.as_ref().expect("only wanted findings have probes").0.lock().add(key);
    let class_of =
        |object: Object| agent.generated.exported_name(&agent.jvmti.class_name(call.env.class_of(object)));
    let [base_class, class] = [3, 4].map(|index| call.object(index).map(class_of).unwrap_or_default());

    let fact = agent.catalog.with_names(|names| {
        let subject = (first >> ABSTRACTION_BITS) as u32 - 1;
        let (kind, member, index) = match (second >> ABSTRACTION_BITS) as u32 {
            RECEIVER => (Holder::Receiver, method_name(names, subject), None),
            RETURN => (Holder::Return, method_name(names, subject), None),
            FIELD if base_class.is_empty() => (Holder::Static, field_name(names, subject), None),
            FIELD => (Holder::Field, field_name(names, subject), None),
            ELEMENT => (Holder::Element, String::new(), None),
            parameter => (Holder::Parameter, method_name(names, subject), Some(parameter - FIRST_PARAMETER)),
        };
        let [(site, line), (base_site, _)] = [first, second].map(|word| allocation_site(names, word));
        Fact { kind, member, index, base_site, base_class, site, line, class }
    });
    report(Finding::Fact(&fact));
    0
}

fn allocation_site(names: &Names, word: u64) -> (String, Option<u32>) {
    match label_in(word).map(|label| place(names, label - 1)) {
        Some(Place { method, offset: Some(offset), line, .. }) => (format!("{method}!{offset}"), line),
        _ => (String::new(), None),
    }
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
