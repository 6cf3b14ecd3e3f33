//! The run's classes, in the order that gives their members ids.

use std::sync::Arc;

use parking_lot::Mutex;
use wiretap_history::{Class, Names};

#[derive(Default)]
pub struct Catalog {
    /// Held while a class is completed, since its ids go into its code before their count is known.
    turn: Mutex<()>,
    names: Mutex<Names>,
}

impl Catalog {
    /// Gives `class` the next free ids, lets `complete` use as many as it needs, and lists the result.
    pub fn add<T>(&self, mut class: Class, complete: impl FnOnce(Class) -> (Class, T)) -> T {
        let _turn = self.turn.lock();
        if let Some(last) = self.names.lock().classes().last() {
            class.first_method = last.first_method + last.methods.len() as u32;
            class.first_field = last.first_field + last.fields.len() as u32;
            class.first_site = last.first_site + last.sites.len() as u32;
        }
        let (mut class, result) = complete(class);
        class.strings.shrink_to_fit();
        class.sites.shrink_to_fit();
        self.names.lock().push(Arc::new(class));
        result
    }

    pub fn with_names<T>(&self, work: impl FnOnce(&Names) -> T) -> T {
        work(&self.names.lock())
    }
}
