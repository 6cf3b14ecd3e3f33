//! The run's classes, in the order that gives their members ids.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use wiretap_history::{Class, Names};

#[derive(Default)]
pub struct Catalog {
    /// Held while a class is completed, since its ids go into its code before their count is known.
    turn: Mutex<()>,
    names: Mutex<Names>,
    /// Those of the classes that the tables still lack.
    extras: Mutex<VecDeque<Extras>>,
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
        let _turn = self.turn.lock();
        if let Some(last) = self.names.lock().classes().last() {
            class.first_method = last.first_method + last.methods.len() as u32;
            class.first_field = last.first_field + last.fields.len() as u32;
            class.first_site = last.first_site + last.sites.len() as u32;
        }
        let (mut class, result) = complete(class);
        class.strings.shrink_to_fit();
        class.sites.shrink_to_fit();
        self.extras.lock().push_back(extras);
        self.names.lock().push(Arc::new(class));
        result
    }

    pub fn take_extras(&self, count: usize) -> Vec<Extras> {
        self.extras.lock().drain(..count).collect()
    }

    pub fn with_names<T>(&self, work: impl FnOnce(&Names) -> T) -> T {
        work(&self.names.lock())
    }
}
