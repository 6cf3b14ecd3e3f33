//! The way of events from the shim to the recorders.

mod lanes;
mod packed;
mod pipeline;
pub mod places;

pub use lanes::Lanes;
pub use pipeline::Pipeline;
use wiretap_history::{Event, Kind, Names, Note};
use wiretap_recorders::{Entry, Frame};

use crate::findings::returners;
use crate::jvm::NativeCall;
use crate::{agent, mounts};

/// `Wiretap.entered`: delivered at once, so that `kill -9` loses no method.
pub fn first_entry(call: &NativeCall) -> i64 {
    let (agent, event) = (agent(), Event::new(Kind::FirstEntry, call.number(1) as u32));
    let batch = wiretap_history::Batch { thread: crate::threads::current_number(call.env), events: &[event] };
    let record =
        |names: &Names| agent.output.recorders.record_entry(batch, names, &FirstEntry { call, names });
    agent.output.report(mounts::between(|| agent.catalog.with_names(record)));
    0
}

/// `Wiretap.shutLatch`: the method that has called the probe need not do so again.
pub fn shut_latch(_: &NativeCall) -> i64 {
    /// Above it are the shim's `firstEntry`, `noteEntry` and `shutLatch`.
    const DEPTH_OF_METHOD: i32 = 3;
    const LENGTH_OF_CALL: i64 = 3;
    if let Some(hotspot) = &agent().hotspot
        && let Some((method, call)) = mounts::between(|| agent().jvmti.frame_at(DEPTH_OF_METHOD))
    {
        hotspot.shut_latch(method, (call + LENGTH_OF_CALL) as u16);
    }
    0
}

struct FirstEntry<'f> {
    call: &'f NativeCall<'f>,
    names: &'f Names,
}

impl Entry for FirstEntry<'_> {
    fn stack(&self) -> Vec<Frame> {
        agent().findings.frames.whole_stack(self.call.env, self.names)
    }

    fn receiver_class(&self) -> Option<String> {
        let class = agent().jvmti.class_name(self.call.env.class_of(self.call.object(2)?));
        Some(agent().generated.exported_name(&class))
    }

    fn returners(&self) -> Vec<String> {
        returners::of_label(self.call.number(3) as u32)
    }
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
