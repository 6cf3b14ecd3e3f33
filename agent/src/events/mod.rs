//! The way of events from the shim to the recorders.

mod lanes;
mod packed;
mod pipeline;

pub use lanes::Lanes;
pub use pipeline::Pipeline;
use wiretap_history::{Event, Kind, Note};

use crate::agent;
use crate::jvm::NativeCall;

/// `Wiretap.entered`: delivered at once, so that `kill -9` loses no method.
pub fn first_entry(call: &NativeCall) -> i64 {
    let (agent, event) = (agent(), Event::new(Kind::FirstEntry, call.number(1) as u32));
    let batch = wiretap_history::Batch { thread: crate::threads::current_number(call.env), events: &[event] };
    agent.output.report(agent.catalog.with_names(|names| agent.output.recorders.record(batch, names)));
    0
}

/// `WiretapLane.unrecorded`: an event on a thread that does not hold the scheduler's token.
pub fn unrecorded(call: &NativeCall) -> i64 {
    let (agent, event) = (agent(), Event { tag: call.number(1) as u32, ..Event::default() });
    match event.kind() {
        Kind::WriteField => agent.output.note(&Note::UnrecordedWrite(event.subject())),
        Kind::Enter => {
            let mut name = String::new();
            agent.catalog.with_names(|names| {
                names.method(event.subject()).map(|(class, method)| class.spell(method, &mut name))
            });
            agent.output.skip(
                name,
                "some runs of it left no events: in a class loader, or on a thread of the JVM's own",
            );
        }
        _ => {}
    }
    0
}
