//! Which untraced methods have returned an object. Its label stands for that set, so nothing keeps it alive.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wiretap_recorders::Finding;

use super::facts::{LABELS, label_in, subject_in};
use super::memory::Known;
use super::{place, report};
use crate::agent;
use crate::classes::Unloaded;
use crate::jvm::{Env, NativeCall, Object};

pub struct Returners(Option<Mutex<Sets>>);

struct Sets {
    /// From a site and a label or class, to the label that the object then gets.
    known: Known,
    /// The sorted methods of each label. The first has none.
    by_label: Vec<Vec<String>>,
    labels: FxHashMap<Vec<String>, u32>,
}

impl Returners {
    pub fn new(by_object: bool) -> Returners {
        let sets =
            || Sets { known: Known::new(false), by_label: vec![Vec::new()], labels: FxHashMap::default() };
        Returners(by_object.then(sets).map(Mutex::new))
    }

    pub fn forget(&self, unloaded: &Unloaded) {
        if let Some(sets) = &self.0 {
            sets.lock().known.retain(|[key, _]| !unloaded.has_site(subject_in(key)));
        }
    }
}

impl Sets {
    /// The label for one more method; 0 if that changes nothing, or if the labels have run out.
    fn with(&mut self, label: u32, method: String) -> u32 {
        let mut methods = self.by_label[label as usize].clone();
        let Err(place) = methods.binary_search(&method) else { return 0 };
        methods.insert(place, method);
        let next = self.by_label.len() as u32;
        match self.labels.get(&methods) {
            Some(&label) => return label,
            None if next == LABELS => {
                agent()
                    .output
                    .skip("objects' origins", "the run has too many sets of them, so later ones are missing");
                return 0;
            }
            None => {}
        }
        self.labels.insert(methods.clone(), next);
        self.by_label.push(methods);
        next
    }
}

/// The methods that a label stands for.
pub fn of_label(label: u32) -> Vec<String> {
    let sets = agent().findings.returners.0.as_ref();
    sets.and_then(|sets| sets.lock().by_label.get(label as usize).cloned()).unwrap_or_default()
}

fn report_returner(site: u32) -> String {
    let method = agent().catalog.with_names(|names| place(names, site).subject);
    report(Finding::Returner(&method));
    method
}

/// `Wiretap.firstReturn`.
pub fn first_return(call: &NativeCall) -> i64 {
    report_returner(call.number(1) as u32);
    0
}

/// `WiretapFacts.firstReturned`.
pub fn first_returned(call: &NativeCall) -> i64 {
    let key = call.number(1) as u64;
    let method = report_returner(subject_in(key));
    let is_of_interest = call.object(2).is_some_and(|object| may_run_traced_code(call.env, object));
    let mut sets = agent().findings.returners.0.as_ref().expect("only wanted findings have probes").lock();
    let label = if is_of_interest { sets.with(label_in(key).unwrap_or(0), method) } else { 0 };
    sets.known.add([key, label.into()]);
    label.into()
}

/// Only such an object can be the receiver of a missed method.
fn may_run_traced_code(env: Env, object: Object) -> bool {
    let (agent, class) = (agent(), env.class_of(object));
    let loader = agent.jvmti.loader_of(env, class);
    agent.plan.selection.traces_jdk()
        || loader.is_some_and(|loader| !agent.java().origins.is_jdk_loader(env, loader))
}
