//! What the agent has for `system` where it cannot intercept the C library. Recordings there check their inputs.

use anyhow::{Result, bail};
use wiretap_history::{Header, History, KeptWriter, ThreadId};

use crate::jvm::{Jvmti, NativeCall};

pub fn start(_: Jvmti, _: &Header, _: Option<&History>, _: Option<KeptWriter>) -> Result<()> {
    bail!("a history that holds its program's I/O can be replayed on Linux only")
}

pub fn finish() {}

pub fn fact(_: &[u8], _: &[u8]) -> Option<&'static [u8]> {
    None
}

pub fn spawn(call: &NativeCall) -> i64 {
    call.proceed()
}

pub fn is_in_logged_call(_: ThreadId) -> bool {
    false
}

pub fn has_effect(_: &[u8]) -> bool {
    false
}

pub fn describe(_: &[u8]) -> String {
    "a system call".into()
}
