//! The JVM flags that the agent changes. None alters what a correct program does.

use wiretap_history::{Kind, Kinds};

use crate::jvm::HotSpot;
use crate::wiretaps::Plan;

/// The size of a first entry's probe, which compiles to nothing.
const FIRST_ENTRY_BYTES: i32 = 6;

pub fn apply(hotspot: &HotSpot, plan: Plan) {
    // Probes push interpreters' main loops past the 8,000 bytes that HotSpot would compile.
    hotspot.set_switch(c"DontCompileHugeMethods", false);

    let has_events = plan.kinds.intersects(Kinds::HISTORY);
    if !has_events {
        let growth = FIRST_ENTRY_BYTES
            * (i32::from(plan.kinds.contains(Kind::FirstEntry)) + i32::from(plan.points.is_some()));
        for limit in
            [c"MaxInlineSize", c"MaxTrivialSize", c"FreqInlineSize", c"C1MaxInlineSize", c"C1MaxTrivialSize"]
        {
            hotspot.change_number(limit, |bytes| if bytes == 0 { 0 } else { bytes + growth });
        }
    }
    if has_events {
        // Object ids live in the bits of the header that these two would use.
        hotspot.set_switch(c"UseBiasedLocking", false);
        hotspot.set_switch(c"UseCompactObjectHeaders", false);
    }
    if plan.points.is_some() {
        // Otherwise an exception's message and stack would depend on when the JIT got to its method.
        hotspot.set_switch(c"OmitStackTraceInFastThrow", false);
        // A stopped thread's bias could only be revoked at a safepoint.
        hotspot.set_switch(c"UseBiasedLocking", false);
    }
}
