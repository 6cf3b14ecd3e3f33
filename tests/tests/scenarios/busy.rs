//! Competes for every core, so that the operating system schedules a JVM's threads differently.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::{hint, thread};

pub fn during<T>(work: impl FnOnce() -> T) -> T {
    let working = Arc::new(());
    for _ in 0..thread::available_parallelism().map_or(1, NonZeroUsize::get) {
        let working = Arc::downgrade(&working);
        thread::spawn(move || {
            while working.strong_count() > 0 {
                hint::spin_loop();
            }
        });
    }
    work()
}
