//! Notes the start and outcome of each test, and uncaught exceptions.

use crate::debug;
use crate::jvm::NativeCall;

/// Adds probes to one of a test framework's classes, after the wiretaps have added theirs.
pub fn add_probes(_name: &[u8], _class: &[u8]) -> Option<Vec<u8>> {
    None
}

/// `Wiretap.testEvent`.
pub fn test_event(_call: &NativeCall) -> i64 {
    0
}

/// `Wiretap.uncaught`.
pub fn uncaught(call: &NativeCall) -> i64 {
    call.object(1).inspect(|&exception| debug::failed(call.env, exception, false));
    0
}
