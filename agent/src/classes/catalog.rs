//! The run's classes, in the order that gives their members ids.

use std::sync::Arc;

use parking_lot::Mutex;
use wiretap_history::{Class, Names};

use super::Unloaded;

#[derive(Default)]
pub struct Catalog {
    /// Held while a class is completed, since its ids go into its code before their count is known.
    next_ids: Mutex<[u32; 3]>,
    /// The classes that are loaded, or were until lately.
    names: Mutex<Names>,
    /// Those that the tables still lack.
    unwritten: Mutex<(Vec<Arc<Class>>, Vec<Extras>)>,
}

/// What the text tables say of a class, and a history does not.
#[derive(Default)]
pub struct Extras {
    /// A line for each method.
    pub signatures: String,
    /// Where a traced class came from.
    pub source: Option<String>,
}

impl Catalog {
    /// Gives `class` the next free ids, lets `complete` use as many as it needs, and lists the result.
    pub fn add<T>(&self, mut class: Class, extras: Extras, complete: impl FnOnce(Class) -> (Class, T)) -> T {
        let mut next_ids = self.next_ids.lock();
        [class.first_method, class.first_field, class.first_site] = *next_ids;
        let (mut class, result) = complete(class);
        for (next, used) in
            next_ids.iter_mut().zip([class.methods.len(), class.fields.len(), class.sites.len()])
        {
            *next += used as u32;
        }
        class.strings.shrink_to_fit();
        class.sites.shrink_to_fit();
        let class = Arc::new(class);
        self.names.lock().push(class.clone());
        self.unwritten.lock().extend([(class, extras)]);
        result
    }

    pub fn take_unwritten(&self) -> (Vec<Arc<Class>>, Vec<Extras>) {
        std::mem::take(&mut self.unwritten.lock())
    }

    pub(super) fn forget(&self, unloaded: &Unloaded) {
        self.names.lock().forget(|class| unloaded.has(class));
    }

    pub fn with_names<T>(&self, work: impl FnOnce(&Names) -> T) -> T {
        work(&self.names.lock())
    }
}
