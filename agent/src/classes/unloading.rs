//! Forgets the classes that the JVM has unloaded, so that memory follows what is loaded and not the length of the run.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use wiretap_history::{Class, LoaderId, MethodId, Names, SiteId};

use crate::agent;
use crate::jvm::{Env, Object, Weak};

/// A sweep is due after this many new classes, or after this share of all, whichever is more.
const FEWEST_PER_SWEEP: usize = 256;
const SHARE_PER_SWEEP: usize = 8;

static WATCH: Mutex<Watch> = Mutex::new(Watch { owners: Vec::new(), until_sweep: FEWEST_PER_SWEEP });

struct Watch {
    /// Each loader's id, with the object that its classes cannot outlive.
    owners: Vec<(LoaderId, Weak)>,
    until_sweep: usize,
}

/// Some classes that can run no more.
pub struct Unloaded {
    loaders: FxHashSet<LoaderId>,
    pub classes: Names,
}

impl Unloaded {
    pub fn has(&self, class: &Class) -> bool {
        class.loaders.first().is_some_and(|loader| self.loaders.contains(loader))
    }

    pub fn has_method(&self, id: MethodId) -> bool {
        self.classes.method(id).is_some()
    }

    pub fn has_site(&self, id: SiteId) -> bool {
        self.classes.site(id).is_some()
    }
}

/// Has the classes of this loader forgotten once `owner` is collected.
pub fn watch(env: Env, loader: LoaderId, owner: Object) {
    let owner = Weak::new(env, owner);
    WATCH.lock().owners.push((loader, owner));
}

/// Runs after each class that is catalogued, with none of the agent's locks held.
pub fn sweep_if_due(env: Env) {
    let (agent, mut watch) = (agent(), WATCH.lock());
    watch.until_sweep = watch.until_sweep.saturating_sub(1);
    if watch.until_sweep > 0 {
        return;
    }
    // No other sweep starts until this one is done.
    watch.until_sweep = usize::MAX;
    let mut owners = std::mem::take(&mut watch.owners);
    drop(watch);

    let collected = owners.iter().filter(|(_, owner)| owner.is_cleared(env));
    let forgotten = forget(collected.map(|&(loader, _)| loader).collect());
    owners.retain(|(loader, _)| !forgotten.contains(loader));
    let loaded = agent.catalog.with_names(|names| names.classes().len());
    let mut watch = WATCH.lock();
    watch.owners.append(&mut owners);
    watch.until_sweep = FEWEST_PER_SWEEP.max(loaded / SHARE_PER_SWEEP);
}

/// Forgets the classes of those `loaders` that no buffered event may name, and says which they are.
fn forget(mut loaders: FxHashSet<LoaderId>) -> FxHashSet<LoaderId> {
    let agent = agent();
    if loaders.is_empty() {
        return loaders;
    }
    let (subjects, under_way) = agent.lanes.as_ref().map(|lanes| lanes.undelivered()).unwrap_or_default();
    let unloaded = agent.catalog.with_names(|names| {
        for subject in subjects {
            let named =
                [names.method(subject).map(|(class, _)| class), names.site(subject).map(|(class, _)| class)];
            for loader in named.into_iter().flatten().flat_map(|class| &class.loaders) {
                loaders.remove(loader);
            }
        }
        let mut unloaded = Unloaded { loaders: loaders.clone(), classes: Names::default() };
        let classes: Vec<_> =
            names.classes().iter().filter(|class| unloaded.has(class)).map(Arc::clone).collect();
        classes.into_iter().for_each(|class| unloaded.classes.push(class));
        unloaded
    });
    agent.findings.forget(&unloaded);
    agent.catalog.forget(&unloaded);
    agent.output.pipeline.forget(unloaded, under_way);
    loaders
}
