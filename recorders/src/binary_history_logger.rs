//! Puts every event into `wiretap.hist`, or the first ones up to `loggingdepth`.

mod original_format;
mod own_format;

use std::io;

use crate::{Outputs, Recorder};

pub fn create(outputs: &Outputs) -> io::Result<Box<dyn Recorder>> {
    // The original agent counts so: a depth of N lets N+1 events through.
    let room = outputs.settings.loggingdepth.map(|depth| depth.saturating_add(1));
    match outputs.settings.is_original_format {
        true => original_format::create(outputs, room),
        false => own_format::create(outputs, room),
    }
}
